import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import pdist

import unalike
from tests import literal
from tests.builders import genre_catalog


@pytest.mark.parametrize("distances_gb", [0, 1])
@pytest.mark.parametrize("n_users", [12, 90], ids=["factored", "dense"])
def test_ild_equals_scipys_mean_cosine_distance(n_users, distances_gb):
    random = np.random.default_rng(0)
    stars = random.integers(1, 6, (n_users, 40)) * (random.random((n_users, 40)) < 0.5)
    stars[0] = 5
    users, items = stars.nonzero()
    text = random.normal(size=(40, 7))
    catalog = unalike.prepare(
        ratings=pl.DataFrame({"user_id": users, "item_id": items, "rating": stars[users, items]}),
        items=pl.DataFrame({"item_id": range(40)}),
        vectors=text,
        distances_gb=distances_gb,
    )
    assert ("latent.distances" in catalog.arrays) == bool(distances_gb)
    lists = random.integers(40, size=(30, 6))  # Some hold an item twice.
    frame = pd.DataFrame({"user_id": np.tile(np.arange(30), 6), "item_id": lists.T.ravel()})
    measured = unalike.measure(frame, catalog)
    assert measured.columns.tolist() == ["user_id", "ratings", "latent", "text"]
    for name, vectors in {
        "ratings": stars.T,
        "latent": literal.ease(stars >= 3, 500),
        "text": text,
    }.items():
        expected = [pdist(vectors[items], "cosine").mean() for items in lists]
        assert measured[name].to_numpy() == pytest.approx(expected, abs=1e-6)


def test_items_without_data_are_left_out():
    lists = pl.DataFrame({"user_id": [1, 1, 1, 2, 2, 3], "item_id": [0, 4, 2, 0, 4, 4]})
    measured = unalike.measure(lists, genre_catalog(["a", "a", "b", "c", ""]))
    shares = {"a": 0.4, "b": 0.2, "c": 0.2}
    definition = literal.Binomial({0: {"a"}, 2: {"b"}}, shares)
    assert measured["genres"].to_list() == [1, None, None]
    assert measured["binomial"].to_list() == pytest.approx(
        [definition.value([0, 2]), definition.value([0]), None]
    )


def test_repeats_are_pointed_out(caplog):
    unalike.measure(pl.DataFrame({"user_id": [1, 1, 2], "item_id": 0}), genre_catalog("a"))
    assert "1 of the rows repeat an item" in caplog.text

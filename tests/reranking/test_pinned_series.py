import numpy as np
import pandas as pd
import pytest

import unalike
from tests.builders import genre_catalog, refused

SCORES = [5, 4, 3, 2, 1]
ROWS = pd.DataFrame({"user_id": 1, "item_id": range(5), "score": SCORES})
OPTIONS = {"k": 3, "alpha": 0}


@pytest.fixture(params=["rerank", "queries", "diversify", "diversifier", "request"])
def listed(request):
    catalog = genre_catalog("abcde")
    service = unalike.Diversifier(catalog, **OPTIONS)
    return {
        "rerank": lambda pins: unalike.rerank(SCORES, np.eye(5), pinned=pins, **OPTIONS),
        "queries": lambda pins: unalike.rerank([SCORES], [np.eye(5)], pinned=pins, **OPTIONS)[0],
        "diversify": lambda pins: unalike.diversify(ROWS, catalog, pinned=pins, **OPTIONS).item_id,
        "diversifier": lambda pins: unalike.Diversifier(catalog, pinned=pins, **OPTIONS)(
            list(range(5)), SCORES
        ),
        "request": lambda pins: service(list(range(5)), SCORES, pinned=pins),
    }[request.param]


def test_a_series_holds_ids_or_ranks(listed):
    ranks = pd.Series({4: 3, 3: 1})
    for pins in (ranks.rename("rank"), ranks.rename_axis("item_id").astype(float)):
        assert list(listed(pins)) == [3, 0, 4]
    for pins in (pd.Series([3, 1]), ranks.rename("item_id")):
        assert list(listed(pins)) == [3, 1, 0]
    with refused("could hold ids or ranks"):
        listed(ranks)


def test_ranks_under_text_ids():
    rows = ROWS.assign(item_id=list("abcde"), kind="x")
    lists = unalike.diversify(rows, metric="kind", pinned=pd.Series({"e": 2}), **OPTIONS)
    assert lists["item_id"].tolist() == ["a", "e", "b"]

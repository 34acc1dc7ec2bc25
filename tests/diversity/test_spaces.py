"""However a space holds its distances, they are the cosine distances of its vectors."""

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array, random_array
from scipy.spatial.distance import cdist, pdist

import unalike
from unalike.diversity.features import Features
from unalike.diversity.spaces import PartlyStoredSpace

N_ITEMS = 300


@pytest.fixture(scope="module", params=[40, 400], ids=["factored EASE", "dense EASE"])
def whole_and_partial(request, tmp_path_factory):
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((request.param, N_ITEMS)) < 0.3)
    ratings = pl.DataFrame({"user_id": users, "item_id": items})
    room_for_two_halves = 0.99 * 4 * N_ITEMS**2 / 1e9
    out = tmp_path_factory.mktemp("partial") / "catalog"
    partial = unalike.prepare(ratings=ratings, distances_gb=room_for_two_halves, out=out)
    return unalike.prepare(ratings=ratings), partial


@pytest.mark.parametrize("metric", ["ratings", "latent"])
def test_the_popular_items_distances_are_stored_where_all_do_not_fit(whole_and_partial, metric):
    whole, partial = whole_and_partial
    space = Features.load(partial, metric).space
    assert isinstance(space, PartlyStoredSpace)
    assert space.distances.shape == (148, N_ITEMS)
    assert space.distances == pytest.approx(whole.arrays[f"{metric}.distances"][:148], abs=1e-6)
    assert partial.fingerprint == whole.fingerprint


@pytest.mark.parametrize("method", ["swap", "ecdf", "msd"])
@pytest.mark.parametrize("metric", ["ratings", "latent"])
def test_lists_do_not_depend_on_what_is_stored(whole_and_partial, metric, method, uncompiled):
    order = np.random.default_rng(1).permutation(N_ITEMS)[:80]
    pool = pl.DataFrame({"user_id": 1, "item_id": order, "score": np.linspace(1, 0, 80)})
    options = {"metric": metric, "method": method, "alpha": 0.9}
    whole, partial = (unalike.diversify(pool, each, **options) for each in whole_and_partial)
    assert whole["diverse"].any()
    assert partial.equals(whole)


def test_partly_stored_distances_measure_a_list(whole_and_partial):
    whole, partial = whole_and_partial
    items = np.arange(0, N_ITEMS, 20)
    expected = pdist(whole.ratings[:, whole.item_ids.find(items)].T.toarray(), "cosine").mean()
    lists = pl.DataFrame({"user_id": 1, "item_id": items})
    assert unalike.measure(lists, partial, "ratings")["ratings"][0] == pytest.approx(expected)


@pytest.mark.parametrize("width", [30, 100_000], ids=["spread out", "merged"])
def test_a_block_of_sparse_distances(width):
    vectors = random_array((12, 30), density=0.5, rng=0).toarray()
    padded = csr_array(np.pad(vectors, [(0, 0), (0, width - 30)]))
    block = np.empty((4, 12))
    Features.of_rows(padded).space.distance_block(np.arange(4), np.arange(12), block)
    assert block == pytest.approx(cdist(vectors[:4], vectors, "cosine"), abs=1e-6)


def test_vectors_too_large_for_the_cache_give_the_same_distances():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(300, 1000))
    others = random.permutation(300)[:280]
    sums = np.ones(280)
    Features.of_rows(vectors).space.add_distances(7, others, sums)
    assert sums == pytest.approx(1 + cdist(vectors[[7]], vectors[others], "cosine")[0], abs=1e-6)

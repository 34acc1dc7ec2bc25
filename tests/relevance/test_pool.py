import numpy as np

from unalike.relevance.pool import Pool, PoolDrawer

SCORES = np.random.default_rng(0).random(2000)
NOTHING = np.zeros(0, int)


def test_the_top_250_unseen_and_250_of_the_rest():
    popularity, seen = np.repeat([9, 10], 1000), np.arange(1000, 1100)
    drawer = PoolDrawer(Pool(), popularity)
    pools = [set(drawer.draw(SCORES, seen, 0, user)) for user in range(60)]
    eligible = np.arange(1100, 2000)
    assert {len(pool) for pool in pools} == {500}
    assert set.intersection(*pools) == set(eligible[np.argsort(-SCORES[eligible])[:250]])
    assert set.union(*pools) == set(eligible)


def test_the_floor_falls_only_as_far_as_it_must():
    drawer = PoolDrawer(Pool(), np.repeat([20, 7, 6, 1], 500))
    assert drawer.draw(SCORES, NOTHING, 0, 1).max() < 500
    assert 900 < drawer.draw(SCORES, np.array([3]), 0, 1).max() < 1000


def test_a_small_catalog_is_its_own_pool():
    drawer = PoolDrawer(Pool(), np.array([0, 5, 50]))
    assert drawer.draw(SCORES[:3], np.array([1]), 0, 1).tolist() == [2, 0]


def test_the_draw_goes_by_seed_and_id():
    drawer = PoolDrawer(Pool(), np.full(2000, 10))
    first = drawer.draw(SCORES, NOTHING, 0, 7).tolist()
    assert first == drawer.draw(SCORES, NOTHING, 0, "7").tolist()
    assert first != drawer.draw(SCORES, NOTHING, 1, 7).tolist()

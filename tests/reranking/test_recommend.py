import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests import literal
from tests.builders import genre_catalog, ratings, refused


def test_alpha_0_gives_the_top_of_the_closed_form(sample):
    liked = [sample.titles.resolve("Toy Story"), sample.titles.resolve("The Matrix")]
    scores = literal.ease(sample.likes().toarray(), 500)[liked].sum(axis=0)
    scores[liked] = -1
    lists = unalike.recommend(sample, ["toy story", "Matrix, The"], alpha=0)
    top = scores.argsort()[::-1][:8]
    assert lists["item_id"].to_list() == sample.item_ids.values[top].tolist()
    assert lists["score"].to_numpy() == pytest.approx(scores[top], abs=1e-6)


@pytest.mark.parametrize("data", ["sample", "movies"])
def test_a_user_gets_the_same_list_alone_and_nothing_already_rated(request, data):
    catalog = request.getfixturevalue(data)
    everyone = unalike.recommend(catalog, alpha=0.9, seed=5)
    assert len(everyone) == 8 * catalog.info.n_users
    for user in (1, 200, 599):
        alone = unalike.recommend(catalog, users=[user], alpha=0.9, seed=5)
        assert_frame_equal(alone, everyone.filter(user_id=user))
    users, items = (
        catalog.user_ids.find_column(everyone["user_id"]),
        catalog.item_ids.find_column(everyone["item_id"]),
    )
    assert not catalog.ratings[users, items].any()
    assert not everyone.equals(unalike.recommend(catalog, alpha=0.9, seed=6))


def test_a_user_who_has_seen_everything_gets_no_rows():
    catalog = genre_catalog("abc", ratings=ratings([(1, 0), (1, 1), (1, 2), (2, 0)]))
    assert unalike.recommend(catalog).select("user_id", "item_id").sort(pl.all()).rows() == [
        (2, 1),
        (2, 2),
    ]


def test_an_unknown_taste_gets_popular_items_and_a_notice(caplog):
    catalog = genre_catalog(
        "abcd", ratings=ratings([(1, 1), (1, 2), (2, 2), (3, 2), (3, 1), (3, 0)])
    )
    assert unalike.recommend(catalog, [3], alpha=0)["item_id"].to_list() == [2, 1, 0]
    assert "knows nothing of what 1 user liked" in caplog.text


def test_refusals(sample):
    with refused("no model to recommend with"):
        unalike.recommend(genre_catalog("ab"))
    with refused("lacks 1 user: 'nobody'"):
        unalike.recommend(sample, users=[1, "nobody"])
    with refused("at least one liked"):
        unalike.recommend(sample, [])
    with refused("not both"):
        unalike.recommend(sample, ["Alien"], users=[1])

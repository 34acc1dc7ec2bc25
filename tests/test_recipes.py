"""The recipes in the docs, with the real libraries."""

import numpy as np
import pandas as pd
import pytest

import unalike
from tests.test_docs import ROOT, examples

SETUP, LENSKIT, IMPLICIT, RECTOOLS = examples(ROOT / "docs/recipes.md")


@pytest.fixture
def names(sample, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entries = sample.ratings[:200].tocoo()
    ids = {
        "user_id": sample.user_ids.values[entries.row],
        "item_id": sample.item_ids.values[entries.col],
    }
    pd.DataFrame(ids).to_csv("ratings.csv", index=False)
    sample.items.select("item_id", pl_genres=sample.items["genres"].list.join("|")).rename(
        {"pl_genres": "genres"}
    ).write_csv("items.csv")
    exec(SETUP, names := {})
    return names


def assert_full_lists_of_unseen_items(lists, ratings):
    listed = set(zip(lists["user_id"], lists["item_id"], strict=True))
    assert len(listed) == 200 * 10
    assert listed.isdisjoint(zip(ratings["user_id"], ratings["item_id"], strict=True))


@pytest.mark.parametrize(
    ("library", "recipe"),
    [("lenskit", LENSKIT), ("implicit", IMPLICIT)],
    ids=["lenskit", "implicit"],
)
@pytest.mark.slow
def test_other_recommenders(names, library, recipe):
    pytest.importorskip(library, reason="it needs the peers extra")
    exec(recipe, names)
    assert_full_lists_of_unseen_items(names["lists"], names["ratings"])


@pytest.mark.slow
def test_rectools(names, in_rectools):
    in_rectools(RECTOOLS)
    assert_full_lists_of_unseen_items(
        unalike.diversify("scores.csv", names["catalog"], k=10), names["ratings"]
    )


def test_implicits_padding_is_no_item(sample):
    lowest = np.finfo(np.float32).min
    ids, scores = (
        np.array([[5, 6, -1], [7, 8, -1]]),
        np.array([[2, 1, 0], [1, lowest, lowest]], np.float32),
    )
    lists = unalike.diversify((ids, scores), sample, method="mmr")
    assert lists.select("user_id", "item_id").rows() == [(0, 5), (0, 6), (1, 7)]

import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.stats import entropy

import unalike
from tests.builders import genre_catalog, refused

RECTOOLS = """
import json, pandas as pd
from rectools import metrics as m
lists, test, train = (pd.read_csv(f"{name}.csv") for name in ("lists", "test", "train"))
wanted = {"ndcg": m.NDCG(8, divide_by_achievable=True), "recall": m.Recall(8),
          "novelty": m.MeanInvUserFreq(8), "serendipity": m.Serendipity(8),
          "coverage": m.CatalogCoverage(8, normalize=True)}
json.dump(m.calc_metrics(wanted, lists, test, train, range(1, 602)), open("values.json", "w"))
"""


@pytest.fixture(scope="module")
def judged(sample):
    """Lists in no order of rows, and likes among and beyond them."""
    lists = unalike.recommend(sample, users=range(1, 41), alpha=0.5).sample(
        fraction=1, shuffle=True, seed=0
    )
    longer = unalike.recommend(sample, users=range(1, 41), k=20, alpha=0.1)
    return lists, longer.sample(fraction=0.4, seed=0).select("user_id", "item_id")


def test_as_rectools(sample, judged, in_rectools, tmp_path):
    entries = sample.ratings.tocoo()
    train = pl.DataFrame({"user_id": entries.row, "item_id": sample.item_ids.values[entries.col]})
    for name, frame in zip(("lists", "test", "train"), (*judged, train), strict=True):
        frame.write_csv(tmp_path / f"{name}.csv")
    in_rectools(RECTOOLS)
    expected = json.loads((tmp_path / "values.json").read_text())
    ours = unalike.summarize(judged[0], sample, expected.keys() - {"coverage"}, test=judged[1])
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_as_ndeval(sample, judged):
    pyndeval = pytest.importorskip("pyndeval", reason="it needs the peers extra")
    lists, test = judged
    genres = dict(sample.items.select("item_id", "genres").rows())
    qrels = [
        (str(user), genre, f"{item:04}", 1)
        for user, item in test.sort("user_id").rows()
        for genre in genres[item]
    ]
    run = [
        (str(user), f"{item:04}", -float(rank))
        for user, item, _, rank, _ in lists.sort("user_id", "rank").rows()
    ]
    expected = pyndeval.ndeval(qrels, run, measures=["alpha-nDCG@8", "strec@8"])
    for user, *values in unalike.measure(
        lists, sample, ["alpha_ndcg", "subtopic_recall"], test=test
    ).rows():
        assert values == pytest.approx(list(expected[str(user)].values()))


def test_across_users(sample, judged):
    lists = judged[0].filter(pl.col("rank") <= 3 + pl.col("user_id") % 5)
    sets = [set(rows["item_id"]) for rows in lists.partition_by("user_id")]
    counts = np.array([sum(item in listed for listed in sets) for item in sample.item_ids.values])
    expected = {
        "coverage": np.mean(counts > 0),
        "gini": np.abs(counts[:, np.newaxis] - counts).mean() / (2 * counts.mean()),
        "entropy": entropy(counts, base=2),
        "inter_user": np.mean(
            [1 - len(a & b) / (len(a) * len(b)) ** 0.5 for a, b in combinations(sets, 2)]
        ),
    }
    assert unalike.summarize(lists, sample, []) == pytest.approx(expected)


def test_discounted_ild_and_genre_coverage_by_hand():
    lists = pl.DataFrame({"user": 1, "item": [2, 0, 1], "rank": [3, 1, 2]})
    values = unalike.measure(lists, genre_catalog("aabc"), ["genres_discounted", "genre_coverage"])
    second = 1 / np.log2(3)
    expected = (second / (1 + second) + second * 0.5 + 0.5 * 1) / (1 + second + 0.5)
    assert values.row(0) == pytest.approx((1, expected, 2 / 3))


def test_only_liked_test_ratings_count(sample):
    lists = pl.DataFrame({"user": [1, 1, 2], "item": [1, 2, 1]})
    test = lists.with_columns(rating=pl.Series([1, 5, 1]))
    assert unalike.measure(lists, sample, "ndcg", test=test)["ndcg"].to_list() == [
        pytest.approx(1 / np.log2(3)),
        None,
    ]
    with refused("`test`"):
        unalike.measure(lists, sample, "recall")

import json

import numpy as np
import polars as pl
import pytest

import unalike
from unalike.preparation.holdout import draw_test, without_ratings


@pytest.fixture(scope="module")
def split(sample):
    """A test set, and a catalog prepared from scratch on the other ratings."""
    entries, test = sample.ratings.tocoo(), draw_test(sample, 0.2, 0)
    ratings = pl.DataFrame(
        {"user": sample.user_ids.values[entries.row], "item": entries.col, "rating": entries.data}
    )
    named = [
        frame.with_columns(item=sample.item_ids.series[frame["item"]])
        for frame in (ratings.join(test, on=["user", "item"], how="anti"), test)
    ]
    return (
        test,
        named[1].drop("liked"),
        unalike.prepare(ratings=named[0], items=sample.items, min_rating=3),
    )


def test_no_held_out_rating_reaches_the_model_or_the_metrics(sample, split):
    held, _, scratch = split
    trained = without_ratings(sample, held, ["ease", "ratings"])
    assert len(held) == pytest.approx(0.2 * sample.likes().nnz, rel=0.02)
    lists = [
        unalike.recommend(own, users=range(1, 30), metric="latent") for own in (trained, scratch)
    ]
    assert lists[0]["item_id"].equals(lists[1]["item_id"])
    measures = [
        unalike.measure(lists[0], own).drop("text").to_numpy() for own in (trained, scratch, sample)
    ]
    assert measures[0] == pytest.approx(measures[1], abs=1e-5)
    assert (np.abs(measures[0] - measures[2]).max(axis=0)[[1, 2, 5]] > 1e-4).all()


def test_the_best_setting_gives_what_the_sweep_says(sample, split):
    _, test, scratch = split
    pool = unalike.recommend(scratch, users=range(1, 301), k=60, alpha=0)
    result = unalike.sweep(
        sample, pool, test, methods=["ecdf", "mmr"], metrics=["genres", "binomial"], max_loss=0.1
    )
    assert len(result.settings) == 3 * (9 + 3)
    best = result.best["genres"]
    lists = unalike.diversify(
        pool, scratch, k=10, method=best.method, metric=best.metric, alpha=best.alpha
    )
    ours, plain = (
        unalike.summarize(own, scratch, test=test)
        for own in (lists, pool.filter(pl.col("rank") <= 10))
    )
    assert (best.accuracy.value, best.diversity["binomial"].value) == pytest.approx(
        (ours["ndcg"], ours["binomial"])
    )
    assert best.loss.low < 1 - ours["ndcg"] / plain["ndcg"] == pytest.approx(best.loss.value)
    assert 0 < best.loss.value <= 0.1
    assert all(
        each.loss.value > 0.1
        for each in result.settings
        if each.diversity["genres"].value > ours["genres"] + 1e-9
    )


def test_the_command_line(command, sample, tmp_path):
    options = ["--users", 200, "--alpha", "0.1,0.9", "--method", "ecdf", "--out", "r.html"]
    assert (
        len(json.loads(command("sweep", sample.path, *options, "--json").stdout)["settings"]) == 6
    )
    assert "<svg" in (tmp_path / "r.html").read_text("utf-8")
    unalike.recommend(sample, users=range(1, 30), k=40, alpha=0).write_csv(tmp_path / "pool.csv")
    assert "no test set" in " ".join(
        command("sweep", sample.path, "--candidates", "pool.csv", *options).stdout.split()
    )


def test_a_caps_cost_is_swept_and_measure_gives_the_same_figures(split):
    _, test, catalog = split
    pools = unalike.recommend(catalog, users=catalog.user_ids.values[:200], k=50, alpha=0)
    caps = {"max_per": {"genres": 3}}
    swept = unalike.sweep(catalog, pools, test, methods="ecdf", metrics="genres", alphas=0, **caps)
    capped = unalike.diversify(pools, catalog, k=10, alpha=0, **caps)
    for setting, lists in [(swept.plain, pools), (swept.settings[0], capped)]:
        measured = unalike.summarize(lists, catalog, "ndcg", test=test, k=10)
        assert setting.accuracy.value == pytest.approx(measured["ndcg"])
    assert swept.settings[0].loss.value > 0


def test_a_test_set_that_would_mislead(sample, split, caplog):
    lists, test = unalike.recommend(sample, users=[1, 2]), split[1]
    unalike.measure(lists, sample, "ndcg", test=test)
    assert f"{len(test):,} of the {len(test):,} test ratings are in" in caplog.text
    with pytest.raises(unalike.UnalikeError, match="no rating reaches 3"):
        unalike.measure(lists, sample, "ndcg", test=test.with_columns(rating=1))

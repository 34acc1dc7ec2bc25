import html
import json
import shlex

import numpy as np
import polars as pl
import pytest
from scipy.special import logit

import unalike
from unalike.evaluation.search import search
from unalike.evaluation.series import series_of
from unalike.evaluation.trial import split_users
from unalike.preparation.holdout import draw_test, without_ratings
from unalike.reranking.methods import METHODS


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


@pytest.mark.slow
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


@pytest.mark.parametrize("root", [1e-7, 0.003, 0.15, 0.6, 0.99999])
def test_the_search_finds_a_root_in_any_units(root):
    tried = []
    found = search(lambda value: tried.append(value) or np.tanh(logit(value) - logit(root)), 0.15)
    assert 0 <= logit(root) - logit(found) < 0.05
    assert len(set(tried)) == len(tried) <= 14


def test_a_search_without_a_root_ends_at_a_limit():
    assert [search(lambda _, excess=excess: excess, 0.15) for excess in (1, 0, -1)] == [0, 1, 1]
    assert search(lambda value: max(0, value - 0.4), 0.15) == pytest.approx(0.4, abs=0.01)


@pytest.fixture(scope="module")
def pool(split):
    return unalike.recommend(split[2], users=range(1, 301), k=60, alpha=0)


def ndcg_by_user(lists, catalog, test):
    return unalike.measure(lists, catalog, "ndcg", test=test, k=10)["ndcg"].to_numpy()


def loss_of(ours, plain):
    return 1 - np.nanmean(ours) / np.nanmean(plain)


def test_it_chooses_on_some_users_and_reports_on_the_others(sample, split, pool):
    _, test, scratch = split
    metrics = ["genres", "binomial"]
    result = unalike.sweep(
        sample, pool, test, methods=["ecdf", "mmr"], metrics=metrics, max_loss=0.1
    )
    best = result.recommended
    assert best is result.best["genres"]
    lists = unalike.diversify(pool, scratch, **best.options)
    ours, plain = (ndcg_by_user(each, scratch, test) for each in (lists, pool))
    choosing, reporting = split_users(plain > 0, 0)
    assert (choosing.sum(), reporting.sum(), (choosing & reporting).sum()) == (200, 100, 0)
    assert best.loss.value == pytest.approx(loss_of(ours[reporting], plain[reporting]))
    assert best.choosing.loss.value == pytest.approx(loss_of(ours[choosing], plain[choosing]))
    binomial = unalike.measure(lists, scratch, "binomial")["binomial"].to_numpy()
    assert best.diversity["binomial"].value == pytest.approx(binomial[reporting].mean())

    resamples = np.random.default_rng(0).choice(np.flatnonzero(choosing), (2000, 200))
    error = np.std([loss_of(ours[users], plain[users]) for users in resamples])
    assert best.choosing.loss_error == pytest.approx(error, rel=0.1)
    assert 0 < best.choosing.loss.value + best.choosing.loss_error <= 0.1
    # The search went all the way: a hair further is too far.
    assert any(
        each.choosing.cautious_loss > 0.1 and 0 < logit(each.alpha) - logit(best.alpha) < 0.05
        for each in result.settings
        if (each.method, each.metric) == (best.method, best.metric)
    )


def test_every_method_that_applies_is_tried(sample):
    tried = series_of(sample, None, ["binomial", "text"], 500)
    assert {each.method for each in tried} == set(METHODS)
    assert [each.metric for each in tried if each.method == "msd"] == ["genres", "text"]
    assert {each.knob for each in tried if each.method == "swap"} == {"max_loss", "alpha"}
    assert "cover" not in {each.method for each in series_of(sample, None, ["text"], 30_000)}


@pytest.mark.slow
def test_the_printed_calls_make_the_recommended_lists(command, sample, pool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scores = pool.select("user_id", "item_id", guess="score")
    scores.write_csv("my pool.csv")
    typed = ["--candidates", "my pool.csv", "--column", "score=guess", "--max-per", "genres=6"]
    arguments = ["sweep", sample.path, *typed, "--method", "ecdf", "--metric", "genres"]
    printed = command(*arguments, "--max-loss", 0.2).stdout
    assert "no test set" in " ".join(printed.split())
    line, call = (text for text in printed.splitlines() if text.startswith("    unalike"))
    numbers = json.loads(command(*arguments, "--max-loss", 0.2, "--json").stdout)
    options = numbers["recommended"]["options"]
    assert options["alpha"] > 0
    assert options["max_per"] == {"genres": 6}
    expected = unalike.diversify(pool, sample, **options)["item_id"].to_list()
    assert command(*shlex.split(line)[1:], "--out", "lists.csv").returncode == 0
    assert pl.read_csv("lists.csv")["item_id"].to_list() == expected
    assert eval(call.strip())["item_id"].to_list() == expected


def test_every_warning_is_in_the_html(command, sample, split, tmp_path):
    split[1].write_csv(tmp_path / "test.csv")
    options = ["--users", 20, "--alpha", "0.1,0.9", "--method", "ecdf", "--max-per", "genres=1"]
    result = command("sweep", sample.path, "--test", "test.csv", *options, "--out", "r.html")
    notes = [line[6:] for line in result.stderr.splitlines() if line.startswith("Note: ")]
    page = html.unescape((tmp_path / "r.html").read_text("utf-8"))
    for words in ("test ratings are in", "too few to set some aside", "raise --max-loss"):
        assert sum(words in note for note in notes) == 1
    assert [note for note in notes if note not in page] == []
    assert "<svg" in page


@pytest.mark.parametrize("max_loss", [0.001, 0.5])
def test_rules_are_costed_and_never_dropped(split, pool, max_loss):
    _, test, catalog = split
    rules = {"max_per": {"genres": 4}}
    result = unalike.sweep(
        catalog, pool, test, methods="ecdf", metrics="genres", max_loss=max_loss, **rules
    )
    capped = unalike.diversify(pool, catalog, k=10, alpha=0, **rules)
    ours, plain = (ndcg_by_user(each, catalog, test) for each in (capped, pool))
    _, reporting = split_users(plain > 0, 0)
    assert result.plain.accuracy.value == pytest.approx(np.nanmean(plain[reporting]))
    assert result.rules_alone.loss.value == pytest.approx(
        loss_of(ours[reporting], plain[reporting])
    )
    assert all(each.options.items() >= rules.items() for each in result.settings)
    assert result.recommended.options.items() >= rules.items()
    too_dear = result.recommended is result.rules_alone
    assert too_dear == (max_loss == 0.001) == any("rules alone" in w for w in result.warnings)


def test_a_list_that_strict_rules_cut_short_loses_what_it_leaves_out(split, pool):
    _, test, catalog = split
    rules = {"max_per": {"genres": 1}, "strict": True}
    result = unalike.sweep(catalog, pool, test, methods="ecdf", metrics="genres", alphas=0, **rules)
    lists = unalike.diversify(pool, catalog, **result.recommended.options)
    assert lists["user_id"].value_counts()["count"].min() < 10

    def dcg(frame):
        hits = frame.join(test, left_on=["user_id", "item_id"], right_on=["user", "item"])
        hits = hits.filter(pl.col("rank") <= 10)
        return np.bincount(hits["user_id"], 1 / np.log2(hits["rank"].to_numpy() + 1), 301)[1:]

    ideal = np.cumsum(1 / np.log2(np.arange(2, 12)))
    n_likes = np.bincount(test["user"])[1:301]
    ours = np.where(n_likes > 0, dcg(lists) / ideal[np.minimum(n_likes, 10) - 1], np.nan)
    _, reporting = split_users(dcg(pool) > 0, 0)
    assert result.rules_alone.accuracy.value == pytest.approx(np.nanmean(ours[reporting]))


def test_with_no_test_a_loss_means_what_it_does_to_swap(split, pool):
    logits = pool.with_columns(score=pl.col("score").cast(pl.Float64) * 1000 - 5000)
    results = [
        unalike.sweep(split[2], each, methods="swap", metrics="genres") for each in (pool, logits)
    ]
    budgeted = [each for each in results[0].settings if each.alpha is None]
    assert len(budgeted) > 3
    assert all(0 < each.loss.value <= each.options["max_loss"] for each in budgeted)
    ours, stretched = (each.recommended.diversity["genres"].value for each in results)
    assert ours == pytest.approx(stretched, abs=0.005)
    assert ours > results[0].plain.diversity["genres"].value + 0.02


def test_only_rules_are_taken_as_further_keywords(sample):
    with pytest.raises(unalike.UnalikeError, match="max_per"):
        unalike.sweep(sample, max_pre={"genres": 2})


def test_a_test_set_that_would_mislead(sample, split, caplog):
    lists, test = unalike.recommend(sample, users=[1, 2]), split[1]
    unalike.measure(lists, sample, "ndcg", test=test)
    assert f"{len(test):,} of the {len(test):,} test ratings are in" in caplog.text
    with pytest.raises(unalike.UnalikeError, match="no rating reaches 3"):
        unalike.measure(lists, sample, "ndcg", test=test.with_columns(rating=1))


def test_a_jump_at_zero_is_not_searched_for_a_root():
    tried = []
    assert search(lambda value: tried.append(value) or (1 if value else -1), 0.15) == 0
    assert len([value for value in tried if 0 < value < 1e-7]) <= 2

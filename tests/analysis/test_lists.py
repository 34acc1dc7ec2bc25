"""A claim about a metric rests on the number of lists, as well as on that of people."""

from dataclasses import replace
from functools import partial
from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

import unalike
from benchmarks.nulls import learning as nulls
from benchmarks.nulls import rates
from tests.builders import refused
from tests.studies import from_template, results_of
from unalike.analysis import logistic
from unalike.analysis.bootstrap import TOO_FEW_LISTS, Bootstrap
from unalike.analysis.judgments import Ceiling, Judgments, compare_metrics
from unalike.analysis.learning import _folds
from unalike.analysis.noticing import analyze_noticing
from unalike.analysis.pairs import ListCount, Resampler
from unalike.report.agreement import metrics_section
from unalike.report.learning import learning_report
from unalike.study.results.learning import learn_from_studies

COLUMNS = {"participant": "person", "answer": "diversity"}


def table_of(people, lists, weights, seed=0):
    judgments, item_sets = nulls.simulated(np.random.default_rng(seed), people, lists, weights)
    columns = {"person": judgments.person, "list": item_sets, "diversity": judgments.answer}
    return pl.DataFrame(columns | judgments.metrics)


def of_duels(answers, **metrics):
    """Each person has two rows."""
    person = np.arange(len(answers)) // 2
    metrics = {name: np.array(values, float) for name, values in metrics.items()}
    return Judgments(person, 0 * person, np.array(answers, float), metrics)


def test_eight_lists_give_no_model_however_well_it_fits(command, tmp_path):
    table = table_of(200, 8, [2, 0])
    table.write_csv(tmp_path / "a.csv")
    options = ["--participant", "person", "--metric", "m0", "--metric", "m1", "--out", "m.json"]
    result = command("study", "learn", "a.csv", *options)
    assert "8 distinct lists" in result.stdout
    assert "Nothing is recommended" in result.stdout
    assert "--item-set" in result.stderr
    assert not (tmp_path / "m.json").exists()
    with refused("20 distinct lists"):
        unalike.learn(table, metrics=["m0", "m1"], **COLUMNS).model()
    compared = unalike.analyze_judgments(table, metrics="m0", **COLUMNS)
    assert compared.metrics.rows[0].concordance.note == TOO_FEW_LISTS
    assert "only 8 distinct lists" in metrics_section("", {"": compared}).findings[0]


def test_the_placement_template_has_too_few_lists(sample, tmp_path):
    results = results_of(from_template(tmp_path, "placement", sample), 24, genres=1)
    learnt = learn_from_studies({"s": results}, resamples=100)
    # Four genres, each with and without its diverse items. Their placement makes no new list.
    assert (learnt.lists.distinct, learnt.recommended) == (8, None)


def test_real_answers_on_five_lists(real_data):
    file = real_data / "judgments/movies-incomplete-blocks.tsv"
    learnt = unalike.learn(file, participant="id", answer="diversity", similarities="ILS")
    assert (learnt.n, learnt.lists.distinct, learnt.recommended) == (223, 5, None)


def test_rows_with_the_same_values_are_one_list_unless_a_column_says_otherwise():
    table = table_of(60, 30, [1]).with_row_index()
    table = table.with_columns(coarse=pl.col("m0").sign() * (1 + 1e-12 * pl.col("index")))
    columns = COLUMNS | {"metrics": "coarse", "condition": "list"}
    count = partial(unalike.analyze_judgments, table, **columns)
    assert count().lists.distinct == 2
    assert count(item_set="list").lists.distinct == table["list"].n_unique()
    learnt = unalike.learn(table, covariates="index", **columns)
    assert learnt.lists.distinct == 2


def test_pairs_are_those_of_one_person_on_one_page_or_on_two():
    person, page = np.random.default_rng(0).integers(4, size=(2, 40))
    for together in (True, False):
        expected = [
            (a, b)
            for a, b in combinations(range(40), 2)
            if person[a] == person[b] and (page[a] == page[b]) == together
        ]
        assert list(zip(*Judgments(person, page, page).pairs(together), strict=True)) == expected


def test_one_list_in_every_pair_counts_as_few():
    judgments = of_duels([1, 2] * 100, x=np.arange(200))
    item_sets = np.column_stack([np.zeros(100), 1 + np.arange(100)]).ravel()
    compared = compare_metrics(judgments, Bootstrap(100), item_sets)
    assert compared.lists == ListCount(101, round(200**2 / (100**2 + 100)))
    assert compared.metrics.rows[0].p_adjusted is None


def test_the_ceiling_worked_by_hand():
    # Three prefer list 1 to 0, one list 0, and one neither. The last pair is judged once.
    judgments = of_duels([1, 2, 1, 2, 2, 1, 2, 1, 3, 3, 1, 2], x=range(12))
    item_sets = np.array([0, 1, 0, 1, 1, 0, 0, 1, 0, 1, 2, 3])
    assert compare_metrics(judgments, Bootstrap(6), item_sets).ceiling == Ceiling(3.5 / 5, 5)
    apart = compare_metrics(judgments, Bootstrap(6))
    assert "No pair of lists was judged by two" in metrics_section("", {"": apart}).findings[0]


def test_few_untied_people_get_the_exact_p():
    judgments = of_duels([1, 2] * 4 + [1, 1] * 26, up=[0, 1] * 30, down=[1, 0] * 30)
    compared = compare_metrics(judgments, Bootstrap(30)).metrics
    row = compared.rows[0]
    assert (row.untied, row.concordance.p) == (4, stats.binomtest(4, 4).pvalue)
    assert row.concordance.low == 0.5
    assert compared.concordance[0].p == 0.125


def test_the_exact_p_is_that_of_flipping_every_persons_sign():
    leads = np.array([3, 3, 1, 2, 0, -1, 3])  # In half pairs.
    flipped = np.array(list(product([1, -1], repeat=7))) @ leads
    sampled = Bootstrap(7).mean(np.arange(7), 0.5 + leads / 6)
    sampled = sampled._replace(totals=np.array([np.full(7, 3), 1.5 + leads / 2]))
    assert sampled.estimate(0.5).p == pytest.approx(np.mean(np.abs(flipped) >= leads.sum()))


def test_leaving_out_a_list_equals_doing_so_by_hand():
    judgments, item_sets = nulls.simulated(np.random.default_rng(0), 40, 12, [1])
    pairs = judgments.pairs()
    x, y = pairs.difference(judgments.metrics["m0"]), pairs.difference(judgments.answer)
    sampled = Resampler(judgments.person, item_sets, Bootstrap(40)).correlation(pairs, x, y)
    kept = [(item_sets[np.array(pairs)] != left_out).all(axis=0) for left_out in range(12)]
    assert sampled.lists.lists == pytest.approx([stats.pearsonr(x[k], y[k])[0] for k in kept])


def test_no_fit_sees_the_person_or_lists_that_it_predicts():
    judgments, item_sets = nulls.simulated(np.random.default_rng(0), 40, 60, [1])
    pairs = judgments.pairs()
    used, fit_of_pair = _folds(pairs, Resampler(judgments.person, item_sets, Bootstrap(40)), 0)
    person, lists = judgments.person[pairs.first], item_sets[np.array(pairs)]
    for pair, seen in enumerate(used[fit_of_pair]):
        assert seen.mean() > 0.2
        assert person[pair] not in person[seen]
        assert not np.isin(lists[:, pair], lists[:, seen]).any()


def test_bounded_fits_equal_scipys():
    random = np.random.default_rng(0)
    toward = random.normal([0.5, -0.3, 0.1, -0.3], 1, (60, 4)) + random.normal(size=(60, 1))
    used = random.random((20, 60)) < 0.5
    bounded = np.array([True, True, True, False])

    def loss(weights, rows):
        return np.logaddexp(0, -toward[rows] @ weights).sum() + logistic.L2 / 2 * weights @ weights

    bounds = [(0 if is_bounded else None, None) for is_bounded in bounded]
    expected = [optimize.minimize(loss, np.zeros(4), (rows,), bounds=bounds).x for rows in used]
    assert logistic.fit(toward, used, bounded, np.full(4, 5.0)) == pytest.approx(
        np.array(expected), abs=1e-3
    )


def test_a_weight_is_negative_only_where_the_answers_show_it():
    table = table_of(200, 150, [0.8, -0.5, 0, 0, 0, 0])
    learnt = unalike.learn(table, metrics=[f"m{n}" for n in range(6)], **COLUMNS)
    assert [name for name, weight in learnt.weights.items() if weight < 0] == ["m1"]
    assert sum(free.value < 0 for free in learnt.intervals.values()) > 1
    assert "negative weight for “m1”" in learning_report(learnt).findings()[-1]
    assert learnt.model().evidence["lists"] == table["list"].n_unique()
    with refused("noise"):
        replace(learnt, recommended=None).model()


def test_the_noticing_curves_interval_allows_for_shared_lists():
    random, person = np.random.default_rng(0), np.repeat(np.arange(600), 3)
    level = np.tile([0, 1, 2], 600)
    alpha = level / 2
    item_sets = 8 * level + random.integers(8, size=len(level))

    def top_of_curve():
        looks = alpha + random.normal(0, 0.6, 24)[item_sets] + random.gumbel(size=len(level))
        resampler = Resampler(person, item_sets, Bootstrap(600, 100))
        judgments = Judgments(person, 0 * person, looks)
        found = analyze_noticing(
            judgments, alpha >= 0, alpha, alpha, 0.7, resampler, is_followed=True
        )
        return found.curve[-1][1]

    tops = [top_of_curve() for _ in range(30)]
    spread = np.std([top.value for top in tops])
    assert np.mean([top.high - top.low for top in tops]) == pytest.approx(3.92 * spread, rel=0.3)


def test_a_value_that_people_go_against_is_named():
    compared = unalike.analyze_judgments(table_of(60, 40, [-1.5]), metrics="m0", **COLUMNS)
    assert "below chance for “m0”" in metrics_section("", {"": compared}).findings[1]


def test_margins_follow_the_agreement_at_hand_and_can_be_set():
    analyze = partial(unalike.analyze_judgments, table_of(60, 40, [1, 0]), metrics=["m0", "m1"])
    compared = analyze(**COLUMNS).metrics
    best = compared.rows[0]
    assert compared.relative[0].margin == pytest.approx(best.relative.value / 10)
    assert compared.concordance[0].margin == pytest.approx((best.concordance.value - 0.5) / 10)
    compared = analyze(correlation_margin=0.2, concordance_margin=0.03, **COLUMNS).metrics
    assert (compared.absolute[0].margin, compared.concordance[0].margin) == (0.2, 0.03)
    with refused("`concordance_margin`"):
        analyze(concordance_margin=0, **COLUMNS)


@pytest.mark.parametrize(
    "trial",
    [
        partial(nulls.metrics_trial, 200, 14, [0, 0]),
        partial(nulls.learning_trial, 100, 25, [0] * 6),
    ],
)
def test_random_metrics_are_seldom_found(trial):
    assert max(rates(trial, 100).values()) <= 0.07


def test_a_planted_mixture_is_found_with_the_accuracy_that_it_has_on_new_lists():
    mixture = [0.4, 0.4, 0.4, 0, 0, 0]
    assert rates(partial(nulls.learning_trial, 200, 100, mixture), 10)["any advice"] == 1
    stated, true, _ = nulls.stated_and_true(200, 100, mixture, 25)
    assert stated == pytest.approx(true, abs=0.015)

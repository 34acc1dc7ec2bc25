"""Seeded simulations, with and without an effect."""

import numpy as np
import pytest
from scipy import stats

from unalike.analysis import ranks
from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.choices import compare_choices
from unalike.analysis.contrasts import compare_means, holm
from unalike.analysis.hypotheses import judge_hypotheses
from unalike.analysis.judgments import Judgments, compare_metrics, credit
from unalike.analysis.magnitude import analyze_magnitude
from unalike.analysis.noticing import NOT_FOLLOWED
from unalike.analysis.ratings import compare_ratings, omnibus_for
from unalike.reranking.methods.ecdf import ALPHAS

pytestmark = pytest.mark.slow

RUNS, PEOPLE = 2000, 40
PERSON, PAGE = np.repeat(np.arange(PEOPLE), 6), np.tile([0, 0, 0, 1, 1, 1], PEOPLE)


def likert(random, shifts, people=PEOPLE):
    felt = (
        3
        + random.normal(size=(people, 1)) * 0.7
        + random.normal(shifts, 0.8, (people, len(shifts)))
    )
    return np.clip(felt.round(), 1, 5)


def assert_level_holds(p_values):
    """At most 7% of the runs, and not so few that the test could never reject."""
    shares = np.mean(np.array(p_values) < 0.05, axis=0)
    assert np.all((shares > 0.015) & (shares <= 0.07)), shares


@pytest.mark.parametrize("people", [40, 400])
def test_wilcoxons_and_the_binomial_test_equal_scipys(people):
    answers = likert(np.random.default_rng(0), [0, 0.2], people)
    [ours] = ranks.wilcoxon(answers, [(0, 1)])
    theirs = stats.wilcoxon(*answers.T, method="asymptotic")
    assert (ours.z, ours.paper_p) == pytest.approx((theirs.zstatistic, theirs.pvalue))
    chosen = answers.argmax(axis=1)
    [pair] = compare_choices(np.eye(2)[chosen], "ab", Bootstrap(people, 100)).pairs
    assert pair.p == pytest.approx(stats.binomtest(chosen.sum(), people).pvalue)


def test_rank_tests_hold_their_level():
    random, p_values = np.random.default_rng(0), []
    for _ in range(RUNS):
        answers = likert(random, [0] * 3)
        pairs = holm([test.p for test in ranks.wilcoxon(answers, [(0, 1), (0, 2), (1, 2)])])
        gapped = np.where(np.arange(PEOPLE)[:, np.newaxis] % 3 == np.arange(3), np.nan, answers)
        p_values.append([omnibus_for(answers).p, min(pairs), omnibus_for(gapped).p])
    assert_level_holds(p_values)


@pytest.mark.parametrize("choices", [1, 6])
def test_choice_tests_hold_their_level_though_people_have_favourites(choices):
    random, p_values = np.random.default_rng(1), []
    bootstrap = Bootstrap(PEOPLE, 100)
    for _ in range(RUNS):
        counts = random.multinomial(choices, random.dirichlet([0.5] * 3, PEOPLE))
        result = compare_choices(counts.astype(float), "abc", bootstrap)
        p_values.append([result.omnibus.p, min(pair.p_adjusted for pair in result.pairs)])
    assert_level_holds(p_values)


def test_the_bootstrap_holds_its_level_where_independence_does_not():
    random, p_values, naive = np.random.default_rng(2), [], []
    bootstrap, pairs = Bootstrap(PEOPLE), Judgments(PERSON, PAGE, PAGE).pairs()
    who = PERSON[pairs.first]
    for _ in range(RUNS):
        values = random.normal(size=len(PERSON))
        # Each person leans their own way, but nobody's way is the common one.
        answers = random.normal(size=PEOPLE)[PERSON] * values + random.normal(size=len(PERSON))
        gaps, judged = pairs.difference(values), pairs.difference(answers)
        earned = credit(gaps, judged)
        groups = {str(n): bootstrap.mean(who[who % 3 == n], earned[who % 3 == n]) for n in range(3)}
        p_values.append(
            [
                bootstrap.mean(who, earned).estimate(0.5).p,
                bootstrap.correlation(who, gaps, judged).estimate_r().p,
                min(pair.p_adjusted for pair in compare_means(groups, 0.05)),
                bootstrap.mean(who, earned).p_within(0.5),  # The truth lies on the margin.
            ]
        )
        naive.append(abs(earned.mean() - 0.5) / (0.5 / np.sqrt(len(earned))) > 1.96)
    assert_level_holds(p_values)
    assert np.mean(naive) > 0.11


def test_resampling_blocks_of_many_people_gives_the_standard_error_of_their_mean():
    """The values drift, so blocks of neighbours would give too large an error."""
    values = np.linspace(0, 5, 9000) + np.random.default_rng(0).normal(size=9000)
    sampled = Bootstrap(9000).mean(np.arange(9000), values)
    assert sampled.value == pytest.approx(values.mean())
    assert sampled.draws.std() == pytest.approx(stats.sem(values), rel=0.07)


def test_the_bootstrap_equals_resampling_by_hand():
    random, bootstrap = np.random.default_rng(3), Bootstrap(PEOPLE, 100)
    x, y = random.normal(size=(2, len(PERSON)))
    times_drawn = bootstrap.sums(np.eye(PEOPLE))[7].astype(int)
    rows = np.repeat(np.arange(len(PERSON)), times_drawn[PERSON])
    assert len(rows) == len(PERSON)
    assert bootstrap.mean(PERSON, x).draws[[0, 7]] == pytest.approx([x.mean(), x[rows].mean()])
    expected = [stats.pearsonr(x, y)[0], stats.pearsonr(x[rows], y[rows])[0]]
    assert bootstrap.correlation(PERSON, x, y).draws[[0, 7]] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("people", "shifts", "verdicts"),
    [
        (200, (1, 1, 0), ["supported", "rejected", "rejected"]),
        (200, (0, 0, 1), ["rejected", "supported", "rejected"]),
        (200, (0, 0, 0), ["rejected", "rejected", "supported"]),
        (200, (1, -1, 0), ["mixed", "mixed", "rejected"]),
        (6, (0, 0, 0), ["inconclusive"] * 3),
    ],
)
def test_verdicts_on_the_hypotheses(people, shifts, verdicts):
    answers = likert(np.random.default_rng(4), shifts, people)
    ratings = compare_ratings(answers, ["bottom", "middle", "dispersed"], Bootstrap(people))
    judged = judge_hypotheses(dict.fromkeys(["diversity", "surprise", "satisfaction"], ratings))
    assert [hypothesis.verdict for hypothesis in judged] == verdicts


def test_separate_groups_get_tests_for_separate_groups():
    answers = likert(np.random.default_rng(5), [0, 1.5])
    answers[:20, 0] = answers[20:, 1] = np.nan
    result = compare_ratings(answers, "ab", Bootstrap(PEOPLE))
    assert (result.omnibus.test, result.pairs[0].higher) == ("Kruskal–Wallis", "b")
    assert result.pairs[0].z ** 2 == pytest.approx(result.omnibus.chi2)


def test_planted_metrics_are_found_with_their_signs():
    random = np.random.default_rng(6)
    seen, noise = random.normal(size=(2, len(PERSON)))
    metrics = {"noise": noise, "seen": seen, "against": -seen}
    answers = seen + random.normal(size=len(PERSON))
    result = compare_metrics(Judgments(PERSON, PAGE, answers, metrics), Bootstrap(PEOPLE)).metrics
    assert [pair.higher for pair in result.concordance] == ["seen", "noise", "seen"]
    assert [row.p_adjusted < 0.05 for row in result.rows] == [False, True, True]


def test_one_persons_strip_worked_by_hand():
    alpha = np.array([0.1, 0, 0.9, 0.5, 0.25, 1])
    answers = np.array([0.4, 0.4, 0.8, 0.2, 0.6, 0.9])
    judgments = Judgments(PERSON[:6], PAGE[:6], answers, {"a": alpha, "b": alpha, "c": -answers})
    result = analyze_magnitude(
        judgments,
        alpha,
        np.full(6, "m"),
        np.full(6, "yes"),
        np.array([0, 0, 1, 2, 3, 4]),
        {},
        Bootstrap(1),
    )
    [row] = result.overall.rows
    gaps = [-0.1, 0.8, 0.9, -0.25, 0.5, 0.75], [0, 0.4, 0.4, 0.4, 0.7, 0.3]
    assert row.relative.value == pytest.approx(stats.pearsonr(*gaps)[0])
    assert row.absolute.value == pytest.approx(stats.pearsonr(alpha, answers)[0])
    shares = (row.concordance.value, row.strict, row.ties, row.same_items)
    assert shares == pytest.approx((4.5 / 6, 4 / 6, 1 / 6, 1 / 6))
    assert [each.concordance.value for each in result.by_cluster.rows] == [0.5, 0, None, None, 1, 1]
    assert [each.pairs for each in result.by_page.rows] == [6, 9]
    votes = [(vote.agreeing, vote.pairs) for vote in result.against_metrics.majority_vote]
    assert votes == [(None, 6), (2, 5), (3, 1)]


def test_a_few_who_met_both_do_not_speak_for_the_rest():
    answers = np.repeat([[5, np.nan], [np.nan, 1], [3, 3]], [100, 100, 5], axis=0)
    result = compare_ratings(answers, "ab", Bootstrap(205))
    assert (result.omnibus.p < 0.001, result.pairs[0].higher) == (True, "a")


def test_four_people_settle_nothing():
    [pair] = compare_ratings(np.tile([5.0, 4], (4, 1)), "ab", Bootstrap(4)).pairs
    assert pair.verdict == "inconclusive"


def test_an_alpha_is_noticed_only_where_the_table_says_that_alpha_was_followed():
    random, person, found = np.random.default_rng(7), PERSON[:120], []
    for slope in np.linspace(0, 1.2, 25):
        alpha = random.permuted(np.tile(ALPHAS, (20, 1)), axis=1)[:, :6].ravel()
        judgments = Judgments(person, PAGE[:120], random.normal(slope * alpha, 0.7))
        labels = np.full(120, "m"), np.full(120, ""), np.arange(120)
        result = analyze_magnitude(
            judgments, alpha, *labels, {"relevance": alpha}, Bootstrap(20, 200)
        )
        [row] = result.by_condition.rows
        found.append(row.p_adjusted < 0.05 and row.concordance.value > 0.5)
        assert bool(result.noticing["m"].curve) == found[-1]
        assert (result.noticing["m"].alpha.note == NOT_FOLLOWED) != found[-1]
    assert 0 < sum(found) < len(found)

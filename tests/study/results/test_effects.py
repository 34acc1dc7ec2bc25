"""Simulated studies, with a planted effect and with none."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from benchmarks.nulls import rates, reports
from benchmarks.simulated_study import likert, questionnaire_page, rating_page, results_from, step
from unalike.analysis.choices import homogeneity
from unalike.report.study import study_report
from unalike.study.results.analyses import analyze_studies


def analysed(results, **options):
    return analyze_studies({"s": results}, resamples=100, **options)


def test_a_crossover_leads_the_findings_and_the_questionnaire_differs():
    results = reports.two_groups(40, np.random.default_rng(0), crossover=2)
    analysis = analysed(results)
    [on_average] = analysis.steps["rating"].groups["Overall"].questions["diversity"].pairs
    assert on_average.verdict == "inconclusive"
    findings = study_report(analysis).findings()
    assert findings[0].startswith("Diversity: the effect of “condition” depends on “length”")
    assert "“a (short)” was rated higher than “b (short)”" in findings[0]
    assert "“b (long)” was rated higher than “a (long)”" in findings[0]
    assert sum("The groups differ in" in finding for finding in findings) == 2


def test_items_scores_and_single_choices_are_compared_between_groups():
    single = likert("pet") | {"type": "single"}
    steps = [step("questionnaire", questions=[likert("p"), likert("q"), likert("same"), single])]
    people = [
        ({"g": level}, [questionnaire_page(p=answer, q=answer, same=1 + n % 5, pet=answer)])
        for level, answer in [("x", 5), ("y", 1)]
        for n in range(10)
    ]
    results = results_from(steps, people, between={"g": "xy"}, scores={"s": {"items": ["p", "q"]}})
    found = {each.measure: each for each in analysed(results).group_differences}
    assert {name for name, each in found.items() if each.p_adjusted < 0.05} == {
        "p",
        "q",
        "pet",
        "s",
    }
    assert found["s"].by_group == {"g: x": 5, "g: y": 1}
    # Groups that an answer makes are not tested on that answer.
    by_answer = analysed(results, split="p").group_differences
    assert {each.measure for each in by_answer} == {"q", "same", "pet"}


def by_genre(genres_of):
    """Genre alone moves the answers, and each condition has the same list in a genre."""
    random = np.random.default_rng(0)
    people = []
    for number in range(60):
        genres = genres_of(number)
        answers = [{"x": 4, "y": 2}[genre] + random.integers(-1, 2) for genre in genres]
        people.append(({}, [rating_page("ab", genres, genres, diversity=answers)]))
    return analysed(results_from([step("rating", "ab", questions=[likert("diversity")])], people))


def test_an_effect_of_genre_is_not_taken_for_one_of_placement():
    rated = by_genre(lambda number: "xy" if number < 50 else "yx").steps["rating"].groups["Overall"]
    assert rated.models["diversity"].unmodelled_pairs[0].higher == "a"
    assert rated.questions["diversity"].pairs[0].higher is None


def test_a_design_that_confounds_genre_says_so():
    findings = study_report(by_genre(lambda number: "xy")).findings()
    assert "“genre” is left out of the model, as it cannot be told apart" in "".join(findings)


def test_an_incomplete_design_has_one_model_behind_all_its_claims():
    random = np.random.default_rng(0)
    people = [
        ({}, [rating_page(met, diversity=random.integers(1, 4, 2) + 2 * (np.array(met) == "a"))])
        for met in [["a", "b"], ["b", "c"], ["a", "c"]] * 10
    ]
    analysis = analysed(
        results_from([step("rating", "abc", questions=[likert("diversity")])], people)
    )
    rated = analysis.steps["rating"].groups["Overall"]
    ratings, fitted = rated.questions["diversity"], rated.models["diversity"]
    [term] = fitted.model.terms
    assert fitted.decides
    assert (ratings.omnibus.p, ratings.pairs) == (term.p, term.pairs)
    assert {pair.test for pair in fitted.unmodelled_pairs} == {"Wilcoxon"}
    assert "“a” was rated higher than “b” and “c”" in "".join(study_report(analysis).findings())


def test_few_choices_get_the_exact_p():
    totals = np.array([[3, 0], [0, 3]])
    assert homogeneity(totals).p == pytest.approx(stats.fisher_exact(totals).pvalue, abs=0.015)


@pytest.mark.parametrize(
    ("trial", "runs"),
    [
        (partial(reports.choices, 40), 100),
        (partial(reports.choices, 12, times=6), 60),
        (partial(reports.groups, 12), 100),
        (partial(reports.report, reports.fixed_lists, 20), 20),
    ],
)
def test_nothing_is_claimed_of_noise_more_often_than_the_level_allows(trial, runs):
    assert max(rates(trial, runs).values()) <= stats.binom.ppf(0.99, runs, 0.05) / runs


@pytest.mark.parametrize(
    "trial",
    [
        partial(reports.choices, 150, lead=1),
        partial(reports.groups, 150, shift=1.5),
        partial(reports.report, reports.fixed_lists, 40, effect=2.5),
    ],
)
def test_planted_effects_are_found(trial):
    assert min(rates(trial, 4).values()) >= 0.75

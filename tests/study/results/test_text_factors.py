"""A factor that changes texts or skips steps, in bots, the report, power and the plan."""

import json

import numpy as np
import pytest
from scipy import stats

from tests.questionnaires import DISCLOSURE, FRAMING, SCREENER, TRUST, tailored
from tests.studies import CHOICE, ELICITATION, MAGNITUDE, edited, of_steps, results_of
from tests.web.sites import Host
from unalike.report.plan import plan_report
from unalike.report.study import study_report
from unalike.study.plan import plan_study
from unalike.study.power import simulated_lists
from unalike.study.power.power import simulate_power
from unalike.study.results.analyses import analyze_studies

RATING = """
[[steps]]
type = "rating"
title = "From {source}"
conditions = { a = { alpha = 0 }, b = { alpha = 0.9 } }
questions = [{ type = "likert", id = "diversity", text = "?", options = ["1", "2", "3", "4", "5"] }]
"""
FOR_PERSON = 'show_if = { framing = "person" }\n'
NO_LOSSES = {"dropout": 0, "failed_checks": 0}


@pytest.fixture(autouse=True)
def fewer_people(monkeypatch):
    monkeypatch.setattr(simulated_lists, "_PEOPLE", 72)


@pytest.mark.slow
def test_a_planted_effect_is_found_and_noise_is_not(tmp_path, sample):
    study = of_steps(tmp_path, sample, ELICITATION, RATING, TRUST, DISCLOSURE, head=FRAMING)

    def found(people, **options):
        """By the ratings' model, and by any comparison of the questionnaire."""
        analysis = analyze_studies({"s": results_of(study, people, **options)}, resamples=100)
        model = analysis.steps["rating"].groups["Overall"].models["diversity"].model
        least = min(each.p_adjusted for each in analysis.group_differences)
        return [model.term("framing").p < 0.05, least < 0.05]

    assert found(60, shifts={"framing.person": 1.5}) == [True, True]
    false_alarms = np.sum([found(24, first_seed=24 * run) for run in range(8)], axis=0)
    assert max(false_alarms) <= stats.binom.ppf(0.99, 8, 0.05)


def test_questions_that_one_group_is_not_asked(tmp_path, sample):
    rounds = """
    [[steps]]
    type = "rounds"
    title = "?"
    rounds = 1
    conditions = { a = { alpha = 0 }, b = { alpha = 0.9 } }
    shuffle_questions = true
    questions = [
        { type = "likert", id = "p", text = "?", options = ["1", "2"], show_if.framing = "person" },
        { type = "likert", id = "q", text = "?", options = ["1", "2"], show_if.framing = "person" },
        { type = "number", id = "r", text = "?" },
    ]
    """
    rating = RATING.replace('text = "?"', 'text = "?", show_if.framing = "person"')
    head = 'scores.s.items = ["p", "q"]' + FRAMING
    study = of_steps(tmp_path, sample, ELICITATION, rating, rounds, head=head)
    results = results_of(study, 12)
    scores = results.answers.filter(question="s").join(results.participants, on="participant")
    assert set(scores.select("framing", "missing").rows()) == {
        ("machine", "not_asked"),
        ("person", None),
    }
    assert study_report(analyze_studies({"s": results}, resamples=100)).findings()
    assert (
        "the levels of framing differ"
        not in simulate_power(study, [20], studies=10).power["rating"]
    )


def test_a_question_whose_filled_in_text_has_changed_is_not_pooled(tmp_path, sample):
    first = results_of(of_steps(tmp_path, sample, TRUST, head=FRAMING), 4)
    second = results_of(edited(tmp_path, ("a librarian", "a friend")), 4)
    assert analyze_studies({"a": first, "b": second}, resamples=100).not_pooled == [
        "trust (opinion)"
    ]


def test_steps_that_one_group_skips(tmp_path, sample):
    steps = (ELICITATION, CHOICE + FOR_PERSON, MAGNITUDE + FOR_PERSON, RATING + FOR_PERSON)
    study = of_steps(tmp_path, sample, *steps, head=FRAMING)
    analysis = analyze_studies({"s": results_of(study, 24)}, resamples=100)
    for step in ("choice", "magnitude", "rating"):
        assert list(analysis.steps[step].groups) == ["framing: person", "Overall"]
    assert study_report(analysis).findings()
    # Half of the recruits choose, so power is that of half as many.
    options = {"observer": {"genres": 0}, "noise": 1000, "shifts": {"a": 0.4}} | NO_LOSSES
    choice_only = of_steps(tmp_path, sample, *steps[:2], head=FRAMING)
    power = simulate_power(choice_only, [200], studies=200, **options).power
    looks = np.random.default_rng(0).normal([0.4, 0, 0], size=(200_000, 3))
    shares = np.bincount(looks.argmax(axis=1)) / len(looks)
    expected = stats.ncx2.sf(stats.chi2.isf(0.05, 2), 2, 100 * 3 * ((shares - 1 / 3) ** 2).sum())
    assert power["choice"]["any condition differs"][0].value == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("shift", [0, 0.5])
def test_power_for_a_question_is_near_that_of_the_t_test(tmp_path, sample, shift):
    step = """
    [[steps]]
    type = "questionnaire"
    title = "From {source}"
    questions = [{ type = "number", id = "trust", text = "?" }]
    """
    study = of_steps(tmp_path, sample, SCREENER, step, head=FRAMING)
    shifts = {"framing.person": shift}
    power = simulate_power(study, [100], studies=400, shifts=shifts, **NO_LOSSES).power
    # Ranks keep 3/π of the information in normal answers.
    distance = shift * np.sqrt(100 / 4 * 3 / np.pi)
    expected = stats.ncx2.sf(stats.chi2.isf(0.05, 1), 1, distance**2 + 1e-9)
    assert list(power) == ["questionnaire"]  # Age is asked before anybody has a level.
    [share] = power["questionnaire"]["the groups differ in trust"]
    assert share.value == pytest.approx(expected, abs=3 * np.sqrt(expected * (1 - expected) / 400))


def test_power_for_ratings_behind_a_screener(tmp_path, sample):
    study = of_steps(tmp_path, sample, SCREENER, ELICITATION, RATING, head=FRAMING)
    power = simulate_power(study, [80], studies=20, shifts={"framing.person": 1.5}).power
    assert power["rating"]["the levels of framing differ"][0].value == 1


def test_the_plan(tmp_path, sample):
    plan = plan_study(tailored(tmp_path, sample), 60, studies=10)
    said = "".join(plan_report(plan).findings())
    assert "“person” ({source} = “a librarian”)" in said
    assert "read the page “disclosure” [only if framing is “person”]" in said
    assert "not counted in any group, if age is below 18, or reads is “Never”." in said
    assert "60 participants, not counting those who are screened out" in said


@pytest.mark.slow
def test_a_rehearsal_over_http(command, tmp_path, sample):
    study = tailored(tmp_path / "s", sample)
    options = "-n 24 --concurrency 1 --screened-out 0.3 --replace --shift framing.person=3 --json"
    outcome = json.loads(command("study", "rehearse", "s", *options.split()).stdout)
    assert (outcome["finished"], outcome["errors"], outcome["screened_out"] > 0) == (24, 0, True)
    analysis = analyze_studies({"s": Host(study).results(rehearsal=True)}, resamples=100)
    flow = analysis.flow["Overall"]
    assert flow.left_out == {"screened_out": outcome["screened_out"]}
    assert flow.cells == {"framing": {"machine": 12, "person": 12}}
    assert {each.step for each in analysis.group_differences if each.p_adjusted < 0.05} == {
        "opinion"
    }

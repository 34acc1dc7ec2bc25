"""The report, `learn` and `power` go by what a step declares, and never by its name."""

from collections import Counter
from dataclasses import replace

import pytest

from tests.studies import (
    CHOICE,
    ELICITATION,
    MAGNITUDE,
    documented_step,
    of_steps,
    results_of,
)
from unalike.errors import UnalikeError
from unalike.report.study import study_report
from unalike.study.check import check_study
from unalike.study.power import simulated_lists
from unalike.study.power.power import simulate_power
from unalike.study.results.analyses import analyze_studies
from unalike.study.results.learning import learn_from_studies

RATING = """
[[steps]]
type = "rating"
title = "Rate"
lists = { metric = "genres" }
conditions = { low = { alpha = 0 }, high = { alpha = 0.9 } }
questions = [{ type = "likert", id = "diversity", text = "?", options = ["a", "b", "c", "d"] }]
"""
BUILT_IN = {
    "choice": CHOICE,
    "magnitude": MAGNITUDE.replace('balance_with = "choice"', ""),
    "rating": RATING,
}
SUBCLASS = """
from unalike.study.steps import {base}

class Mine({base}):
    pass

STEPS = {{"mine": Mine}}
"""
DUEL = '[[steps]]\ntype = "duel"\ntitle = "Which?"\n'
# Two pages, on each of which people also choose the list that they prefer, and rate both.
RICHER_DUEL = """
class Richer(Duel):
    def n_pages(self):
        return 2

    def read(self, visit, page, form, words):
        plain = [shown.condition for shown in page.lists].index("plain")
        ratings = [study.Answer("fun", 9 if slot == plain else 2, slot=slot) for slot in (0, 1)]
        preferred = study.Answer("preferred", 1, slot=plain)
        return [*super().read(visit, page, form, words), preferred, *ratings]

    def judgments(self):
        preferred = study.Chosen("preferred", of_diversity=False)
        return [*super().judgments(), preferred, study.Rated([study.Asked("fun", "Was it fun?")])]

STEPS = {"duel": Richer}
"""


@pytest.fixture
def study_with(tmp_path, sample, monkeypatch):
    monkeypatch.setattr(simulated_lists, "_PEOPLE", 36)

    def make(code, *steps):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        (folder / "steps.py").write_text(code, "utf-8")
        return of_steps(folder, sample, ELICITATION, *steps, head='step_files = ["steps.py"]')

    return make


def conclusions(study):
    results = {"s": results_of(study, 30, genres=1)}
    return (
        study_report(analyze_studies(results, resamples=100)).findings(),
        learn_from_studies(results, resamples=100).weights,
        simulate_power(study, [30], studies=10, noise=1).power,
    )


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_subclass_under_another_name_is_analysed_as_its_base(study_with, name):
    code = SUBCLASS.format(base=name.capitalize())
    # The id seeds the lists, so it stays.
    renamed = BUILT_IN[name].replace(f'type = "{name}"', f'type = "mine"\nid = "{name}"')
    findings, weights, power = conclusions(study_with(code, renamed))
    assert len(findings) > 1
    assert weights
    assert list(power) == [name]
    assert (findings, weights, power) == conclusions(study_with(code, BUILT_IN[name]))


def test_a_new_step_type_is_reported_learnt_from_and_sized(study_with):
    study = study_with(documented_step("Duel"), DUEL)
    assert check_study(study) == ([], [])
    chosen = Counter(results_of(study, 30, genres=1).answers.filter(question="varied")["condition"])
    findings, weights, power = conclusions(study)
    assert f"Participants chose “varied” {chosen['varied']}" in findings[1]
    assert weights["genres"] > 0
    assert power["duel"]["plain against varied"][0].value > 0.5


def test_a_step_may_declare_several_judgments_and_ask_on_several_pages(study_with):
    study = study_with(documented_step("Duel") + RICHER_DUEL, DUEL)
    steps = analyze_studies({"s": results_of(study, 8)}, resamples=100).steps
    assert list(steps) == ["duel", "duel.preferred", "duel.rating"]
    preferred = steps["duel.preferred"].groups["Overall"].choices.options
    assert {option.name: option.count for option in preferred} == {"plain": 2 * 8, "varied": 0}
    fun = steps["duel.rating"].groups["Overall"].questions["fun"].conditions
    assert {each.name: each.mean.value for each in fun} == {"plain": 9, "varied": 2}
    assert list(simulate_power(study, [30], studies=10, noise=1).power) == ["duel"]


def test_a_choice_of_something_else_is_not_taken_for_diversity(study_with):
    code = documented_step("Duel").replace('Chosen("varied"', 'Chosen("varied", False')
    study = study_with(code, DUEL)
    with pytest.raises(UnalikeError, match="judged the diversity"):
        learn_from_studies({"s": results_of(study, 8)})
    with pytest.raises(UnalikeError, match="judge diversity"):
        simulate_power(study)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("shown.condition = name", "pass", "needs a `condition`"),
        (', slot=int(form.one("varied"))', "", "needs the `slot`"),
        ('Chosen("varied")', 'Chosen("varid")', "judgment of 'varid'"),
    ],
)
def test_the_check_finds_a_judgment_that_could_not_be_analysed(study_with, old, new, warning):
    study = study_with(documented_step("Duel").replace(old, new), DUEL)
    assert warning in "\n".join(check_study(study).warnings)


def test_a_step_whose_type_has_gone_is_named_and_the_rest_is_reported(study_with, caplog):
    results = results_of(study_with(documented_step("Duel"), CHOICE, DUEL), 6)
    today = study_with("STEPS = {}", CHOICE)
    analysis = analyze_studies({"s": replace(results, parse_step=today.parse_step)}, resamples=100)
    assert list(analysis.steps) == ["choice"]
    assert "The step 'duel' of the design" in caplog.text

import json

import numpy as np
import pytest
from scipy import stats

from tests.studies import CHOICE, ELICITATION, MAGNITUDE, from_template, of_steps, results_of
from unalike.study.bots.observer import Observer
from unalike.study.forms.questions import Asked
from unalike.study.power import simulated_lists
from unalike.study.power.power import simulate_power
from unalike.study.power.rejections import on_scale_of
from unalike.study.results.analyses import analyze_studies


@pytest.fixture(scope="module")
def study_and_lists(sample, tmp_path_factory):
    study = of_steps(tmp_path_factory.mktemp("s"), sample, ELICITATION, CHOICE, MAGNITUDE)
    observer = Observer(study.maker)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulated_lists, "_PEOPLE", 288)
        return study, simulated_lists._simulate_visits(study.design, observer, seed=0)


@pytest.fixture
def study(study_and_lists, monkeypatch):
    """Making people's lists is the slow part, so all tests' observers judge the same ones."""
    study, visits = study_and_lists
    monkeypatch.setattr(simulated_lists, "_simulate_visits", lambda *_: visits)
    return study


@pytest.mark.slow
def test_the_default_noise_gives_the_papers_concordance_and_a_pilot_gives_it_back(study):
    noise = simulate_power(study, [10], studies=10).noise
    pilot = results_of(study, 400, noise=noise)
    [row] = (
        analyze_studies({"s": pilot}, resamples=100)
        .steps["magnitude"]
        .groups["Overall"]
        .overall.rows
    )
    assert row.concordance.value == pytest.approx(0.62, abs=0.025)
    assert simulate_power(study, [10], studies=10, pilot=pilot).noise == pytest.approx(
        noise, rel=0.3
    )


def test_power_is_that_of_the_noncentral_chi_square(study):
    options = {"observer": {"genres": 0}, "noise": 1000, "dropout": 0.5, "failed_checks": 0}
    result = simulate_power(study, [200], studies=400, shifts={"a": 0.4}, **options).power
    looks = np.random.default_rng(0).normal([0.4, 0, 0], size=(200_000, 3))
    shares = np.bincount(looks.argmax(axis=1)) / len(looks)
    expected = stats.ncx2.sf(stats.chi2.isf(0.05, 2), 2, 100 * 3 * ((shares - 1 / 3) ** 2).sum())
    assert result["choice"]["any condition differs"][0].value == pytest.approx(expected, abs=0.07)
    # Half of a two-sided test's false positives are in the direction of alpha.
    assert result["magnitude"]["people follow alpha"][0].value == pytest.approx(0.025, abs=0.02)


def test_people_who_judge_against_alpha_do_not_count_as_following_it(study):
    against = dict.fromkeys(["genres", "text", "ratings"], -1)
    result = simulate_power(study, [100], studies=10, observer=against, noise=0.1).power
    assert result["magnitude"]["people follow alpha"][0].value == 0


@pytest.mark.parametrize(("low", "high"), [(0, 1), (1, 5)])
def test_simulated_numbers_use_the_whole_range(low, high):
    looks = stats.norm.ppf(np.arange(0.005, 1, 0.01))
    answers = on_scale_of(Asked("n", "?", "number", bounds=(low, high)), looks)
    assert answers.tolist() == np.repeat(range(low, high + 1), 100 // (high - low + 1)).tolist()


def test_learning_is_sized_too(study):
    few, many = simulate_power(study, [5, 150], studies=20, observer={"genres": 1}).learning
    assert (few.recommends.value, many.recommends.value) == (0, 1)
    assert many.recommends_model.value <= 0.1  # No mixture beats the observer's one metric.


@pytest.mark.slow
def test_the_command_line(command, sample, tmp_path):
    from_template(tmp_path / "s", "placement", sample)
    result = command(
        "study",
        "power",
        "s",
        "-n",
        "1,60",
        "--studies",
        30,
        "--shift",
        "bottom=1",
        "--json",
        "-o",
        "p.html",
    )
    few, many = json.loads(result.stdout)["power"]["rating"]["bottom against middle"]
    assert (few["value"], many["value"] > 0.8) == (0, True)
    learning = json.loads(result.stdout)["learning"][1]
    assert (learning["lists"]["distinct"], learning["recommends"]["value"]) == (8, 0)
    assert "will recommend nothing" in (tmp_path / "p.html").read_text("utf-8")
    assert "Simulated" in (tmp_path / "p.html").read_text("utf-8")

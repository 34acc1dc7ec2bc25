"""Lists on a choice page that hold the same items."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from tests.studies import ELICITATION, of_steps, results_of
from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.choices import Tie, compare_choices
from unalike.report.study import study_report
from unalike.study.results.analyses import analyze_studies
from unalike.study.visit.records import ShownList
from unalike.study.visit.ties import tied_slots

NAN = np.nan


def shown(items, condition, **options):
    return ShownList(list(items), [], condition, options={"pool_size": 500, **options})


def test_order_counts_only_where_the_conditions_vary_it():
    lists = [shown("xy", "a"), shown("xz", "b"), shown("yx", "c", placement="none")]
    assert tied_slots(lists) == [[0, 2], [], [0, 2]]
    assert tied_slots([shown("xy", "a"), shown("yx", "b", placement="top")]) == [[], []]
    assert tied_slots([shown("xy", "a"), shown("xy", "b", placement="top")]) == [[0, 1]] * 2
    assert tied_slots([shown("xy", "a", recommender="items"), shown("yx", "b")]) == [[], []]
    assert tied_slots([shown("xy", "a"), shown("xy", "a")]) == [[], []]


def test_a_tie_shares_the_choice_whichever_list_was_clicked():
    clicked = [0] * 9 + [1] * 2 + [2] * 4 + [0] * 4 + [2]
    ties = np.array([[NAN] * 3] * 15 + [[1, 1, NAN]] * 5)
    result = compare_choices(np.eye(3)[clicked], "abc", Bootstrap(20), ties=ties)
    assert [(each.count, each.tied) for each in result.options] == [(9, 4), (2, 4), (5, 0)]
    assert [each.share.value for each in result.options] == pytest.approx([11 / 20, 4 / 20, 5 / 20])
    assert result.ties == [Tie(["a", "b"], offered=5, chosen=4)]
    expected = [binomtest(9, 11).pvalue, binomtest(9, 13).pvalue, binomtest(2, 6).pvalue]
    assert [pair.p for pair in result.pairs] == pytest.approx(expected)
    assert (result.omnibus.n, result.omnibus.chi2) == (15, pytest.approx((16 + 9 + 1) / 5))


@pytest.mark.parametrize("pages", [1, 3])
@pytest.mark.parametrize("on_a_tie", [[1 / 3] * 3, [1 / 4, 1 / 4, 1 / 2], [1 / 2, 0, 1 / 2]])
def test_noise_is_not_found_however_people_treat_a_tie(on_a_tie, pages):
    """They choose among the lists, or among the distinct lists, or always take the first twin."""
    random = np.random.default_rng(0)
    people, studies = 150, 150
    person = np.repeat(np.arange(people), pages)
    bootstrap = Bootstrap(people, 100)
    found = np.zeros(2)
    for _ in range(studies):
        is_tied = random.random((len(person), 1)) < 0.5
        counts = random.multinomial(1, np.where(is_tied, on_a_tie, 1 / 3)).astype(float)
        ties = np.where(is_tied, [1, 1, NAN], NAN)
        result = compare_choices(counts, "abc", bootstrap, person, ties=ties)
        found += result.omnibus.p < 0.05, any(pair.p_adjusted < 0.05 for pair in result.pairs)
    assert binomtest(int(found.max()), studies, 0.05, alternative="greater").pvalue > 0.005


def test_the_export_and_the_report_name_a_tie(tmp_path, sample):
    step = """
    [[steps]]
    type = "choice"
    title = "?"
    lists.alpha = 0
    conditions = { a.metric = "genres", b.metric = "text", c.recommender = "popular" }
    """
    results = results_of(of_steps(tmp_path, sample, ELICITATION, step), 20)
    answers = results.answers.filter(question="chosen")
    assert set(answers.select("text", "tied_with").rows()) == {("a", "b"), ("b", "a"), ("c", None)}
    lists = results.lists.filter(step="choice")
    assert lists["tie"].is_null().equals(lists["condition"] == "c")
    tied = len(answers.filter(pl.col("text") != "c"))
    report = study_report(analyze_studies({"s": results}, resamples=100))
    finding = report.sections[1].findings[0]
    assert "the same items 20 times" in finding
    assert f"shared: {tied} choices between “a” and “b”" in finding
    assert "“a” 0" in finding

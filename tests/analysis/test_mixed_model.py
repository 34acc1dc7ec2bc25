import shutil
import subprocess
from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

import unalike
from benchmarks.nulls import rates, ratings, reports
from benchmarks.nulls.ratings import simulated
from tests.builders import refused
from tests.studies import from_template, results_of
from unalike.analysis.reliability import cronbach_alpha
from unalike.study.results.export import ordinal_script, write_export

LONG = {"participant": "participant", "condition": "condition", "answer": "answer"}


@pytest.fixture
def in_r(tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("R, with lmerTest and ordinal, is not installed")
    return lambda *words: subprocess.check_output(["Rscript", *words], cwd=tmp_path, text=True)


def test_a_crossover_is_found_as_by_lmertest(in_r, tmp_path):
    answers = simulated(np.random.default_rng(0), 60, 0.5, 1).sample(fraction=0.85, seed=0)
    answers.write_csv(tmp_path / "a.csv")
    script = (
        "d <- read.csv('a.csv'); d$condition <- factor(d$condition); d$group <- factor(d$group);"
        "a <- anova(lmerTest::lmer(answer ~ condition * group + (1|participant) + (1|set), d));"
        "cat(a$`F value`, a$DenDF)"
    )
    f, df = np.array(in_r("-e", script).split(), float).reshape(2, 3)
    terms = unalike.analyze_ratings(answers, between="group", item_set="set", **LONG).model.terms
    assert [term.f for term in terms] == pytest.approx(f, rel=1e-3)
    assert [term.df_error for term in terms] == pytest.approx(df, rel=0.05)
    assert terms[2].is_shown


@pytest.mark.slow
def test_the_exports_script_fits_the_ordinal_model(in_r, sample, tmp_path):
    write_export(results_of(from_template(tmp_path / "s", "placement", sample), 12), tmp_path)
    printed = in_r("ordinal.R")
    assert "Cumulative Link Mixed Model" in printed
    assert "answer ~ condition + genre" in printed


def test_the_exports_script_crosses_the_condition_with_the_groups(in_r, tmp_path):
    results = reports.two_groups(40, np.random.default_rng(0), crossover=1)
    for name in ("participants", "answers", "lists"):
        getattr(results, name).write_csv(tmp_path / f"{name}.csv")
    (tmp_path / "ordinal.R").write_text(ordinal_script(results), "utf-8")
    assert "conditionb:between_lengthshort" in in_r("ordinal.R")


def test_four_differences_have_the_exact_p():
    answers = pl.DataFrame({"a": [4] * 4 + [3] * 26, "b": [3] * 30})
    result = unalike.analyze_ratings(answers, answer=["a", "b"])
    [pair] = result.pairs
    assert (result.omnibus.p, pair.p, pair.untied) == (0.125, 0.125, 4)
    assert pair.paper_p == pytest.approx(0.0455, abs=1e-4)
    assert (pair.difference.low, pair.difference.p) == (0, 0.125)


def two_groups(first, second):
    conditions = ["a"] * len(first) + ["b"] * len(second)
    answers = pl.DataFrame({"condition": conditions, "answer": [*first, *second]})
    return unalike.analyze_ratings(answers.with_row_index("participant"), **LONG)


def test_a_small_group_that_varies_most_gets_welchs_test():
    first, second = [1, 5, 5, 5, 2, 5, 4], [3, 3, 2, 3, 3, 4] * 5
    result = two_groups(first, second)
    [term] = result.model.terms
    welch = stats.ttest_ind(first, second, equal_var=False)
    assert (term.p, term.pairs[0].p) == pytest.approx((welch.pvalue, welch.pvalue))


def test_ranks_between_groups_get_brunner_and_munzels_test_widened():
    first, second = [1, 5, 5, 5, 2, 5, 4] * 3, [3, 3, 2, 3, 3, 4, 3] * 3
    published = stats.brunnermunzel(first, second)
    df = optimize.brentq(
        lambda df: 2 * stats.t.sf(abs(published.statistic), df) - published.pvalue, 1, 100
    )
    widened = 2 * stats.t.sf(abs(published.statistic) * np.sqrt(20 / 21), df)
    assert two_groups(first, second).pairs[0].p == pytest.approx(widened)


def test_all_fives_differ_from_all_ones():
    result = two_groups([5] * 10, [1] * 10)
    assert result.pairs[0].higher == result.model.terms[0].pairs[0].higher == "a"


def test_a_covariate_takes_the_effect_that_is_its_own():
    person, condition = np.indices((60, 2)).reshape(2, -1)
    is_liked = (condition == 0) == (person < 50)
    answer = 2 + 2 * is_liked + np.random.default_rng(0).integers(-1, 2, 120)
    answers = pl.DataFrame(
        {"participant": person, "condition": condition, "answer": answer}
    ).with_columns(genre=np.where(is_liked, "drama", "horror"))
    assert unalike.analyze_ratings(answers, **LONG).pairs[0].higher == "0"
    assert unalike.analyze_ratings(answers, covariates="genre", **LONG).pairs[0].higher is None


def test_incomplete_blocks_find_a_difference_between_conditions_that_nobody_met_together():
    answers = ratings.matrix(np.random.default_rng(0), 124) + np.array([1.4, 0.7, 0])
    answers[:62, 0] = answers[62:, 2] = np.nan
    pair = ratings.compared(answers).pairs[1]
    assert (pair.a, pair.b, pair.higher, pair.n) == ("a", "c", "a", 124)
    assert pair.difference.low < 1.4 < pair.difference.high


@pytest.mark.parametrize(
    "trial",
    [
        partial(ratings.complete, 5),
        partial(ratings.incomplete, 30),
        partial(ratings.at_the_margin, 100),
        partial(ratings.between, 100, spread=2.5),
        partial(ratings.between_by_model, 100, spread=2.5),
    ],
)
def test_wrong_claims_are_as_rare_as_the_level_allows(trial):
    assert max(rates(trial, 100).values()) <= stats.binom.ppf(0.99, 100, 0.05) / 100


@pytest.mark.parametrize("code", [99, -9])
def test_a_stray_code_is_asked_about(code):
    with refused(f"'{code}' looks like a code.*`missing`"):
        unalike.analyze_ratings(pl.DataFrame({"a": [1, 5], "b": [2, code]}), answer=["a", "b"])


def test_alpha_is_shrout_and_fleisss_consistency_of_four_judges():
    rows = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    alpha = cronbach_alpha(np.array(rows, float))
    assert (alpha.value, alpha.low, alpha.high) == pytest.approx((0.91, 0.68, 0.99), abs=5e-3)

import shutil
import subprocess

import numpy as np
import polars as pl
import pytest

import unalike
from benchmarks.nulls.ratings import simulated
from tests.builders import refused
from tests.studies import from_template, results_of
from unalike.analysis.reliability import cronbach_alpha
from unalike.study.results.export import write_export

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


def test_the_exports_script_fits_the_ordinal_model(in_r, sample, tmp_path):
    write_export(results_of(from_template(tmp_path / "s", "placement", sample), 12), tmp_path)
    assert "Cumulative Link Mixed Model" in in_r("ordinal.R")


def test_four_differences_have_the_exact_p():
    answers = pl.DataFrame({"a": [4] * 4 + [3] * 26, "b": [3] * 30})
    result = unalike.analyze_ratings(answers, answer=["a", "b"])
    [pair] = result.pairs
    assert (result.omnibus.p, pair.p, pair.untied) == (0.125, 0.125, 4)
    assert pair.paper_p == pytest.approx(0.0455, abs=1e-4)


@pytest.mark.parametrize("code", [99, -9])
def test_a_stray_code_is_asked_about(code):
    with refused(f"'{code}' looks like a code.*`missing`"):
        unalike.analyze_ratings(pl.DataFrame({"a": [1, 5], "b": [2, code]}), answer=["a", "b"])


def test_alpha_is_shrout_and_fleisss_consistency_of_four_judges():
    rows = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    alpha = cronbach_alpha(np.array(rows, float))
    assert (alpha.value, alpha.low, alpha.high) == pytest.approx((0.91, 0.68, 0.99), abs=5e-3)

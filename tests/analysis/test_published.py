"""Values that the papers print, or that other programs give."""

import json
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import stats

import unalike
from unalike.analysis import ranks
from unalike.analysis.agreement_contrasts import compare_correlations, compare_shares
from unalike.analysis.bootstrap import Sampled
from unalike.analysis.contrasts import holm


@pytest.fixture
def known(real_data):
    return json.loads((real_data / "judgments/rank-tests.json").read_text())


def wide(rows):
    frame = pl.DataFrame(np.array(rows, float))
    return unalike.analyze_ratings(frame, answer=frame.columns)


def test_friedman_as_spss_and_r(known):
    for case in known["friedman"]:
        result = wide(case["rows"])
        expected = case["expected"]
        assert result.friedman.chi2 == pytest.approx(expected["chi2"], abs=5e-4)
        assert result.friedman.p == pytest.approx(expected["p"], abs=5e-4)
        if "mean_ranks" in expected:
            assert [c.mean_rank for c in result.conditions] == pytest.approx(expected["mean_ranks"])


def test_wilcoxon_as_spss_and_pspp(known):
    for case in known["wilcoxon"]:
        [pair] = wide(np.transpose([case["first"], case["second"]])).pairs
        expected = case["expected"]
        assert (pair.z, pair.paper_p) == pytest.approx((expected["z"], expected["p"]), abs=5e-4)
        if "neg_sum" in expected:
            assert pair.effect == pytest.approx((146.5 - 43.5) / 190)


def test_real_ratings(real_data):
    columns = {"participant": "id", "answer": "diversity"}
    three, nine = (
        real_data / f"judgments/movies-{n}.tsv" for n in ("three-lists", "incomplete-blocks")
    )
    result = unalike.analyze_ratings(three, condition="treatment", **columns)
    assert (result.n, result.friedman.chi2, result.friedman.p) == pytest.approx(
        (55, 6.689, 0.035), abs=5e-4
    )
    result = unalike.analyze_ratings(nine, condition="treatment", **columns)
    assert (result.n, result.friedman, result.omnibus.test) == (223, None, "Mixed model")
    [row] = unalike.analyze_judgments(nine, similarities="ILS", **columns).metrics.rows
    rules = (row.strict, row.concordance.value, row.strict / (1 - row.ties))
    assert rules == pytest.approx((0.405, 0.627, 0.728), abs=1e-3)


@pytest.mark.parametrize(
    ("counts", "chi2"), [((20, 55, 36), 16.595), ((23, 46, 36), 7.6), ((43, 101, 72), 23.361)]
)
def test_dokoupils_table_1(counts, chi2):
    chosen = pl.DataFrame({"chosen": np.repeat(["CF", "MD", "CB"], counts)})
    result = unalike.analyze_choices(chosen, choice="chosen")
    assert (result.omnibus.chi2, result.omnibus.df) == pytest.approx((chi2, 2), abs=5e-4)
    if result.n == 216:
        _, cf_cb, md_cb = result.pairs
        assert (cf_cb.p, md_cb.p, md_cb.paper_p) == pytest.approx((0.009, 0.033, 0.099), abs=1e-3)


def blocks_with(rank_sums, ties):
    """36 people's answers with these rank sums and this Σ(t³ − t), by an integer program."""
    from scipy.optimize import milp

    patterns = np.unique(stats.rankdata(list(product(range(4), repeat=4)), axis=1), axis=0)
    tied = [sum(t**3 - t for t in np.unique(row, return_counts=True)[1]) for row in patterns]
    terms, totals = np.vstack([patterns.T, tied, np.ones(len(tied))]), [*rank_sums, ties, 36]
    counts = milp(np.zeros(len(tied)), integrality=1, constraints=(terms, totals, totals)).x
    return np.repeat(patterns, counts.round().astype(int), axis=0)


@pytest.mark.parametrize(
    ("rank_sums", "ties", "chi2", "p"),
    [
        ((112.5, 95, 92, 60.5), 522, 30.890, 0),
        ((102, 93, 91, 74), 486, 8.817, 0.032),
        ((96.5, 94, 90, 79.5), 354, 3.359, 0.340),
    ],
)
def test_ges_friedman_tables(rank_sums, ties, chi2, p):
    test = ranks.friedman(blocks_with(rank_sums, ties))
    assert (test.chi2, test.p, test.effect) == pytest.approx((chi2, p, chi2 / 108), abs=1e-3)


@pytest.mark.parametrize(
    ("z", "p"),
    [(-1.95, 0.051), (-2.856, 0.004), (-0.557, 0.577), (-0.426, 0.67), (-2.24, 0.025),
     (-0.906, 0.365), (-2.755, 0.006), (-1.271, 0.204), (-2.462, 0.014), (-3.541, 0)],
)  # fmt: skip
def test_ges_wilcoxon_tables(z, p):
    # With equal sizes of difference, Z is (wins − losses) / √n.
    signs = np.repeat([1.0, -1.0], [round(n) for n in (2e6 + 1000 * z, 2e6 - 1000 * z)])
    [test] = ranks.wilcoxon(np.column_stack([signs, np.zeros_like(signs)]), [(0, 1)])
    assert (test.z, test.p) == pytest.approx((z, p), abs=7e-4)


def test_wilcoxon_keeps_pairs_apart_and_leaves_out_gaps():
    nan = np.nan
    answers = np.array([[1, 1, 2, nan], [2, 2, 4, nan], [5, 5, 2, nan], [9, nan, nan, 1]])
    same, none, differing = ranks.wilcoxon(answers, [(0, 1), (1, 3), (0, 2)])
    assert (same, none) == ((0, 1, 0, 0, None), (None,) * 5)
    # The differences −1, −2 and 3 have the rank sums 3 and 3.
    assert differing == (0, 1, 0, 3, 1)
    [differing] = ranks.wilcoxon(answers[:2], [(0, 2)])
    assert (differing.z, differing.effect) == pytest.approx((-3 / np.sqrt(5), -1))


def test_friedman_on_two_conditions_is_the_sign_test():
    answers = np.repeat([[2.0, 1.0], [1.0, 2.0], [1.0, 1.0]], [9, 3, 4], axis=0)
    assert ranks.friedman(answers).chi2 == pytest.approx((9 - 3) ** 2 / 12)


def test_skillings_and_macks_own_example():
    """Brady's (1969) stuttering data, as Hollander and Wolfe give it: SM = 13.28."""
    rows = [
        (3, 5, 15),
        (1, 3, 18),
        (5, 4, 21),
        (2, np.nan, 6),
        (0, 2, 17),
        (0, 2, 10),
        (0, 3, 8),
        (0, 2, 13),
    ]
    assert ranks.skillings_mack(np.array(rows)).chi2 == pytest.approx(13.281, abs=1e-3)


def test_holm():
    assert holm([0.01, None, 0.04, 0.03]) == pytest.approx([0.03, None, 0.06, 0.06])


def test_the_papers_own_tests():
    def sampled(value, rows):
        return Sampled(np.full(3, value), 10, rows)

    [tea] = compare_shares({"a": sampled(0.75, 4), "b": sampled(0.25, 4)})
    assert tea.paper_p == pytest.approx(34 / 70)
    [pair] = compare_correlations({"a": sampled(np.tanh(0.196), 203), "b": sampled(0, 203)})
    assert pair.paper_p == pytest.approx(0.05, abs=1e-4)

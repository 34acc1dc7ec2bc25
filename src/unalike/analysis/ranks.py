"""Rank tests, by SPSS's conventions. A matrix has a row for each person, and NaN for no answer."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from unalike.runtime.arrays import Array

_DIGITS = 10  # Without rounding, float noise would split ties.


@dataclass(frozen=True)
class Omnibus:
    """A test of whether any condition differs from another."""

    test: str
    n: int
    chi2: float | None = None
    df: int | None = None
    p: float | None = None
    effect: float | None = None
    effect_name: str | None = None
    note: str | None = None


class RankDifference(NamedTuple):
    z: float | None  # Never above 0, as SPSS prints it.
    p: float | None
    effect: float | None  # Rank-biserial, above 0 where the first is higher.


def within_ranks(answers: Array) -> Array:
    """Each person's mid-ranks."""
    known = ~np.isnan(answers)
    ranks = stats.rankdata(np.where(known, answers, np.inf).round(_DIGITS), axis=1)
    return np.where(known, ranks, np.nan)


def friedman(answers: Array) -> Omnibus:
    """On the complete cases, corrected for ties, with Kendall's W."""
    complete = answers[~np.isnan(answers).any(axis=1)]
    test = skillings_mack(complete)  # On complete blocks the two are one.
    w = None if test.chi2 is None else test.chi2 / (test.n * (answers.shape[1] - 1))
    return Omnibus("Friedman", test.n, test.chi2, test.df, test.p, w, "Kendall's W", test.note)


def skillings_mack(answers: Array) -> Omnibus:
    """Friedman's test for incomplete blocks (Skillings and Mack 1981).

    The covariance is that of permuting each person's own ranks, which corrects for ties.
    """
    answers = answers[(~np.isnan(answers)).sum(axis=1) > 1]
    name, n, seen = "Skillings–Mack", len(answers), ~np.isnan(answers)
    if n < 2:
        return Omnibus(name, n, note="It needs 2 participants who each answered in 2 conditions.")
    sizes = seen.sum(axis=1, keepdims=True)
    scores = np.nan_to_num(within_ranks(answers) - (sizes + 1) / 2) * np.sqrt(12 / (sizes + 1))
    spread = seen * (scores**2).sum(axis=1, keepdims=True) / (sizes - 1)
    covariance = np.diag(spread.sum(axis=0)) - (spread / sizes).T @ seen
    if not scores.any():
        return Omnibus(name, n, note="Everybody gave one answer in all conditions.")
    totals = scores.sum(axis=0)
    solution, _, df, _ = np.linalg.lstsq(covariance, totals, rcond=1e-10)
    chi2 = max(0.0, float(totals @ solution))
    return Omnibus(name, n, chi2, int(df), float(stats.chi2.sf(chi2, df)))


def kruskal_wallis(groups: list[Array]) -> Omnibus:
    """For people who each belong to one group."""
    groups = [group.round(_DIGITS) for group in groups if len(group)]
    name, n = "Kruskal–Wallis", sum(map(len, groups))
    if len(groups) < 2 or np.ptp(np.concatenate(groups)) == 0:
        return Omnibus(name, n, note="It needs two groups, and answers that vary.")
    chi2, p = map(float, stats.kruskal(*groups))
    return Omnibus(name, n, chi2, len(groups) - 1, p, chi2 / (n - 1), "ε²")


def wilcoxon(first: Array, second: Array) -> RankDifference:
    """Signed ranks: zeros dropped, ties corrected for, no continuity correction, asymptotic p."""
    differences = (first - second).round(_DIGITS)
    differences = differences[differences != 0]
    if len(differences) == 0:
        return RankDifference(0.0, 1.0, 0.0) if len(first) else RankDifference(None, None, None)
    signed = np.sign(differences) * stats.rankdata(np.abs(differences))
    z = -abs(float(signed.sum() / np.linalg.norm(signed)))
    return RankDifference(z, float(2 * stats.norm.cdf(z)), float(signed.sum() / abs(signed).sum()))


def mann_whitney(first: Array, second: Array) -> RankDifference:
    """For two separate groups of people."""
    if not len(first) or not len(second):
        return RankDifference(None, None, None)
    if np.ptp(np.append(first, second)) == 0:
        return RankDifference(0.0, 1.0, 0.0)
    u, p = map(float, stats.mannwhitneyu(first, second, use_continuity=False, method="asymptotic"))
    z = float(stats.norm.ppf(max(p, 1e-300) / 2))
    return RankDifference(z, p, 2 * u / (len(first) * len(second)) - 1)

"""Rank tests, by SPSS's conventions. A matrix has a row for each person, and NaN for no answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import chdtrc, ndtr

from unalike.analysis import permutations
from unalike.analysis.welch import spread_of
from unalike.runtime.arrays import Array

_DIGITS = 10  # Without rounding, float noise would split ties.
_MOST_UNTIED = 50  # Wilcoxon's p is exact for up to this many non-zero differences.
# p comes from permutations if fewer participants than this have varying answers or form a group.
_FEW = 20
_MOST_SHUFFLED = 500  # Tests between groups use permutations for at most this many participants.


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
    untied: int | None = None
    paper_p: float | None = None  # Asymptotic, as SPSS prints it.


def within_ranks(answers: Array) -> Array:
    """Each person's mid-ranks."""
    ranks: Array = stats.rankdata(answers.round(_DIGITS), axis=1, nan_policy="omit")
    return ranks


def friedman(answers: Array, asymptotic: bool = False) -> Omnibus:
    """Friedman's test on the complete cases, corrected for ties, with Kendall's W."""
    complete = answers[~np.isnan(answers).any(axis=1)]
    n_people, n_conditions = complete.shape
    test = Omnibus("Friedman", n_people, effect_name="Kendall's W")
    if note := _why_untestable(complete):
        return replace(test, note=note)
    general = skillings_mack(complete, asymptotic)  # It equals Friedman's on complete blocks.
    chi2, p = general.chi2 or 0.0, general.p
    df = n_conditions - 1
    return replace(test, chi2=chi2, df=df, p=p, effect=chi2 / (n_people * df))


def skillings_mack(answers: Array, asymptotic: bool = False) -> Omnibus:
    """Friedman's test for incomplete blocks (Skillings and Mack 1981).

    The covariance is that of permuting each person's own ranks, which corrects for ties.
    """
    answers = answers[(~np.isnan(answers)).sum(axis=1) > 1]
    test = Omnibus("Skillings–Mack", len(answers))
    if note := _why_untestable(answers):
        return replace(test, note=note)
    seen = ~np.isnan(answers)
    sizes = seen.sum(axis=1, keepdims=True)
    scores = np.nan_to_num(within_ranks(answers) - (sizes + 1) / 2) * np.sqrt(12 / (sizes + 1))
    spread = seen * (scores**2).sum(axis=1, keepdims=True) / (sizes - 1)
    covariance = np.diag(spread.sum(axis=0)) - (spread / sizes).T @ seen
    totals = scores.sum(axis=0)
    solution, _, df, _ = np.linalg.lstsq(covariance, totals, rcond=1e-10)
    chi2 = max(0.0, float(totals @ solution))
    p = float(chdtrc(df, chi2))
    varying = scores.any(axis=1)
    if varying.sum() < _FEW and not asymptotic:
        weights = np.linalg.pinv(covariance, 1e-10)
        p = permutations.within_people_p(scores[varying], seen[varying], weights, chi2)
    return replace(test, chi2=chi2, df=int(df), p=p)


def _why_untestable(answers: Array) -> str | None:
    if len(answers) < 2 or answers.shape[1] < 2:
        return "It needs 2 participants who each answered in 2 conditions."
    rounded = answers.round(_DIGITS)
    if (np.nanmin(rounded, axis=1) == np.nanmax(rounded, axis=1)).all():
        return "Each participant gave the same answer in all conditions."
    return None


def kruskal_wallis(groups: list[Array]) -> Omnibus:
    """The Kruskal–Wallis test, for participants who each belong to one group.

    It rejects too often if the groups differ in variance, so the p returned is the larger of its
    own and that of the Brunner–Munzel test.
    """
    groups = [group.round(_DIGITS) for group in groups if len(group)]
    name = "Kruskal–Wallis"
    n = sum(map(len, groups))
    if len(groups) < 2 or np.ptp(np.concatenate(groups)) == 0:
        return Omnibus(name, n, note="It needs two groups, and answers that vary.")
    chi2, p = map(float, stats.kruskal(*groups))
    sizes = [len(group) for group in groups]
    if min(sizes) < _FEW and n <= _MOST_SHUFFLED:
        p = permutations.between_groups_p(stats.rankdata(np.concatenate(groups)), sizes)
    p = max(p, _brunner_munzel_p(groups))
    return Omnibus(name, n, chi2, len(groups) - 1, p, chi2 / (n - 1), "ε²")


def _brunner_munzel_p(groups: list[Array]) -> float:
    """The Brunner–Munzel test, for any number of groups. Its p is 0 if they do not overlap."""
    values = np.concatenate(groups)
    sizes = np.array([len(each) for each in groups])
    group = np.repeat(np.arange(len(groups)), sizes)
    below = np.column_stack([_share_below(each, values) for each in groups])
    standing = below @ sizes / len(values) - 0.5
    as_member = np.eye(len(groups))[group] * standing[:, np.newaxis] / sizes
    influences = (as_member - below / len(values)) * np.sqrt(sizes)
    # As published, the test rejects too often with under ten in a group. This inflates each group's
    # variance by n / (n − 1), as HC3 standard errors do.
    widening = np.sqrt(sizes / np.maximum(sizes - 1, 1))
    spread = spread_of(influences * widening[group, np.newaxis], group)
    return spread.p(as_member.sum(axis=0) * np.sqrt(sizes)) if spread else 0.0


def _share_below(group: Array, values: Array) -> Array:
    """The share of the group that lies below each value, with ties counted as half."""
    group = np.sort(group)
    below = np.searchsorted(group, values, "left")
    at_or_below = np.searchsorted(group, values, "right")
    return (below + at_or_below) / 2 / len(group)


def wilcoxon(answers: Array, pairs: Sequence[tuple[int, int]]) -> list[RankDifference]:
    """The signed-rank test of each pair of columns, on the people who answered in both.

    It drops zero differences and corrects for ties. With few non-zero differences, p is exact.
    SciPy's function takes several times as long, and power simulations run this thousands of times.
    """
    first, second = np.array(pairs, np.intp).reshape(-1, 2).T
    differences = (answers.T[first] - answers.T[second]).round(_DIGITS)
    return [_signed_rank_test(each[~np.isnan(each)]) for each in differences]


def _signed_rank_test(differences: Array) -> RankDifference:
    if not len(differences):
        return RankDifference(None, None, None)
    untied = differences[differences != 0]
    if not len(untied):
        return RankDifference(0.0, 1.0, 0.0, 0)
    ranks = stats.rankdata(np.abs(untied))
    signed = np.sign(untied) * ranks
    # With random signs, the variance of the sum is Σ rank², which includes the correction for ties.
    z = float(-abs(signed.sum()) / np.sqrt(ranks @ ranks))
    asymptotic_p = float(2 * ndtr(z))
    p = permutations.sign_flip_p(signed) if len(untied) <= _MOST_UNTIED else asymptotic_p
    return RankDifference(z, p, float(signed.sum() / ranks.sum()), len(untied), asymptotic_p)


def mann_whitney(first: Array, second: Array) -> RankDifference:
    """The Mann–Whitney test of two separate groups. `p` has the safeguards of `kruskal_wallis`."""
    if not len(first) or not len(second):
        return RankDifference(None, None, None)
    if np.ptp(np.append(first, second)) == 0:
        return RankDifference(0.0, 1.0, 0.0)
    u, p = map(float, stats.mannwhitneyu(first, second, use_continuity=False, method="asymptotic"))
    z = float(stats.norm.ppf(max(p, 1e-300) / 2))
    effect = 2 * u / (len(first) * len(second)) - 1
    return RankDifference(z, kruskal_wallis([first, second]).p, effect, paper_p=p)

"""How often each option was chosen (Dokoupil et al. 2024, Table 1)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import stats

from unalike.analysis import ranks
from unalike.analysis.bootstrap import NO_ANSWERS, Bootstrap, Estimate
from unalike.analysis.contrasts import Contrast, as_family
from unalike.runtime.arrays import Array

_MARGIN = 0.1


@dataclass(frozen=True)
class Option:
    name: str
    count: int
    share: Estimate


@dataclass(frozen=True)
class Choices:
    n: int
    options: list[Option]
    omnibus: ranks.Omnibus
    pairs: list[Contrast]


def compare_choices(counts: Array, names: Sequence[str], bootstrap: Bootstrap) -> Choices:
    """`counts` has a row for each of the bootstrap's people: how often they chose each option.

    χ² and exact binomial tests need one choice a person. With more, people's counts are ranked.
    """
    people = np.flatnonzero(counts.any(axis=1))
    counts = counts[people]
    totals = counts.sum(axis=0)
    repeated = counts.sum() > len(people)
    shares = [bootstrap.mean(people, column) for column in counts.T / counts.sum(axis=1)]
    places = list(combinations(range(len(names)), 2))
    signed_ranks = ranks.wilcoxon(counts, places) if repeated else []
    pairs = []
    for number, (a, b) in enumerate(places):
        pair = Contrast.of(names[a], names[b], shares[a].minus(shares[b]), _MARGIN)
        if repeated:
            pair = replace(pair, test="Wilcoxon", **signed_ranks[number]._asdict())
        else:
            either = int(totals[a] + totals[b])
            p = float(stats.binomtest(int(totals[a]), either).pvalue) if either else None
            pair = replace(pair, test="exact binomial", n=either, p=p)
        pairs.append(pair)
    options = [
        Option(name, int(total), share.estimate(bounds=(0, 1)))
        for name, total, share in zip(names, totals, shares, strict=True)
    ]
    omnibus = ranks.friedman(counts) if repeated else goodness_of_fit(totals)
    return Choices(len(people), options, omnibus, as_family(pairs))


def goodness_of_fit(totals: Array) -> ranks.Omnibus:
    name = "χ² goodness of fit"
    n = int(totals.sum())
    if n < 5 * len(totals) or len(totals) < 2:
        note = f"It needs 5 choices for each option, and there are {n} in all." if n else NO_ANSWERS
        return ranks.Omnibus(name, n, note=note)
    chi2, p = map(float, stats.chisquare(totals))
    return ranks.Omnibus(name, n, chi2, len(totals) - 1, p, float(np.sqrt(chi2 / n)), "Cohen's w")


def homogeneity(totals: Array) -> ranks.Omnibus:
    """Whether groups of people, a row each, chose alike."""
    totals = totals[totals.any(axis=1)][:, totals.any(axis=0)]
    name = "χ² homogeneity"
    n = int(totals.sum())
    if min(totals.shape) < 2 or n < 5 * totals.size:
        return ranks.Omnibus(name, n, note="It needs 5 choices for each group and option.")
    chi2, p, df, _ = stats.chi2_contingency(totals, correction=False)
    v = float(stats.contingency.association(totals.astype(np.int64), method="cramer"))
    return ranks.Omnibus(name, n, float(chi2), int(df), float(p), v, "Cramér's V")

"""How often each option was chosen (Dokoupil et al. 2024, Table 1).

Nobody rejects what they never saw, so two options are compared only where both were offered.

Options that showed the same thing are a tie, and share a choice of any of them. People who choose
at random may count a tie as one option or as several, so each test uses only the rows in which
its options have equal chances either way.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from scipy import stats

from unalike.analysis import ranks
from unalike.analysis.bootstrap import NO_ANSWERS, Bootstrap, Estimate
from unalike.analysis.contrasts import Contrast, as_family
from unalike.runtime.arrays import Array

_MARGIN_OF_CHANCE = 0.25
_LEAST_EXPECTED = 5  # With fewer in a cell, χ² strays from its distribution.
_SHUFFLES = 4999


@dataclass(frozen=True)
class Option:
    name: str
    count: int  # The choices that went to it alone.
    share: Estimate  # Among those who were offered it, with its part of each tie.
    offered: int  # To so many people.
    chance: float | None  # Its share if they chose at random.
    tied: int = 0  # The choices that it shares with others.


@dataclass(frozen=True)
class Tie:
    names: list[str]
    offered: int  # How often these options showed the same thing.
    chosen: int


@dataclass(frozen=True)
class Choices:
    n: int
    options: list[Option]
    omnibus: ranks.Omnibus
    pairs: list[Contrast]  # Those that were ever offered together.
    ties: list[Tie] = field(default_factory=list)


def compare_choices(
    counts: Array,
    names: Sequence[str],
    bootstrap: Bootstrap,
    person: Array | None = None,
    margin: float | None = None,
    ties: Array | None = None,
) -> Choices:
    """A row of `counts` says how often each option was chosen, with NaN where it was not offered.

    Each row is one of the bootstrap's people, unless `person` says whose it is. χ² and exact
    binomial tests need one choice a person. With more, people's counts are ranked. The margin of
    equivalence defaults to a quarter of the share that chance gives an option. `ties` has the
    shape of `counts`, with one number for the options of a row that tie, and NaN for any others.
    """
    person = np.arange(len(counts)) if person is None else person
    answered = np.nansum(counts, axis=1) > 0
    counts, person = counts[answered], person[answered]
    offered = ~np.isnan(counts)
    made = np.nansum(counts, axis=1, keepdims=True)
    ties = np.full(counts.shape, np.nan) if ties is None else ties[answered]
    same = (ties[:, :, np.newaxis] == ties[:, np.newaxis]) | np.eye(len(names), dtype=bool)
    sizes = same.sum(axis=2)
    counts = np.where(same, counts[:, np.newaxis], 0).sum(axis=2) / sizes
    expected = np.where(offered, made / offered.sum(axis=1, keepdims=True), np.nan)
    n_people = len(np.unique(person))
    repeated = made.sum() > n_people

    def by_person(values: Array) -> Array:
        """Each person's sum over their rows, as a share of the choices made in those rows."""
        known = ~np.isnan(values)
        size = bootstrap.weights.shape[1]
        choices = np.bincount(person[known], made[known, 0], size)
        return np.bincount(person[known], values[known], size) / np.where(choices, choices, np.nan)

    people = np.arange(bootstrap.weights.shape[1])
    options = []
    for name, chosen, by_chance, size in zip(names, counts.T, expected.T, sizes.T, strict=True):
        share = bootstrap.mean(people, by_person(chosen))
        chance = float(np.nanmean(by_person(by_chance))) if share.people else None
        estimate = share.estimate(bounds=(0, 1))
        alone = int(np.nansum(chosen[size == 1]))
        tied = round(np.sum((chosen * size)[size > 1]))
        options.append(Option(name, alone, estimate, share.people, chance, tied))

    if margin is None:
        margin = _MARGIN_OF_CHANCE / (offered.sum(axis=1).mean() if n_people else len(names))
    pairs = []
    for a, b in combinations(range(len(names)), 2):
        both = offered[:, a] & offered[:, b]
        if n_people and not both.any():
            continue
        lead = np.where(sizes[:, a] == sizes[:, b], counts[:, a] - counts[:, b], np.nan)
        leads = by_person(lead)
        pair = Contrast.of(names[a], names[b], bootstrap.mean(people, leads), float(margin))
        if repeated:
            [test] = ranks.wilcoxon(np.column_stack([leads, np.zeros_like(leads)]), [(0, 1)])
            pair = replace(pair, test="Wilcoxon", **test._asdict())
        else:
            first, second = int(np.sum(lead > 0)), int(np.sum(lead < 0))
            either = first + second
            p = float(stats.binomtest(first, either).pvalue) if either else None
            pair = replace(pair, test="exact binomial", n=either, p=p)
        pairs.append(pair)

    untied = (sizes == 1).all(axis=1)
    if repeated:
        by_row = np.where(untied[:, np.newaxis], counts - expected, np.nan)
        excess = np.column_stack([by_person(column) for column in by_row.T])
        omnibus = ranks.friedman(excess) if offered.all() else ranks.skillings_mack(excess)
    else:
        omnibus = goodness_of_fit(counts[untied])
    return Choices(n_people, options, omnibus, as_family(pairs), _ties(same, counts, made, names))


def _ties(same: Array, counts: Array, made: Array, names: Sequence[str]) -> list[Tie]:
    offered = Counter[tuple[int, ...]]()
    chosen = Counter[tuple[int, ...]]()
    for row, option in np.argwhere(same.sum(axis=2) > 1):
        members = tuple(np.flatnonzero(same[row, option]).tolist())
        if option == members[0]:
            offered[members] += round(made[row, 0])
            chosen[members] += round(counts[row, option] * len(members))
    return [
        Tie([names[option] for option in members], offered[members], chosen[members])
        for members in sorted(offered)
    ]


def goodness_of_fit(choices: Array) -> ranks.Omnibus:
    """Whether people, a row each, chose at random among the options that they were offered.

    It is the score test of the conditional logit. Where all were offered the same, it is Pearson's.
    """
    name = "χ² goodness of fit"
    n = len(choices)
    offered = ~np.isnan(choices)
    chances = offered / offered.sum(axis=1, keepdims=True)
    expected = chances.sum(axis=0)
    covariance = np.diag(expected) - chances.T @ chances
    if not n:
        return ranks.Omnibus(name, n, note=NO_ANSWERS)
    if expected[expected > 0].min() < _LEAST_EXPECTED - 1e-9 or not covariance.any():
        note = f"It needs enough people for chance to give each option {_LEAST_EXPECTED} choices."
        return ranks.Omnibus(name, n, note=note)
    excess = np.nansum(choices, axis=0) - expected
    solution, _, df, _ = np.linalg.lstsq(covariance, excess, rcond=1e-10)
    chi2 = max(0.0, float(excess @ solution))
    p = float(stats.chi2.sf(chi2, df))
    return ranks.Omnibus(name, n, chi2, int(df), p, float(np.sqrt(chi2 / n)), "Cohen's w")


def homogeneity(totals: Array) -> ranks.Omnibus:
    """Whether groups of people, a row each, chose alike. Small counts get a permutation test."""
    totals = totals[totals.any(axis=1)][:, totals.any(axis=0)].astype(np.int64)
    name = "χ² homogeneity"
    n = int(totals.sum())
    if min(totals.shape) < 2:
        return ranks.Omnibus(name, n, note="It needs two groups, and answers that vary.")
    chi2, p, df, expected = stats.chi2_contingency(totals, correction=False)
    if expected.min() < _LEAST_EXPECTED:
        name += ", by permutation"
        tables = stats.random_table(totals.sum(axis=1), totals.sum(axis=0), seed=0).rvs(_SHUFFLES)
        by_chance = ((tables - expected) ** 2 / expected).sum(axis=(1, 2))
        p = (1 + np.sum(by_chance >= chi2 - 1e-9)) / (1 + _SHUFFLES)
    v = float(stats.contingency.association(totals, method="cramer"))
    return ranks.Omnibus(name, n, float(chi2), int(df), float(p), v, "Cramér's V")

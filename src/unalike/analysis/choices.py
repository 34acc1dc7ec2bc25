"""How often each option was chosen (Dokoupil et al. 2024, Table 1).

Two options are compared only on the rows in which both were offered.

Options that showed the same list form a tie, and a choice of one of them is split equally among
them. A participant who chooses at random may treat a tie as one option or as several. Each test
therefore uses only the rows in which its options have equal chances under both readings.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
from scipy import stats
from scipy.special import bdtr, chdtrc

from unalike.analysis import ranks
from unalike.analysis.bootstrap import NO_ANSWERS, Bootstrap, Estimate, Sampled
from unalike.analysis.contrasts import Contrast, as_family
from unalike.analysis.permutations import SHUFFLES, permutation_p
from unalike.runtime.arrays import Array

_MARGIN_OF_CHANCE = 0.25
_LEAST_EXPECTED = 5  # With a smaller expected count, the χ² approximation is poor.


@dataclass(frozen=True)
class Option:
    name: str
    count: int  # How often it was chosen while not in a tie.
    share: Estimate  # Among the participants who were offered it, including its part of each tie.
    offered: int  # The number of participants who were offered it.
    chance: float | None  # Its expected share if they chose at random.
    tied: int = 0  # How often a tie that includes it was chosen.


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
    pairs: list[Contrast]  # Only the pairs of options that were ever offered together.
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

    Each row is one participant, unless `person` gives each row's participant. With one choice for
    each participant, the tests are χ² and exact binomial tests. With more, they are rank tests on
    each participant's counts. The equivalence margin defaults to a quarter of an option's share
    under chance. `ties` has the shape of `counts`: in each row, tied options have the same number,
    and the others have NaN.
    """
    if person is None:
        person = np.arange(len(counts))
    if ties is None:
        ties = np.full(counts.shape, np.nan)
    answered = np.nansum(counts, axis=1) > 0
    rows = _ChoiceRows(counts[answered], ties[answered], person[answered], names, bootstrap)
    n_offered = rows.offered.sum(axis=1).mean() if rows.n_people else len(names)
    if margin is None:
        margin = float(_MARGIN_OF_CHANCE / n_offered)
    pairs = [
        rows.contrast(a, b, margin)
        for a, b in combinations(range(len(names)), 2)
        if not rows.n_people or (rows.offered[:, a] & rows.offered[:, b]).any()
    ]
    options = [rows.option(place) for place in range(len(names))]
    return Choices(rows.n_people, options, rows.omnibus(), as_family(pairs), rows.ties())


class _ChoiceRows:
    """The rows in which a choice was made. Each matrix is rows × options."""

    def __init__(
        self, counts: Array, ties: Array, person: Array, names: Sequence[str], bootstrap: Bootstrap
    ) -> None:
        self._person = person
        self._names = names
        self._bootstrap = bootstrap
        self.n_people = len(np.unique(person))
        self.offered = ~np.isnan(counts)
        self._n_choices = np.nansum(counts, axis=1)
        self._is_repeated = self._n_choices.sum() > self.n_people
        per_option = self._n_choices / self.offered.sum(axis=1)
        self._expected = np.where(self.offered, per_option[:, np.newaxis], np.nan)
        # Rows × options × options: whether two options are tied. Each is tied with itself.
        self._tied = (ties[:, :, np.newaxis] == ties[:, np.newaxis]) | np.eye(
            len(names), dtype=bool
        )
        self._tie_sizes = self._tied.sum(axis=2)
        tie_totals = np.where(self._tied, counts[:, np.newaxis], 0).sum(axis=2)
        self._counts = tie_totals / self._tie_sizes

    def option(self, place: int) -> Option:
        counts, tie_sizes = self._counts[:, place], self._tie_sizes[:, place]
        share = self._mean(self._by_person(counts))
        chances = self._by_person(self._expected[:, place])
        return Option(
            self._names[place],
            count=int(np.nansum(counts[tie_sizes == 1])),
            share=share.estimate(bounds=(0, 1)),
            offered=share.people,
            chance=float(np.nanmean(chances)) if share.people else None,
            tied=round(np.sum((counts * tie_sizes)[tie_sizes > 1])),
        )

    def contrast(self, a: int, b: int, margin: float) -> Contrast:
        have_equal_chances = self._tie_sizes[:, a] == self._tie_sizes[:, b]
        by_row = np.where(have_equal_chances, self._counts[:, a] - self._counts[:, b], np.nan)
        leads = self._by_person(by_row)
        pair = Contrast.of(self._names[a], self._names[b], self._mean(leads), margin)
        if self._is_repeated:
            [test] = ranks.wilcoxon(np.column_stack([leads, np.zeros_like(leads)]), [(0, 1)])
            return replace(pair, test="Wilcoxon", **test._asdict())
        chose_a = int(np.sum(by_row > 0))
        chose_either = chose_a + int(np.sum(by_row < 0))
        p = _binomial_p(chose_a, chose_either) if chose_either else None
        return replace(pair, test="exact binomial", n=chose_either, p=p)

    def omnibus(self) -> ranks.Omnibus:
        untied = (self._tie_sizes == 1).all(axis=1)
        if not self._is_repeated:
            return goodness_of_fit(self._counts[untied])
        by_row = np.where(untied[:, np.newaxis], self._counts - self._expected, np.nan)
        excess = np.column_stack([self._by_person(column) for column in by_row.T])
        return ranks.friedman(excess) if self.offered.all() else ranks.skillings_mack(excess)

    def ties(self) -> list[Tie]:
        offered = Counter[tuple[int, ...]]()
        chosen = Counter[tuple[int, ...]]()
        for row, option in np.argwhere(self._tie_sizes > 1):
            members = tuple(np.flatnonzero(self._tied[row, option]).tolist())
            if option == members[0]:
                offered[members] += round(self._n_choices[row])
                chosen[members] += round(self._counts[row, option] * len(members))
        return [
            Tie([self._names[option] for option in members], offered[members], chosen[members])
            for members in sorted(offered)
        ]

    def _by_person(self, values: Array) -> Array:
        """Each participant's sum of `values`, divided by their number of choices in those rows."""
        known = ~np.isnan(values)
        person, size = self._person[known], self._bootstrap.n_people
        n_choices = np.bincount(person, self._n_choices[known], size)
        return np.bincount(person, values[known], size) / np.where(n_choices, n_choices, np.nan)

    def _mean(self, by_person: Array) -> Sampled:
        return self._bootstrap.mean(np.arange(len(by_person)), by_person)


def _binomial_p(successes: int, trials: int) -> float:
    """The two-sided binomial test against a half. SciPy's searches for the other tail, slowly."""
    return min(1.0, 2 * float(bdtr(min(successes, trials - successes), trials, 0.5)))


def goodness_of_fit(choices: Array) -> ranks.Omnibus:
    """Tests whether participants (one in each row) chose at random among the options offered.

    This is the score test of the conditional logit model. If all participants were offered the same
    options, it equals Pearson's χ² test.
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
    p = float(chdtrc(df, chi2))
    return ranks.Omnibus(name, n, chi2, int(df), p, float(np.sqrt(chi2 / n)), "Cohen's w")


def homogeneity(totals: Array) -> ranks.Omnibus:
    """Tests whether groups (one in each row) chose alike. Small counts get a permutation test."""
    totals = totals[totals.any(axis=1)][:, totals.any(axis=0)].astype(np.int64)
    name = "χ² homogeneity"
    n = int(totals.sum())
    if min(totals.shape) < 2:
        return ranks.Omnibus(name, n, note="It needs two groups, and answers that vary.")
    chi2, p, df, expected = stats.chi2_contingency(totals, correction=False)
    if expected.min() < _LEAST_EXPECTED:
        name += ", by permutation"
        tables = stats.random_table(totals.sum(axis=1), totals.sum(axis=0), seed=0).rvs(SHUFFLES)
        by_chance = ((tables - expected) ** 2 / expected).sum(axis=(1, 2))
        p = permutation_p(by_chance, chi2)
    v = float(stats.contingency.association(totals, method="cramer"))
    return ranks.Omnibus(name, n, float(chi2), int(df), float(p), v, "Cramér's V")

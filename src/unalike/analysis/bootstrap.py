"""Intervals and tests that resample whole participants, whose answers are not independent."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import stdtr, stdtrit

from unalike.analysis.permutations import sign_flip_p
from unalike.errors import check_whole
from unalike.runtime.arrays import Array

RESAMPLES = 2000
LEAST_PEOPLE = 5
LEAST_LISTS = 10
_MOST_EXACT = 50  # The exact test is used when at most this many participants differ from chance.
_MOST_BLOCKS = 2000
NO_ANSWERS = "There are no answers to compute it from."
TOO_FEW = f"An interval or test needs at least {LEAST_PEOPLE} participants."
TOO_FEW_LISTS = (
    f"An interval or test needs at least {LEAST_LISTS} distinct lists, judged about equally often."
)
UNANIMOUS = "Where everybody has the same value, resampling gives no interval."
CONSTANT = "It is undefined, as the answers or the lists do not vary."


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. `p` tests it against chance. `note` says why any is None."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    note: str | None = None


class LeftOut(NamedTuple):
    """A statistic's jackknife over lists. A viewing is one participant's answers about one list."""

    lists: Array  # The statistic with each list left out in turn.
    viewings: Array  # The statistic with each viewing left out in turn.
    effective: int  # The effective number of lists.

    def variance(self, value: float) -> float:
        """The variance that lists add to the variance between participants.

        Both variances include the noise of single viewings, so that is subtracted here.
        """
        excess = ((self.lists - value) ** 2).sum() - ((self.viewings - value) ** 2).sum()
        return float(np.maximum(0, excess))


class Sampled(NamedTuple):
    """A statistic with its bootstrap distribution.

    Intervals and tests use the resamples' standard deviation with Student's t. Unlike percentiles,
    that keeps the error rate with few participants, and can give the very small p values that
    Holm's correction needs.
    """

    draws: Array  # The statistic on the data, followed by its value on each resample.
    people: int
    rows: int
    lists: LeftOut | None = None  # None if no list was judged by several participants.
    # For the exact test of a concordance: each participant's number of pairs, and their credit.
    totals: Array | None = None
    # For a correlation, whose variance the bootstrap underestimates in small samples: its value
    # with each participant left out in turn.
    jackknife: Array | None = None

    @property
    def value(self) -> float:
        return float(self.draws[0])

    def minus(self, other: "Sampled") -> "Sampled":
        people = min(self.people, other.people)
        rows = min(self.rows, other.rows)
        lists = totals = jackknife = None
        if self.lists and other.lists:
            lists = LeftOut(
                self.lists.lists - other.lists.lists,
                self.lists.viewings - other.lists.viewings,
                min(self.lists.effective, other.lists.effective),
            )
        if self.totals is not None and other.totals is not None:
            (counts, sums), (other_counts, other_sums) = self.totals, other.totals
            if np.array_equal(counts, other_counts):
                totals = np.array([counts, sums - other_sums])
        if self.jackknife is not None and other.jackknife is not None:
            jackknife = self.jackknife - other.jackknife
        return Sampled(self.draws - other.draws, people, rows, lists, totals, jackknife)

    def estimate(
        self, chance: float | None = None, bounds: tuple[float, float] = (-np.inf, np.inf)
    ) -> Estimate:
        if not np.isfinite(self.value):
            return Estimate(note=CONSTANT if self.people else NO_ANSWERS)
        if (error := self._standard_error()) is None:
            few_lists = self.lists and self.people >= LEAST_PEOPLE
            return Estimate(self.value, note=TOO_FEW_LISTS if few_lists else TOO_FEW)
        reach = half_width(error, self._units() - 1)
        low = max(bounds[0], self.value - reach)
        high = min(bounds[1], self.value + reach)
        p = None
        if chance is not None:
            p = min(1, 2 * self._tail(abs(self.value - chance), error))
            p = max(p, self._exact_p(chance))
            if p >= 0.05:  # Keep the interval consistent with the exact test.
                low, high = min(low, chance), max(high, chance)
        if error < 1e-12:
            return Estimate(self.value, p=p, note=UNANIMOUS)
        return Estimate(self.value, low, high, p)

    def estimate_r(self) -> Estimate:
        """The estimate of a correlation, computed on Fisher's z, which is closer to normal."""
        lists = self.lists and LeftOut(
            _fishers_z(self.lists.lists), _fishers_z(self.lists.viewings), self.lists.effective
        )
        jackknife = None if self.jackknife is None else _fishers_z(self.jackknife)
        transformed = self._replace(draws=_fishers_z(self.draws), lists=lists, jackknife=jackknife)
        z = transformed.estimate(chance=0)
        low, high = (None if end is None else float(np.tanh(end)) for end in (z.low, z.high))
        return Estimate(None if z.value is None else self.value, low, high, z.p, z.note)

    def p_within(self, margin: float) -> float | None:
        """The larger p of two one-sided tests that the value lies within ±margin."""
        error = self._standard_error()
        return None if error is None else self._tail(margin - abs(self.value), error)

    def _units(self) -> int:
        """The sample size: the number of participants or of lists, whichever is smaller."""
        return min(self.people, self.lists.effective) if self.lists else self.people

    def _standard_error(self) -> float | None:
        resampled = self.draws[1:][np.isfinite(self.draws[1:])]
        if self.people < LEAST_PEOPLE or not np.isfinite(self.value) or len(resampled) < 2:
            return None
        variance = resampled.var() * self.people / (self.people - 1)
        if self.jackknife is not None:
            variance = max(variance, np.nansum((self.jackknife - self.value) ** 2))
        if self.lists:
            variance += self.lists.variance(self.value)
            if self.lists.effective < LEAST_LISTS or np.isnan(variance):
                return None
        return float(np.sqrt(variance))

    def _tail(self, distance: float, error: float) -> float:
        """The one-sided p of an estimate that lies `distance` beyond the null value."""
        if error < 1e-12:  # All participants have the same value, so use the sign test.
            return 0.5 ** self._units() if distance > 1e-12 else 1.0
        return float(stdtr(self._units() - 1, -distance / error))

    def _exact_p(self, chance: float) -> float:
        """The sign-flip test on participants' totals, or 0 in a sample too large to need it."""
        if self.totals is None:
            return 0
        counts, sums = self.totals
        leads = sums - chance * counts
        leads = leads[leads != 0]
        return sign_flip_p(leads) if len(leads) <= _MOST_EXACT else 0


class Bootstrap:
    """One set of resamples of the participants, which all the statistics of an analysis share.

    Each statistic is a function of sums, so one matrix product gives all of its resamples. Over
    2,000 participants are divided at random into 2,000 blocks, and the blocks are resampled. That
    estimates the same variance, and keeps the matrix small.

    In the methods, `person` is each row's participant, numbered from 0. Rows with a NaN are
    left out.
    """

    def __init__(self, n_people: int, resamples: int = RESAMPLES, seed: int = 0) -> None:
        check_whole("`resamples`", resamples, 100)
        check_whole("`seed`", seed, 0)
        self.n_people = n_people
        self.resamples = resamples
        random = np.random.default_rng(seed)
        n_blocks = min(n_people, _MOST_BLOCKS)
        self._weights = _resample_counts(n_blocks, resamples, random)
        self._blocks = None
        if n_blocks < n_people:
            block = random.permutation(n_people) % n_blocks
            self._blocks = sparse.csr_array((np.ones(n_people), (block, np.arange(n_people))))

    def sums(self, by_person: Array) -> Array:
        """The column sums of a matrix that has a row for each participant.

        The first row of the result is for the data, and each further row is for one resample.
        """
        by_block = by_person if self._blocks is None else self._blocks @ by_person
        sums: Array = self._weights @ by_block
        return sums

    def mean(self, person: Array, values: Array) -> Sampled:
        known = ~np.isnan(values)
        [means], people = self._means(person[known], values[known])
        return Sampled(means, people, int(known.sum()))

    def correlation(self, person: Array, first: Array, second: Array) -> Sampled:
        """Pearson's r."""
        known = ~np.isnan(first + second)
        means, people = self._means(person[known], *moments(first[known], second[known]))
        return Sampled(pearson(means), people, int(known.sum()))

    def _means(self, person: Array, *columns: Array) -> tuple[Array, int]:
        """Each column's mean in each resample, and the number of participants who have rows."""
        sums = [np.bincount(person, column, self.n_people) for column in columns]
        rows = np.bincount(person, minlength=self.n_people)
        totals = self.sums(np.array([rows, *sums], float).T).T
        means = totals[1:] / np.where(totals[0] > 0, totals[0], np.nan)
        return means, int(np.count_nonzero(rows))


def _resample_counts(size: int, resamples: int, random: np.random.Generator) -> Array:
    """How often each resample draws each of `size` units, below a row of ones for the data."""
    drawn = random.integers(max(size, 1), size=(resamples, size))
    drawn += size * np.arange(1, resamples + 1)[:, np.newaxis]
    counts = np.bincount(drawn.ravel(), minlength=(resamples + 1) * size)
    weights = counts.reshape(resamples + 1, size).astype(np.float64)
    weights[0] = 1
    return weights


def half_width(error: float, df: float) -> float:
    """Half the width of a 95% interval, by Student's t."""
    return float(stdtrit(df, 0.975)) * error


def moments(first: Array, second: Array) -> list[Array]:
    """The columns x, y, x², y² and xy. `pearson` computes r from their means."""
    x, y = _standardised(first), _standardised(second)
    return [x, y, x * x, y * y, x * y]


def pearson(means: Array) -> Array:
    mean_x, mean_y, mean_xx, mean_yy, mean_xy = means
    covariance = mean_xy - mean_x * mean_y
    variances = (mean_xx - mean_x**2) * (mean_yy - mean_y**2)
    r: Array = covariance / np.sqrt(np.where(variances > 1e-12, variances, np.nan))
    return r.clip(-1, 1)


def _fishers_z(r: Array) -> Array:
    z: Array = np.arctanh(r.clip(-1 + 1e-9, 1 - 1e-9))
    return z


def _standardised(values: Array) -> Array:
    if len(values) == 0 or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return np.zeros(len(values))
    scaled: Array = (values - values.mean()) / values.std()
    return scaled

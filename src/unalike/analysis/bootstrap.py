"""Intervals and tests that resample whole participants, whose answers are not independent."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from unalike.errors import check_whole
from unalike.runtime.arrays import Array

RESAMPLES = 2000
LEAST_PEOPLE = 5
LEAST_LISTS = 10
_MOST_EXACT = 50  # People whose answers are not level.
NO_ANSWERS = "There are no answers to compute it from."
TOO_FEW = f"An interval or test needs at least {LEAST_PEOPLE} participants."
TOO_FEW_LISTS = (
    f"An interval or test needs at least {LEAST_LISTS} distinct lists, judged about equally often."
)
UNANIMOUS = "Where everybody has the same value, resampling gives no interval."
CONSTANT = "It is undefined, as the answers or the lists do not vary."


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. `p` tests it against chance, and `note` explains any gap."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    note: str | None = None


class LeftOut(NamedTuple):
    """A statistic without each list in turn, and without each person's answers about each list."""

    lists: Array
    viewings: Array
    effective: int  # The number of lists.

    def variance(self, value: float) -> float:
        """What lists add to the people's, which already holds each viewing's own noise."""
        excess = ((self.lists - value) ** 2).sum() - ((self.viewings - value) ** 2).sum()
        return float(np.maximum(0, excess))


class Sampled(NamedTuple):
    """A statistic on the data, then on each resample.

    Intervals and tests take the resamples' standard deviation with Student's t. Unlike
    percentiles, that holds its level with few people, and gives p finely enough for Holm.
    """

    draws: Array
    people: int
    rows: int
    lists: LeftOut | None = None  # Where several people judged one list.
    totals: Array | None = None  # For a mean of halves: each person's count, then their sum.
    jackknife: Array | None = None  # Without each person, where the bootstrap runs too narrow.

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
        reach = float(stdtrit(self._units() - 1, 0.975)) * error
        low = max(bounds[0], self.value - reach)
        high = min(bounds[1], self.value + reach)
        p = None
        if chance is not None:
            p = min(1, 2 * self._tail(abs(self.value - chance), error))
            p = max(p, self._exact_p(chance))
            if p >= 0.05:  # The interval must not claim what the exact test does not.
                low, high = min(low, chance), max(high, chance)
        if error < 1e-12:
            return Estimate(self.value, p=p, note=UNANIMOUS)
        return Estimate(self.value, low, high, p)

    def estimate_r(self) -> Estimate:
        """For a correlation, which is nearer to normal on Fisher's scale."""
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
        if error < 1e-12:  # Everybody answered alike, which leaves the sign test.
            return 0.5 ** self._units() if distance > 1e-12 else 1.0
        return float(stdtr(self._units() - 1, -distance / error))

    def _exact_p(self, chance: float) -> float:
        """The sign-flip test on people's totals, or 0 where there are too many to need it."""
        if self.totals is None:
            return 0
        counts, sums = self.totals
        leads = np.rint(2 * (sums - chance * counts)).astype(int)
        leads = leads[leads != 0]
        if len(leads) > _MOST_EXACT:
            return 0
        chances = np.zeros(np.abs(leads).sum() + 1)  # Of each sum of the leads that are positive.
        chances[0] = 1
        for lead in np.abs(leads):
            chances[lead:] += chances[:-lead].copy()
            chances /= 2
        smaller = min(leads[leads > 0].sum(), -leads[leads < 0].sum())
        return min(1.0, float(2 * chances[: smaller + 1].sum()))


class Bootstrap:
    """Each statistic is a function of sums, so one matrix product gives all of its resamples.

    `person` numbers each row's participant from 0. Rows with a NaN are left out.
    """

    def __init__(self, n_people: int, resamples: int = RESAMPLES, seed: int = 0) -> None:
        check_whole("`resamples`", resamples, 100)
        check_whole("`seed`", seed, 0)
        drawn = np.random.default_rng(seed).integers(max(n_people, 1), size=(resamples, n_people))
        drawn += n_people * np.arange(1, resamples + 1)[:, np.newaxis]
        counts = np.bincount(drawn.ravel(), minlength=(resamples + 1) * n_people)
        # How often each resample holds each person. The first is the data itself.
        self.weights = counts.reshape(resamples + 1, n_people).astype(np.float64)
        self.weights[0] = 1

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
        size = self.weights.shape[1]
        sums = [np.bincount(person, column, size) for column in columns]
        rows = np.bincount(person, minlength=size)
        totals = np.array([rows, *sums], float) @ self.weights.T
        means = totals[1:] / np.where(totals[0] > 0, totals[0], np.nan)
        return means, int(np.count_nonzero(rows))


def moments(first: Array, second: Array) -> list[Array]:
    """The columns whose means `pearson` takes."""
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

"""Intervals and tests that resample whole participants, whose answers are not independent."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from unalike.errors import check_whole
from unalike.runtime.arrays import Array

RESAMPLES = 2000
LEAST_PEOPLE = 5
NO_ANSWERS = "There are no answers to compute it from."
TOO_FEW = f"An interval or test needs at least {LEAST_PEOPLE} participants."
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


class Sampled(NamedTuple):
    """A statistic on the data, then on each resample.

    Intervals and tests take the resamples' standard deviation with Student's t. Unlike
    percentiles, that holds its level with few people, and gives p finely enough for Holm.
    """

    draws: Array
    people: int
    rows: int

    @property
    def value(self) -> float:
        return float(self.draws[0])

    def minus(self, other: "Sampled") -> "Sampled":
        people = min(self.people, other.people)
        rows = min(self.rows, other.rows)
        return Sampled(self.draws - other.draws, people, rows)

    def estimate(
        self, chance: float | None = None, bounds: tuple[float, float] = (-np.inf, np.inf)
    ) -> Estimate:
        if not np.isfinite(self.value):
            return Estimate(note=CONSTANT if self.people else NO_ANSWERS)
        if (error := self._standard_error()) is None:
            return Estimate(self.value, note=TOO_FEW)
        reach = float(stdtrit(self.people - 1, 0.975)) * error
        p = None if chance is None else min(1, 2 * self._tail(abs(self.value - chance), error))
        if error < 1e-12:
            return Estimate(self.value, p=p, note=UNANIMOUS)
        low = max(bounds[0], self.value - reach)
        high = min(bounds[1], self.value + reach)
        return Estimate(self.value, low, high, p)

    def estimate_r(self) -> Estimate:
        """For a correlation, which is nearer to normal on Fisher's scale."""
        transformed = np.arctanh(self.draws.clip(-1 + 1e-9, 1 - 1e-9))
        z = self._replace(draws=transformed).estimate(chance=0)
        low, high = (None if end is None else float(np.tanh(end)) for end in (z.low, z.high))
        return Estimate(None if z.value is None else self.value, low, high, z.p, z.note)

    def p_within(self, margin: float) -> float | None:
        """The larger p of two one-sided tests that the value lies within ±margin."""
        error = self._standard_error()
        return None if error is None else self._tail(margin - abs(self.value), error)

    def _standard_error(self) -> float | None:
        resampled = self.draws[1:][np.isfinite(self.draws[1:])]
        if self.people < LEAST_PEOPLE or not np.isfinite(self.value) or len(resampled) < 2:
            return None
        return float(resampled.std() * np.sqrt(self.people / (self.people - 1)))

    def _tail(self, distance: float, error: float) -> float:
        if error < 1e-12:  # Everybody answered alike, which leaves the sign test.
            return 0.5**self.people if distance > 1e-12 else 1.0
        return float(stdtr(self.people - 1, -distance / error))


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
        x, y = (_standardised(values[known]) for values in (first, second))
        means, people = self._means(person[known], x, y, x * x, y * y, x * y)
        mean_x, mean_y, mean_xx, mean_yy, mean_xy = means
        covariance = mean_xy - mean_x * mean_y
        variances = (mean_xx - mean_x**2) * (mean_yy - mean_y**2)
        r = covariance / np.sqrt(np.where(variances > 1e-12, variances, np.nan))
        return Sampled(np.clip(r, -1, 1), people, len(x))

    def _means(self, person: Array, *columns: Array) -> tuple[Array, int]:
        size = self.weights.shape[1]
        sums = [np.bincount(person, column, size) for column in columns]
        rows = np.bincount(person, minlength=size)
        totals = np.array([rows, *sums], float) @ self.weights.T
        means = totals[1:] / np.where(totals[0] > 0, totals[0], np.nan)
        return means, int(np.count_nonzero(rows))


def _standardised(values: Array) -> Array:
    if len(values) == 0 or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return np.zeros(len(values))
    scaled: Array = (values - values.mean()) / values.std()
    return scaled

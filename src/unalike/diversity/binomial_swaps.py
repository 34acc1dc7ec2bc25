"""The binomial diversity of a list in which one item is swapped for another.

Its log is  size · absent / all genres + non_redundancy / present,  and each of `absent`,
`non_redundancy` and `present` is a sum over genres. So the tracker keeps what each candidate would
add to the three sums, and taking an item out changes those only in that item's genres.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.binomial_tails import log_non_redundancy
from unalike.diversity.metric import current
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper

_ABSENT, _NON_REDUNDANCY, _PRESENT = range(3)
_LOG_OF_ZERO = -1e5  # Finite, so that it can be subtracted from a sum again.


class BinomialSwapTracker(NamedTuple):
    starts: Array  # For each candidate, where its genres start in `genres`.
    genres: Array
    has: Array  # Genres × candidates: 1 or 0.
    size: int  # How many of the list's items have genres, which no swap changes.
    shares: Array
    log_absent: Array
    counts: Array  # For each genre, how many of the list's items have it.
    factors: Array  # Genres × counts: the log of the genre's factor in non-redundancy.
    n_factors: Array  # For each genre, how many of its `factors` have been computed so far.
    totals: Array  # The list's three sums.
    additions: Array  # 3 × candidates: what each would add to them.
    trial: Array  # Scratch space for each candidate's three sums once a member is removed.

    def current(self) -> float:
        if self.size == 0:
            return 0.0
        totals = self.totals
        coverage = totals[_ABSENT] * self.size / len(self.shares)
        return math.exp(coverage + totals[_NON_REDUNDANCY] / totals[_PRESENT])

    def swapped(self, member: int, first: int, stop: int, floor: float, out: Array) -> None:
        starts = self.starts
        if starts[member] == starts[member + 1]:
            unchanged = current(self)
            for candidate in range(first, stop):
                lacks_data_too = starts[candidate] == starts[candidate + 1]
                out[candidate] = unchanged if lacks_data_too else np.nan
            return
        _logs_without(self, member, np.uint64(first), np.uint64(stop), out)
        log_floor = math.log(floor) if floor > 0 else -np.inf
        for candidate in range(np.uint64(first), np.uint64(stop)):
            if out[candidate] <= log_floor:  # True for most, which skips most calls of exp.
                out[candidate] = floor
            else:
                out[candidate] = math.exp(out[candidate])

    def swap(self, member: int, candidate: int) -> None:
        _count(self, member, -1)
        _count(self, candidate, 1)


@helper
def binomial_swap_tracker(
    scorer: Any, user: int, items: Array, members: Array
) -> BinomialSwapTracker:
    shares = scorer.shares[user]
    n_genres = len(shares)
    starts, genres = _genres_of(scorer, items)
    size = 0
    for member in members:
        size += starts[member] < starts[member + 1]
    log_absent = np.empty(n_genres)
    totals = np.zeros(3)
    for genre in range(n_genres):
        log_absent[genre] = scorer.log_absent[user, genre] if shares[genre] < 1 else _LOG_OF_ZERO
        totals[_ABSENT] += log_absent[genre]
    has = np.zeros((n_genres, len(items)))
    additions = np.zeros((3, len(items)))
    for candidate in range(len(items)):
        if starts[candidate] == starts[candidate + 1]:
            additions[_PRESENT, candidate] = np.nan
        for entry in range(starts[candidate], starts[candidate + 1]):
            has[genres[entry], candidate] = 1
            additions[_ABSENT, candidate] -= log_absent[genres[entry]]
            additions[_PRESENT, candidate] += 1
    tracker = BinomialSwapTracker(
        starts,
        genres,
        has,
        size,
        shares,
        log_absent,
        counts=np.zeros(n_genres, np.int64),
        factors=np.zeros((n_genres, size + 3)),
        n_factors=np.zeros(n_genres, np.int64),
        totals=totals,
        additions=additions,
        trial=np.empty((3, len(items))),
    )
    for member in members:
        _count(tracker, member, 1)
    return tracker


@helper
def _genres_of(scorer: Any, items: Array) -> tuple[Array, Array]:
    starts = np.zeros(len(items) + 1, np.int64)
    for candidate in range(len(items)):
        row = scorer.rows[items[candidate]]
        n_genres = scorer.starts[row + 1] - scorer.starts[row] if row >= 0 else 0
        starts[candidate + 1] = starts[candidate] + n_genres
    genres = np.empty(starts[-1], np.int64)
    for candidate in range(len(items)):
        first = scorer.starts[scorer.rows[items[candidate]]]
        for entry in range(starts[candidate + 1] - starts[candidate]):
            genres[starts[candidate] + entry] = scorer.genres[first + entry]
    return starts, genres


@inner_helper
def _step(tracker: BinomialSwapTracker, genre: int, count: int) -> tuple[float, float, float]:
    """What the three sums gain when a genre goes from `count` items to one more."""
    if count == 0:
        return -tracker.log_absent[genre], 0.0, 1.0
    return 0.0, tracker.factors[genre, count + 1] - tracker.factors[genre, count], 0.0


@inner_helper
def _count(tracker: BinomialSwapTracker, candidate: int, sign: int) -> None:
    """Put a candidate into the list, or with a sign of −1 take it out."""
    for entry in range(tracker.starts[candidate], tracker.starts[candidate + 1]):
        genre = tracker.genres[entry]
        old_count = tracker.counts[genre]
        new_count = tracker.counts[genre] = old_count + sign
        if tracker.n_factors[genre] <= new_count < tracker.size and new_count > 0:
            share = tracker.shares[genre]
            _, next_factor = log_non_redundancy(float(tracker.size), share, float(new_count))
            tracker.factors[genre, new_count + 1] = max(next_factor, _LOG_OF_ZERO)
            tracker.n_factors[genre] = new_count + 1
        old_step = _step(tracker, genre, old_count)
        new_step = _step(tracker, genre, new_count)
        has = tracker.has[genre]
        for part in range(3):
            tracker.totals[part] += old_step[part] if sign > 0 else -new_step[part]
            change = new_step[part] - old_step[part]
            if change != 0:
                additions = tracker.additions[part]
                for other in range(len(has)):
                    additions[other] += change * has[other]


@inner_helper
def _logs_without(
    tracker: BinomialSwapTracker, member: int, first: Any, stop: Any, out: Array
) -> None:
    """The log of the list's value, with each candidate in the place of `member`."""
    trial = tracker.trial
    for part in range(3):
        for candidate in range(first, stop):
            trial[part, candidate] = tracker.totals[part] + tracker.additions[part, candidate]
    for entry in range(tracker.starts[member], tracker.starts[member + 1]):
        genre = tracker.genres[entry]
        lost = _step(tracker, genre, tracker.counts[genre] - 1)
        further = _step(tracker, genre, tracker.counts[genre])
        has = tracker.has[genre]
        for part in range(3):
            if lost[part] != 0 or further[part] != 0:
                change = lost[part] - further[part]
                for candidate in range(first, stop):
                    trial[part, candidate] += change * has[candidate] - lost[part]
    per_absent = tracker.size / len(tracker.shares)
    for candidate in range(first, stop):
        mean_factor = trial[_NON_REDUNDANCY, candidate] / trial[_PRESENT, candidate]
        out[candidate] = trial[_ABSENT, candidate] * per_absent + mean_factor

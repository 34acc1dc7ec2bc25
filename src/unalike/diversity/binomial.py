"""Binomial diversity (Vargas et al. 2014): genre coverage times non-redundancy."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from unalike.catalog import Catalog
from unalike.diversity.binomial_swaps import BinomialSwapTracker, binomial_swap_tracker
from unalike.diversity.binomial_tails import log_non_redundancy
from unalike.diversity.features import Features, sparse_matrix
from unalike.diversity.metric import Metric, add, gains, track
from unalike.diversity.spaces import SparseSpace
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import counter, helper


class Binomial(Metric):
    """With X_g ~ Binomial(N, p_g) and c_g list items of genre g, the product of

        Coverage       (∏ over absent g of (1 − p_g)^N) ^ (1 / all genres)
        NonRedundancy  (∏ over present g of P(X_g ≥ c_g) / P(X_g ≥ 1)) ^ (1 / present genres)

    p_g is the share of interactions whose item has genre g: everybody's, mixed with the user's own
    in the proportion `personal_weight`.
    """

    name = "binomial"

    def __init__(self, catalog: Catalog, personal_weight: float = 0) -> None:
        self._rows, space = Features.load(catalog, "genres", stored=False)
        self._genre_sets = cast(SparseSpace, space)
        self.has_data = self._rows >= 0
        self.personal = personal_weight > 0
        self._personal_weight = personal_weight
        weights = catalog.popularity if catalog.popularity.any() else np.ones(len(catalog))
        genres = sparse_matrix(self._genre_sets).astype(np.float64)
        per_set = np.bincount(self._rows[self.has_data], weights[self.has_data], genres.shape[0])
        self._shares = (per_set @ genres / weights.sum())[np.newaxis]
        self._shared_scorer = self._scorer_for(self._shares)
        if self.personal:
            self._item_genres = genres[self._rows].multiply(self.has_data[:, np.newaxis]).tocsr()

    def scorer(self, histories: Any = None) -> "BinomialScorer":
        if histories is None:
            return self._shared_scorer
        sizes = histories.sum(axis=1)[:, np.newaxis]
        personal_shares = (histories @ self._item_genres).toarray() / np.maximum(sizes, 1)
        weight = self._personal_weight * (sizes > 0)
        return self._scorer_for(self._shares + weight * (personal_shares - self._shares))

    def _scorer_for(self, shares: Array) -> "BinomialScorer":
        log_absent = np.log1p(-np.where(shares < 1, shares, 0))
        sets = self._genre_sets
        return BinomialScorer(
            self._rows, sets.starts, sets.axes, frozen(shares), frozen(log_absent)
        )


class BinomialScorer(NamedTuple):
    rows: Array
    starts: Array
    genres: Array
    shares: Array  # One row for all lists, or one for each.
    log_absent: Array  # log(1 − p), but 0 where p = 1, which `gains` handles separately.

    def value(self, number: int, items: Array) -> float:
        tracker = track(self, number, items)
        last = -1
        for candidate in range(len(items)):
            if self.rows[items[candidate]] >= 0:
                if last >= 0:
                    add(tracker, last)
                last = candidate
        if last < 0:
            return np.nan
        logs = np.empty(len(items))
        gains(tracker, logs)
        return math.exp(logs[last])

    def track(self, number: int, items: Array) -> "BinomialTracker":
        user = number if len(self.shares) > 1 else 0
        shares = self.shares[user]
        log_absent = self.log_absent[user]
        bits = np.zeros(((len(shares) + 63) // 64, len(items)), np.int64)
        new_genres = np.empty(len(items))
        new_cover = np.empty(len(items))
        for candidate in range(len(items)):
            row = self.rows[np.uint32(items[candidate])]
            first, stop = (self.starts[row], self.starts[row + 1]) if row >= 0 else (0, 0)
            cover = 0.0 if row >= 0 else np.nan
            for entry in range(np.uint64(first), np.uint64(stop)):
                genre = np.uint32(self.genres[entry])
                bits[genre >> 6, candidate] |= _bit(genre)
                cover += log_absent[genre]
            new_genres[candidate] = stop - first
            new_cover[candidate] = cover
        counts = np.zeros(len(shares))
        return BinomialTracker(shares, log_absent, bits, new_genres, new_cover, counts, counter())

    def are_same(self, item: int, other: int) -> bool:
        return False

    def track_swaps(self, number: int, items: Array, members: Array) -> BinomialSwapTracker:
        return binomial_swap_tracker(self, number if len(self.shares) > 1 else 0, items, members)


class BinomialTracker(NamedTuple):
    """Its gains are log d(S + i), because d itself can be too small to tell candidates apart."""

    shares: Array
    log_absent: Array
    bits: Array  # Each candidate's genres as a bit set, with 64 genres in each row.
    new_genres: Array  # For each candidate, how many of its genres the list lacks.
    new_cover: Array  # The sum of `log_absent` over those genres, or NaN if it has no genres.
    counts: Array  # For each genre, how many picks have it.
    n_picks: Array  # A counter of the picks that have any genre.

    def gains(self, out: Array) -> None:
        n_genres = len(self.shares)
        size = self.n_picks[0] + 1.0
        present = 0
        absent = 0.0
        for candidate in range(len(out)):
            out[candidate] = 0
        for genre in range(n_genres):
            share = self.shares[genre]
            count = self.counts[genre]
            if count > 0:
                present += 1
                without, including = log_non_redundancy(size, share, count)
                _add_by_genre(self.bits, genre, including, without, out)
            elif share >= 1:
                _add_by_genre(self.bits, genre, 0.0, -np.inf, out)
            else:
                absent += self.log_absent[genre]
        for candidate in range(len(out)):
            coverage = (absent - self.new_cover[candidate]) * (size / n_genres)
            out[candidate] = coverage + out[candidate] / (present + self.new_genres[candidate])

    def true_gains(self, out: Array) -> None:
        gains(self, out)
        for candidate in range(len(out)):
            out[candidate] = math.exp(out[candidate])

    def add_all(self, candidates: Array) -> None:
        for candidate in candidates:
            add(self, candidate)

    def add(self, candidate: int) -> None:
        if np.isnan(self.new_cover[candidate]):
            return
        self.n_picks[0] += 1
        for genre in range(len(self.shares)):
            if self.bits[genre >> 6, candidate] & _bit(genre):
                self.counts[genre] += 1
                if self.counts[genre] == 1:
                    _add_by_genre(self.bits, genre, -1.0, 0.0, self.new_genres)
                    _add_by_genre(self.bits, genre, -self.log_absent[genre], 0.0, self.new_cover)


@helper
def _bit(genre: Any) -> np.int64:
    return np.int64(1) << np.int64(genre & 63)


@helper
def _add_by_genre(bits: Array, genre: int, having: float, lacking: float, out: Array) -> None:
    words = bits[genre >> 6]
    mask = _bit(genre)
    for candidate in range(len(out)):
        out[candidate] += having if words[candidate] & mask else lacking

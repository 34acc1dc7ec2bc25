"""Measures against held-out likes. Each is NaN for a user who has none."""

import numpy as np

from unalike.diversity.calibration import TasteScorer
from unalike.diversity.registry import taste_of
from unalike.evaluation.ranked_lists import RankedLists
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import helper, kernel

_REDUNDANCY = 0.5  # alpha-nDCG's alpha.


def ndcg(listed: RankedLists) -> Array:
    """Σ hit / log₂(rank + 1), over the most that a list of its length could reach."""
    reachable = np.minimum(listed.sizes, np.diff(listed.relevant.indptr))
    ideal = np.append(np.nan, np.cumsum(1 / np.log2(np.arange(reachable.max(initial=0)) + 2)))
    values: Array = listed.totals(listed.hits / np.log2(listed.ranks + 1)) / ideal[reachable]
    return values


def recall(listed: RankedLists) -> Array:
    return _over(listed.totals(listed.hits), np.diff(listed.relevant.indptr))


def serendipity(listed: RankedLists) -> Array:
    """Murakami et al. (2008), as in RecTools.

    The mean over the list of hit · max(0, rank by popularity − rank in the list) / items.
    """
    popularity = listed.catalog.popularity
    by_popularity = np.unique(-popularity, return_inverse=True)[1] + 1
    by_popularity[popularity == 0] = len(popularity) + 1
    surprise = np.maximum(0, by_popularity[listed.items] - listed.ranks) / len(popularity)
    judged = np.diff(listed.relevant.indptr) > 0
    return _over(listed.totals(listed.hits * surprise), listed.sizes * judged)


def alpha_ndcg(listed: RankedLists) -> Array:
    """Clarke et al. (2008), with genres as subtopics and a greedy ideal list."""
    return _by_subtopics(listed)[0]  # type: ignore[no-any-return]


def subtopic_recall(listed: RankedLists) -> Array:
    """Zhai et al. (2003): the share of the held-out likes' genres that the list's hits have."""
    return _by_subtopics(listed)[1]  # type: ignore[no-any-return]


def _over(counts: Array, totals: Array) -> Array:
    shares: Array = counts / np.where(totals > 0, totals, np.nan)
    return shares


def _by_subtopics(listed: RankedLists) -> Array:
    values, relevant = np.empty((2, len(listed.users))), listed.relevant
    hits = frozen(np.where(listed.hits, listed.items, -1), np.int32)
    likes = frozen(relevant.indptr, np.int64), frozen(relevant.indices, np.int32)
    _fill(taste_of(listed.catalog).scorer(), frozen(listed.offsets, np.int64), hits, *likes, values)
    return values


@kernel
def _fill(
    sets: TasteScorer, offsets: Array, hits: Array, starts: Array, likes: Array, out: Array
) -> None:
    for index in range(len(offsets) - 1):
        own, unused = (
            hits[offsets[index] : offsets[index + 1]],
            likes[starts[index] : starts[index + 1]].copy(),
        )
        worth, ideal_worth, wanted = np.ones((3, sets.shares.shape[1]))
        for item in unused:
            _novelty(sets, item, wanted, 0.0)
        gained, ideal = 0.0, 0.0
        for rank in range(len(own)):
            gained += _novelty(sets, own[rank], worth, 1 - _REDUNDANCY) / np.log2(rank + 2)
            best, most = -1, 0.0
            for place in range(len(unused)):
                gain = _novelty(sets, unused[place], ideal_worth, 1.0)
                if gain > 0 and gain >= most:
                    best, most = place, gain
            if best >= 0:
                ideal += _novelty(sets, unused[best], ideal_worth, 1 - _REDUNDANCY) / np.log2(
                    rank + 2
                )
                unused[best] = -1
        out[0, index] = gained / ideal
        out[1, index] = np.float64((worth < 1).sum()) / (wanted < 1).sum()


@helper
def _novelty(sets: TasteScorer, item: int, worth: Array, decay: float) -> float:
    """The worth of the item's genres, each of which is then multiplied by `decay`."""
    total = 0.0
    if item >= 0 and sets.rows[item] >= 0:
        for entry in range(sets.starts[sets.rows[item]], sets.starts[sets.rows[item] + 1]):
            total += worth[sets.genres[entry]]
            worth[sets.genres[entry]] *= decay
    return total

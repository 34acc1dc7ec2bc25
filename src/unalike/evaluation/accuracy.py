"""Accuracy measures against held-out likes. Each is NaN for a user who has no such like.

A *hit* is a listed item that is among the user's held-out likes.
"""

import numpy as np

from unalike.diversity.calibration import TasteScorer
from unalike.diversity.registry import taste_of
from unalike.errors import UnalikeError
from unalike.evaluation.ranked_lists import RankedLists
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import helper, kernel

_REDUNDANCY = 0.5  # alpha-nDCG's alpha.


def ndcg(lists: RankedLists, lengths: Array | None = None) -> Array:
    """Σ hit / log₂(rank + 1), divided by that of an ideal list.

    The ideal list has the same length as the real one, unless `lengths` is given.
    """
    lengths = lists.sizes if lengths is None else lengths
    reachable = np.minimum(lengths, np.diff(lists.relevant.indptr))
    discounts = 1 / np.log2(np.arange(reachable.max(initial=0)) + 2)
    ideal = np.append(np.nan, np.cumsum(discounts))
    values: Array = lists.totals(lists.hits / np.log2(lists.ranks + 1)) / ideal[reachable]
    return values


def recall(lists: RankedLists) -> Array:
    return _over(lists.totals(lists.hits), np.diff(lists.relevant.indptr))


def serendipity(lists: RankedLists) -> Array:
    """Murakami et al. (2008), as in RecTools.

    The mean over the list of hit · max(0, rank by popularity − rank in the list) / items.
    """
    if not lists.catalog:
        raise UnalikeError("serendipity needs a catalog, for the items' popularity.")
    popularity = lists.padded(lists.catalog.popularity, 0)
    by_popularity = np.unique(-popularity, return_inverse=True)[1] + 1
    by_popularity[popularity == 0] = len(popularity) + 1
    surprise = np.maximum(0, by_popularity[lists.items] - lists.ranks) / len(popularity)
    judged = np.diff(lists.relevant.indptr) > 0
    return _over(lists.totals(lists.hits * surprise), lists.sizes * judged)


def alpha_ndcg(lists: RankedLists) -> Array:
    """Clarke et al. (2008), with genres as subtopics and a greedy ideal list."""
    return _by_subtopics(lists)[0]  # type: ignore[no-any-return]


def subtopic_recall(lists: RankedLists) -> Array:
    """Zhai et al. (2003): the share of the held-out likes' genres that the list's hits have."""
    return _by_subtopics(lists)[1]  # type: ignore[no-any-return]


def _over(counts: Array, totals: Array) -> Array:
    shares: Array = counts / np.where(totals > 0, totals, np.nan)
    return shares


def _by_subtopics(lists: RankedLists) -> Array:
    """A row of alpha-nDCG, and one of subtopic recall."""
    offsets = frozen(lists.offsets, np.int64)
    hits = frozen(np.where(lists.hits, lists.items, -1), np.int32)
    like_starts = frozen(lists.relevant.indptr, np.int64)
    likes = frozen(lists.relevant.indices, np.int32)
    values = np.empty((2, len(lists.users)))
    sets = taste_of(lists.catalog).scorer()
    sets = sets._replace(rows=frozen(lists.padded(sets.rows, -1)))
    _fill(sets, offsets, hits, like_starts, likes, values)
    return values


@kernel
def _fill(
    sets: TasteScorer, offsets: Array, hits: Array, starts: Array, likes: Array, out: Array
) -> None:
    """Write each list's alpha-nDCG and subtopic recall into the two rows of `out`."""
    for index in range(len(offsets) - 1):
        ranked = hits[offsets[index] : offsets[index + 1]]
        unused = likes[starts[index] : starts[index + 1]].copy()
        # For each genre: its remaining worth in the list, the same in the ideal list, and a flag
        # that drops to 0 if a held-out like has the genre.
        worth, ideal_worth, wanted = np.ones((3, sets.shares.shape[1]))
        for item in unused:
            _novelty(sets, item, wanted, 0.0)
        gained, ideal = 0.0, 0.0
        for rank in range(len(ranked)):
            gained += _novelty(sets, ranked[rank], worth, 1 - _REDUNDANCY) / np.log2(rank + 2)
            best, most = -1, 0.0
            for place in range(len(unused)):
                gain = _novelty(sets, unused[place], ideal_worth, 1.0)
                if gain > 0 and gain >= most:
                    best, most = place, gain
            if best >= 0:
                gain = _novelty(sets, unused[best], ideal_worth, 1 - _REDUNDANCY)
                ideal += gain / np.log2(rank + 2)
                unused[best] = -1
        out[0, index] = gained / ideal
        out[1, index] = np.float64((worth < 1).sum()) / (wanted < 1).sum()


@helper
def _novelty(sets: TasteScorer, item: int, worth: Array, decay: float) -> float:
    """Return the total worth of the item's genres, and then multiply each worth by `decay`."""
    total = 0.0
    if item >= 0 and sets.rows[item] >= 0:
        for entry in range(sets.starts[sets.rows[item]], sets.starts[sets.rows[item] + 1]):
            total += worth[sets.genres[entry]]
            worth[sets.genres[entry]] *= decay
    return total

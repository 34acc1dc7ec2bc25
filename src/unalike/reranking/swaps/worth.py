"""What each candidate is worth, on a scale that is the same for any recommender's scores.

Scores have no zero and no unit, so both come from the top of the list. Let z be a score's distance
above the last item of the plain list, in units of how fast the top scores fall. Then

    worth = 1 + 0.45·z  where z ≥ 0,   and   exp(0.7·z)  below,

which is how held-out likes were found to fall. A gap far wider than is usual at its rank is a
cliff, and all below it lose worth in proportion to its height, so their worth can be negative.
"""

import math

import numpy as np

from unalike.reranking.kernel.ordering import by_relevance
from unalike.reranking.methods.relevance import finite
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, kernel

_RISE = 0.45
_DECAY = 0.7
_LEAST_GAPS = 40  # The unit is measured on so many gaps, or on two for each slot if that is more.
_CLIFF = 10  # A gap is a cliff where it is so many times as wide as usual.
_LOWEST = -1e9


@helper
def worth_of(scores: Array, taken: Array, n_slots: int) -> Array:
    """The scores fall. Those of candidates that are `taken` have no say in the scale."""
    worth = finite(scores, False)
    top = np.empty(max(_LEAST_GAPS, 2 * n_slots) + 1)
    n_top = 0
    for candidate in range(len(worth)):
        if n_top < len(top) and not taken[candidate]:
            top[n_top] = worth[candidate]
            n_top += 1
    if n_top == 0:
        return worth
    anchor = top[min(n_slots, n_top) - 1]
    unit = _unit(top[:n_top])

    rank = min(n_slots, n_top)  # Of the score before each gap below the anchor.
    previous = anchor
    cliffs = 0.0
    for candidate in range(len(worth)):
        score = worth[candidate]
        z = (score - anchor) / unit
        if z >= 0:
            worth[candidate] = min(1 + _RISE * z, -_LOWEST)
            continue
        gap = (previous - score) / unit
        if gap * rank > _CLIFF:
            cliffs += gap - _CLIFF / rank
        worth[candidate] = max(math.exp(_DECAY * z) - _RISE * cliffs, _LOWEST)
        previous = score
        rank = min(rank + 1, len(top))
    return worth


@kernel
def worth_in_lists(offsets: Array, items: Array, scores: Array, k: int) -> Array:
    """For each row of a batch, in the order given. A masked or repeated row is worth 0."""
    worth = np.zeros(len(scores))
    for number in range(len(offsets) - 1):
        first = offsets[number]
        stop = offsets[number + 1]
        rows, _, falling = by_relevance(items[first:stop], scores[first:stop])
        of_list = worth_of(falling, np.zeros(len(rows), np.bool_), min(k, len(rows)))
        for candidate in range(len(rows)):
            worth[first + rows[candidate]] = of_list[candidate]
    return worth


@inner_helper
def _unit(top: Array) -> float:
    """The mean of rank · gap, which is the scale of an exponential tail (Rényi 1953).

    The two largest are left out, so that a cliff or one outstanding item does not stretch it.
    """
    total = largest = second = 0.0
    for rank in range(1, len(top)):
        spacing = rank * (top[rank - 1] - top[rank])
        total += spacing
        second = max(second, min(largest, spacing))
        largest = max(largest, spacing)
    n_gaps = len(top) - 1
    if total == 0:
        return 1e-300  # The top scores all tie, so any step down is a cliff.
    if n_gaps < 4:
        return total / n_gaps
    return max((total - largest - second) / (n_gaps - 2), 1e-3 * total / n_gaps)

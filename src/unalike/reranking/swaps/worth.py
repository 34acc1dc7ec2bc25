"""Converts scores to *worth*, a relevance that does not depend on the scores' origin or scale.

A budget such as "lose at most 5%" needs that. Both origin and scale are estimated from the user's
top scores. Let z be how far a score lies above the score of the plain list's last item, in units of
how fast the top scores fall. Then

    worth = 1 + 0.45·z  if z ≥ 0,   and   exp(0.7·z)  otherwise.

The constants were fitted to held-out likes. A gap between scores that is far wider than usual for
its rank is a *cliff*. Every candidate below a cliff loses worth in proportion to the gap, so worth
can be negative.
"""

import math

import numpy as np

from unalike.reranking.kernel.ordering import by_relevance
from unalike.reranking.methods.relevance import finite
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, kernel

_RISE = 0.45
_DECAY = 0.7
_LEAST_GAPS = 40  # The unit is estimated from this many gaps, or two for each slot if more.
_CLIFF = 10  # A gap is a cliff if it is this many times as wide as usual.
_LOWEST = -1e9


@helper
def worth_of(scores: Array, taken: Array, n_slots: int) -> Array:
    """Each candidate's worth, given descending scores. `taken` ones do not affect the scale."""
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
    """The worth of each row of a batch, in the order given. A masked or repeated row gets 0."""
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

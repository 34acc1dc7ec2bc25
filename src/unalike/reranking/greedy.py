"""The greedy loop that every method and interface runs.

A method is a named tuple with `start(index, items, scores)`, which takes one list's candidates in
order of relevance and gives a picker. A picker has `best(closed)`, the next candidate to take, and
`add(candidate)`.
"""

from typing import Any

import numpy as np

from unalike.diversity.metric import add
from unalike.reranking.ordering import by_relevance
from unalike.runtime.arrays import Array
from unalike.runtime.jit import kernel, method

start = method("start")
best = method("best")

UNRESTRICTED = -1


@kernel
def select(
    chooser: Any,
    offsets: Array,
    items: Array,
    scores: Array,
    k: int,
    diverse_items: int,
    picks: Array,
    ranks: Array,
    diverse: Array,
) -> int:
    """Write each list's picked rows, ranks and flags end to end, and return their number."""
    written = 0
    for index in range(len(offsets) - 1):
        first, stop = offsets[index], offsets[index + 1]
        rows, ranked_items, ranked_scores = by_relevance(items[first:stop], scores[first:stop])
        size = min(k, len(rows))
        closed = np.zeros(len(rows), np.bool_)
        kept = 0
        if diverse_items != UNRESTRICTED:
            kept = size - min(diverse_items, len(rows) - size)
            for candidate in range(size):
                closed[candidate] = True
        picker = start(chooser, index, ranked_items, ranked_scores)
        for step in range(size):
            candidate = step if step < kept else best(picker, closed)
            closed[candidate] = True
            picks[written] = first + rows[candidate]
            ranks[written], diverse[written] = step + 1, candidate >= k
            written += 1
            if step + 1 < size:
                add(picker, candidate)
    return written

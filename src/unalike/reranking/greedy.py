"""The greedy loop that every method and interface runs.

A method is a named tuple with `start(index, items, scores)`, which gives a picker for one list.
`items` are its candidates in order of relevance, then any shown or pinned items that are no
candidates and so have no score. A picker has `best(closed)`, the next candidate to take or −1,
and `add(candidate)`.
"""

from typing import Any

import numpy as np

from unalike.diversity.metric import add
from unalike.reranking.caps import Caps, close_capped, count_labels
from unalike.reranking.given import Given, locate_given
from unalike.reranking.ordering import by_relevance
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, kernel, method

start = method("start")
best = method("best")

UNRESTRICTED = -1
# What is recorded of each entry. A pinned item that is no candidate has the row −1.
LIST, ROW, ITEM, RANK, KIND = range(5)
PLAIN, DIVERSE, PINNED = range(3)


@kernel
def select(
    chooser: Any,
    offsets: Array,
    items: Array,
    scores: Array,
    k: int,
    diverse_items: int,
    caps: Caps | None,
    given: Given | None,
    entries: Array,
) -> int:
    """Write the lists' entries end to end, a column each, and return their number."""
    written = 0
    for index in range(len(offsets) - 1):
        first, stop = offsets[index], offsets[index + 1]
        rows, ranked, relevance = by_relevance(items[first:stop], scores[first:stop])
        places = ranks = entries[ROW, :0]  # Of the shown items, which have rank 0, and the pinned.
        if given is not None:
            ranked, places, ranks = locate_given(given, index, ranked)
        picker = start(chooser, index, ranked, relevance)
        taken = np.zeros(len(ranked), np.bool_)
        pins, edge, fresh = 0, 0, 0
        for place in range(len(places)):
            taken[places[place]] = ranks[place] == 0
        while edge < len(rows) and fresh < k:  # The k most relevant, less the shown, end at `edge`.
            fresh, edge = fresh + (not taken[edge]), edge + 1
        for place in range(len(places)):
            taken[places[place]], pins = True, pins + (ranks[place] > 0)
            add(picker, places[place])
            if caps is not None:
                count_labels(caps, ranked[places[place]], min(1, ranks[place]))
        free = min(k - pins, len(ranked) - len(places))
        kept, barred = 0, 0
        if diverse_items != UNRESTRICTED:
            kept, barred = free - min(diverse_items, _open_from(edge, taken), free), edge

        closed, slack, size = np.zeros(len(ranked), np.bool_), 0, free + pins
        for slot in range(size):
            if pins > 0 and (free == 0 or ranks[len(ranks) - pins] <= slot + 1):
                candidate, kind, pins = places[len(places) - pins], PINNED, pins - 1
            else:
                candidate = -1
                while candidate < 0:
                    for place in range(len(closed)):
                        closed[place] = taken[place] | (place < barred * (kept <= 0))
                    if caps is not None:
                        close_capped(caps, ranked, slack, closed)
                    candidate = first_open(closed) if kept > 0 else best(picker, closed)
                    if candidate < 0:  # The caps cannot be met, so each gives way by one.
                        slack, barred = slack + 1, barred * (_open_from(barred, taken) > 0)
                taken[candidate], free, kept = True, free - 1, kept - 1
                kind = DIVERSE if candidate >= edge else PLAIN
                if caps is not None:
                    count_labels(caps, ranked[candidate], 1)
                if free > 0:
                    add(picker, candidate)
            entries[ROW, written] = first + rows[candidate] if candidate < len(rows) else -1
            entries[LIST, written], entries[ITEM, written] = index, ranked[candidate]
            entries[RANK, written], entries[KIND, written] = slot + 1, kind
            written += 1
        if caps is not None:
            for item in entries[ITEM, written - size : written]:
                count_labels(caps, item, -1)
    return written


@helper
def first_open(closed: Array) -> int:
    for place in range(len(closed)):
        if not closed[place]:
            return place
    return -1


@helper
def _open_from(edge: int, taken: Array) -> int:
    count = 0
    for place in range(edge, len(taken)):
        count += not taken[place]
    return count

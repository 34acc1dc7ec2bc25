"""The loop over a batch's lists: order the candidates, open a draft, have the method fill it."""

from typing import Any

from unalike.reranking.kernel.draft import EMPTY, Draft, ListShape, open_draft
from unalike.reranking.kernel.ordering import by_relevance
from unalike.reranking.kernel.pins import Settled
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, kernel, method

fill = method("fill")

PLAIN, DIVERSE, PINNED = range(3)
NO_ROW = -1  # The row of a pinned item that is no candidate.


N_FIELDS = 5
_LIST, _ROW, _ITEM, _RANK, _KIND = range(N_FIELDS)


class Picks:
    """Finished lists laid end to end. Each property is a view, with a value for each entry."""

    def __init__(self, entries: Array) -> None:
        self.entries = entries

    @property
    def lists(self) -> Array:
        return self.entries[_LIST, :]

    @property
    def rows(self) -> Array:
        """Among the candidates as they were given, or `NO_ROW`."""
        return self.entries[_ROW, :]

    @property
    def items(self) -> Array:
        return self.entries[_ITEM, :]

    @property
    def rank(self) -> Array:
        return self.entries[_RANK, :]

    @property
    def kind(self) -> Array:
        return self.entries[_KIND, :]

    @property
    def diverse(self) -> Array:
        mask: Array = self.kind == DIVERSE
        return mask


@kernel
def select(
    method: Any,
    offsets: Array,
    items: Array,
    scores: Array,
    shape: ListShape,
    caps: Any,
    settled: Settled | None,
    entries: Array,
) -> int:
    """Write the fields of `Picks` into the rows of `entries`, and return how long they are."""
    written = 0
    for number in range(len(offsets) - 1):
        first = offsets[number]
        stop = offsets[number + 1]
        rows, ranked, relevance = by_relevance(items[first:stop], scores[first:stop])
        draft = open_draft(number, ranked, relevance, settled, shape)
        for slot in range(len(draft.slots)):
            entries[_KIND, written + slot] = PLAIN if draft.slots[slot] == EMPTY else PINNED
        fill(method, draft, caps)
        _write(draft, first, rows, entries, written)
        written += len(draft.slots)
    return written


@helper
def _write(draft: Draft, first_row: int, rows: Array, entries: Array, first_entry: int) -> None:
    for slot in range(len(draft.slots)):
        candidate = draft.slots[slot]
        entry = first_entry + slot
        entries[_LIST, entry] = draft.number
        entries[_ROW, entry] = first_row + rows[candidate] if candidate < len(rows) else NO_ROW
        entries[_ITEM, entry] = draft.items[candidate]
        entries[_RANK, entry] = slot + 1
        if entries[_KIND, entry] != PINNED and candidate >= draft.top:
            entries[_KIND, entry] = DIVERSE

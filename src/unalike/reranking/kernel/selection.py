"""The main kernel. For each list, it sorts the candidates and has the method fill a draft."""

from typing import Any

from unalike.reranking.kernel.draft import EMPTY, Draft, ListShape, count_empty, open_draft
from unalike.reranking.kernel.ordering import by_relevance
from unalike.reranking.kernel.pins import Settled
from unalike.reranking.rules.giving_way import make_feasible, without_capped_pins
from unalike.reranking.rules.ledger import open_ledger, write_outcome
from unalike.reranking.rules.table import RuleTable
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, kernel, method, unless_none

fill = method("fill")
_open_any_ledger = unless_none(open_ledger)

PLAIN, DIVERSE, PINNED = range(3)
NO_ROW = -1  # The row of a pinned item that is no candidate.


N_FIELDS = 5
_LIST, _ROW, _ITEM, _RANK, _KIND = range(N_FIELDS)


class Picks:
    """A batch's finished lists, end to end. Each property has a value for each listed item."""

    def __init__(self, entries: Array, outcomes: Array | None = None) -> None:
        self.entries = entries
        self.outcomes = outcomes  # Under rules, a row of flags for each list: see `breach_of`.

    @property
    def lists(self) -> Array:
        return self.entries[_LIST, :]

    @property
    def rows(self) -> Array:
        """Each item's row among the candidates as they were given, or `NO_ROW`."""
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
    rules: RuleTable | None,
    settled: Settled,
    entries: Array,
    outcomes: Any,
) -> int:
    """Make every list of a batch, and return the total number of listed items.

    List i is made from the candidates from `offsets[i]` to `offsets[i + 1]`. The results go into
    `entries`, which has a row for each field of `Picks`. Under rules, each list's flags go into a
    row of `outcomes`.
    """
    written = 0
    for number in range(len(offsets) - 1):
        first = offsets[number]
        stop = offsets[number + 1]
        rows, ranked, relevance = by_relevance(items[first:stop], scores[first:stop])
        draft = open_draft(number, ranked, relevance, settled, shape)
        ledger = _open_any_ledger(rules, draft)
        if rules is not None:  # noqa: SIM102 (numba drops the branch only in this form)
            if rules.strict:
                draft = without_capped_pins(ledger, draft)
        _mark_pins(draft, entries, written)
        fill(method, draft, ledger)
        if rules is not None:
            if count_empty(draft.slots):
                draft = make_feasible(ledger, draft)
                _mark_pins(draft, entries, written)
                fill(method, draft, ledger)
            write_outcome(ledger, draft, outcomes[number])
        _write(draft, first, rows, entries, written)
        written += len(draft.slots)
    return written


@helper
def _mark_pins(draft: Draft, entries: Array, first_entry: int) -> None:
    for slot in range(len(draft.slots)):
        entries[_KIND, first_entry + slot] = PLAIN if draft.slots[slot] == EMPTY else PINNED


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

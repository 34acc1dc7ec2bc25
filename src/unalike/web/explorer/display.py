"""Turns a comparison into what the page draws: each list's entries, the mix, and the swaps."""

from collections import Counter
from collections.abc import Collection
from itertools import zip_longest
from typing import NamedTuple

import polars as pl

from unalike.web.explorer.colouring import Chip, Colouring
from unalike.web.explorer.columns import Item, ItemColumns
from unalike.web.explorer.comparison import Comparison, ids_of

_MOST_CHIPS = 6
_MOST_MIX_ROWS = 20


class Entry(NamedTuple):
    item: Item
    chips: list[Chip]
    number: float | None  # Its value of the metric, if the metric is a column of numbers.
    score: float | None
    plain_rank: int | None  # Among all candidates. None for a pin that is not one of them.
    is_swapped: bool  # Whether the other list lacks it.
    is_pinned: bool

    @property
    def first_chips(self) -> list[Chip]:
        return self.chips[:_MOST_CHIPS]

    @property
    def other_chips(self) -> list[Chip]:
        return self.chips[_MOST_CHIPS:]


class MixRow(NamedTuple):
    """How many items of each list have a label. The widths are percentages of the longest bar."""

    chip: Chip
    before: int
    after: int
    width_before: float
    width_after: float


class Segment(NamedTuple):
    """One label's part of a list's stacked bar, in percent."""

    chip: Chip
    start: float
    width: float


class Side(NamedTuple):
    entries: list[Entry]
    segments: list[Segment]  # One for each distinct label.


class Display(NamedTuple):
    plain: Side
    diverse: Side
    mix: list[MixRow]
    n_labels_left_out: int  # Of the mix.
    swaps: list[tuple[Entry | None, Entry | None]]
    n_brought_in: int


def display(
    comparison: Comparison,
    columns: ItemColumns,
    colouring: Colouring | None,
    metric: str,
    pinned: Collection[str],
) -> Display:
    ranks = {item_id: rank for rank, item_id in enumerate(ids_of(comparison.ranked), start=1)}

    def entries(rows: pl.DataFrame, other: pl.DataFrame) -> list[Entry]:
        item_chips = colouring.chips(rows) if colouring else [[]] * len(rows)
        is_numeric = columns.kinds.get(metric) == "numbers"
        numbers = columns.numbers(metric, rows) if is_numeric else [None] * len(rows)
        other_ids = set(ids_of(other))
        return [
            Entry(
                item,
                item_chips[row],
                numbers[row],
                rows["score"][row],
                ranks.get(item.id),
                is_swapped=item.id not in other_ids,
                is_pinned=item.id in pinned,
            )
            for row, item in enumerate(columns.items(rows))
        ]

    plain = entries(comparison.plain, comparison.diverse)
    diverse = entries(comparison.diverse, comparison.plain)
    before, after = _counts(plain), _counts(diverse)
    # The order depends on the plain list alone, so that rows stay put while a slider moves.
    chips = sorted(before | after, key=lambda chip: (-before[chip], chip.label))
    longest = max((before | after).values(), default=1)
    mix = [
        MixRow(chip, before[chip], after[chip], *(100 * n[chip] / longest for n in (before, after)))
        for chip in _most_telling(chips, before, after)
    ]
    left_out, brought_in = ([each for each in side if each.is_swapped] for side in (plain, diverse))
    return Display(
        Side(plain, _segments(chips, before)),
        Side(diverse, _segments(chips, after)),
        mix,
        len(chips) - len(mix),
        list(zip_longest(left_out, brought_in)),
        len(brought_in),
    )


def _counts(entries: list[Entry]) -> Counter[Chip]:
    return Counter(chip for entry in entries for chip in entry.chips)


def _most_telling(chips: list[Chip], before: Counter[Chip], after: Counter[Chip]) -> list[Chip]:
    """If there are too many labels, keep the most frequent in the two lists together."""
    frequent = {chip for chip, _ in (before + after).most_common(_MOST_MIX_ROWS)}
    return [chip for chip in chips if chip in frequent]


def _segments(chips: list[Chip], counts: Counter[Chip]) -> list[Segment]:
    segments = []
    start = 0.0
    for chip in chips:
        if counts[chip]:
            width = 100 * counts[chip] / counts.total()
            segments.append(Segment(chip, start, width))
            start += width
    return segments

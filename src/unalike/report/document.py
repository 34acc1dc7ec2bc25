"""What a report is made of, and how its numbers are written."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from unalike.analysis.bootstrap import Estimate

Result = TypeVar("Result")
Row = Sequence[Any]  # Of text, numbers, None, estimates and p-values.

SIMULATED = "Simulated: these answers come from bots, and say nothing about people."
NOBODY = "Nobody has taken this study yet."


class P(float):
    """A p-value."""


class Code(str):
    """A finding to copy and run, which is never wrapped."""

    is_code = True


def as_p(value: float | None) -> P | None:
    return None if value is None else P(value)


@dataclass
class Table:
    name: str
    caption: str
    columns: Sequence[str]
    rows: list[Row]
    note: str = ""
    digits: int = 2
    folded: bool = False  # Detail that most readers pass over.

    def notes(self) -> list[str]:
        """Its own, and why any estimate has gaps."""
        gaps = (cell.note for row in self.rows for cell in row if isinstance(cell, Estimate))
        return list(dict.fromkeys(filter(None, [self.note, *gaps])))

    def numeric(self) -> list[bool]:
        """Whether each column holds no text."""
        places = range(len(self.columns))
        return [not any(isinstance(row[place], str) for row in self.rows) for place in places]

    def written(self) -> list[list[str]]:
        return [[written(cell, self.digits) for cell in row] for row in self.rows]


@dataclass
class Figure:
    name: str
    caption: str
    draw: Callable[[Any], None]  # Takes an empty matplotlib figure, and sets its size.


@dataclass
class Section:
    title: str
    blocks: list[str | Table | Figure] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    leading: list[str] = field(default_factory=list)  # Findings that go before all others.


@dataclass
class Document:
    title: str
    sections: list[Section]
    banner: str = ""
    heading: str = "Findings"

    def findings(self) -> list[str]:
        leading = [finding for section in self.sections for finding in section.leading]
        return leading + [finding for section in self.sections for finding in section.findings]

    def numbered(self, kind: type[Result]) -> Iterator[tuple[int, str, Result]]:
        """Each table or figure, with its number and the stem of its file."""
        blocks: list[Any] = [
            block
            for section in self.sections
            for block in section.blocks
            if isinstance(block, kind)
        ]
        for number, block in enumerate(blocks, start=1):
            words = re.sub(r"[^a-z0-9]+", "-", block.name.lower()).strip("-")[:60]
            yield number, f"{kind.__name__.lower()}-{number:02}-{words}", block


def written(cell: Any, digits: int = 2) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, Estimate):
        interval = f" [{written(cell.low, digits)}, {written(cell.high, digits)}]"
        return written(cell.value, digits) + ("" if cell.low is None else interval)
    if isinstance(cell, P):
        return "< .001" if cell < 0.001 else f"{cell:.3f}".removeprefix("0")
    if isinstance(cell, float):
        return f"{cell:z.{digits}f}".replace("-", "−")
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def p_said(p: float) -> str:
    return f"p {written(P(p))}" if p < 0.001 else f"p = {written(P(p))}"


def percent(share: Estimate) -> str:
    interval = "" if share.low is None else f" (95% CI {share.low * 100:.0f}–{share.high:.0%})"
    return f"{share.value:.0%}{interval}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def by_group(
    name: str,
    caption: str,
    columns: Sequence[str],
    groups: Mapping[str, Result],
    rows_of: Callable[[Result], Iterable[Row]],
    **options: Any,
) -> Table:
    """With several groups, a first column names each row's."""
    if len(groups) == 1:
        return Table(name, caption, columns, list(rows_of(last(groups))), **options)
    rows: list[Row] = [(label, *row) for label, each in groups.items() for row in rows_of(each)]
    return Table(name, caption, ["Group", *columns], rows, **options)


def last(groups: Mapping[str, Result]) -> Result:
    """The group that pools the others."""
    return next(reversed(list(groups.values())))


def mapped(groups: Mapping[str, Result], part: Callable[[Result], Any]) -> dict[str, Any]:
    """Each group's part, where it has one."""
    parts = {label: part(group) for label, group in groups.items()}
    return {label: found for label, found in parts.items() if found is not None}

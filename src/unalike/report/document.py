"""The parts of a report: sections, findings, tables and figures.

Findings and paragraphs are plain strings. Any line after the first is shown as an item of a list.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from unalike.analysis.bootstrap import Estimate
from unalike.report.wording import written

Result = TypeVar("Result")
Row = Sequence[Any]  # Each cell is text, a number, an Estimate or None.

SIMULATED = "Simulated: these answers come from bots, and say nothing about people."
NOBODY = "Nobody has taken this study yet."


class Code(str):
    """A finding that the reader copies and runs. The terminal prints it on one line."""

    is_code = True


@dataclass
class Table:
    name: str  # It becomes part of the names of the table's files.
    caption: str
    columns: Sequence[str]
    rows: list[Row]
    note: str = ""  # Each line is one note.
    digits: int = 2
    folded: bool = False  # Collapsed on screen and omitted in the terminal, but printed in full.

    def notes(self) -> list[str]:
        """Return the table's own notes, then the reasons why any estimates are missing."""
        gaps = (cell.note for row in self.rows for cell in row if isinstance(cell, Estimate))
        return list(dict.fromkeys(filter(None, [*self.note.split("\n"), *gaps])))

    def numeric(self) -> list[bool]:
        """Return whether each column is free of text."""
        places = range(len(self.columns))
        return [not any(isinstance(row[place], str) for row in self.rows) for place in places]

    def written(self) -> list[list[str]]:
        return [[written(cell, self.digits) for cell in row] for row in self.rows]


@dataclass
class Figure:
    name: str
    caption: str
    draw: Callable[[Any], None]  # It draws on an empty matplotlib figure and sets the size.


Block = str | Table | Figure


@dataclass
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    leading: list[str] = field(default_factory=list)  # Findings that go before all others.

    def __add__(self, other: "Section") -> "Section":
        """Continue this section with the contents of another."""
        return Section(
            self.title,
            self.blocks + other.blocks,
            self.findings + other.findings,
            self.leading + other.leading,
        )


@dataclass
class Document:
    title: str
    sections: list[Section]
    banner: str = ""  # A warning that the report holds no answers from real participants.
    heading: str = "Findings"
    subtitle: str = ""

    def summary(self) -> list[tuple[str, list[str]]]:
        """Return the findings, grouped under the titles of their sections."""
        groups = [(section.title, section.leading) for section in self.sections]
        groups += [(section.title, section.findings) for section in self.sections]
        return [(title, findings) for title, findings in groups if findings]

    def findings(self) -> list[str]:
        return [finding for _, findings in self.summary() for finding in findings]

    def numbered(self, kind: type[Result]) -> Iterator[tuple[int, str, Result]]:
        """Yield each table or each figure, after its number and the stem of its file name."""
        blocks: list[Any] = [
            block
            for section in self.sections
            for block in section.blocks
            if isinstance(block, kind)
        ]
        for number, block in enumerate(blocks, start=1):
            words = re.sub(r"[^a-z0-9]+", "-", block.name.lower()).strip("-")[:60]
            yield number, f"{kind.__name__.lower()}-{number:02}-{words}", block


def without_empty_tables(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block, Table) or block.rows]


def by_group(
    name: str,
    caption: str,
    columns: Sequence[str],
    groups: Mapping[str, Result],
    rows_of: Callable[[Result], Iterable[Row]],
    **options: Any,
) -> Table:
    """Make one table from every group's rows. With several groups, a first column names them."""
    if len(groups) == 1:
        return Table(name, caption, columns, list(rows_of(pooled(groups))), **options)
    rows: list[Row] = [(label, *row) for label, each in groups.items() for row in rows_of(each)]
    return Table(name, caption, ["Group", *columns], rows, **options)


def pooled(groups: Mapping[str, Result]) -> Result:
    """Return the result for all participants together, which is always the last group's."""
    return list(groups.values())[-1]


def mapped(groups: Mapping[str, Result], part: Callable[[Result], Any]) -> dict[str, Any]:
    """Apply `part` to each group's result, and drop the groups for which it returns None."""
    parts = {label: part(group) for label, group in groups.items()}
    return {label: found for label, found in parts.items() if found is not None}

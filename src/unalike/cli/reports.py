"""Delivers a report: as HTML, as files for a paper, as JSON, or in the terminal."""

import json
import textwrap
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from unalike.errors import UnalikeError, counted
from unalike.extras import require_extra

if TYPE_CHECKING:
    from rich.console import Console

    from unalike.report.document import Document, Table

_TEXT_WIDTH = 100
_PIPED_TABLE_WIDTH = 200

Html = Annotated[
    Path | None, Option("--out", "-o", metavar="FILE", help="The HTML report to write.")
]
Files = Annotated[
    Path | None,
    Option(metavar="FOLDER", help="Also write the tables as CSV and LaTeX, and figures as PDF."),
]
AsJson = Annotated[bool, Option("--json", help="Print every number as JSON.")]
Resamples = Annotated[int, Option(metavar="N", help="How many bootstrap resamples to draw.")]


@dataclass(frozen=True)
class Delivery:
    """Where a report goes. Make it before the analysis, so that a bad path fails at once."""

    out: Path | None
    files: Path | None
    as_json: bool
    out_flag: str = "--out"  # The option that gave `out`, for error messages.

    def __post_init__(self) -> None:
        if self.out and (self.out.suffix.lower() not in (".html", ".htm") or self.out.is_dir()):
            raise UnalikeError(f"{self.out_flag} {self.out}: name a file that ends in .html.")
        if self.out or self.files:
            require_extra("app", self.out_flag if self.out else "--files")

    def __call__(self, numbers: Any, make_report: Callable[[Any], "Document"]) -> None:
        from unalike.runtime.progress import notices, task

        if self.as_json:
            print(json.dumps(asdict(numbers), indent=2, allow_nan=False))
            if not self.out and not self.files:
                return
        from unalike.report.output import as_html, paper_files
        from unalike.report.overwriting import UNREAL_NOTE, check_replaceable
        from unalike.runtime.files import staged, write_together

        document = make_report(numbers)
        check_replaceable(document, self.out, self.files)
        if not self.as_json:
            _show(document, with_tables=self.out is None)
        if self.out:
            with task("Drawing"), staged(self.out) as draft:
                draft.write_text(as_html(document), "utf-8")
            notices.info("Wrote %s.", self.out)
        if self.files:
            with task("Drawing for print"):
                files = paper_files(document)
                write_together(self.files, files)
                if UNREAL_NOTE not in files:
                    (self.files / UNREAL_NOTE).unlink(missing_ok=True)
            notices.info("Wrote %s to %s.", counted(len(files), "file"), self.files)


def _show(document: "Document", with_tables: bool) -> None:
    from rich.console import Console

    from unalike.report.document import Table
    from unalike.report.layout import notes_by_table

    console = Console()
    width = min(_TEXT_WIDTH, console.width)
    if not console.is_terminal:
        console.width = _PIPED_TABLE_WIDTH
    for line in filter(None, [document.subtitle, document.banner]):
        _print_wrapped(line, width)
    summary = document.summary()
    for title, findings in summary:
        if len(summary) > 1:
            print()
            _print_wrapped(title, width)
        for finding in findings:
            _print_finding(finding, width)
    if with_tables:
        notes = notes_by_table(document)
        for number, _, table in document.numbered(Table):
            if not table.folded:
                print()
                _print_wrapped(f"Table {number}. {table.caption}", width)
                _print_table(table, console)
                _print_wrapped(notes[number], width)


def _print_finding(finding: str, width: int) -> None:
    from unalike.cli.terminal import printable
    from unalike.report.document import Code

    if isinstance(finding, Code):
        print(f"    {printable(finding)}")
        return
    statement, *details = finding.split("\n")
    _print_wrapped(statement, width, "- ")
    for detail in details:
        _print_wrapped(detail, width, "  - ")


def _print_table(table: "Table", console: "Console") -> None:
    from unalike.cli.output import make_table
    from unalike.report.layout import for_terminal

    for place, part in enumerate(for_terminal(table, console.width)):
        right = [column for column, numeric in enumerate(part.numeric()) if numeric]
        grid = make_table(part.columns, part.written(), right)
        for column in grid.columns:
            column.overflow = "fold"  # By default, rich cuts a cell short.
        if place:
            print()
        console.print(grid)


def _print_wrapped(text: str, width: int, bullet: str = "") -> None:
    from unalike.cli.terminal import printable

    wrapper = textwrap.TextWrapper(width, bullet, " " * len(bullet), break_on_hyphens=False)
    for line in wrapper.wrap(printable(text)):
        print(line)

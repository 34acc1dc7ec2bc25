"""Delivers a report: as HTML, as files for a paper, as JSON, or in the terminal."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from unalike.errors import UnalikeError, counted
from unalike.extras import require_extra

if TYPE_CHECKING:
    from unalike.report.document import Document

Html = Annotated[
    Path | None, Option("--out", "-o", metavar="FILE", help="The HTML report to write.")
]
Files = Annotated[
    Path | None,
    Option(metavar="FOLDER", help="Also write the tables as CSV and LaTeX, and figures as PDF."),
]
AsJson = Annotated[bool, Option("--json", help="Print every number as JSON.")]
Resamples = Annotated[int, Option(metavar="N", help="Bootstrap resamples of the participants.")]


@dataclass(frozen=True)
class Delivery:
    """Made before the work starts, so that a bad destination is refused at once."""

    out: Path | None
    files: Path | None
    as_json: bool

    def __post_init__(self) -> None:
        if self.out and (self.out.suffix.lower() not in (".html", ".htm") or self.out.is_dir()):
            raise UnalikeError(f"--out {self.out}: name a file that ends in .html.")
        if self.out or self.files:
            require_extra("app", "--out" if self.out else "--files")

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
    import textwrap

    from rich.console import Console

    from unalike.cli.output import make_table
    from unalike.cli.terminal import printable
    from unalike.report.document import Code, Table

    console = Console()
    width = min(100, console.width)
    if not console.is_terminal:
        console.width = 200
    if document.banner:
        print(printable(document.banner))
    bullet = textwrap.TextWrapper(width, "- ", "  ", break_on_hyphens=False)
    for finding in document.findings():
        text = printable(finding)
        print(f"    {text}" if isinstance(finding, Code) else bullet.fill(text))
    if not with_tables:
        return
    for _, _, table in document.numbered(Table):
        if not table.folded:
            right = [place for place, numeric in enumerate(table.numeric()) if numeric]
            print(f"\n{printable(table.caption)}")
            console.print(make_table(table.columns, table.written(), right))
            if notes := table.notes():
                print(textwrap.fill(printable(" ".join(notes)), width))

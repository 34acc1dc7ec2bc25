"""Keeps a report without real answers from overwriting a report on real participants."""

from pathlib import Path

from unalike.errors import UnalikeError
from unalike.report.document import Document

UNREAL_NOTE = "NO-REAL-DATA.txt"  # It stands in for the banner among the files for a paper.
_BANNER = b'<p class="banner">'


def check_replaceable(document: Document, html: Path | None, files: Path | None) -> None:
    if not document.banner:
        return
    if html and html.is_file() and _BANNER not in html.read_bytes():
        raise UnalikeError(
            f"{html} may report on people, and this report has no real answers. Use another name."
        )
    if files and any(files.glob("*.tex")) and not (files / UNREAL_NOTE).exists():
        raise UnalikeError(
            f"{files} may hold people's results, and this report has no real answers. "
            "Use another folder."
        )

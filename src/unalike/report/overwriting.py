"""Keeps a report on bots, or on nobody, from replacing one on people."""

from pathlib import Path

from unalike.errors import UnalikeError
from unalike.report.document import NOBODY, SIMULATED, Document

UNREAL_NOTE = "NO-REAL-DATA.txt"  # Among the files for a paper, whose tables have no banner.


def check_replaceable(document: Document, html: Path | None, files: Path | None) -> None:
    if not document.banner:
        return
    if html and html.is_file():
        earlier = html.read_bytes()
        if not any(banner.encode() in earlier for banner in (SIMULATED, NOBODY)):
            raise UnalikeError(f"{html} may report on people, and this does not. Use another name.")
    if files and any(files.glob("*.tex")) and not (files / UNREAL_NOTE).exists():
        raise UnalikeError(f"{files} may hold people's results, and these are not. Use another.")

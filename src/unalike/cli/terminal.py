"""Notices and progress on stderr, and users' text made safe for a terminal."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper

from unalike.cli.flags import with_flags
from unalike.runtime.progress import Advance, display, notices


def printable(text: object) -> str:
    """Without control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        lead = "Note: " if record.levelno >= logging.WARNING else ""
        print(lead + printable(with_flags(record.getMessage())), file=sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    handler = _Notices()
    level = notices.level
    notices.addHandler(handler)
    notices.setLevel(logging.INFO)
    token = display.set(_progress_bar if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        display.reset(token)
        notices.setLevel(level)
        notices.removeHandler(handler)


@contextmanager
def _progress_bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task(printable(description), total=total)
        yield lambda amount: progress.advance(bar, amount)

"""Dealing with the terminal: notices and progress on stderr, safe text, and its closing."""

import logging
import re
import shutil
import signal
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper

from unalike.cli.flags import with_flags
from unalike.runtime.progress import Advance, display, notices


def printable(text: object) -> str:
    """Replace control characters, which a terminal would obey, with spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def program_words() -> list[str]:
    """The words that run this installation of unalike in any terminal and from any folder.

    The bare name is not enough, since a second terminal has not activated the virtual environment.
    """
    script = shutil.which("unalike", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-m", "unalike"]


def stop_on_hangup() -> None:
    """Make closing the terminal stop this process as SIGTERM does, so that it cleans up."""
    # Windows has no SIGHUP, and nohup asks for it to be ignored.
    if not hasattr(signal, "SIGHUP") or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        return

    def stop(*_: object) -> None:
        # The shell sends a second SIGHUP, which must not interrupt the cleaning up.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGHUP, stop)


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

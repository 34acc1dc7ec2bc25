"""Progress reports and the package's logger. The library itself never prints."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from threading import get_ident

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

notices = logging.getLogger("unalike")
display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Advance]:
    """Show a task's progress, if a display is set. Call the result with each amount done."""
    if show := display.get():
        with show(description, total) as advance:
            yield advance
    else:
        yield lambda amount: None


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings in a list, and suppress any that is a repeat."""
    warnings: list[str] = []
    thread = get_ident()

    def is_new(record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING or get_ident() != thread:
            return True
        if record.getMessage() in warnings:
            return False
        warnings.append(record.getMessage())
        return True

    notices.addFilter(is_new)
    try:
        yield warnings
    finally:
        notices.removeFilter(is_new)

"""Tells whoever is listening how the work goes. The library itself prints nothing."""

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
    """Announce a piece of work, and give a function to call with each amount done."""
    if show := display.get():
        with show(description, total) as advance:
            yield advance
    else:
        yield lambda amount: None


@contextmanager
def recorded_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings, and let each be given only once."""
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

"""Tells whoever is listening how the work goes. The library itself prints nothing."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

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

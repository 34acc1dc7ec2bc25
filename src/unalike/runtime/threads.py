"""Spreads work that releases the GIL over the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from unalike.errors import check_whole
from unalike.runtime.progress import task

Result = TypeVar("Result")


def thread_count() -> int:
    if setting := os.environ.get("UNALIKE_THREADS"):
        check_whole("UNALIKE_THREADS", int(setting) if setting.isdecimal() else setting, 1)
        return int(setting)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_chunks(
    work: Callable[[int, int], Result],
    total: int,
    size: int,
    description: str,
    parallel: bool = True,
) -> list[Result]:
    """Call `work(start, stop)` for each chunk of `range(total)`. The results are in order."""
    if total <= size:
        return [work(0, total)]
    # Each call has its own pool, because a long-lived pool would lose its threads in a fork.
    pool = ThreadPoolExecutor(thread_count() if parallel else 1)
    try:
        with task(description, total) as advance:
            starts = range(0, total, size)
            results = []
            for result in pool.map(lambda start: work(start, min(start + size, total)), starts):
                results.append(result)
                advance(size)
            return results
    finally:
        pool.shutdown(cancel_futures=True)

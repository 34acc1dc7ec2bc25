"""Keeps polars from hanging in a forked process.

polars' worker threads do not survive a fork, so a child that uses polars waits for them forever.
polars is *stranded* in a process that was forked after those threads had started.
"""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

_POLARS_THREADS = ("polars", "async-executor", "tokio", "rayon")
_STARTED_BY_IMPORT = "polars-ooc"  # A clean-up thread. Nothing waits for it, so it is harmless.
_SERVE = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "function, arguments = pickle.load(sys.stdin.buffer); "
    "pickle.dump(function(*arguments), sys.stdout.buffer)"
)
_ran_at_fork = False
_stranded = False


def watch_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_before_fork, after_in_child=_in_child)


def polars_is_stranded() -> bool:
    return _stranded


def require_polars() -> None:
    """Raise an error, instead of hanging later, if polars is stranded in this process."""
    if _stranded:
        from unalike.errors import UnalikeError

        raise UnalikeError(
            "This process was forked from one that had used polars, so work on tables would hang. "
            "Start it by spawn, as with multiprocessing.get_context('spawn'), or run gunicorn "
            "without preloading. A Diversifier and rerank do work after a fork."
        )


def with_polars(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function that needs polars, in a new interpreter if polars is stranded in this one."""
    if not _stranded:
        return function(*arguments)
    import pickle
    import subprocess

    from unalike.errors import UnalikeError

    call = pickle.dumps(sys.path) + pickle.dumps((function, arguments))
    command = [sys.executable, "-P", "-c", _SERVE]
    done = subprocess.run(command, input=call, capture_output=True, check=False)
    if done.returncode or not done.stdout:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UnalikeError(f"Could not read a table after a fork: {reason}")
    result: Result = pickle.loads(done.stdout)
    return result


def _before_fork() -> None:
    global _ran_at_fork
    _ran_at_fork = "polars" in sys.modules and _has_polars_threads()


def _in_child() -> None:
    global _stranded
    _stranded = _stranded or _ran_at_fork


def _has_polars_threads() -> bool:
    """Whether polars has started its workers. If threads cannot be listed, assume that it has."""
    from contextlib import suppress
    from pathlib import Path

    names = []
    for file in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # The thread has just ended.
            names.append(file.read_text(errors="replace"))
    workers = (name for name in names if not name.startswith(_STARTED_BY_IMPORT))
    return not names or any(name.startswith(_POLARS_THREADS) for name in workers)

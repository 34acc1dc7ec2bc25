"""Calls a study's own function in a separate process, which can be killed if it hangs."""

import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from unalike.catalog import Catalog
from unalike.errors import RecommenderError
from unalike.runtime.arrays import Array
from unalike.study.visit.own.files import OwnRecommender

SECONDS = 10  # The default time limit of a call.
_LOADING_SECONDS = 120
_PATIENCE_SECONDS = 2


class Turns:
    """Lets one thread at a time call a function, so that the others are free to serve pages.

    A thread waits for a quick call to end. It raises an error if the running call is slow, or if
    that function hung last time.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worth_waiting_until = float("inf")
        self._running = ""

    @contextmanager
    def taken(self, name: str, hung_before: bool) -> Iterator[None]:
        while not self._lock.acquire(timeout=0.02):
            if time.monotonic() > self._worth_waiting_until:
                raise RecommenderError(
                    f"The recommender {self._running!r} is slow or hangs, and is still busy with "
                    "another person's list."
                )
        try:
            self._worth_waiting_until = time.monotonic() + (0 if hung_before else _PATIENCE_SECONDS)
            self._running = name
            yield
        finally:
            self._worth_waiting_until = float("inf")
            self._lock.release()


class Function:
    """A study's own function. Its process starts at the first call, and after a hang or crash."""

    def __init__(
        self, own: OwnRecommender, folder: Path, catalog: Catalog, seconds: float, turns: Turns
    ) -> None:
        self._own = own
        self._folder = folder
        self._catalog = catalog
        self._seconds = seconds
        self._turns = turns
        self._worker: _Worker | None = None
        self._has_hung = False

    def __call__(self, liked: Array) -> tuple[Array, Array]:
        """Call the function, and return its items' catalog positions and scores."""
        with self._turns.taken(self._own.name, hung_before=self._has_hung):
            if self._worker is None or not self._worker.is_alive():
                self._start()
            limit = f"gave no answer within {self._seconds:g} s (recommender_seconds)"
            result = self._ask(liked, self._seconds, limit)
            self._has_hung = False
            return cast(tuple[Array, Array], result)

    def _start(self) -> None:
        own = self._own
        home = (self._folder / own.file).parent.resolve()
        setup = own.kept_file(self._folder), home, own.function, pickle.dumps(self._catalog)
        self._worker = _Worker()
        try:
            self._ask(setup, _LOADING_SECONDS, f"did not load within {_LOADING_SECONDS} s")
        except RecommenderError:
            self._worker.end()
            raise

    def _ask(self, request: object, seconds: float, timeout_message: str) -> Any:
        worker = cast(_Worker, self._worker)
        try:
            reply = worker.ask(request, seconds)
        except Empty:
            worker.end()
            self._has_hung = True
            reply = f"{timeout_message}, and was stopped."
        except EOFError:
            worker.end()
            reply = "crashed its process. It may have run out of memory."
        if isinstance(reply, str):
            raise RecommenderError(f"The recommender {self._own.name!r} {reply}")
        return reply


class _Worker:
    def __init__(self) -> None:
        script = Path(__file__).with_name("worker.py")
        process = subprocess.Popen(
            [sys.executable, "-P", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._process = process
        self._replies = SimpleQueue[Any]()
        self.end = weakref.finalize(self, _end, process)
        threading.Thread(target=_read, args=(process.stdout, self._replies), daemon=True).start()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object, seconds: float) -> Any:
        """Return the reply. Raise Empty on a timeout, and EOFError if the process has ended."""
        pipe = cast(IO[bytes], self._process.stdin)
        with suppress(OSError):  # If the process has died, the reader thread reports it.
            pickle.dump(request, pipe)
            pipe.flush()
        if (reply := self._replies.get(timeout=seconds)) is EOFError:
            raise EOFError
        return reply


def _read(pipe: IO[bytes], replies: SimpleQueue[Any]) -> None:
    with pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(pipe))
    replies.put(EOFError)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    with suppress(OSError):
        cast(IO[bytes], process.stdin).close()

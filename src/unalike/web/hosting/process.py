"""Runs a web application on granian, here or as a process of its own."""

import gc
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from unalike.errors import UnalikeError
from unalike.runtime.progress import notices, task
from unalike.study.rehearsal.client import Browser, RequestFailedError

_START_SECONDS = 300
_STOP_SECONDS = 20


class Served(NamedTuple):
    url: str
    process: subprocess.Popen[bytes]


def run(
    load: Callable[[], Any],
    address: str,
    port: int,
    on_ready: Callable[[str], None],
    workers: int = 1,
) -> None:
    """Serve until stopped. `on_ready` gets the local address once the server answers."""
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    url = f"http://[{reachable}]:{port}/" if ":" in reachable else f"http://{reachable}:{port}/"

    def announce() -> None:
        if _answers(url, alive=lambda: True):
            on_ready(url)

    threading.Thread(target=announce, daemon=True).start()
    multiprocessing.set_start_method("spawn", force=True)  # Polars does not survive a fork.
    server = Granian(
        "unalike",
        address,
        port,
        interface=Interfaces.WSGI,
        websockets=False,
        workers=workers,
        respawn_failed_workers=True,
        # One thread may be busy with a report. More would only fight over the GIL.
        blocking_threads=2,
        # A crowd of requests should queue, and not be refused.
        backlog=2048,
        backpressure=2048,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    )
    _keep_hangup_handler(server)
    server.serve(target_loader=partial(_in_worker, load))


@contextmanager
def spawned(arguments: Sequence[str], port: int = 0) -> Iterator[Served]:
    """Run one of our serving commands on loopback."""
    port = free_address("127.0.0.1", port)[1]
    url = f"http://127.0.0.1:{port}/"
    command = [sys.executable, "-m", "unalike", *arguments, "--port", str(port)]
    in_utf8 = os.environ | {"PYTHONIOENCODING": "utf-8"}  # Windows would write its code page.
    with (
        tempfile.TemporaryDirectory() as scratch,
        (log := Path(scratch, "log")).open("wb") as errors,
        subprocess.Popen(command, stdout=errors, stderr=errors, env=in_utf8) as process,
    ):
        try:
            with task("Starting the server (the first time also compiles)"):
                started = _answers(url, lambda: process.poll() is None)
            if not started:
                said = log.read_text("utf-8", "replace").rpartition("Error: ")[2].strip()
                raise UnalikeError(said or "The server did not start.")
            yield Served(url, process)
            if failures := log.read_text("utf-8", "replace").partition("Traceback")[2]:
                notices.warning("The server reported: %s", failures[-2000:])
        finally:
            _stop(process)


def free_address(host: str, port: int) -> tuple[str, int]:
    """Check that the port is free, or choose a free one if `port` is 0.

    Granian itself would share a port with another server, and split the visitors between the two.
    """
    try:
        name = "127.0.0.1" if host == "localhost" else host
        family, *_, address = socket.getaddrinfo(name, port)[0]
        with socket.create_server(address[:2], family=family) as probe:
            return probe.getsockname()[0], probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UnalikeError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another `port` or `host`."
        ) from error


def _keep_hangup_handler(server: Any) -> None:
    """Granian takes SIGHUP as a request to reload. Restore any handler that the caller has set."""
    if hasattr(signal, "SIGHUP") and callable(handler := signal.getsignal(signal.SIGHUP)):
        server.on_startup(lambda: signal.signal(signal.SIGHUP, handler))


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Wait until the server has ended, since the caller may delete its files next."""
    process.terminate()
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()


def _in_worker(load: Callable[[], Any], *_: object) -> Any:
    if parent := multiprocessing.parent_process():

        def end_with_parent() -> None:
            # A worker that outlived a killed server would keep its port.
            parent.join()
            os._exit(1)

        threading.Thread(target=end_with_parent, daemon=True).start()
    application = load()
    gc.collect()
    gc.freeze()  # Otherwise each full collection would pause a request to scan the loaded data.
    return application


def _answers(url: str, alive: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while alive() and time.monotonic() < deadline:
        with suppress(RequestFailedError):
            return Browser(url, patience=0).open("health").source == "ok"
        time.sleep(0.1)
    return False

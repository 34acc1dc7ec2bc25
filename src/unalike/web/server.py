"""Starts a study's server, here or as a process of its own."""

import multiprocessing
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from django.db import connection
from django.template import TemplateSyntaxError
from django.utils import timezone

from unalike.errors import UnalikeError, counted
from unalike.runtime.progress import notices, task
from unalike.study.browser import Browser, RequestFailedError
from unalike.study.check import Findings, check_study
from unalike.study.covers import make_covers
from unalike.study.folder import Study
from unalike.web.setup import open_database
from unalike.web.wsgi import application

_START_SECONDS = 300


def check(study: Study) -> Findings:
    """The study's own checks, and that of any HTML that its step types bring."""
    with task("Checking the study (the first time also compiles)"):
        for failure in make_covers(study, fetch=False):
            notices.warning(failure)
        findings = check_study(study)
    for step in (step for step in study.design.steps if step.html):
        open_database(study)
        from unalike.web.pages import step_template

        try:
            step_template(type(step))
        except TemplateSyntaxError as error:
            findings.faults.append(f"Step {step.id!r}: its html is not a valid template: {error}")
    return findings


def serve(
    study: Study,
    host: str,
    port: int,
    public_url: str,
    new_catalog: bool,
    on_ready: Callable[[str], None],
) -> None:
    """Serve until stopped. `on_ready` gets the local address once the first page can be had."""
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    address, port = _free_address(host, port)
    open_database(study, host, public_url)
    faults, flaws = check(study)
    if faults:
        raise UnalikeError(
            "\n".join(["This study would fail:", *(f"  {fault}" for fault in faults)])
        )
    for flaw in flaws:
        notices.warning(flaw)
    _check_earlier_participants(study, new_catalog)
    for secret in ("password", "rehearsal_key"):
        study.secret(secret)
    connection.close()

    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    url = f"http://[{reachable}]:{port}/" if ":" in reachable else f"http://{reachable}:{port}/"

    def announce() -> None:
        if _answers(url, alive=lambda: True):
            on_ready(url)

    threading.Thread(target=announce, daemon=True).start()
    multiprocessing.set_start_method("spawn", force=True)  # Polars does not survive a fork.
    server = Granian(
        "unalike.web.wsgi:application",
        address,
        port,
        interface=Interfaces.WSGI,
        websockets=False,
        # More threads would only queue for the GIL. More connections let a crowd wait its turn.
        blocking_threads=4,
        backlog=2048,
        backpressure=2048,
        workers_kill_timeout=5,
        log_level=LogLevels.error,
    )
    server.serve(target_loader=partial(application, str(study.folder), host, public_url))


class Served(NamedTuple):
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def served(study: Study, port: int = 0, options: tuple[str, ...] = ()) -> Iterator[Served]:
    """Run the study on loopback in another process."""
    port = _free_address("127.0.0.1", port)[1]
    url = f"http://127.0.0.1:{port}/"
    command = [
        sys.executable,
        "-m",
        "unalike",
        "study",
        "serve",
        str(study.folder),
        "--port",
        str(port),
        *options,
    ]
    with (
        tempfile.TemporaryDirectory() as scratch,
        (log := Path(scratch, "log")).open("wb") as errors,
        subprocess.Popen(command, stdout=errors, stderr=errors) as process,
    ):
        try:
            with task("Starting the server"):
                started = _answers(url, lambda: process.poll() is None)
            if not started:
                said = log.read_text("utf-8").rpartition("Error: ")[2].strip()
                raise UnalikeError(said or "The server did not start.")
            yield Served(url, process)
            if failures := log.read_text("utf-8").partition("Traceback")[2]:
                notices.warning("The server reported: %s", failures[-2000:])
        finally:
            process.terminate()


def _answers(url: str, alive: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while alive() and time.monotonic() < deadline:
        with suppress(RequestFailedError):
            return Browser(url, patience=0).open("health").source == "ok"
        time.sleep(0.1)
    return False


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Granian would share a port with another server, and split the participants between them."""
    try:
        family, _, _, _, address = socket.getaddrinfo(
            "127.0.0.1" if host == "localhost" else host, port
        )[0]
        with socket.create_server(address[:2], family=family) as probe:
            return probe.getsockname()[0], probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UnalikeError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another with --port or --host."
        ) from error


def _check_earlier_participants(study: Study, new_catalog: bool) -> None:
    from unalike.web.models import LIVE, UNFINISHED, Participant

    earlier = Participant.objects.filter(cohort=LIVE, position__gt=0).exclude(
        design_id=study.design_id
    )
    under_way = earlier.filter(status=UNFINISHED, seen_at__gt=timezone.now() - timedelta(days=1))
    if not new_catalog and (
        stranded := under_way.exclude(design__catalog=study.catalog.fingerprint).count()
    ):
        raise UnalikeError(
            f"The catalog has changed, and {counted(stranded, 'participant')} could not "
            "finish without "
            "the old one. Put it back, or pass --new-catalog to go on without them."
        )
    if count := earlier.count():
        notices.warning(
            f"The design has changed. {counted(count, 'participant')} began under an earlier one, "
            "which they keep and the export names."
        )

"""Checks a study, and starts its server."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import timedelta
from functools import partial

from django.db import connection
from django.template import TemplateSyntaxError
from django.utils import timezone

from unalike.errors import UnalikeError, check_whole, counted
from unalike.runtime.progress import notices, task
from unalike.runtime.threads import thread_count
from unalike.study.check import Findings, check_study
from unalike.study.covers import make_covers
from unalike.study.folder import Study
from unalike.web.hosting import process
from unalike.web.hosting.settings import LOOPBACK, configure
from unalike.web.hosting.wsgi import application
from unalike.web.storage.database import open_database


def check(study: Study) -> Findings:
    """Run the study's checks, and also compile the HTML templates of its own step types."""
    with task("Checking the study (the first time also compiles)"):
        for failure in make_covers(study, fetch=False):
            notices.warning(failure)
        findings = check_study(study)
    for step in (step for step in study.design.steps if step.html):
        open_database(study)
        from unalike.web.views.pages import step_template

        try:
            step_template(type(step))
        except TemplateSyntaxError as error:
            findings.errors.append(f"Step {step.id!r}: its html is not a valid template: {error}")
    return findings


def serve(
    study: Study,
    host: str,
    port: int,
    public_url: str,
    new_catalog: bool,
    workers: int | None,
    on_ready: Callable[[str], None],
) -> None:
    """Serve until stopped. Call `on_ready` with the local address once the server answers."""
    address, port = process.free_address(host, port)
    workers = min(2, thread_count()) if workers is None else workers
    check_whole("`workers`", workers, 1)
    configure(study.secret("secret_key"), host, public_url)
    if host not in LOOPBACK and not public_url.startswith("https"):
        notices.warning(
            "Answers and the password travel unencrypted. See docs/deployment.md for HTTPS."
        )
    errors, warnings = check(study)
    if errors:
        raise UnalikeError(
            "\n".join(["This study would fail:", *(f"  {error}" for error in errors)])
        )
    for warning in warnings:
        notices.warning(warning)
    open_database(study, serving=True)
    _check_earlier_participants(study, new_catalog)
    for secret in ("password", "rehearsal_key"):
        study.secret(secret)
    connection.close()

    load = partial(application, study, study.design_id, host, public_url)
    process.run(load, address, port, on_ready, workers)


def served(
    study: Study, port: int = 0, options: tuple[str, ...] = (), workers: int | None = 1
) -> AbstractContextManager[process.Served]:
    """Serve the study on loopback in another process. `workers=None` means `serve`'s default."""
    options += () if workers is None else ("--workers", str(workers))
    return process.spawned(["study", "serve", str(study.folder), *options], port)


def _check_earlier_participants(study: Study, new_catalog: bool) -> None:
    from unalike.web.models import LIVE, UNFINISHED, Participant

    earlier = Participant.objects.filter(cohort=LIVE, position__gt=0).exclude(
        design_id=study.design_id
    )
    under_way = earlier.filter(status=UNFINISHED, seen_at__gt=timezone.now() - timedelta(days=1))
    stranded = under_way.exclude(design__catalog=study.catalog.fingerprint).count()
    if stranded and not new_catalog:
        raise UnalikeError(
            f"The catalog has changed, and {counted(stranded, 'participant')} could not finish "
            "without the old one. Put it back, or pass `new_catalog=True` to go on without them."
        )
    if count := earlier.count():
        notices.warning(
            f"The design has changed. {counted(count, 'participant')} began with an earlier "
            "design and will keep it. The export says who had which."
        )

"""The views that need no login. They show a participant only their own current page."""

import sys
from datetime import UTC, datetime

from django.core.exceptions import PermissionDenied
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import (
    require_GET,
    require_http_methods,
    require_POST,
    require_safe,
)

from unalike.study.visit.records import Form
from unalike.web.enrolment import begin_again, enrol, owner_of, returning
from unalike.web.models import DECLINED, LIVE, REHEARSAL, Identity, Participant, writing
from unalike.web.site import Site
from unalike.web.views.cookies import address_of, claim_in, forget, remember, remembered
from unalike.web.views.pages import message, run_action, see_other, show_or_save


@require_GET
def arrive(request: HttpRequest) -> HttpResponse:
    """Resume by recruitment id, or else by cookie, or else begin."""
    site = Site.current
    link = Form(dict(request.GET.lists()))
    if link.one("resume"):
        person = owner_of(link.one("resume"))
        return _admit(person) if person else message(request, "not_found", 404)
    cohort = LIVE
    fields = {}
    if _is_rehearsal(request):
        cohort = REHEARSAL + link.one("run")[:40]
        if (seed := link.number("seed", 0, 2**31)) is not None:
            fields["seed"] = int(seed)
    claim = claim_in(link)
    person = _resuming(request, cohort, claim)
    if person is None or person.status in DECLINED:
        if site.study.recruitment.require_id and not claim:
            return message(request, "bad_link")
        if refusal := site.refusal(cohort, has_begun=False):
            return message(request, refusal)
        person = begin_again(person) if person else enrol(site, cohort, claim, **fields)
    return _admit(person)


def _resuming(request: HttpRequest, cohort: str, claim: Identity | None) -> Participant | None:
    if claim and (known := returning(cohort, claim.recruitment_id)):
        return known
    latest = remembered(request)
    if latest is None or latest.cohort != cohort:
        return None
    if latest.status in DECLINED and latest.position > 1:
        return None  # They answered other pages before declining, and that record must stay.
    if claim is None:
        return None if Site.current.study.recruitment.shared_computer else latest
    is_same = latest.claim and latest.claim.recruitment_id == claim.recruitment_id
    return latest if is_same else None


def _admit(person: Participant) -> HttpResponse:
    return remember(see_other(address_of(person)), person)


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest, person_id: str = "") -> HttpResponse:
    person = remembered(request, person_id)
    if person is None:
        return without_cookie(request)
    # The same id may have consented since, here or in another browser.
    if person.claim and (known := returning(person.cohort, person.claim.recruitment_id)):
        if known != person:
            return _admit(known)
        return remember(show_or_save(request, known), known)
    return show_or_save(request, person)


@require_POST
def act(request: HttpRequest, action: str, person_id: str = "") -> HttpResponse:
    person = remembered(request, person_id)
    return run_action(request, person, action) if person else without_cookie(request)


@require_POST
def next_participant(request: HttpRequest, person_id: str) -> HttpResponse:
    """Start the next participant on a shared computer, and delete the last one's cookie."""
    if not Site.current.study.recruitment.shared_computer:
        raise PermissionDenied
    person = remembered(request, person_id)
    return forget(see_other("/"), person) if person else see_other("/")


def without_cookie(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Ask the participant to open their link again. This is also the view for CSRF failures."""
    if request.method == "POST" and "text/html" not in request.headers.get("Accept", ""):
        problems = {"": Site.current.study.design.words.no_session}
        return JsonResponse({"problems": problems}, status=403)
    return message(request, "no_session", 403)


@require_POST
def leave(request: HttpRequest, person_id: str = "") -> HttpResponse:
    """Release a bot's place at once, as if it had been idle for a long time."""
    person = remembered(request, person_id)
    if not person or not person.cohort.startswith(REHEARSAL):
        raise PermissionDenied
    with writing():
        Participant.objects.filter(pk=person.pk).update(seen_at=datetime.fromtimestamp(0, UTC))
    return HttpResponse()


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Answer "ok" for monitors, or the design's id for a rehearsal to verify."""
    return HttpResponse(
        Site.current.study.design_id if _is_rehearsal(request) else "ok", "text/plain"
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return message(request, "not_found", 404)


def server_error(request: HttpRequest) -> HttpResponse:
    """Show the error page, with status 503 if the database failed and a retry may work."""
    return message(request, "server_error", 503 if isinstance(sys.exception(), Error) else 500)


def _is_rehearsal(request: HttpRequest) -> bool:
    """Whether a bot sent the request. A wrong key is refused, so no bot counts as a person."""
    if "rehearsal" not in request.GET:
        return False
    if not constant_time_compare(request.GET.get("rehearsal", ""), Site.current.rehearsal_key):
        raise PermissionDenied
    return True

"""The addresses that need no login. Each shows a person their own current page at most."""

import sys
from datetime import UTC, datetime

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from unalike.study.design.recruitment import clean_id
from unalike.study.visit.records import Form
from unalike.web.journey import enrol, returning
from unalike.web.models import LIVE, REHEARSAL, Participant, writing
from unalike.web.site import Site
from unalike.web.statements import find
from unalike.web.views.pages import message, run_action, see_other, show_or_save

_COOKIE_DAYS = 60


@require_GET
def arrive(request: HttpRequest) -> HttpResponse:
    """Resume by recruitment id, or else by cookie, or else begin."""
    site = Site.current
    link = Form(dict(request.GET.lists()))
    recruitment = site.study.recruitment
    cohort = LIVE
    fields = {}
    if _is_rehearsal(request):
        cohort = REHEARSAL + link.one("run")[:40]
        if (seed := link.number("seed", 0, 2**31)) is not None:
            fields["seed"] = int(seed)
    # A link may carry the placeholder and, after it, the real id.
    recruitment_id = next(filter(None, map(clean_id, link.many(recruitment.id_parameter))), "")
    person = returning(cohort, recruitment_id) if recruitment_id else _by_cookie(request)
    if person is None or person.cohort != cohort:
        if recruitment.require_id and not recruitment_id:
            return message(request, "bad_link")
        if refusal := site.refusal(cohort, has_begun=False):
            return message(request, refusal)
        parameters = {name: clean_id(link.one(name)) for name in recruitment.other_parameters}
        person = enrol(site, cohort, recruitment_id, parameters, **fields)
    response = see_other("/study/")
    response.set_cookie(
        settings.PARTICIPANT_COOKIE_NAME,
        person.token,
        max_age=_COOKIE_DAYS * 24 * 3600,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    person = _by_cookie(request)
    return show_or_save(request, person) if person else message(request, "no_session", 403)


@require_POST
def act(request: HttpRequest, action: str) -> HttpResponse:
    person = _by_cookie(request)
    return run_action(request, person, action) if person else message(request, "no_session", 403)


@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    """A bot gives its place up, as a person would by staying away."""
    person = _by_cookie(request)
    if not person or not person.cohort.startswith(REHEARSAL):
        raise PermissionDenied
    with writing():
        Participant.objects.filter(pk=person.pk).update(seen_at=datetime.fromtimestamp(0, UTC))
    return HttpResponse()


@require_GET
def health(request: HttpRequest) -> HttpResponse:
    """For monitors. A rehearsal also learns which design it will meet."""
    return HttpResponse(
        Site.current.study.design_id if _is_rehearsal(request) else "ok", "text/plain"
    )


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return message(request, "not_found", 404)


def server_error(request: HttpRequest) -> HttpResponse:
    """503 tells whoever asked that the database is away, and that it is worth trying again."""
    return message(request, "server_error", 503 if isinstance(sys.exception(), Error) else 500)


def _by_cookie(request: HttpRequest) -> Participant | None:
    token = request.COOKIES.get(settings.PARTICIPANT_COOKIE_NAME, "")
    return find(Participant, token=token) if token.isprintable() else None


def _is_rehearsal(request: HttpRequest) -> bool:
    """A wrong key is refused, so that no bot is ever taken for a person."""
    if "rehearsal" not in request.GET:
        return False
    if not constant_time_compare(request.GET.get("rehearsal", ""), Site.current.rehearsal_key):
        raise PermissionDenied
    return True

"""Shows a participant their page and saves its answers. Previews use the same views."""

import json
import logging
from functools import cache, partial
from typing import Any

from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.template import engines
from django.template.loader import get_template
from django.utils.crypto import constant_time_compare

from unalike.errors import RecommenderError, UnalikeError
from unalike.study.design.design import Design
from unalike.study.forms.ui_text import fill
from unalike.study.steps import STEPS
from unalike.study.steps.base import Step
from unalike.study.visit.records import Form, InvalidAnswersError
from unalike.web.enrolment import own_link, recruitment_id_of
from unalike.web.journey import Journey
from unalike.web.models import (
    FINISHED,
    LIVE,
    PREVIEW,
    REHEARSAL,
    UNFINISHED,
    Failure,
    Participant,
    ShownPage,
    writing,
)
from unalike.web.resends import contradicts_stored
from unalike.web.site import Site

_log = logging.getLogger("django.request")


def see_other(path: str) -> HttpResponse:
    return HttpResponseRedirect(path, status=303)


def posted_form(request: HttpRequest) -> Form:
    return Form(dict(request.POST.lists()))


def with_final_slash(request: HttpRequest, **_: str) -> HttpResponse:
    return see_other(request.get_full_path(force_append_slash=True))


def message(
    request: HttpRequest, name: str, status: int = 200, design: Design | None = None
) -> HttpResponse:
    design = design or Site.current.study.design
    context = {"design": design, "words": design.words, "title": getattr(design.words, name)}
    return render(request, "message.html", context, status=status)


def show_or_save(request: HttpRequest, person: Participant) -> HttpResponse:
    journey = Journey(Site.current, person)
    if request.method == "POST":
        return _save(request, journey)
    if person.status != UNFINISHED:
        return _show_end(request, journey)
    if refusal := journey.refusal():
        return message(request, refusal, design=journey.design)
    try:
        return _show_page(request, journey)
    except RecommenderError as error:
        return _offer_another_try(request, journey, error)


def run_action(request: HttpRequest, person: Participant, action: str) -> HttpResponse:
    journey = Journey(Site.current, person)
    if not (stored := submitted_page(request, journey)):
        return see_other("../")
    try:
        items = journey.act(stored, action, posted_form(request))
    except UnalikeError as error:
        raise Http404 from error
    context = {"items": items, "name": "liked", "words": journey.design.words}
    return render(request, "picks.html", context)


def submitted_page(request: HttpRequest, journey: Journey) -> ShownPage | None:
    """Return the participant's current page if the request was sent from it, else None."""
    if journey.person.status != UNFINISHED:
        return None
    stored = journey.stored_page()
    if stored and constant_time_compare(stored.token, request.POST.get("page", "")):
        return stored
    return None


def _save(request: HttpRequest, journey: Journey) -> HttpResponse:
    form = posted_form(request)
    try:
        stored = submitted_page(request, journey)
        is_saved = stored and not journey.refusal() and journey.answer(stored, form)
        if not is_saved and contradicts_stored(journey, form):
            return JsonResponse({"earlier_stands": True}, status=409)
    except InvalidAnswersError as error:
        return JsonResponse({"problems": error.problems}, status=422)
    except Error as error:
        _log.error("An answer could not be saved: %s", error)
        return JsonResponse({}, status=503)
    return see_other(request.path)


def _show_page(request: HttpRequest, journey: Journey) -> HttpResponse:
    stored = journey.current_page()
    step = journey.step
    design = journey.design
    page = design.with_genre_names(stored.page())
    words = design.words
    context: dict[str, Any] = {
        **_base_context(journey),
        "step": step,
        "page": page,
        "token": stored.token,
        "body": step_template(type(step)),
        "style": _built_in_name(type(step)) or step.type,
        "title": step.title,
        "text": step.text,
        "next": words.next,
        "checks_window": design.window.width and (step.fits_window or step.asks_consent),
        "window_text": fill(words.window_text, **design.window.model_dump()),
        "own_link": partial(own_link, journey.person),
        "shared_computer": journey.site.study.recruitment.shared_computer,
    }
    # Bots cannot read the texts, so the page tells them their levels.
    if journey.person.cohort.startswith(REHEARSAL):
        context["levels"] = json.dumps(journey.visit.conditions)
    return render(request, "page.html", context | step.context(page, words))


def _offer_another_try(
    request: HttpRequest, journey: Journey, error: RecommenderError
) -> HttpResponse:
    """Show a retry page after a recommender has failed. Only researchers see the error.

    The failed page was not stored, so a reload builds it again.
    """
    with writing():
        Failure.objects.create(participant=journey.person, step=journey.step.id, message=str(error))
    context = _base_context(journey) | {"title": journey.design.words.not_ready, "try_again": True}
    if context["preview"]:
        context["failure"] = str(error)
    return render(request, "message.html", context, status=503)


def _show_end(request: HttpRequest, journey: Journey) -> HttpResponse:
    person = journey.person
    design = journey.design
    recruitment = journey.site.study.recruitment
    context = _base_context(journey) | {"has_ended": True}
    if person.status == FINISHED:
        finish = journey.course.worded(design.steps[-1])
        context |= {"title": finish.title, "text": finish.text, "finished": True}
    else:
        context["title"] = getattr(design.words, person.status, design.words.closed)
    if person.cohort == LIVE:
        context["code"] = recruitment.codes.for_outcome(person.status, person.excluded)
        context["link"] = recruitment.link_back(
            person.status, person.excluded, recruitment_id_of(person)
        )
        context["shared_computer"] = recruitment.shared_computer
    else:  # The real code is for real participants only.
        context |= {
            "code": "NOT-A-REAL-CODE",
            "outcome": "excluded" if person.excluded else person.status,
        }
    return render(request, "message.html", context)


def _base_context(journey: Journey) -> dict[str, Any]:
    person = journey.person
    design = journey.design
    return {
        "design": design,
        "words": design.words,
        "done": person.position,
        "total": len(design.pages),
        "preview": person.cohort == PREVIEW,
    }


@cache
def step_template(kind: type[Step]) -> Any:
    """A step type's own HTML, or else that of the built-in type which it extends."""
    if kind.html:
        return engines["django"].from_string(kind.html)
    return get_template(f"steps/{_built_in_name(kind) or 'text'}.html")


@cache
def _built_in_name(kind: type[Step]) -> str | None:
    """The name of the built-in type that it is, or else of the nearest that it extends."""
    names = {built_in: name for name, built_in in STEPS.items()}
    return next((names[base] for base in kind.__mro__ if base in names), None)

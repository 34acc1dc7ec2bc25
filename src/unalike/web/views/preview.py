"""Lets the researcher take the study in any condition, apart from the participants."""

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods, require_POST

from unalike.study.bots.bot import Bot, Fields
from unalike.study.bots.observer import Observer
from unalike.study.design.routes import Routes
from unalike.study.rehearsal.dry_run import bot_form
from unalike.web.enrolment import enrol
from unalike.web.journey import Journey
from unalike.web.models import PREVIEW, UNFINISHED, Participant
from unalike.web.site import Site
from unalike.web.views.login import HOME, logged_in
from unalike.web.views.pages import posted_form, run_action, see_other, show_or_save, submitted_page


@logged_in
@require_POST
def start_preview(request: HttpRequest) -> HttpResponse:
    """Start a preview in the chosen conditions. A bot answers the pages before the chosen step.

    The bot's answers satisfy that step's `show_if`. If the chosen conditions skip the step, the
    preview starts at the next one.
    """
    site = Site.current
    form = posted_form(request)
    design = site.study.design
    chosen = {
        name: level
        for name, levels in design.factors().items()
        if (level := form.one(f"factor:{name}")) in levels
    }
    first_step = form.one("step")
    routes = Routes(design)
    random = np.random.default_rng()
    script = routes.screener_script(random)
    levels = {factor: level for factor, level in chosen.items() if factor in design.between}
    if design.references and (route := routes.to(first_step, levels)):
        chosen |= route.levels
        script = routes.script(route, random)
    person = enrol(site, PREVIEW, conditions=chosen)
    while person.position < design.starts.get(first_step, 0) and person.status == UNFINISHED:
        _answer_by_bot(Journey(site, person), script)
        person.refresh_from_db()
    return see_other(f"{HOME}preview/{person.pk}/")


@logged_in
@require_http_methods(["GET", "POST"])
def preview_page(request: HttpRequest, person_id: str) -> HttpResponse:
    person = _previewer(person_id)
    return show_or_save(request, person) if person else see_other(HOME)


@logged_in
@require_POST
def preview_act(request: HttpRequest, person_id: str, action: str) -> HttpResponse:
    person = _previewer(person_id)
    return run_action(request, person, action) if person else see_other(HOME)


@logged_in
@require_POST
def preview_skip(request: HttpRequest, person_id: str) -> HttpResponse:
    if person := _previewer(person_id):
        journey = Journey(Site.current, person)
        if submitted_page(request, journey):
            random = np.random.default_rng(person.seed)
            _answer_by_bot(journey, Routes(journey.design).screener_script(random))
    return see_other("./")


def _previewer(person_id: str) -> Participant | None:
    return Participant.objects.filter(cohort=PREVIEW, id=person_id).first()


def _answer_by_bot(journey: Journey, script: dict[str, Fields]) -> None:
    stored = journey.current_page()
    bot = Bot(
        Observer(journey.site.study.maker),
        np.random.default_rng(journey.person.seed),
        attentive=False,
        script=script,
    )
    page = stored.page()
    form = bot_form(journey.step, journey.visit, page, bot)
    journey.keep_added_lists(stored, page)
    journey.answer(stored, form)

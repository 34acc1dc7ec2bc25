"""The researcher's pages, all behind the study's password."""

import io
import zipfile
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

import numpy as np
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from unalike.errors import UnalikeError
from unalike.report.output import as_html
from unalike.report.study import study_report
from unalike.study.analyses import analyse_studies
from unalike.study.bot import Bot
from unalike.study.export import approval_list, export_files
from unalike.study.observer import Observer
from unalike.study.records import Form
from unalike.study.walk import bot_form
from unalike.web.journey import Journey, enrol
from unalike.web.models import LIVE, PREVIEW, UNFINISHED, Control, Participant, writing
from unalike.web.overview import overview
from unalike.web.pages import quoted_page, run_action, see_other, show_or_save
from unalike.web.records import approved_ids, cohort_for, read_results
from unalike.web.site import Site

_HOME, _PREVIEW = "/researcher/", "/researcher/preview/"
_TRIES_A_MINUTE = 5  # For everybody together, since no address is stored.


def _proof(password: str) -> str:
    """What a session holds, so that a new password ends the old sessions."""
    return salted_hmac("researcher", password, algorithm="sha256").hexdigest()


def _logged_in(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not constant_time_compare(
            request.session.get("researcher", ""), _proof(Site.current.password)
        ):
            return see_other("/researcher/login")
        return view(request, **arguments)

    return guarded


@require_http_methods(["GET", "POST"])
def log_in(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "researcher/login.html")
    password = Site.current.password
    with writing():
        counts, now = Control.objects.select_for_update().get(pk=1), timezone.now()
        if now - counts.counting_since > timedelta(minutes=1):
            counts.wrong_passwords, counts.counting_since = 0, now
        if counts.wrong_passwords >= _TRIES_A_MINUTE:
            problem = "Too many wrong passwords. Please wait a minute."
            return render(request, "researcher/login.html", {"problem": problem}, status=429)
        if not constant_time_compare(request.POST.get("password", "").strip(), password):
            counts.wrong_passwords += 1
            counts.save()
            problem = "That is not the password."
            return render(request, "researcher/login.html", {"problem": problem}, status=403)
    request.session.cycle_key()
    request.session["researcher"] = _proof(password)
    return see_other(_HOME)


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    request.session.flush()
    return see_other(_HOME)


@_logged_in
@require_GET
def dashboard(request: HttpRequest) -> HttpResponse:
    site, rehearsal = Site.current, "rehearsal" in request.GET
    control = Control.objects.get(pk=1)
    context = {
        "rehearsal": rehearsal,
        "control": control,
        "target": site.target(control),
        **overview(site, cohort_for(rehearsal)),
    }
    if "figures" in request.GET:
        return render(request, "researcher/figures.html", context)
    context |= {
        "design": site.study.design,
        "factors": site.study.design.factors().items(),
        "states": Control.STATES,
        "flaws": site.flaws,
        "link": site.public_url.rstrip("/") + "/"
        if site.public_url
        else request.build_absolute_uri("/"),
        "rehearsal_key": site.rehearsal_key,
    }
    return render(request, "researcher/dashboard.html", context)


@_logged_in
@require_POST
def control(request: HttpRequest) -> HttpResponse:
    form, changes = Form(dict(request.POST.lists())), dict[str, Any]()
    if form.one("state") in Control.STATES:
        changes["state"] = form.one("state")
    if (target := form.number("target", 0, 1e9)) is not None:
        changes["target"] = int(target)
    with writing():
        Control.objects.filter(pk=1).update(**changes)
    return see_other(_HOME)


@_logged_in
@require_GET
def export(request: HttpRequest) -> HttpResponseBase:
    results, packed = read_results("rehearsal" in request.GET), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in export_files(
            results, "parquet" if "parquet" in request.GET else "csv"
        ).items():
            archive.writestr(name, content)
    packed.seek(0)
    return FileResponse(
        packed,
        as_attachment=True,
        filename="simulated-results.zip" if results.simulated else "results.zip",
    )


@_logged_in
@require_GET
def report(request: HttpRequest) -> HttpResponse:
    results = read_results("rehearsal" in request.GET, with_items=False)
    try:
        analysis = analyse_studies({Site.current.study.folder.name: results})
    except UnalikeError as error:
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=409)
    policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    return HttpResponse(
        as_html(study_report(analysis)), headers={"Content-Security-Policy": policy}
    )


@_logged_in
@require_GET
def approvals(request: HttpRequest) -> HttpResponseBase:
    return FileResponse(
        io.BytesIO(approval_list(approved_ids(LIVE))), as_attachment=True, filename="approvals.txt"
    )


@_logged_in
@require_POST
def start_preview(request: HttpRequest) -> HttpResponse:
    """Begin in the chosen conditions. A bot answers the pages before the chosen step."""
    site, form = Site.current, Form(dict(request.POST.lists()))
    factors = site.study.design.factors().items()
    chosen = {
        name: level for name, levels in factors if (level := form.one(f"factor:{name}")) in levels
    }
    person = enrol(site, PREVIEW, conditions=chosen)
    request.session["preview"] = person.id
    while (
        form.one("step")
        and person.status == UNFINISHED
        and (journey := Journey(site, person)).step.id != form.one("step")
    ):
        _answer_by_bot(journey)
        person.refresh_from_db()
    return see_other(_PREVIEW)


@_logged_in
@require_http_methods(["GET", "POST"])
def preview_page(request: HttpRequest) -> HttpResponse:
    person = _previewer(request)
    return show_or_save(request, person) if person else see_other(_HOME)


@_logged_in
@require_POST
def preview_act(request: HttpRequest, action: str) -> HttpResponse:
    person = _previewer(request)
    return run_action(request, person, action) if person else see_other(_HOME)


@_logged_in
@require_POST
def preview_skip(request: HttpRequest) -> HttpResponse:
    if (person := _previewer(request)) and quoted_page(
        request, journey := Journey(Site.current, person)
    ):
        _answer_by_bot(journey)
    return see_other(_PREVIEW)


def _previewer(request: HttpRequest) -> Participant | None:
    return Participant.objects.filter(cohort=PREVIEW, id=request.session.get("preview", "")).first()


def _answer_by_bot(journey: Journey) -> None:
    stored = journey.current_page()
    bot = Bot(
        Observer(journey.site.study.maker),
        np.random.default_rng(journey.person.seed),
        attentive=False,
    )
    form = bot_form(journey.step, journey.visit, page := stored.page(), bot)
    journey.keep_added_lists(stored, page)
    journey.answer(stored, form)

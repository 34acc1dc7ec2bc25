"""The dashboard and its downloads, all behind the study's password."""

import io
import zipfile
from typing import Any

from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from unalike.errors import UnalikeError
from unalike.report.output import as_html
from unalike.report.study import study_report
from unalike.study.results.analyses import analyze_studies
from unalike.study.results.export import approval_list, export_files
from unalike.web.models import LIVE, Control, writing
from unalike.web.site import Site
from unalike.web.storage.records import (
    approved_ids,
    cohort_for,
    left_off_approvals,
    read_for_export,
    read_results,
)
from unalike.web.views.login import HOME, logged_in
from unalike.web.views.overview import overview
from unalike.web.views.pages import posted_form, see_other


@logged_in
@require_GET
def dashboard(request: HttpRequest) -> HttpResponse:
    site = Site.current
    rehearsal = "rehearsal" in request.GET
    control = Control.objects.get(pk=1)
    link = site.public_url or request.build_absolute_uri("/")
    context = {
        **overview(site, cohort_for(rehearsal)),
        "rehearsal": rehearsal,
        "control": control,
        "target": site.target(control),
        "file_target": site.study.recruitment.target,
        "is_full": control.state == "open" and site.is_full(LIVE, control),
        "without_id": left_off_approvals(LIVE),
        "design": site.study.design,
        "factors": site.study.design.factors().items(),
        "states": Control.STATES,
        "warnings": site.warnings,
        "link": link.rstrip("/") + "/",
        "rehearsal_key": site.rehearsal_key,
    }
    return render(request, "researcher/dashboard.html", context)


@logged_in
@require_POST
def control(request: HttpRequest) -> HttpResponse:
    form = posted_form(request)
    changes = dict[str, Any]()
    if form.one("state") in Control.STATES:
        changes["state"] = form.one("state")
    if (target := form.number("target", 0, 1e9)) is not None:
        changes["target"] = int(target)
    elif form.one("target") == "from-file":
        changes["target"] = None
    with writing():
        Control.objects.filter(pk=1).update(**changes)
    return see_other(HOME)


@logged_in
@require_GET
def export(request: HttpRequest) -> HttpResponseBase:
    results = read_for_export(Site.current.study, "rehearsal" in request.GET)
    packed = io.BytesIO()
    file_format = "parquet" if "parquet" in request.GET else "csv"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in export_files(results, file_format).items():
            with archive.open(name, "w") as member:
                member.writelines(content)
    packed.seek(0)
    return FileResponse(
        packed,
        as_attachment=True,
        filename="simulated-results.zip" if results.simulated else "results.zip",
    )


@logged_in
@require_GET
def report(request: HttpRequest) -> HttpResponse:
    results = read_results(Site.current.study, "rehearsal" in request.GET, with_items=False)
    try:
        analysis = analyze_studies({Site.current.study.folder.name: results})
    except UnalikeError as error:
        return HttpResponse(str(error), "text/plain; charset=utf-8", status=409)
    policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    return HttpResponse(
        as_html(study_report(analysis)), headers={"Content-Security-Policy": policy}
    )


@logged_in
@require_GET
def approvals(request: HttpRequest) -> HttpResponseBase:
    return FileResponse(
        io.BytesIO(approval_list(approved_ids(LIVE))), as_attachment=True, filename="approvals.txt"
    )

"""The explorer's pages and its server. The address of a page holds all of its state."""

import logging
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import path

from unalike.catalog import as_catalog
from unalike.errors import UnalikeError
from unalike.runtime.progress import notices, task
from unalike.study.visit.records import Form
from unalike.tables import Columns
from unalike.web.explorer.explorer import Explorer
from unalike.web.explorer.form import form_fields, with_labels
from unalike.web.explorer.launch import Launch
from unalike.web.explorer.sources import CandidatesFile, LikedTitles
from unalike.web.explorer.stored_candidates import store_candidates
from unalike.web.hosting import process
from unalike.web.hosting.assets import application_with
from unalike.web.hosting.settings import address_settings, page_settings

_LONGEST_SEARCH = 100


def page(explorer: Explorer, request: HttpRequest) -> HttpResponse:
    """The form. Its script then asks for the lists, which may have to compile first."""
    form = _form(request)
    source = explorer.source
    context = {
        "credit": explorer.catalog.info.credit,
        "candidates": explorer.launch.candidates,
        "user": form.one("user"),
        "query": form.one("query"),
        "fields": form_fields(explorer.metrics, form, explorer.example()),
        "by_alpha": bool(form.one("alpha")) and form.one("method") in ("", "swap"),
        "colour_choices": explorer.colour_choices,
        "colour": form.one("colour"),
        "start": {
            "metrics": explorer.metrics,
            "metric": form.one("metric"),
            "liked": source.liked(form) if isinstance(source, LikedTitles) else [],
        },
    }
    return render(request, "explorer/page.html", context)


def lists(explorer: Explorer, request: HttpRequest) -> HttpResponse:
    form = _form(request)
    context: dict[str, Any] = {}
    try:
        # The buttons for the previous and the next user must work even if this one's list fails.
        if isinstance(explorer.source, CandidatesFile):
            context["position"] = explorer.source.position(form)
        context |= explorer.results(form)
    except UnalikeError as error:
        context["problem"] = with_labels(str(error))
    return render(request, "explorer/lists.html", context)


def search(source: LikedTitles, request: HttpRequest) -> HttpResponse:
    return JsonResponse({"found": source.search(_form(request).one("text")[:_LONGEST_SEARCH])})


def _form(request: HttpRequest) -> Form:
    return Form(dict(request.GET.lists()))


urlpatterns = [path("health", lambda request: HttpResponse("ok"))]  # `application` adds the rest.


def serve(launch: Launch, host: str, port: int, on_ready: Callable[[str], None]) -> None:
    """Serve until stopped. `on_ready` gets the local address once the first page can be had."""
    address, port = process.free_address(host, port)
    with TemporaryDirectory(prefix="unalike-") as scratch:
        if launch.candidates:
            roles = Columns(launch.columns, launch.decimal)
            store_candidates(launch.candidates, as_catalog(launch.catalog), roles, Path(scratch))
        with task("Loading (the first time also compiles)"):
            # Bad input is found in this process, which can print the error.
            _loaded(launch, Path(scratch)).results(Form({}))
        process.run(partial(application, launch, Path(scratch), host), address, port, on_ready)


def application(launch: Launch, scratch: Path, host: str) -> Any:
    explorer_settings = {"ROOT_URLCONF": __name__, "SECRET_KEY": secrets.token_urlsafe()}
    settings.configure(**page_settings() | address_settings(host, "") | explorer_settings)
    django.setup()
    explorer = _loaded(launch, scratch)
    explorer.results(Form({}))  # It loads the compiled code before the first request.
    urlpatterns.append(path("", partial(page, explorer)))
    urlpatterns.append(path("lists", partial(lists, explorer)))
    if isinstance(explorer.source, LikedTitles):
        explorer.catalog.warm()
        urlpatterns.append(path("search", partial(search, explorer.source)))
    return application_with({})


def _loaded(launch: Launch, scratch: Path) -> Explorer:
    # The library's warnings belong on the page, and would otherwise flood the terminal.
    notices.handlers = [logging.NullHandler()]
    return Explorer(launch, scratch)

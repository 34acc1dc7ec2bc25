"""The explorer: one page on which to try every list option. It stores nothing."""

import secrets
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, ClassVar

import django
from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import render
from django.urls import path

from unalike.catalog import Catalog
from unalike.errors import UnalikeError, check_choice
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.reranking.api.recommend import recommend
from unalike.reranking.methods import METHODS
from unalike.reranking.options import as_arguments
from unalike.reranking.planning import make_plan, usable_metrics
from unalike.reranking.rules.breaches import Breach
from unalike.runtime.progress import notices, task
from unalike.study.visit.lists import ListMaker, Profile
from unalike.study.visit.records import Form
from unalike.web.cards import Cards
from unalike.web.explorer.form import form_fields, read_options
from unalike.web.hosting import process
from unalike.web.hosting.assets import application_with
from unalike.web.hosting.settings import address_settings, page_settings

_MOST_LIKED = 50


class Explorer:
    current: ClassVar["Explorer"]

    def __init__(self, folder: str, models: tuple[str, ...]) -> None:
        self.folder = folder
        self.catalog = Catalog.load(folder)
        self.maker = ListMaker(self.catalog, models)
        Recommender(self.catalog, Pool())  # It refuses a catalog that has no model.
        self.cards = Cards(self.catalog, {}, tinted=True)
        self.metrics = {method: usable_metrics(self.catalog, method) for method in METHODS}
        for method, entry in METHODS.items():
            if entry.needs == "gains":
                self.metrics[method] += models
        self.metrics = {method: names for method, names in self.metrics.items() if names}
        self.popular = self.maker.ids((-self.catalog.popularity).argsort(kind="stable")[:3])

    def warm(self, *methods: str) -> None:
        for method in methods:
            for metric in self.metrics[method]:
                options = {"method": method, "metric": metric, "placement": "top"}
                self.compare(Form({"liked": self.popular[:1], **options}))

    def compare(self, form: Form) -> dict[str, Any]:
        liked = form.many("liked")[:_MOST_LIKED]
        options = read_options(form)
        check_choice("method", options["method"], self.metrics)
        if "metric" in options:  # Only those on offer, since any other could name a file.
            check_choice("metric", options["metric"], self.metrics[options["method"]])
        plain, before = self._list(liked, {"k": options["k"], "method": "swap", "alpha": 0})
        breaches: list[Breach] = []
        diverse, after = self._list(liked, options | {"on_broken": breaches.append})

        references = _references(liked)
        command = ["unalike", "recommend", self.folder]
        command += [f"--liked={reference}" for reference in references]
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        return {
            "breaches": [str(breach).replace("`", "") for breach in breaches],
            "sides": [("Most relevant", plain), ("Diversified", diverse)],
            "measures": [
                (name, before[name], after[name], (after[name] or 0) - (before[name] or 0))
                for name in before
            ],
            "calls": {
                "Command": shlex.join([*command, *as_arguments(options)]),
                "Python": f"unalike.recommend({self.folder!r}, {references!r}, {keywords})",
            },
        }

    def _list(self, liked: list[str], options: Any) -> tuple[list[Any], dict[str, float | None]]:
        """Each item's card and whether it is diverse, and the list's measures."""
        rows = recommend(self.catalog, _references(liked), **options)
        ids = rows["item_id"].cast(str).to_list()
        items = self.maker.positions(ids)
        relevance = Profile(self.maker, liked).relevance(items) if ids else None
        entries = list(zip(map(self.cards.html, ids), rows["diverse"], strict=True))
        return entries, self.maker.measure(items) | {"relevance": relevance}

    def default_metric(self, method: str) -> str:
        return make_plan(self.catalog, {"method": method}).metric.name

    def described(self, items: Any) -> list[dict[str, str]]:
        return [
            {"id": self.maker.ids([n])[0], "title": self.catalog.titles.label(n)} for n in items
        ]


def _references(ids: list[str]) -> list[str]:
    return [f"id:{item}" for item in ids]


def page(request: HttpRequest) -> HttpResponse:
    explorer = Explorer.current
    start = {
        "liked": explorer.described(explorer.maker.positions(explorer.popular)),
        "metrics": explorer.metrics,
        "metric": explorer.default_metric("swap"),
    }
    context = {"catalog": explorer.catalog, "start": start, "fields": form_fields(explorer.metrics)}
    return render(request, "explorer/page.html", context)


def lists(request: HttpRequest) -> HttpResponse:
    try:
        context = Explorer.current.compare(_form(request.GET))
    except UnalikeError as error:
        context = {"problem": str(error)}
    return render(request, "explorer/lists.html", context)


def search(request: HttpRequest) -> HttpResponse:
    explorer = Explorer.current
    found = explorer.catalog.titles.search(_form(request.GET).one("query")[:100], 8)
    return JsonResponse({"found": explorer.described(found)})


def _form(query: QueryDict) -> Form:
    return Form(dict(query.lists()))


urlpatterns = [
    path("", page),
    path("lists", lists),
    path("search", search),
    path("health", lambda request: HttpResponse("ok")),
]


def serve(
    folder: Path, models: tuple[str, ...], host: str, port: int, on_ready: Callable[[str], None]
) -> None:
    address, port = process.free_address(host, port)
    notices.setLevel("ERROR")
    with task("Loading (the first time also compiles)"):
        Explorer(str(folder), models).warm("swap")  # Here, where errors can be shown.
    process.run(partial(application, str(folder), models, host), address, port, on_ready)


def application(folder: str, models: tuple[str, ...], host: str) -> Any:
    explorer_settings = {"ROOT_URLCONF": __name__, "SECRET_KEY": secrets.token_urlsafe()}
    settings.configure(**page_settings() | address_settings(host, "") | explorer_settings)
    django.setup()
    notices.setLevel("ERROR")
    Explorer.current = Explorer(folder, models)
    Explorer.current.catalog.warm()
    Explorer.current.warm("swap")
    # The first time, compiling them all takes longer than anybody would wait for a link.
    Thread(target=Explorer.current.warm, args=list(Explorer.current.metrics), daemon=True).start()
    return application_with({})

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
from unalike.reranking.methods import METHODS
from unalike.reranking.placement import PLACEMENTS
from unalike.reranking.recipe import make_recipe, usable_metrics
from unalike.reranking.recommend import recommend
from unalike.runtime.progress import notices, task
from unalike.study.visit.lists import ListMaker, Profile
from unalike.study.visit.records import Form
from unalike.web.cards import Cards
from unalike.web.hosting import process
from unalike.web.hosting.assets import application_with
from unalike.web.hosting.settings import address_settings, page_settings

_MOST_LIKED, _LONGEST_LIST = 50, 30


class Explorer:
    current: ClassVar["Explorer"]

    def __init__(self, folder: str, models: tuple[str, ...]) -> None:
        self.folder, self.catalog = folder, Catalog.load(folder)
        self.maker = ListMaker(self.catalog, models)
        self.maker.recommender(Pool())
        self.cards = Cards(self.catalog, {})
        self.metrics = {method: usable_metrics(self.catalog, method) for method in METHODS}
        self.metrics["ecdf"] += models
        self.metrics = {method: names for method, names in self.metrics.items() if names}
        self.popular = self.maker.ids((-self.catalog.popularity).argsort(kind="stable")[:3])

    def warm(self, *methods: str) -> None:
        for method in methods:
            for metric in self.metrics[method]:
                options = {"method": method, "metric": metric, "placement": "top"}
                self.compare(Form({"liked": self.popular[:1], **options}))

    def compare(self, form: Form) -> dict[str, Any]:
        liked, method = form.many("liked")[:_MOST_LIKED], form.one("method") or "ecdf"
        check_choice("method", method, self.metrics)
        metric = form.one("metric") or self.default_metric(method)
        check_choice("metric", metric, self.metrics[method])
        k, alpha = int(form.number("k", 1, _LONGEST_LIST) or 10), form.number("alpha", 0, 1)
        options: Any = {
            "k": k,
            "method": method,
            "metric": metric,
            "alpha": 0.25 if alpha is None else alpha,
        }
        if form.one("placement") not in ("", "none"):
            options["placement"] = form.one("placement")
        if diverse_items := form.number("diverse_items", 1, _LONGEST_LIST):
            options |= {
                "diverse_items": min(k, int(diverse_items)),
                "placement": options.get("placement", "none"),
            }
        references = [f"id:{item}" for item in liked]
        sides = []
        for own in ({"k": k, "alpha": 0, "metric": self.default_metric("ecdf")}, options):
            lists = recommend(self.catalog, references, **own)
            ids = lists["item_id"].cast(str).to_list()
            items = self.maker.positions(ids)
            relevance = Profile(self.maker, liked).relevance(items) if ids else None
            values = self.maker.measure(items) | {"relevance": relevance}
            sides.append(
                (list(zip(map(self.cards.html, ids), lists["diverse"], strict=True)), values)
            )
        (plain, before), (diverse, after) = sides
        measures = [
            (name, before[name], after[name], (after[name] or 0) - (before[name] or 0))
            for name in before
        ]
        flags = (
            part
            for name, value in options.items()
            for part in ("-k" if name == "k" else f"--{name.replace('_', '-')}", str(value))
        )
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        return {
            "sides": [("Most relevant", plain), ("Diversified", diverse)],
            "measures": measures,
            "calls": {
                "Command": shlex.join(
                    [
                        "unalike",
                        "recommend",
                        self.folder,
                        *(f"--liked={own}" for own in references),
                        *flags,
                    ]
                ),
                "Python": f"unalike.recommend({self.folder!r}, {references!r}, {keywords})",
            },
        }

    def default_metric(self, method: str) -> str:
        return make_recipe(self.catalog, {"method": method}).metric.name

    def described(self, items: Any) -> list[dict[str, str]]:
        return [
            {"id": self.maker.ids([n])[0], "title": self.catalog.titles.label(n)} for n in items
        ]


def page(request: HttpRequest) -> HttpResponse:
    explorer = Explorer.current
    start = {
        "liked": explorer.described(explorer.maker.positions(explorer.popular)),
        "metrics": explorer.metrics,
        "metric": explorer.default_metric("ecdf"),
    }
    context = {"catalog": explorer.catalog, "start": start, "placements": PLACEMENTS}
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
        Explorer(str(folder), models).warm("ecdf")  # Here, where errors can be shown.
    process.run(partial(application, str(folder), models, host), address, port, on_ready)


def application(folder: str, models: tuple[str, ...], host: str) -> Any:
    own = {"ROOT_URLCONF": __name__, "SECRET_KEY": secrets.token_urlsafe()}
    settings.configure(**page_settings() | address_settings(host, "") | own)
    django.setup()
    notices.setLevel("ERROR")
    Explorer.current = Explorer(folder, models)
    Explorer.current.catalog.warm()
    Explorer.current.warm("ecdf")
    # The first time, compiling them all takes longer than anybody would wait for a link.
    Thread(target=Explorer.current.warm, args=list(Explorer.current.metrics), daemon=True).start()
    return application_with({})

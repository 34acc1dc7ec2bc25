"""The list options, with their defaults filled in and their parts taken from a catalog."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np

from unalike.catalog import Catalog
from unalike.catalog.grouping import find_items
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.diversity.registry import (
    METRICS,
    MetricChoice,
    build_metrics,
    require_metrics,
    taste_of,
)
from unalike.errors import UnalikeError, check_choice
from unalike.reranking.caps import Caps, catalog_caps
from unalike.reranking.given import Given, Pinned, Pins, given_for, make_pins
from unalike.reranking.methods import METHODS
from unalike.reranking.procedure import Picks, Procedure
from unalike.runtime.arrays import Array

_NOTHING = np.zeros(0, np.int64)


class ListOptions(TypedDict, total=False):
    """The keywords of `diversify`, `recommend` and `Diversifier`."""

    k: int
    metric: MetricChoice | None
    alpha: float | None
    method: str
    placement: str | None
    diverse_items: int | None
    personal_weight: float
    window: int | None
    max_per: Mapping[str, int] | None
    pinned: Pinned | None
    seed: int


@dataclass(frozen=True)
class Recipe:
    """A procedure, with the parts that come from a catalog."""

    procedure: Procedure
    metric: Metric
    caps: Caps | None = None
    pins: Pins | None = None

    def __str__(self) -> str:
        how = self.procedure
        alpha = "55/(55 + candidates)" if np.isnan(how.alpha_for()) else f"{how.alpha_for():g}"
        parts = [f"metric {self.metric.name}", f"alpha {alpha}", f"method {how.method}"]
        if how.diverse_items is not None:
            parts.append(f"{how.diverse_items} of {how.k} items diverse")
        return ", ".join([*parts, f"placement {how.placement}"])

    def changed(self, **fields: Any) -> "Recipe":
        return replace(self, procedure=replace(self.procedure, **fields))

    def settings(self, candidates: int) -> dict[str, Any]:
        """What a record of a list needs. Alpha means little without the number of candidates."""
        how = self.procedure
        named = {"metric": self.metric.name, "method": how.method, "placement": how.placement}
        return {"k": how.k, "alpha": how.alpha_for(candidates), **named, "pool_size": candidates}

    def count_over_cap(self, picks: Picks) -> int:
        return self.caps.count_broken(picks.lists, picks.items) if self.caps else 0

    def run(
        self,
        offsets: Array,
        items: Array,
        scores: Array,
        histories: Any = None,
        given: Given | None = None,
    ) -> Picks:
        """`given`, if there is one, must include the recipe's own pins."""
        if given is None and self.pins is not None:
            given = given_for(len(offsets) - 1, _NOTHING, _NOTHING, _NOTHING, self.pins)
        scorer = self.metric.scorer(histories)
        return Picks(*self.procedure.run(scorer, offsets, items, scores, self.caps, given))


def make_recipe(catalog: Catalog, options: ListOptions) -> Recipe:
    """Fill in the first paper's defaults, or the second's where `diverse_items` is given."""
    for name in options:
        check_choice("option", name, ListOptions.__annotations__)
    diverse_items = options.get("diverse_items")
    mixing_in = diverse_items is not None
    alpha, placement = options.get("alpha"), options.get("placement")
    procedure = Procedure(
        options.get("k", 8),
        0.5 if alpha is None and mixing_in else alpha,
        options.get("method", "ecdf"),
        ("dispersed" if mixing_in else "none") if placement is None else placement,
        diverse_items,
        options.get("window"),
        options.get("seed", 0),
    )
    metric = _metric_for(catalog, procedure.method, options, "genres" if mixing_in else "binomial")
    limits, pinned = options.get("max_per"), options.get("pinned")
    pins = (
        None
        if pinned is None
        else make_pins(pinned, lambda ids: find_items(catalog, ids, "pinned"), procedure.k)
    )
    return Recipe(procedure, metric, catalog_caps(catalog, limits) if limits else None, pins)


def usable_metrics(catalog: Catalog, method: str) -> list[str]:
    """The catalog's metrics that a method can diversify by."""
    supported, needs = require_metrics(catalog), METHODS[method].needs
    if needs == "genres":
        return [name for name in supported if name == "genres"]
    return [n for n in supported if needs == "gains" or n not in METRICS or not METRICS[n].build]


def _metric_for(catalog: Catalog, method: str, options: ListOptions, preferred: str) -> Metric:
    choice, needs = options.get("metric"), METHODS[method].needs
    if choice is None:
        usable = usable_metrics(catalog, method) or ["genres"]
        choice = preferred if preferred in usable else usable[0]
    [metric] = build_metrics([choice], catalog, options.get("personal_weight", 0))
    if needs == "genres" and choice == "genres":
        return taste_of(catalog)
    if needs == "gains" or (needs == "distances" and isinstance(metric, Ild)):
        return metric
    own = ", or your own Vectors or Distances" if needs == "distances" else ""
    raise UnalikeError(
        f"The method {method!r} cannot use the metric {metric.name!r}. It can use: "
        f"{', '.join(usable_metrics(catalog, method)) or 'genres'}{own}. The method "
        "'ecdf' takes any."
    )

"""The list options, checked and with their defaults filled in, ready to run on arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypedDict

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
from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.reranking import greedy
from unalike.reranking.caps import Caps, catalog_caps
from unalike.reranking.given import Given, Pinned, Pins, given_for, make_pins
from unalike.reranking.methods import METHODS
from unalike.reranking.methods.ecdf import default_alpha
from unalike.reranking.placement import PLACEMENTS, placed_order
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import interpreted

_NOTHING = np.zeros(0, np.int64)
_LONGEST_LIST = 10_000
_ENDLESS = 2**31 - 1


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


class Picks(NamedTuple):
    """Lists laid end to end. A pinned item that is no candidate has the row −1."""

    lists: Array
    rows: Array
    items: Array
    rank: Array
    kind: Array

    @property
    def diverse(self) -> Array:
        mask: Array = self.kind == greedy.DIVERSE
        return mask


@dataclass(frozen=True)
class Procedure:
    """How to make a list, by whatever metric."""

    k: int
    alpha: float | None
    method: str
    placement: str = "none"
    diverse_items: int | None = None
    window: int | None = None
    seed: int = 0
    raw_scores: bool = False

    def __post_init__(self) -> None:
        check_whole("k", self.k, 1)
        if self.alpha is not None:
            check_share("alpha", self.alpha)
        check_choice("method", self.method, METHODS)
        check_choice("placement", self.placement, PLACEMENTS)
        check_whole("seed", self.seed, 0)
        if self.window is not None:
            check_whole("window", self.window, 1)
            if self.method != "ssd":
                raise UnalikeError("A window applies only to the method 'ssd'.")
        if self.diverse_items is not None:
            check_whole("The number of diverse items", self.diverse_items, 0)
            if self.diverse_items > self.k:
                raise UnalikeError(
                    f"{self.diverse_items} diverse items do not fit a list of k = {self.k}."
                )

    def alpha_for(self, candidates: int | None = None) -> float:
        """NaN where it depends on a number of candidates that is not given."""
        if self.alpha is not None or self.method != "ecdf":
            return 0.5 if self.alpha is None else float(self.alpha)
        return np.nan if candidates is None else default_alpha(candidates)

    def run(
        self,
        scorer: Any,
        offsets: Array,
        items: Array,
        scores: Array,
        caps: Caps | None = None,
        given: Given | None = None,
    ) -> Array:
        """The fields of `Picks`, for a list of each stretch of candidates between two offsets."""
        chooser, _, most_candidates = METHODS[self.method]
        if most_candidates and np.diff(offsets).max(initial=0) > most_candidates:
            raise UnalikeError(
                f"{self.method} compares all pairs of a list's candidates, and takes at most "
                f"{most_candidates:,}. Keep the most relevant, or use another method."
            )
        if self.k > _LONGEST_LIST < np.diff(offsets).max(initial=0):
            raise UnalikeError(f"A list may have at most {_LONGEST_LIST:,} items. Lower k.")
        settled = 0 if given is None else int(np.diff(given.offsets).max(initial=0))
        k, n_lists = int(min(self.k, len(items) + settled)), len(offsets) - 1
        entries = np.empty((5, min(n_lists * k, len(items) + n_lists * settled)), np.int64)
        window = _ENDLESS if self.window is None else int(min(self.window, _ENDLESS))
        written = (greedy.select if isinstance(scorer, tuple) else interpreted(greedy.select))(
            chooser(
                scorer, self.alpha_for(), self.raw_scores, window, min(k, _LONGEST_LIST) + settled
            ),
            frozen(offsets, np.int64),
            frozen(items, np.int32),
            frozen(scores, np.float64),
            k,
            greedy.UNRESTRICTED if self.diverse_items is None else int(min(self.diverse_items, k)),
            caps and caps.fresh(),
            given,
            entries,
        )
        entries = entries[:, :written]
        if self.placement != "none":
            free = np.flatnonzero(entries[greedy.KIND] != greedy.PINNED)
            own = Picks(*entries.take(free, axis=1))
            order = placed_order(own.items, own.lists, own.diverse, self.placement, self.seed)
            for field in (greedy.ROW, greedy.ITEM, greedy.KIND):
                entries[field, free] = own[field][order]
        return entries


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

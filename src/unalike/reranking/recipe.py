"""The list options, checked and with their defaults filled in, ready to run on arrays."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypedDict

import numpy as np

from unalike.catalog import Catalog
from unalike.diversity.metric import Metric
from unalike.diversity.registry import MetricChoice, build_metrics, default_metric
from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.reranking.ecdf import Ecdf, default_alpha
from unalike.reranking.greedy import UNRESTRICTED, select
from unalike.reranking.placement import PLACEMENTS, placed_order
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import interpreted

METHODS = {"ecdf": Ecdf}


class ListOptions(TypedDict, total=False):
    """The keywords of `diversify`, `recommend` and `Diversifier`."""

    k: int
    metric: MetricChoice | None
    alpha: float | None
    method: str
    placement: str | None
    diverse_items: int | None
    personal_weight: float
    seed: int


class Picks(NamedTuple):
    """Lists laid end to end: each entry's row among the candidates, its rank, and its flag."""

    rows: Array
    rank: Array
    diverse: Array


@dataclass(frozen=True)
class Recipe:
    metric: Metric
    k: int
    alpha: float | None
    method: str
    placement: str = "none"
    diverse_items: int | None = None
    seed: int = 0
    scaled_scores: bool = False

    def __post_init__(self) -> None:
        check_whole("k", self.k, 1)
        if self.alpha is not None:
            check_share("alpha", self.alpha)
        check_choice("method", self.method, METHODS)
        check_choice("placement", self.placement, PLACEMENTS)
        check_whole("seed", self.seed, 0)
        if self.diverse_items is not None:
            check_whole("The number of diverse items", self.diverse_items, 0)
            if self.diverse_items > self.k:
                raise UnalikeError(
                    f"{self.diverse_items} diverse items do not fit a list of k = {self.k}."
                )

    def __str__(self) -> str:
        alpha = "55/(55 + candidates)" if self.alpha is None else f"{self.alpha:g}"
        parts = [f"metric {self.metric.name}", f"alpha {alpha}", f"method {self.method}"]
        if self.diverse_items is not None:
            parts.append(f"{self.diverse_items} of {self.k} items diverse")
        return ", ".join([*parts, f"placement {self.placement}"])

    def seeded(self, seed: int) -> "Recipe":
        return replace(self, seed=seed)

    def settings(self, candidates: int) -> dict[str, Any]:
        """What a record of a list needs. Alpha means little without the number of candidates."""
        alpha = default_alpha(candidates) if self.alpha is None else self.alpha
        named = {"metric": self.metric.name, "method": self.method, "placement": self.placement}
        return {"k": self.k, "alpha": alpha, **named, "pool_size": candidates}

    def run(self, offsets: Array, items: Array, scores: Array, histories: Any = None) -> Picks:
        """Make a list of each stretch of candidates between two offsets."""
        n_lists, k = len(offsets) - 1, int(min(self.k, len(items)))
        room = min(n_lists * k, len(items))
        picks = Picks(np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, bool))
        alpha = np.nan if self.alpha is None else float(self.alpha)
        written = (select if self.metric.compiled else interpreted(select))(
            METHODS[self.method](self.metric.scorer(histories), alpha, self.scaled_scores),
            frozen(offsets, np.int64),
            frozen(items, np.int32),
            frozen(scores, np.float64),
            k,
            UNRESTRICTED if self.diverse_items is None else int(min(self.diverse_items, k)),
            *picks,
        )
        rows, rank, diverse = (column[:written] for column in picks)
        if self.placement == "none":
            return Picks(rows, rank, diverse)
        order = placed_order(items[rows], rank, diverse, self.placement, self.seed)
        return Picks(rows[order], rank, diverse[order])


def make_recipe(catalog: Catalog, options: ListOptions) -> Recipe:
    """Fill in the first paper's defaults, or the second's where `diverse_items` is given."""
    for name in options:
        check_choice("option", name, ListOptions.__annotations__)
    diverse_items = options.get("diverse_items")
    mixing_in = diverse_items is not None
    choice, alpha, placement = options.get("metric"), options.get("alpha"), options.get("placement")
    if choice is None:
        choice = default_metric(catalog, "genres" if mixing_in else "binomial")
    if alpha is None and mixing_in:
        alpha = 0.5
    if placement is None:
        placement = "dispersed" if mixing_in else "none"

    [metric] = build_metrics([choice], catalog, options.get("personal_weight", 0))
    k, method, seed = options.get("k", 8), options.get("method", "ecdf"), options.get("seed", 0)
    return Recipe(metric, k, alpha, method, placement, diverse_items, seed)

"""Makes a plan from list options, by finding in a catalog the metric, columns and items named."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from unalike.catalog import Catalog
from unalike.catalog.grouping import find_items
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.diversity.registry import METRICS, build_metrics, require_metrics, taste_of
from unalike.errors import UnalikeError, check_choice
from unalike.reranking.kernel.caps import caps_of
from unalike.reranking.kernel.pins import Pinned, Pins, make_pins
from unalike.reranking.methods import METHODS
from unalike.reranking.options import ListOptions, completed
from unalike.reranking.plan import Plan
from unalike.tables.roles import ROLES, spelling


def make_plan(catalog: Catalog, options: Mapping[str, Any]) -> Plan:
    complete = completed(options)
    plan = Plan(complete, _metric_for(catalog, complete))
    if limits := complete["max_per"]:
        plan.caps = caps_of([(_labels(catalog, name), limit) for name, limit in limits.items()])
    if complete["pinned"] is not None:
        plan.pins = find_pins(catalog, complete["pinned"], plan.k)
    return plan


def find_pins(catalog: Catalog, pinned: Pinned, k: int) -> Pins:
    return make_pins(pinned, lambda ids: find_items(catalog, ids, "pinned"), k)


def usable_metrics(catalog: Catalog, method: str) -> list[str]:
    """The catalog's metrics that a method can diversify by."""
    supported = require_metrics(catalog)
    needs = METHODS[method].needs
    if needs == "genres":
        return [name for name in supported if name == "genres"]
    if needs == "distances":
        return [name for name in supported if name not in METRICS or not METRICS[name].build]
    return supported


def _metric_for(catalog: Catalog, options: ListOptions) -> Metric:
    method = str(options["method"])
    needs = METHODS[method].needs
    choice = options["metric"]
    if choice is None:
        preferred = "binomial" if options["diverse_items"] is None else "genres"
        usable = usable_metrics(catalog, method) or ["genres"]
        choice = preferred if preferred in usable else usable[0]
    [metric] = build_metrics([choice], catalog, options["personal_weight"])
    if needs == "genres" and choice == "genres":
        return taste_of(catalog)
    if needs == "gains" or (needs == "distances" and isinstance(metric, Ild)):
        return metric
    also = ", or your own Vectors or Distances" if needs == "distances" else ""
    raise UnalikeError(
        f"The method {method!r} cannot use the metric {metric.name!r}. It can use: "
        f"{', '.join(usable_metrics(catalog, method)) or 'genres'}{also}. The methods "
        "'swap' and 'ecdf' take any."
    )


def _labels(catalog: Catalog, name: str) -> pl.Series:
    """The item column that `name` means, in any of its usual spellings."""
    items = catalog.items
    columns = {spelling(column): column for column in items.columns}
    for role in columns.keys() & ROLES.keys():
        columns = {alias: role for group in ROLES[role] for alias in group} | columns
    if "authors" in columns:
        columns.setdefault("author", columns["authors"])
    if spelling(name) not in columns:
        check_choice("item column", name, items.columns)
    labels = items[columns[spelling(name)]]
    if spelling(labels.name) == "authors" and labels.dtype == pl.String:
        return labels.str.extract_all(r"[^,;|\s](?:[^,;|]*[^,;|\s])?")  # Each one counts.
    return labels

"""Makes a plan from list options, by finding in a catalog the metric, columns and items named."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.catalog.grouping import find_items
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.diversity.registry import METRICS, build_metrics, require_metrics, taste_of
from unalike.errors import UnalikeError, a_few, check_choice
from unalike.reranking.kernel.pins import Pinned, Pins, make_pins
from unalike.reranking.methods import METHODS
from unalike.reranking.options import ListOptions, completed
from unalike.reranking.plan import Plan
from unalike.reranking.rules.rulebook import make_rulebook
from unalike.reranking.rules.table import Column, rules_in, text_of
from unalike.tables.roles import ROLES, spelling


def make_plan(catalog: Catalog, options: Mapping[str, Any]) -> Plan:
    complete = completed(options)
    plan = Plan(complete, _metric_for(catalog, complete))
    if rules := rules_in(complete):
        names = dict.fromkeys(rule.column for rule in rules)
        columns = {name: _numbered(_labels(catalog, name)) for name in names}
        plan.rulebook = make_rulebook(rules, columns, bool(complete["strict"]))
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


def _numbered(labels: pl.Series) -> Column:
    """From a label, or a list of them, for each item. No rule applies to an item with none."""
    pairs = labels.to_frame("label").with_row_index("item")
    if labels.dtype == pl.List:
        pairs = pairs.explode("label")
    pairs = pairs.drop_nulls().unique(maintain_order=True)
    if pairs.is_empty() and len(labels):
        raise UnalikeError(f"No item has a value of {labels.name}, so no rule can apply to it.")
    pairs = pairs.with_columns(number=pl.col("label").rank("dense"))

    @cache
    def numbers() -> dict[str, int]:
        distinct = pairs.select("label", "number").unique().sort("number")
        return {text_of(label): number for label, number in distinct.rows()}

    def number_of(text: str) -> int:
        if text not in numbers():
            close = get_close_matches(text, numbers(), n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"They have {a_few(numbers())}."
            raise UnalikeError(f"No item has the value {text!r} of {labels.name}. {hint}")
        return numbers()[text]

    starts = np.searchsorted(pairs["item"].to_numpy(), np.arange(len(labels) + 1))
    return Column(starts, pairs["number"].to_numpy(), number_of)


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

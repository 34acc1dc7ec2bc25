"""Makes plans from list options, by finding the metric, columns and items that they name."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np

from unalike.catalog import Catalog
from unalike.catalog.cells import Labels
from unalike.catalog.entries import Entries, OwnColumns, matching
from unalike.diversity.calibration import Taste
from unalike.diversity.columns import Values, entry_values, values_of
from unalike.diversity.ild import Ild
from unalike.diversity.registry import METRICS, check_personal, require_metrics, supported_metrics
from unalike.diversity.sources import VECTORS, MetricSource
from unalike.errors import UnalikeError, a_few, check_choice, counted
from unalike.reranking.kernel.pins import Pinned, Pins, make_pins
from unalike.reranking.methods import METHODS
from unalike.reranking.options import ListOptions, completed
from unalike.reranking.plan import Plan
from unalike.reranking.rules.rulebook import Rulebook, make_rulebook
from unalike.reranking.rules.table import Column, rules_in
from unalike.runtime.arrays import Array
from unalike.tables.roles import ROLES, spelling


class Planner:
    """Resolves the options against a catalog once, and then makes a `Plan` for each call's data."""

    def __init__(self, catalog: Catalog, options: Mapping[str, Any]) -> None:
        self.catalog = catalog
        self.options = completed(options)
        self.rules = rules_in(self.options)
        self.source = _source_for(catalog, self.options, bool(self.rules))
        # For each column that a rule names: the catalog's name for it, and its labels there.
        self._names = {rule.column: _item_column(catalog, rule.column) for rule in self.rules}
        self._known = {
            column: values_of(catalog.column(name), "labels")
            for column, name in self._names.items()
            if name is not None
        }

    def uses(self, columns: OwnColumns) -> bool:
        """Whether the metric or a rule reads any of the caller's columns."""
        in_rules = any(self._own(columns, name) for name in self._names)
        return in_rules or self.source.own_cells(columns) is not None

    def needs_catalog(self, columns: OwnColumns) -> bool:
        in_rules = any(self._own(columns, name) is None for name in self._known)
        return in_rules or self.source.needs_catalog(columns)

    def lacking(self) -> list[str]:
        """The columns that each call must supply, because the catalog does not have them."""
        names = [name for name in self._names if name not in self._known]
        return names if self.source.known else [self.source.name, *names]

    def plan(self, entries: Entries | None = None) -> Plan:
        """A plan, without pins, for these entries or else for the catalog's items."""
        plan = Plan(self.options, self.source.among(entries), self._rulebook(entries))
        plan.identify = entries and entries.identities
        return plan

    def check_values(self, columns: OwnColumns | None = None) -> None:
        """Raise an error if a rule matches no catalog item, unless `columns` has its column."""
        for _, _, column, value in self.rules:
            if column not in self._known or (columns and self._own(columns, column)):
                continue
            name = self._names[column]
            known: Labels = self._known[column].data
            labels = known.code_of
            if not labels:
                raise UnalikeError(f"No item has a value of {name}, so no rule can apply to it.")
            if value is not None and known.code(value) is None:
                close = get_close_matches(value, labels, n=1)
                hint = f"They have {a_few(sorted(labels))}."
                hint = f"Did you mean {close[0]!r}?" if close else hint
                raise UnalikeError(f"No item has the value {value!r} of {name}. {hint}")

    def check_takes_history(self) -> None:
        if not self.source.personal:
            raise UnalikeError("`history` applies only to xquad, calibrated and a personal weight.")

    def _own(self, columns: OwnColumns, name: str) -> Any:
        return columns.find(name) or columns.find(self._names[name] or name)

    def _rulebook(self, entries: Entries | None) -> Rulebook | None:
        if not self.rules:
            return None
        columns = {name: _rule_column(self._values(name, entries)) for name in self._names}
        return make_rulebook(self.rules, columns, bool(self.options["strict"]))

    def _values(self, name: str, entries: Entries | None) -> Values:
        known = self._known.get(name)
        found = [(self._own(own, name), rows) for own, rows in entries.brought] if entries else []
        brought = [(cells, rows) for cells, rows in found if cells is not None]
        if known is None and not brought and (entries is None or len(entries.keys)):
            names = [*self.catalog.column_names, *(entries.column_names if entries else ())]
            if not names:
                raise UnalikeError(f"A rule names {name!r}, and the candidates have no columns.")
            check_choice("item column", name, dict.fromkeys(names))
        if entries is None:
            return self._known[name]
        return entry_values(entries, brought, known, "labels")


def make_plan(catalog: Catalog, options: Mapping[str, Any]) -> Plan:
    """A plan, with its pins, for lists that use only the catalog's items and data."""
    planner = Planner(catalog, options)
    planner.check_values()
    plan = planner.plan()
    if (pinned := plan.options["pinned"]) is not None:
        plan.pins = pins_of(pinned, partial(known_items, catalog), plan.k)
    return plan


def pins_of(pinned: Pinned, find: Any, k: int) -> Pins:
    """`make_pins`, which here also accepts a pandas or polars column of ids."""
    is_column = hasattr(pinned, "to_list") and not hasattr(pinned, "columns")
    return make_pins(pinned.to_list() if is_column else pinned, find, k)  # type: ignore[union-attr]


def known_items(catalog: Catalog, pinned: list[Any]) -> Array:
    try:
        items = catalog.item_ids.find(pinned)
    except TypeError as error:
        raise UnalikeError("pinned must be a flat list of ids.") from error
    if unknown := [pinned[place] for place in np.flatnonzero(items < 0)]:
        raise UnalikeError(
            f"pinned: the catalog lacks {counted(len(unknown), 'item')}: {a_few(unknown)}. "
            "Prepare it with them, or leave them out."
        )
    return items


def usable_metrics(catalog: Catalog, method: str) -> list[str]:
    """The catalog's metrics that a method can diversify by."""
    return _usable(require_metrics(catalog), method)


def _usable(supported: list[str], method: str) -> list[str]:
    needs = METHODS[method].needs
    if needs == "genres":
        return [name for name in supported if name == "genres"]
    if needs == "distances":
        return [name for name in supported if name not in METRICS or not METRICS[name].build]
    return supported


def _source_for(catalog: Catalog, options: ListOptions, has_rules: bool) -> MetricSource:
    method = str(options["method"])
    needs = METHODS[method].needs
    usable = _usable(supported_metrics(catalog), method)
    choice = options["metric"]
    if choice is None:
        preferred = "binomial" if options["diverse_items"] is None else "genres"
        fallback = "genres" if needs == "genres" else VECTORS
        choice = preferred if preferred in usable else next(iter(usable), fallback)
    rules_alone = has_rules and options["metric"] is None and choice == VECTORS
    weight = options["personal_weight"]
    source = MetricSource(choice, catalog, weight, needs == "genres", rules_alone)
    check_personal(weight, source.personal and needs != "genres")
    wanted = {"distances": Ild, "genres": Taste}.get(needs, object)
    if source.known is None or isinstance(source.known, wanted):
        return source
    also = ", or your own Vectors or Distances" if needs == "distances" else ""
    raise UnalikeError(
        f"The method {method!r} cannot use the metric {source.name!r}. It can use: "
        f"{', '.join(usable) or 'genres'}{also}. The methods 'swap' and 'ecdf' take any."
    )


def _rule_column(values: Values) -> Column:
    labels: Labels = values.data.take(values.rows)
    return Column(labels.starts, labels.codes, labels.code)


def _item_column(catalog: Catalog, name: str) -> str | None:
    """The item column that `name` means, in any of its usual spellings."""
    columns = {spelling(column): column for column in catalog.column_names}
    for role in columns.keys() & ROLES.keys():
        columns = {alias: role for group in ROLES[role] for alias in group} | columns
    if "authors" in columns:
        columns.setdefault("author", columns["authors"])
    return matching(name, catalog.column_names) or columns.get(spelling(name))

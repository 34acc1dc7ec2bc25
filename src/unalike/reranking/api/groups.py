"""Builds the rules for `rerank` from its `groups`. It runs on every request, and avoids polars."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from unalike.catalog.cells import cells_of, labels_of, one_each
from unalike.errors import UnalikeError, check_choice
from unalike.reranking.options import OPTIONS
from unalike.reranking.rules.rulebook import Rulebook, make_rulebook
from unalike.reranking.rules.table import (
    RULE_OPTIONS,
    Column,
    Rule,
    RuleTable,
    rules_in,
)
from unalike.runtime.arrays import Array, frozen

_UNNAMED = ""  # The name of `groups` when it is one column.
_BOOLEANS = {"false": 0, "true": 1}
_known_rules: dict[str, tuple[Rule, ...]] = {}


def rules_for_groups(groups: Any, limits: tuple[Any, ...], strict: bool, size: int) -> Rulebook:
    """`limits` has the value of each of `RULE_OPTIONS`."""
    named = isinstance(groups, dict) or hasattr(type(groups), "columns")
    rules = _checked_rules(limits, named)
    if groups is None or not rules:
        raise UnalikeError(
            "Give both `groups` and a rule for them: `max_per`, `min_per` or `apart`."
        )
    columns = {}
    for rule in rules:
        if rule.column not in columns:
            if named and rule.column not in groups:
                check_choice("group", rule.column, list(getattr(groups, "columns", groups)))
            columns[rule.column] = column_of(groups[rule.column] if named else groups, size)
    if len(columns) > 1 or any(rule.value is not None for rule in rules):
        return make_rulebook(rules, columns, strict)
    [(starts, values, _)] = columns.values()
    rows = _rows_for_any_column(rules)
    table = RuleTable(frozen(starts, np.int64)[np.newaxis], frozen(values, np.int64), rows, strict)
    return Rulebook(rules, table)


@lru_cache(256)
def _rows_for_any_column(rules: tuple[Rule, ...]) -> Array:
    """Cache the encoded rules. Rules that name no value do not depend on the request's labels."""
    return make_rulebook(rules, {rules[0].column: column_of([], 0)}, False).table.rules


def column_of(labels: Any, size: int) -> Column:
    """Encode `labels`, which holds a label, a list of labels or a null for each item."""
    if not hasattr(labels, "__len__") or len(labels) != size:
        raise UnalikeError(f"`groups` must have a label for each of the {size:,} items.")
    if _has_integer_type(labels):
        numbers = labels.to_numpy() if hasattr(labels, "to_numpy") else labels
        if numbers.dtype.kind in "iu" and numbers.ndim == 1:  # Nulls would make it float.
            return Column(one_each(size), numbers, _whole_number)
    encoded = labels_of(cells_of("`groups`", labels, size))
    return Column(encoded.starts, encoded.codes, encoded.code)


def _has_integer_type(labels: Any) -> bool:
    dtype = getattr(labels, "dtype", None)
    if getattr(dtype, "kind", None) in ("i", "u"):  # NumPy and pandas.
        return True
    return type(dtype).__name__.startswith(("Int", "UInt"))  # polars.


def _whole_number(text: str) -> int | None:
    is_whole = text.removeprefix("-").isdecimal() and abs(int(text)) < 2**63
    return int(text) if is_whole else _BOOLEANS.get(text.lower())


def _checked_rules(limits: tuple[Any, ...], named: bool) -> tuple[Rule, ...]:
    """Check and parse the rules, with a cache, since a service repeats the same rules."""
    key = repr((limits, named))
    rules = _known_rules.get(key)
    if rules is None:
        options: dict[str, Mapping[str, Any] | None] = dict.fromkeys(RULE_OPTIONS)
        for name, limit in zip(RULE_OPTIONS, limits, strict=True):
            if limit is not None:
                options[name] = limit if named else {_UNNAMED: limit}
                OPTIONS[name].check(name, options[name])
        if len(_known_rules) > 256:
            _known_rules.clear()
        rules = _known_rules[key] = rules_in(options)
    return rules

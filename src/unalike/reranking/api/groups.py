"""Makes rules from the caller's own labels, quickly enough for a request, and with no polars."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from unalike.errors import UnalikeError, check_choice
from unalike.reranking.options import OPTIONS
from unalike.reranking.rules.rulebook import Rulebook, make_rulebook
from unalike.reranking.rules.table import (
    ABSENT,
    NO_VALUE,
    RULE_OPTIONS,
    Column,
    Rule,
    RuleTable,
    rules_in,
    text_of,
)
from unalike.runtime.arrays import Array, as_list, frozen

_NO_LABEL = ("None", "nan", "<NA>", "")
_UNNAMED = ""  # The name of `groups` when it is one column.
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
    """Rules that name no value are the same numbers in every request."""
    return make_rulebook(rules, {rules[0].column: column_of([], 0)}, False).table.rules


def column_of(labels: Any, size: int) -> Column:
    """From a label, a list of labels or nothing for each item."""
    if not hasattr(labels, "__len__") or len(labels) != size:
        raise UnalikeError(f"`groups` must have a label for each of the {size:,} items.")
    dtype = getattr(labels, "dtype", None)  # NumPy's and pandas' have a kind, and polars' has not.
    if getattr(dtype, "kind", None) in ("i", "u") or type(dtype).__name__.startswith(
        ("Int", "UInt")
    ):
        numbers = labels.to_numpy() if hasattr(labels, "to_numpy") else labels
        if numbers.dtype.kind in "iu" and numbers.ndim == 1:  # Else some are missing.
            return Column(_one_each(size), numbers, _whole_number)
    if dtype is not None:
        labels = labels.tolist() if hasattr(type(labels), "tolist") else labels.to_list()
    first_rows: dict[Any, int] = {}
    try:
        values = np.fromiter(map(first_rows.setdefault, labels, count()), np.int64, size)
    except TypeError:
        return _several_each(labels)
    kinds = set(map(type, first_rows)) - {type(None)}
    if kinds == {int}:
        return _one_at_most(values, first_rows, _whole_number)
    if kinds == {str}:
        return _one_at_most(values, first_rows, str)
    if any(issubclass(kind, Iterable) and not issubclass(kind, str) for kind in kinds):
        return _several_each(labels)
    by_text: dict[Any, int] = {}
    renumbered = np.empty(size, np.int64)
    for label, row in first_rows.items():
        renumbered[row] = by_text.setdefault(text_of(label), row)
    return _one_at_most(renumbered[values], by_text, str)


def _one_at_most(values: Array, numbers: dict[Any, int], key_of: Any) -> Column:
    for missing in (None, *_NO_LABEL):
        if missing in numbers:
            values[values == numbers[missing]] = NO_VALUE
    return Column(_one_each(len(values)), values, lambda text: numbers.get(key_of(text), ABSENT))


def _several_each(labels: Iterable[Any]) -> Column:
    numbers: dict[str, int] = {}
    starts = [0]
    values: list[int] = []
    for own in labels:
        for label in own if type(own) is list else as_list(own):
            text = label if type(label) is str else text_of(label)
            number = numbers.setdefault(text, len(numbers))
            if text not in _NO_LABEL and number not in values[starts[-1] :]:
                values.append(number)
        starts.append(len(values))
    return Column(np.array(starts), np.array(values), lambda text: numbers.get(text, ABSENT))


def _whole_number(text: str) -> int:
    is_whole = text.removeprefix("-").isdecimal() and abs(int(text)) < 2**63
    return int(text) if is_whole else ABSENT


@lru_cache(64)
def _one_each(size: int) -> Array:
    return frozen(np.arange(size + 1), np.int64)


def _checked_rules(limits: tuple[Any, ...], named: bool) -> tuple[Rule, ...]:
    """A service asks for the same rules again and again, so they are checked once."""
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

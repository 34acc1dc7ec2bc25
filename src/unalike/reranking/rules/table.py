"""Encodes the rules, and the items' values in the columns that they name, as arrays for kernels."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from unalike.reranking.option_types import EVERY_OTHER
from unalike.runtime.arrays import Array

# In the order of their priority.
RULE_OPTIONS = ("max_per", "min_per", "apart")
CAP, MINIMUM, APART = range(3)

KIND, LIMIT, COLUMN, VALUE = range(4)  # The fields of a row of `RuleTable.rules`.
NO_VALUE = int(np.iinfo(np.int64).min)  # For an item, no value. For a rule, every value.
ABSENT = NO_VALUE + 1  # A value that no item has.


class Column(NamedTuple):
    """A column as numbers. Item i has the distinct values `values[starts[i] : starts[i + 1]]`."""

    starts: Array
    values: Array
    number_of: Callable[[str], int | None]  # Finds a value's number, given its `text_of`.


class Rule(NamedTuple):
    kind: int
    limit: int
    column: str
    value: str | None  # None means every value that has no rule of its own.

    def __str__(self) -> str:
        limit = self.limit if self.value is None else {self.value: self.limit}
        return f"{RULE_OPTIONS[self.kind]}={ {self.column: limit} if self.column else limit }"


class RuleTable(NamedTuple):
    starts: Array  # For each column, where each item's values start.
    values: Array
    rules: Array  # A row for each rule: KIND, LIMIT, COLUMN and VALUE.
    strict: bool


def rules_in(options: Mapping[str, Any]) -> tuple[Rule, ...]:
    """The rules in checked options, by priority. A value's own rule precedes its column's rule."""
    from unalike.catalog.cells import text_of  # Imported here so that `rerank` starts quickly.

    rules = []
    for kind, option in enumerate(RULE_OPTIONS):
        for column, limits in (options[option] or {}).items():
            if not isinstance(limits, Mapping):
                limits = {EVERY_OTHER: limits}
            by_text = {text_of(value): int(limit) for value, limit in limits.items()}
            for_others = by_text.pop(EVERY_OTHER, None)
            rules += [Rule(kind, limit, column, value) for value, limit in by_text.items()]
            if for_others is not None:
                rules.append(Rule(kind, for_others, column, None))
    return tuple(rules)

"""The rules as numbers: what each one asks, and each item's values in the columns that it names."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from unalike.reranking.option_types import EVERY_OTHER
from unalike.runtime.arrays import Array

# In the order of their priority.
RULE_OPTIONS = ("max_per", "min_per", "apart")
CAP, MINIMUM, APART = range(3)

KIND, LIMIT, COLUMN, VALUE = range(4)
NO_VALUE = int(np.iinfo(np.int64).min)  # An item's lack of a value, and a rule for every value.
ABSENT = NO_VALUE + 1  # A value that no item has.


class Column(NamedTuple):
    """Each item's distinct values, as numbers, lie between two `starts`."""

    starts: Array
    values: Array
    number_of: Callable[[str], int]  # From a value's `text_of`.


class Rule(NamedTuple):
    kind: int
    limit: int
    column: str
    value: str | None  # None for every value that has no rule of its own.

    def __str__(self) -> str:
        limit = self.limit if self.value is None else {self.value: self.limit}
        return f"{RULE_OPTIONS[self.kind]}={ {self.column: limit} if self.column else limit }"


class RuleTable(NamedTuple):
    starts: Array  # For each column, where each item's values start.
    values: Array
    rules: Array  # A row for each rule: KIND, LIMIT, COLUMN and VALUE.
    strict: bool


def rules_in(options: Mapping[str, Any]) -> tuple[Rule, ...]:
    """From checked options, in order of priority. A value's rule comes before its column's."""
    from unalike.catalog.cells import text_of  # A search with no rules starts sooner without it.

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

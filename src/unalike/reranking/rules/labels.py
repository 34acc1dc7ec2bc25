"""Numbers the labels of one list's candidates from 0, so that no array has the catalog's size.

A *label* is one value under one rule. If the brand "acme" is both capped and kept apart, its items
have two labels.
"""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import Draft
from unalike.reranking.rules.table import COLUMN, KIND, NO_VALUE, VALUE, RuleTable
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper

_OUTSIDE_TOP = 0  # The label of candidates outside the top k, which makes the quota a minimum.
_GOLDEN = -0x61C8864680B583EB  # 2⁶⁴/φ, the multiplier of Fibonacci hashing.


class Labels(NamedTuple):
    starts: Array  # For each candidate, where its labels start in `labels`.
    labels: Array
    rule_of: Array  # For each label, its rule. The quota is numbered after the table's last rule.
    holders: Array  # For each label, how many candidates have it, apart from shown and pinned ones.


@helper
def label_candidates(table: RuleTable, draft: Draft) -> Labels:
    n_values = _count_values(table, draft.items)
    most_labels = min(3, len(table.rules)) * n_values + 1
    found = Labels(
        np.empty(len(draft.items) + 1, np.uint32),
        np.empty(most_labels + len(draft.items), np.uint32),
        np.empty(most_labels, np.uint32),
        np.empty(most_labels, np.int64),
    )
    seen = np.empty((n_values, 2), np.int64)
    first_labels = np.empty(n_values + 1, np.uint32)
    n_labels = _label(table, draft, found, new_buckets(n_values), seen, first_labels)
    return Labels(found.starts, found.labels, found.rule_of[:n_labels], found.holders[:n_labels])


@helper
def new_buckets(n_keys: int) -> Array:
    """An empty hash table for linear probing. A bucket holds 1 + a key's index, or 0 if empty."""
    size = 16
    while size < 2 * n_keys:
        size *= 2
    return np.zeros(size, np.uint32)


@inner_helper
def scrambled(key: int) -> int:
    product = np.int64(key) * _GOLDEN
    return product ^ (product >> 32)  # type: ignore[return-value]


@inner_helper
def _count_values(table: RuleTable, items: Array) -> int:
    count = 0
    for column in range(len(table.starts)):
        for candidate in range(len(items)):
            item = np.uint32(items[candidate])
            count += table.starts[column, item + 1] - table.starts[column, item]
    return count


@inner_helper
def _label(
    table: RuleTable, draft: Draft, found: Labels, buckets: Array, seen: Array, first_labels: Array
) -> int:
    """Fill `found`, and return the number of labels.

    `seen` receives each distinct pair of value and column. The labels of the n-th pair run from
    `first_labels[n]` to `first_labels[n + 1]`.
    """
    starts, labels, rule_of, holders = found
    rule_of[_OUTSIDE_TOP] = len(table.rules)
    holders[_OUTSIDE_TOP] = 0
    first_labels[0] = _OUTSIDE_TOP + 1
    mask = len(buckets) - 1
    n_seen = 0
    n_entries = 0
    for candidate in range(len(draft.items)):
        starts[candidate] = n_entries
        item = np.uint32(draft.items[candidate])
        is_open = not draft.taken[candidate]
        for column in range(len(table.starts)):
            for entry in range(table.starts[column, item], table.starts[column, item + 1]):
                value = table.values[np.uint64(entry)]
                bucket = scrambled(value + column) & mask
                known = np.int64(buckets[bucket]) - 1
                while known >= 0 and (seen[known, 0] != value or seen[known, 1] != column):
                    bucket = (bucket + 1) & mask
                    known = np.int64(buckets[bucket]) - 1
                if known < 0:
                    known = np.int64(n_seen)
                    n_seen += 1
                    buckets[bucket] = n_seen
                    seen[known, 0] = value
                    seen[known, 1] = column
                    first = first_labels[known]
                    first_labels[n_seen] = _add_labels(table.rules, column, value, found, first)
                for label in range(first_labels[known], first_labels[known + 1]):
                    labels[np.uint64(n_entries)] = label
                    holders[label] += is_open
                    n_entries += 1
        if draft.has_quota and is_open and candidate >= draft.top:
            labels[n_entries] = _OUTSIDE_TOP
            holders[_OUTSIDE_TOP] += 1
            n_entries += 1
    starts[len(draft.items)] = n_entries
    return int(first_labels[n_seen])


@inner_helper
def _add_labels(rules: Array, column: int, value: int, found: Labels, first: int) -> int:
    """Give a value one label for each kind of rule that covers it. Returns the next free label.

    Where a value's own rule and its column's rule are of the same kind, the first one applies.
    """
    stop = np.int64(first)
    last_kind = -1
    for rule in range(len(rules) if value != NO_VALUE else 0):
        covers = rules[rule, VALUE] == value or rules[rule, VALUE] == NO_VALUE
        if covers and rules[rule, COLUMN] == column and rules[rule, KIND] != last_kind:
            last_kind = rules[rule, KIND]
            found.rule_of[stop] = rule
            found.holders[stop] = 0
            stop += 1
    return int(stop)

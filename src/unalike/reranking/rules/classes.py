"""Candidates with the same labels are one *class*, and a search need try only one of them."""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import NONE
from unalike.reranking.rules.labels import new_buckets, scrambled
from unalike.reranking.rules.ledger import OFF, Ledger, holds, lacking
from unalike.reranking.rules.table import CAP, MINIMUM
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper


class Classes(NamedTuple):
    """They are numbered by the relevance of their first members."""

    class_of: Array  # For each open candidate,
    next_member: Array  # with the next of its class, or `NONE`.
    first_member: Array  # For each class,
    left: Array  # with how many of its members are not in the list.
    shares: Array  # For each of a first member's labels: 1 over its number of labels of that rule.


@helper
def classify(ledger: Ledger, taken: Array) -> Classes:
    """Of the first `len(taken)` candidates, while the list has only its pins."""
    size = len(taken)
    if size:
        _drop_idle_labels(ledger)
    class_of = np.empty(size, np.int64)
    next_member = np.empty(size, np.int64)
    first_member = np.empty(size, np.int64)
    last_member = np.empty(size, np.int64)
    left = np.empty(size, np.int64)
    shares = np.empty(ledger.starts[size])
    signatures = np.empty(size, np.int64)
    buckets = new_buckets(size)
    mask = len(buckets) - 1
    n_classes = 0
    for candidate in range(size):
        if taken[candidate]:
            continue
        signature = _signature(ledger, candidate)
        bucket = signature & mask
        while buckets[bucket] and signatures[buckets[bucket] - 1] != signature:
            bucket = (bucket + 1) & mask
        if buckets[bucket]:
            group = np.int64(buckets[bucket]) - 1
            next_member[last_member[group]] = candidate
        else:
            group = np.int64(n_classes)
            n_classes += 1
            buckets[bucket] = n_classes
            signatures[group] = signature
            first_member[group] = candidate
            left[group] = 0
            _share_out(ledger, candidate, shares)
        class_of[candidate] = group
        next_member[candidate] = NONE
        last_member[group] = candidate
        left[group] += 1
    return Classes(class_of, next_member, first_member[:n_classes], left, shares)


@inner_helper
def first_open_member(classes: Classes, group: int, taken: Array) -> int:
    member = classes.first_member[group]
    while taken[member]:
        member = classes.next_member[member]
    return int(member)


@inner_helper
def dominates(ledger: Ledger, candidate: int, other: int) -> bool:
    """Whether, but for `apart`, a valid list would stay so with `candidate` in place of `other`."""
    for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
        label = ledger.labels[entry]
        rule = ledger.rule_of[label]
        is_capped = ledger.kinds[rule] == CAP and ledger.allowed[rule] != OFF
        if is_capped and not holds(ledger, other, label):
            return False
    for entry in range(ledger.starts[other], ledger.starts[other + 1]):
        label = ledger.labels[entry]
        if lacking(ledger, ledger.rule_of[label]) > 0 and not holds(ledger, candidate, label):
            return False
    return True


@inner_helper
def _drop_idle_labels(ledger: Ledger) -> None:
    """A label that too few candidates have can never cost anything, and would split classes."""
    n_kept = 0
    for candidate in range(len(ledger.starts) - 1):
        first = ledger.starts[candidate]
        ledger.starts[candidate] = n_kept
        for entry in range(first, ledger.starts[candidate + 1]):
            label = ledger.labels[entry]
            rule = ledger.rule_of[label]
            harmless = ledger.limits[rule] if ledger.kinds[rule] == CAP else 1
            most = ledger.holders[label] + ledger.counts[label]
            if ledger.kinds[rule] == MINIMUM or most > harmless:
                ledger.labels[n_kept] = label
                n_kept += 1
    ledger.starts[-1] = n_kept


@inner_helper
def _signature(ledger: Ledger, candidate: int) -> int:
    """64 bits that stand for a set of labels."""
    signature = np.int64(0)
    for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
        signature += scrambled(scrambled(np.int64(ledger.labels[entry]) + 1))  # type: ignore[arg-type]
    return signature  # type: ignore[return-value]


@inner_helper
def _share_out(ledger: Ledger, candidate: int, shares: Array) -> None:
    first = ledger.starts[candidate]
    stop = ledger.starts[candidate + 1]
    for entry in range(first, stop):
        rule = ledger.rule_of[ledger.labels[entry]]
        n_of_rule = 0
        for other in range(first, stop):
            n_of_rule += ledger.rule_of[ledger.labels[other]] == rule
        shares[entry] = 1 / n_of_rule

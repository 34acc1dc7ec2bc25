"""Groups the candidates into equivalence classes, to break symmetry in the search.

Candidates with the same labels form a *class*. They are interchangeable as far as the rules go, so
the search tries only one member of each. Variables call a class `group`, since `class` is reserved.
"""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import NONE
from unalike.reranking.rules.labels import new_buckets, scrambled
from unalike.reranking.rules.ledger import OFF, Ledger, holds, lacking
from unalike.reranking.rules.table import CAP, MINIMUM
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper


class Classes(NamedTuple):
    """The classes of one list's candidates, numbered by the relevance of their first members."""

    class_of: Array  # For each candidate that is not taken, its class.
    next_member: Array  # For each such candidate, the next one in its class, or `NONE`.
    first_member: Array  # For each class, its most relevant member.
    left: Array  # For each class, how many of its members are not in the list.
    shares: Array  # For each label of a first member, 1 / its number of labels under that rule.


@helper
def classify(ledger: Ledger, taken: Array) -> Classes:
    """Classify the first `len(taken)` candidates. The list must hold only its pins."""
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
    """Whether replacing `other` by `candidate` keeps any valid list valid, ignoring `apart`."""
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
    """Remove labels that are too rare to break a rule, since they needlessly split classes."""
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
    """A 64-bit hash of a candidate's labels, which does not depend on their order."""
    signature = np.int64(0)
    for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
        signature += scrambled(scrambled(np.int64(ledger.labels[entry]) + 1))  # type: ignore[arg-type]
    return signature  # type: ignore[return-value]


@inner_helper
def _share_out(ledger: Ledger, candidate: int, shares: Array) -> None:
    """Split a candidate evenly among its labels under each rule, for bounds.py."""
    first = ledger.starts[candidate]
    stop = ledger.starts[candidate + 1]
    for entry in range(first, stop):
        rule = ledger.rule_of[ledger.labels[entry]]
        n_of_rule = 0
        for other in range(first, stop):
            n_of_rule += ledger.rule_of[ledger.labels[other]] == rule
        shares[entry] = 1 / n_of_rule

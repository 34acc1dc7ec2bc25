"""Builds a `Rulebook`, which holds the rules as objects for messages and as arrays for kernels."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numba
import numpy as np

from unalike.reranking.kernel.draft import Draft
from unalike.reranking.rules.gate import admit, close_barred, open_gate
from unalike.reranking.rules.giving_way import make_feasible, without_capped_pins
from unalike.reranking.rules.ledger import open_ledger
from unalike.reranking.rules.search import find_witness, open_search
from unalike.reranking.rules.table import ABSENT, NO_VALUE, Column, Rule, RuleTable
from unalike.runtime.arrays import frozen
from unalike.runtime.shared import link

_LARGEST_LIMIT = 2**30


class Rulebook(NamedTuple):
    rules: tuple[Rule, ...]
    table: RuleTable


def make_rulebook(rules: tuple[Rule, ...], columns: Mapping[str, Column], strict: bool) -> Rulebook:
    _link_helpers()
    names = list(columns)
    rows = []
    for kind, limit, column, value in rules:
        number = NO_VALUE if value is None else columns[column].number_of(value)
        number = ABSENT if number is None else number
        rows.append((kind, min(limit, _LARGEST_LIMIT), names.index(column), number))

    first, *others = columns.values()
    starts = first.starts[np.newaxis]
    values = first.values
    for other in others:
        starts = np.concatenate([starts, other.starts[np.newaxis] + len(values)])
        values = np.concatenate([values, other.values])
    table = RuleTable(
        frozen(starts, np.int64), frozen(values, np.int64), np.array(rows, np.int64), bool(strict)
    )
    return Rulebook(rules, table)


@cache
def _link_helpers() -> None:
    """Compile or load the shared helpers, as runtime/shared.py requires before a kernel calls them.

    Kernels need them only when they are given a `RuleTable`, so `make_rulebook` calls this.
    """
    if numba.config.DISABLE_JIT:
        return
    wholes = np.zeros(1, np.int64)
    flags = np.zeros(1, np.bool_)
    rows = wholes[np.newaxis]
    items = wholes.astype(np.int32)
    table = numba.typeof(RuleTable(frozen(rows), frozen(wholes), rows, False))
    draft = numba.typeof(Draft(0, items, np.zeros(1), wholes, flags, wholes, 0, False, 0))
    mask = numba.typeof(flags)

    ledger = link(open_ledger, table, draft)
    search = link(open_search, ledger, mask)
    link(find_witness, search, numba.typeof(wholes), numba.int64)
    link(make_feasible, ledger, draft)
    link(without_capped_pins, ledger, draft)
    gate = link(open_gate, ledger, draft)
    link(close_barred, gate, numba.int64, mask)
    link(admit, gate, numba.int64, numba.int64)

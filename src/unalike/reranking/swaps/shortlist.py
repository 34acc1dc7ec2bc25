"""Selects the few candidates that the search considers, which keeps it fast for any pool size.

They are the most relevant candidates, and those that add unusually much diversity for their rank.
The second group is a k-skyband: few other candidates beat its members on both counts.
"""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import Draft
from unalike.reranking.rules.ledger import Ledger, fits
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper

_FEWEST_RIVALS, _MOST_RIVALS = 6, 16
_SHORTEST_HEAD = 20


class Shortlist(NamedTuple):
    """The shortlisted candidates in order of relevance, followed by the list's fixed items.

    Fixed items are those that the search may not swap out. They have no entry in `worth`.
    """

    candidates: Array
    items: Array
    worth: Array
    members: Array  # The list, as positions in the shortlist, with the movable members first.


@helper
def shortlist_of(
    draft: Draft, ledger: Ledger | None, listed: Array, n_movable: int, worth: Array, gains: Array
) -> Shortlist:
    """Build the shortlist. `listed` holds the movable members in order, then the fixed items.

    The *head*, two candidates for each movable slot, is taken by relevance alone. A later candidate
    is taken if its gain beats the smallest of the `n_rivals` largest gains so far.

    A candidate that a cap currently excludes can replace only certain members. Such candidates have
    their own head and rivals, so that they do not crowd out the others.
    """
    chosen = np.empty(len(worth) + len(listed), np.int64)
    members = np.empty(len(listed), np.int64)
    n_rivals = min(max(n_movable, _FEWEST_RIVALS), _MOST_RIVALS)
    rivals = np.empty((2, n_rivals))  # The largest gains so far, ascending, for each group.
    heads = np.empty(2, np.int64)
    for group in range(2):
        heads[group] = max(2 * n_movable, _SHORTEST_HEAD)
        for rank in range(n_rivals):
            rivals[group, rank] = -np.inf
    first = draft.top if draft.has_quota else 0
    size = 0
    n_members = 0
    for candidate in range(len(worth)):
        if n_members < n_movable and listed[n_members] == candidate:
            members[n_members] = size
            n_members += 1
        elif candidate < first or draft.taken[candidate]:
            continue
        else:
            group = 0 if ledger is None else int(not fits(ledger, candidate))  # 1 if capped.
            if gains[candidate] > rivals[group, 0]:
                _replace_least(rivals[group], gains[candidate])
            elif heads[group] <= 0:
                continue
            heads[group] -= 1
        chosen[size] = candidate
        size += 1

    chosen_worth = np.empty(size)
    for position in range(size):
        chosen_worth[position] = worth[chosen[position]]
    for member in range(n_movable, len(listed)):
        members[member] = size
        chosen[size] = listed[member]
        size += 1
    items = np.empty(size, np.int32)
    for position in range(size):
        items[position] = draft.items[chosen[position]]
    return Shortlist(chosen[:size], items, chosen_worth, members)


@inner_helper
def _replace_least(rivals: Array, gain: float) -> None:
    rank = 0
    while rank + 1 < len(rivals) and rivals[rank + 1] < gain:
        rivals[rank] = rivals[rank + 1]
        rank += 1
    rivals[rank] = gain

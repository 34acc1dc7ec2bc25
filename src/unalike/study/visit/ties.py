"""Finds the lists of a page that come from different conditions and hold the same items."""

from collections.abc import Sequence

from unalike.study.visit.recommenders import FIXED
from unalike.study.visit.records import ShownList

_ORDERING_OPTIONS = ("placement", "apart", "pinned")


def tied_slots(lists: Sequence[ShownList]) -> list[list[int]]:
    """For each list, return the slots of the lists in its tie (itself included), or none.

    If the conditions vary the order of items, lists tie only when their order is the same too.
    """
    key_of = tuple if _is_about_order(lists) else frozenset
    keys = [key_of(shown.items) for shown in lists]
    alike = [[slot for slot, other in enumerate(keys) if other == key] for key in keys]
    return [slots if len({lists[slot].condition for slot in slots}) > 1 else [] for slots in alike]


def tied_conditions(lists: Sequence[ShownList], slot: int) -> list[str]:
    """The other conditions that gave the list in this slot."""
    conditions = {lists[other].condition for other in tied_slots(lists)[slot]}
    return sorted(map(str, conditions - {lists[slot].condition}))


def _is_about_order(lists: Sequence[ShownList]) -> bool:
    """Whether order matters: the lists are fixed, or differ in an option that orders items."""
    if any("pool_size" not in s.options or s.options.get("recommender") == FIXED for s in lists):
        return True
    orderings = {
        repr([shown.options.get(name) or "none" for name in _ORDERING_OPTIONS]) for shown in lists
    }
    return len(orderings) > 1

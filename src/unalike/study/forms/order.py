"""The order in which one participant sees questions, rows or options."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

Key = TypeVar("Key")


def shuffled(keys: Sequence[Key], seed: str, anchored: Collection[Key] = ()) -> list[Key]:
    """Shuffle all but the `anchored` keys. Sorting by hash is stable across NumPy's versions."""
    free = [key for key in keys if key not in anchored]
    drawn = iter(sorted(free, key=lambda key: hashlib.sha256(f"{seed}:{key}".encode()).digest()))
    return [key if key in anchored else next(drawn) for key in keys]


def with_follow_ups(order: Sequence[Key], sources: Mapping[Key, Collection[Key]]) -> list[Key]:
    """Insert each follow-up after the last question that it depends on and earlier follow-ups."""
    placed = list(order)
    for follow_up, its_sources in sources.items():
        place = 1 + max(map(placed.index, its_sources))
        while place < len(placed) and placed[place] in sources:
            place += 1
        placed.insert(place, follow_up)
    return placed

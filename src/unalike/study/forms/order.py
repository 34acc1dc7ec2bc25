"""The order in which one person meets questions, rows or options."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

Key = TypeVar("Key")


def shuffled(keys: Sequence[Key], seed: str, anchored: Collection[Key] = ()) -> list[Key]:
    """The anchored keep their places. Hashes give the same order with any version of NumPy."""
    free = [key for key in keys if key not in anchored]
    drawn = iter(sorted(free, key=lambda key: hashlib.sha256(f"{seed}:{key}".encode()).digest()))
    return [key if key in anchored else next(drawn) for key in keys]


def with_follow_ups(order: Sequence[Key], sources: Mapping[Key, Collection[Key]]) -> list[Key]:
    """Put each follow-up below the last of its sources, and below their earlier follow-ups."""
    placed = list(order)
    for follow_up, its_sources in sources.items():
        place = 1 + max(map(placed.index, its_sources))
        while place < len(placed) and placed[place] in sources:
            place += 1
        placed.insert(place, follow_up)
    return placed

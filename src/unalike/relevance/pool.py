"""The candidate pool of Dokoupil et al. (2024): the most relevant items, and some at random."""

import hashlib
from dataclasses import dataclass

import numpy as np

from unalike.errors import UnalikeError, check_whole
from unalike.runtime.arrays import Array


@dataclass(frozen=True)
class Pool:
    """How `recommend` draws each user's candidates, from the items that they have not seen.

    Args:
        top: How many of the most relevant items to take.
        random: How many of the other items to add at random.
        min_interactions: Only items with at least this many interactions are drawn. The limit is
            lowered if too few items would remain. Without it, lists would gain diversity from
            items that almost nobody knows.
    """

    top: int = 250
    random: int = 250
    min_interactions: int = 10

    def __post_init__(self) -> None:
        check_whole("`top`", self.top, 0)
        check_whole("`random`", self.random, 0)
        check_whole("`min_interactions`", self.min_interactions, 0)
        if self.top + self.random == 0:
            raise UnalikeError("The pool is empty: `top` and `random` are both 0.")


class PoolDrawer:
    """Draws pools from one catalog's items. Equal scores go to the more popular item."""

    def __init__(self, pool: Pool, popularity: Array) -> None:
        self._pool = pool
        self._items = np.argsort(-popularity, kind="stable").astype(np.int32)
        self._places = np.argsort(self._items)
        self._negated_counts = -popularity[self._items]

    def draw(self, scores: Array, seen: Array, seed: int, user: object) -> Array:
        """Draw one user's candidates. The random numbers depend only on the seed and the id."""
        eligible = self.eligible(seen)
        top, random = self._pool.top, self._pool.random
        if len(eligible) <= top + random:
            return eligible
        chosen = _highest(scores[eligible], top)
        rest = np.flatnonzero(~chosen)
        digest = hashlib.blake2b(f"{seed}:{user}".encode(), digest_size=16).digest()
        generator = np.random.default_rng(int.from_bytes(digest))
        chosen[generator.choice(rest, random, replace=False, shuffle=False)] = True
        return eligible[chosen]

    def eligible(self, seen: Array) -> Array:
        """List the unseen items that have enough interactions, the most popular first."""
        unseen = np.ones(len(self._items), bool)
        unseen[self._places[seen]] = False
        size = self._pool.top + self._pool.random
        enough = np.flatnonzero(unseen[: size + len(seen)])[:size]
        if len(enough) == 0:
            return self._items[:0]
        floor = min(self._pool.min_interactions, -self._negated_counts[enough[-1]])
        end = np.searchsorted(self._negated_counts, -floor, side="right")
        return self._items[:end][unseen[:end]]


def _highest(scores: Array, count: int) -> Array:
    """A mask of the `count` highest scores, with ties going to the earlier."""
    if count == 0:
        return np.zeros(len(scores), bool)
    cut = np.partition(scores, -count)[-count]
    mask: Array = scores > cut
    mask[np.flatnonzero(scores == cut)[: count - np.count_nonzero(mask)]] = True
    return mask

"""Places the diverse items of a list that was made elsewhere."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Real
from typing import TypeVar

import numpy as np

from unalike.errors import UnalikeError
from unalike.reranking.kernel.placement import placed_order
from unalike.reranking.options import OPTIONS

Item = TypeVar("Item")


def place(
    items: Iterable[Item], diverse_mask: Iterable[object], placement: str, seed: int = 0
) -> list[Item]:
    """Reorder a list, keeping the order among its diverse items and among the others.

    Args:
        items: The list, of anything.
        diverse_mask: True or False for each item: whether it is one of the diverse.
        placement: Where the m diverse items of the n go: to the `top`, the `bottom`, the `middle`
            (after ⌊(n − m)/2⌋ others), `dispersed` (to the ranks ⌊j·n/m⌋) or to `random` ranks.
            `none` leaves the order as it is.
        seed: The seed of `random`. The default is 0.

    Returns:
        A new list of the same items.
    """
    OPTIONS["placement"].check("placement", placement)
    OPTIONS["seed"].check("seed", seed)
    listed = list(items)
    flags = list(diverse_mask)
    if len(listed) != len(flags):
        raise UnalikeError(f"There are {len(listed)} items but {len(flags)} values in the mask.")
    if any(not isinstance(flag, Real | np.bool_) or flag not in (0, 1) for flag in flags):
        raise UnalikeError("The mask must hold True or False for each item.")
    ranks = np.arange(1, len(listed) + 1)
    order = placed_order(ranks, np.zeros_like(ranks), np.array(flags, bool), placement, seed)
    return [listed[position] for position in order]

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
    """Move a list's diverse items to the ranks that a placement names.

    The diverse items keep their relative order, and so do the others.

    Args:
        items: The list, whose items may be of any type.
        diverse_mask: True or False for each item, which says whether it is a diverse item.
        placement: Where to put the m diverse items in a list of n: `top`, `bottom`, `middle` (after
            ⌊(n − m)/2⌋ other items), `dispersed` (at the ranks ⌊j·n/m⌋ for j from 1 to m) or
            `random`. `none` leaves the order unchanged.
        seed: The seed for `random`. The default is 0.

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

"""How to make a list, checked and ready to run on arrays."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.reranking import greedy
from unalike.reranking.caps import Caps
from unalike.reranking.given import Given
from unalike.reranking.methods import METHODS
from unalike.reranking.methods.ecdf import default_alpha
from unalike.reranking.placement import PLACEMENTS, placed_order
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import interpreted

_LONGEST_LIST = 10_000
_ENDLESS = 2**31 - 1


class Picks(NamedTuple):
    """Lists laid end to end. A pinned item that is no candidate has the row −1."""

    lists: Array
    rows: Array
    items: Array
    rank: Array
    kind: Array

    @property
    def diverse(self) -> Array:
        mask: Array = self.kind == greedy.DIVERSE
        return mask


@dataclass(frozen=True)
class Procedure:
    """How to make a list, by whatever metric."""

    k: int
    alpha: float | None
    method: str
    placement: str = "none"
    diverse_items: int | None = None
    window: int | None = None
    seed: int = 0
    raw_scores: bool = False

    def __post_init__(self) -> None:
        check_whole("k", self.k, 1)
        if self.alpha is not None:
            check_share("alpha", self.alpha)
        check_choice("method", self.method, METHODS)
        check_choice("placement", self.placement, PLACEMENTS)
        check_whole("seed", self.seed, 0)
        if self.window is not None:
            check_whole("window", self.window, 1)
            if self.method != "ssd":
                raise UnalikeError("A window applies only to the method 'ssd'.")
        if self.diverse_items is not None:
            check_whole("The number of diverse items", self.diverse_items, 0)
            if self.diverse_items > self.k:
                raise UnalikeError(
                    f"{self.diverse_items} diverse items do not fit a list of k = {self.k}."
                )

    def alpha_for(self, candidates: int | None = None) -> float:
        """NaN where it depends on a number of candidates that is not given."""
        if self.alpha is not None or self.method != "ecdf":
            return 0.5 if self.alpha is None else float(self.alpha)
        return np.nan if candidates is None else default_alpha(candidates)

    def run(
        self,
        scorer: Any,
        offsets: Array,
        items: Array,
        scores: Array,
        caps: Caps | None = None,
        given: Given | None = None,
    ) -> Array:
        """The fields of `Picks`, for a list of each stretch of candidates between two offsets."""
        chooser, _, most_candidates = METHODS[self.method]
        if most_candidates and np.diff(offsets).max(initial=0) > most_candidates:
            raise UnalikeError(
                f"{self.method} compares all pairs of a list's candidates, and takes at most "
                f"{most_candidates:,}. Keep the most relevant, or use another method."
            )
        if self.k > _LONGEST_LIST < np.diff(offsets).max(initial=0):
            raise UnalikeError(f"A list may have at most {_LONGEST_LIST:,} items. Lower k.")
        settled = 0 if given is None else int(np.diff(given.offsets).max(initial=0))
        k, n_lists = int(min(self.k, len(items) + settled)), len(offsets) - 1
        entries = np.empty((5, min(n_lists * k, len(items) + n_lists * settled)), np.int64)
        window = _ENDLESS if self.window is None else int(min(self.window, _ENDLESS))
        written = (greedy.select if isinstance(scorer, tuple) else interpreted(greedy.select))(
            chooser(
                scorer, self.alpha_for(), self.raw_scores, window, min(k, _LONGEST_LIST) + settled
            ),
            frozen(offsets, np.int64),
            frozen(items, np.int32),
            frozen(scores, np.float64),
            k,
            greedy.UNRESTRICTED if self.diverse_items is None else int(min(self.diverse_items, k)),
            caps and caps.fresh(),
            given,
            entries,
        )
        entries = entries[:, :written]
        if self.placement != "none":
            free = np.flatnonzero(entries[greedy.KIND] != greedy.PINNED)
            own = Picks(*entries.take(free, axis=1))
            order = placed_order(own.items, own.lists, own.diverse, self.placement, self.seed)
            for field in (greedy.ROW, greedy.ITEM, greedy.KIND):
                entries[field, free] = own[field][order]
        return entries

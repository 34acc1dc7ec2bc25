"""Diversifies one list at a time."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import PADDING, find_items
from unalike.diversity.calibration import Taste
from unalike.errors import UnalikeError
from unalike.reranking.arrays import checked_scores
from unalike.reranking.given import Pinned, given_for_one, make_pins
from unalike.reranking.recipe import ListOptions, make_recipe
from unalike.runtime.arrays import Array
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices


class Diversifier:
    """Re-ranks one request's candidates. Build it once, then call it from any thread.

    Args:
        k: The length of a list (8).
        metric: A name, a perception model's file, `Vectors`, `Distances`, or a function of a list
            of ids. By default `binomial`, or else the first that method and catalog support.
        alpha: From 0, relevance only, to 1, diversity only. By default 55/(55 + candidates) for
            `ecdf`, and 0.5 for the other methods.
        method: `ecdf` (Greedy_Div), `mmr`, `msd`, `dpp`, `ssd`, `cover`, `xquad` or `calibrated`.
        placement: Where the diverse items go; see `place`.
        diverse_items: Keep the k − M most relevant items and pick M from outside the top k.
            The defaults are then `genres`, alpha 0.5 and `dispersed`.
        personal_weight: For `binomial`, how much the user's own genre shares count, from 0 to 1.
        window: For `ssd`, how many of the latest picks count. By default all.
        max_per: The most items with one value of an item column, such as `{"author": 1}`.
        pinned: Ids for the first ranks, or a rank for each id.
        seed: For whatever is random.
    """

    def __init__(self, catalog: Catalog | PathLike, **options: Unpack[ListOptions]) -> None:
        self.catalog = as_catalog(catalog)
        self._options, self._has_warned = options, False
        self._recipe = make_recipe(self.catalog, options)
        # So that the first request is as quick as the rest.
        self.catalog.item_ids.warm()
        if self._recipe.metric.personal:
            self.catalog.user_ids.warm()
        self([], [], history=[])

    def __repr__(self) -> str:
        return f"<Diversifier: {self._recipe}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Build it anew in another process, from the catalog's own files."""
        return partial(type(self), **self._options), (self.catalog,)

    def __call__(
        self,
        candidate_ids: Iterable[Any],
        candidate_scores: ArrayLike,
        *,
        user_id: Any = None,
        history: Iterable[Any] | None = None,
        shown: Iterable[Any] | None = None,
        pinned: Pinned | None = None,
    ) -> list[Any]:
        """The ids to show, in order.

        A personal weight, `xquad` and `calibrated` go by the `user_id` of a user in the catalog,
        or the ids in `history`. `shown` are the ids on earlier pages, which this one goes on from.
        Both ignore ids that the catalog lacks. `pinned` takes the place of the diversifier's own.
        """
        recipe, ids = self._recipe, _as_sequence(candidate_ids)
        items = find_items(self.catalog, ids, "candidate_ids", padded=True)
        scores = checked_scores(candidate_scores, len(items))
        if len(items) and items[items.argmin()] == PADDING:
            scores, items = np.where(items < 0, -np.inf, scores), np.maximum(items, 0)
        histories = self._histories(user_id, history) if recipe.metric.personal else None
        pins, given = recipe.pins, None
        if pinned is not None:
            pins = make_pins(
                pinned, partial(find_items, self.catalog, argument="pinned"), recipe.procedure.k
            )
        if shown is not None or pins is not None:
            given = given_for_one(self._known(() if shown is None else shown), pins)
        picks = recipe.run(np.array([0, len(items)]), items, scores, histories, given)
        if pins is None and isinstance(ids, np.ndarray):
            return ids[picks.rows].tolist()  # type: ignore[no-any-return]
        listed = ids.tolist() if isinstance(ids, np.ndarray) else ids
        as_pinned = dict(zip(pins.items.tolist(), pins.ids, strict=True)) if pins else {}
        entries = zip(picks.rows.tolist(), picks.items.tolist(), strict=True)
        return [listed[row] if row >= 0 else as_pinned[item] for row, item in entries]

    def _known(self, ids: Iterable[Any]) -> Array:
        """A person may have met items that are newer than the catalog."""
        try:
            items = self.catalog.item_ids.find(_as_sequence(ids))
        except TypeError as error:
            raise UnalikeError("shown and history must be flat lists of ids.") from error
        known: Array = items[items >= 0]
        return known

    def _histories(self, user_id: Any, history: Iterable[Any] | None) -> csr_array | None:
        if history is not None:
            items = np.unique(self._known(history))
            return csr_array((np.ones(len(items)), items, [0, len(items)]), (1, len(self.catalog)))
        if user_id is not None:
            return self.catalog.histories(self.catalog.user_ids.find([user_id]))
        if not isinstance(self._recipe.metric, Taste):
            raise UnalikeError("With a personal weight, pass user_id or history with each request.")
        if self.catalog.info.n_users and not self._has_warned:
            self._has_warned = True
            notices.warning(
                "With no user_id or history, a list follows its candidates' genres, and not the "
                "person's as in a batch. For a stranger, pass history=[]."
            )
        return None


def _as_sequence(ids: Any) -> list[Any] | Array:
    if hasattr(ids, "__array__"):
        ids = np.asarray(ids)
        if ids.ndim == 1:
            return ids  # type: ignore[no-any-return]
    elif not isinstance(ids, str) and isinstance(ids, Iterable):
        return list(ids)
    raise UnalikeError("Ids must come as a flat list or array.")

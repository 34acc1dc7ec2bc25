"""Diversifies one list at a time."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import find_items, masked_padding
from unalike.diversity.calibration import Taste
from unalike.errors import UnalikeError
from unalike.reranking.api.scores import checked_scores
from unalike.reranking.kernel.pins import Pinned, Pins, settle_one
from unalike.reranking.kernel.selection import NO_ROW, Picks
from unalike.reranking.options import ListOptions, describes_options
from unalike.reranking.planning import find_pins, make_plan
from unalike.reranking.rules.breaches import OnBroken, RequestLog
from unalike.runtime.arrays import Array, one_stretch
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices


@describes_options()
class Diversifier:
    """Re-ranks one request's candidates. Build it once, then call it from any thread.

    In Python, `metric` may also be `Vectors`, `Distances`, a `PerceptionModel` or a function of a
    list of ids.

    Args:
        catalog: A `Catalog`, or its folder.
        **options
    """

    def __init__(self, catalog: Catalog | PathLike, **options: Unpack[ListOptions]) -> None:
        self.catalog = as_catalog(catalog)
        self._options = options
        self._plan = make_plan(self.catalog, options)
        self._has_warned = False
        self._log_breach = RequestLog()
        # So that the first request is as quick as the rest.
        self.catalog.item_ids.warm()
        if self._plan.metric.personal:
            self.catalog.user_ids.warm()
        self([], [], history=[], on_broken=lambda breach: None)

    def __repr__(self) -> str:
        return f"<Diversifier: {self._plan}>"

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
        on_broken: OnBroken | None = None,
    ) -> list[Any]:
        """Make one list.

        Args:
            candidate_ids: The candidates, in any order.
            candidate_scores: A relevance score for each.
            user_id: A user of the catalog, whose ratings are then the history.
            history: The ids of what this person has interacted with, for `xquad`, `calibrated`
                and a personal weight. Ids that the catalog lacks are ignored.
            shown: The ids on earlier pages, which this one goes on from. Ids that the catalog
                lacks are ignored.
            pinned: Ids for the first ranks, or a rank for each id. They take the place of the
                diversifier's own pins.
            on_broken: A function to call, in place of a warning, if the rules could not all be
                met. It gets a `Breach`.

        Returns:
            The ids to show, in order and as they were given.
        """
        plan = self._plan
        ids = _as_sequence(candidate_ids)
        items = find_items(self.catalog, ids, "candidate_ids", padded=True)
        items, scores = masked_padding(items, checked_scores(candidate_scores, len(items)))
        histories = self._histories(user_id, history) if plan.metric.personal else None
        pins = plan.pins if pinned is None else find_pins(self.catalog, pinned, plan.k)
        settled = None
        if shown is not None or pins is not None:
            settled = settle_one(self._known(() if shown is None else shown), pins)
        picks = plan.run(one_stretch(len(items)), items, scores, histories, settled)
        if breach := plan.breach(picks):
            (self._log_breach if on_broken is None else on_broken)(breach)
        return _ids_of(picks, ids, pins)

    def _known(self, ids: Iterable[Any]) -> Array:
        """A person may have met items that are newer than the catalog."""
        try:
            items = self.catalog.item_ids.find(_as_sequence(ids))
        except TypeError as error:
            raise UnalikeError("`shown` and `history` must be flat lists of ids.") from error
        known: Array = items[items >= 0]
        return known

    def _histories(self, user_id: Any, history: Iterable[Any] | None) -> csr_array | None:
        if history is not None:
            items = np.unique(self._known(history))
            return csr_array((np.ones(len(items)), items, [0, len(items)]), (1, len(self.catalog)))
        if user_id is not None:
            return self.catalog.histories(self.catalog.user_ids.find([user_id]))
        if not isinstance(self._plan.metric, Taste):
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


def _ids_of(picks: Picks, ids: list[Any] | Array, pins: Pins | None) -> list[Any]:
    if isinstance(ids, np.ndarray):
        if pins is None:
            return ids[picks.rows].tolist()  # type: ignore[no-any-return]
        ids = ids.tolist()
    pinned_ids = dict(zip(pins.items.tolist(), pins.ids, strict=True)) if pins else {}
    entries = zip(picks.rows.tolist(), picks.items.tolist(), strict=True)
    return [pinned_ids[item] if row == NO_ROW else ids[row] for row, item in entries]

"""Diversifies one list at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Unpack

from numpy.typing import ArrayLike

from unalike.catalog import Catalog, as_catalog
from unalike.errors import UnalikeError
from unalike.reranking.api.service import Request, Service
from unalike.reranking.kernel.pins import Pinned
from unalike.reranking.options import ListOptions, describes_options
from unalike.reranking.rules.breaches import OnBroken, RequestLog
from unalike.runtime.files import PathLike


@describes_options()
class Diversifier:
    """Re-ranks one request's candidates. Build it once, then call it from any thread.

    In Python, `metric` may also be `Vectors`, `Distances`, a `PerceptionModel` or a function of a
    list of ids.

    Args:
        catalog: A `Catalog`, or its folder. Without one, each request must supply its own data.
        **options
    """

    def __init__(
        self, catalog: Catalog | PathLike | None = None, **options: Unpack[ListOptions]
    ) -> None:
        if isinstance(pinned := options.get("pinned"), Iterator):
            options["pinned"] = list(pinned)  # `reload` and pickling read the options again.
        self._options = options
        self._log_breach = RequestLog()
        self._service = Service(as_catalog(catalog), options)

    def __repr__(self) -> str:
        return f"<Diversifier: {self._service}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the options and the catalog, so that another process builds its own copy."""
        return partial(type(self), **self._options), (self.catalog,)

    @property
    def catalog(self) -> Catalog | None:
        """The catalog in use, if there is one."""
        return self._service.catalog or None

    def reload(self, catalog: Catalog | PathLike | None = None) -> None:
        """Switch to a rebuilt catalog, without interrupting requests on other threads.

        If the new catalog cannot be used, this raises an error and keeps the old one.

        Args:
            catalog: A `Catalog`, or its folder. The default is the current catalog's folder.
        """
        if catalog is None and (catalog := self._service.catalog.folder) is None:
            raise UnalikeError("No catalog was opened from a folder, so name the one to load.")
        # A request reads this attribute once, so no lock is needed. A fork could leave one held.
        self._service = Service(as_catalog(catalog), self._options)

    def __call__(
        self,
        candidate_ids: Iterable[Any],
        candidate_scores: ArrayLike,
        *,
        columns: Any = None,
        vectors: Any = None,
        k: int | None = None,
        user_id: Any = None,
        history: Iterable[Any] | None = None,
        shown: Iterable[Any] | None = None,
        pinned: Pinned | None = None,
        on_broken: OnBroken | None = None,
    ) -> list[Any]:
        """Make one list.

        Args:
            candidate_ids: The candidates' ids, in any order. They do not have to be in the catalog.
            candidate_scores: A relevance score for each candidate.
            columns: A dict or a frame of columns for the metric and the rules, with a value for
                each candidate. A value overrides the catalog's, unless it is None.
            vectors: A vector for each candidate, for the metric. It overrides the catalog's vector,
                unless it is None or all zeros.
            k: How many items this list has. Any of the diversifier's own pins at a later rank are
                dropped.
            user_id: A user of the catalog, whose ratings are used as the history.
            history: The ids of the items that this person has interacted with, for `xquad`,
                `calibrated` and `personal_weight`. Ids that are not in the catalog are ignored.
            shown: The ids shown on earlier pages. They are excluded, but count towards diversity.
            pinned: The ids to put first, or a dict from id to rank. They replace the diversifier's
                own pins.
            on_broken: A function that is called with a `Breach` if the list cannot satisfy the
                rules. It replaces the warning.

        Returns:
            The chosen ids in the order in which to show them, in the type in which they were given.
        """
        request = Request(
            candidate_ids, candidate_scores, columns, vectors, k, user_id, history, shown, pinned
        )
        ids, breach = self._service.answer(request)
        if breach:
            (self._log_breach if on_broken is None else on_broken)(breach)
        return ids

"""Diversifies one list at a time."""

from __future__ import annotations

from collections.abc import Iterable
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
        catalog: A `Catalog`, or its folder. With none, each request brings all its data.
        **options
    """

    def __init__(
        self, catalog: Catalog | PathLike | None = None, **options: Unpack[ListOptions]
    ) -> None:
        self._options = options
        self._log_breach = RequestLog()
        self._service = Service(as_catalog(catalog), options)

    def __repr__(self) -> str:
        return f"<Diversifier: {self._service}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Build it anew in another process, from the catalog's own files."""
        return partial(type(self), **self._options), (self.catalog,)

    @property
    def catalog(self) -> Catalog | None:
        """The catalog in use, if there is one."""
        return self._service.catalog or None

    def reload(self, catalog: Catalog | PathLike | None = None) -> None:
        """Take up a rebuilt catalog. Requests on other threads go on, each with the old or the new.

        If the new one cannot be used, this raises an error and the old one stays.

        Args:
            catalog: A `Catalog`, or its folder. The default is the folder of the one in use.
        """
        if catalog is None and (catalog := self._service.catalog.folder) is None:
            raise UnalikeError("No catalog was opened from a folder, so name the one to take up.")
        # A request reads this attribute once, so it needs no lock, which a fork could leave held.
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
            candidate_ids: The candidates, in any order. The catalog need not have them.
            candidate_scores: A relevance score for each.
            columns: A dict or a frame of columns for the metric and the rules, each with a value
                for every candidate. A value wins over the catalog's, and None leaves that in place.
            vectors: A vector for each candidate, as the metric's column. None or zeros leave the
                catalog's in place.
            k: How many items this list has. The diversifier's own pins beyond it are left out.
            user_id: A user of the catalog, whose ratings are then the history.
            history: The ids of what this person has interacted with, for `xquad`, `calibrated`
                and a personal weight. Ids that the catalog lacks are ignored.
            shown: The ids on earlier pages, which this one goes on from.
            pinned: Ids for the first ranks, or a rank for each id. They take the place of the
                diversifier's own pins.
            on_broken: A function to call, in place of a warning, if the rules could not all be
                met. It gets a `Breach`.

        Returns:
            The ids to show, in order and as they were given.
        """
        request = Request(
            candidate_ids, candidate_scores, columns, vectors, k, user_id, history, shown, pinned
        )
        ids, breach = self._service.answer(request)
        if breach:
            (self._log_breach if on_broken is None else on_broken)(breach)
        return ids

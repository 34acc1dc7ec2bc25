"""Where the candidates come from: the catalog's model, or the user's own file.

Both make their lists with the library's public functions, so the call on the page gives the list
on the page.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.errors import UnalikeError
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.reranking.api.batch import diversify
from unalike.reranking.api.recommend import recommend
from unalike.study.visit.recommenders import row_of
from unalike.study.visit.records import Form
from unalike.web.explorer.calls import Call, diversify_call, recommend_call
from unalike.web.explorer.launch import Launch
from unalike.web.explorer.stored_candidates import Owner, StoredCandidates

_MOST_LIKED = 50
_LIKED_AT_FIRST = 3
_SUGGESTIONS = 8
_POOL = Pool()
# The columns that a call gets are named by role, and no other may be taken for a query_id.
ONE_LIST = {"query_id": None}


class Position(NamedTuple):
    """Where one list stands among the lists of a file."""

    owner: Owner
    number: int  # From 1.
    n_lists: int
    previous: Owner
    next: Owner


class Subject(NamedTuple):
    """One person's candidates."""

    make_list: Callable[..., pl.DataFrame]  # It takes the list options.
    n_candidates: int
    call: Call
    notices: list[str]
    fits_catalog: bool = True  # If so, it is no error that most of this person's items are new.


class LikedTitles:
    """The catalog's model scores the items for somebody who liked a few titles."""

    def __init__(self, launch: Launch, catalog: Catalog) -> None:
        if catalog.info.l2 is None:
            raise UnalikeError(
                f"{catalog.label} has no model to recommend with, because it was prepared without "
                "ratings or with `prepare(model=False)`. Give your own scores as `candidates`."
            )
        self._launch = launch
        self._catalog = catalog
        self._recommender = Recommender(catalog, _POOL)
        self._popular = (-catalog.popularity).argsort(kind="stable")[:_SUGGESTIONS].tolist()

    def sample(self) -> pl.DataFrame:
        return pl.DataFrame()

    def liked(self, form: Form) -> list[dict[str, str]]:
        """The id and title of each liked item. An unknown id stays, so that it can be removed."""
        ids = self._liked_ids(form)
        items = self._catalog.item_ids.find(ids)
        return [
            self._described(item) if item >= 0 else {"id": item_id, "title": item_id}
            for item_id, item in zip(ids, items, strict=True)
        ]

    def search(self, text: str) -> list[dict[str, str]]:
        """The titles that match, or the most popular if there is no text."""
        found = self._catalog.titles.search(text, _SUGGESTIONS) if text else self._popular
        return [self._described(item) for item in found]

    def subject(self, form: Form) -> Subject:
        ids = self._liked_ids(form)
        if not ids:
            raise UnalikeError("Add a title that somebody liked, to see their lists.")
        if len(ids) > _MOST_LIKED:
            raise UnalikeError(f"The explorer takes up to {_MOST_LIKED} liked titles.")
        references = [f"id:{item_id}" for item_id in ids]
        items = [self._catalog.titles.resolve(reference) for reference in references]
        notices = [
            f"The model knows nothing about {self._catalog.titles.label(item)}, so liking it does "
            "not change the scores."
            for item in items
            if self._recommender.count_unknown_tastes(row_of(np.array([item]), len(self._catalog)))
        ]
        make_list = partial(recommend, self._catalog, references)
        call = recommend_call(self._launch, references)
        return Subject(make_list, _POOL.top + _POOL.random, call, notices)

    def _liked_ids(self, form: Form) -> list[str]:
        if form.one("nothing_liked"):  # An address with no `liked` means the opening page.
            return []
        at_first = [self._described(item)["id"] for item in self._popular[:_LIKED_AT_FIRST]]
        return form.many("liked") or at_first

    def _described(self, item: int) -> dict[str, str]:
        item_id = str(self._catalog.item_ids.values[item])
        return {"id": item_id, "title": self._catalog.titles.label(item)}


class CandidatesFile:
    """Each user's candidates come from a file of scores."""

    def __init__(self, launch: Launch, catalog: Catalog, scratch: Path) -> None:
        self._launch = launch
        self._catalog = catalog
        self._stored = StoredCandidates(scratch)

    def sample(self) -> pl.DataFrame:
        return self._stored.sample()

    def position(self, form: Form) -> Position:
        """The list that the form names, or the first. Stepping past either end wraps around."""
        wanted = Owner(form.one("user"), form.one("query"))
        number = self._stored.find(wanted) if wanted.user else 0
        if number is None:
            query = f" with the query {wanted.query!r}" if wanted.query else ""
            raise UnalikeError(f"The candidates have no user {wanted.user!r}{query}.")
        count = len(self._stored)
        owner, previous, following = (
            self._stored.owner((number + step) % count) for step in (0, -1, 1)
        )
        return Position(owner, number + 1, count, previous, following)

    def subject(self, form: Form) -> Subject:
        rows = self._stored.rows(self.position(form).number - 1)

        def make_list(**options: Any) -> pl.DataFrame:
            lists: pl.DataFrame = diversify(rows, self._catalog, columns=ONE_LIST, **options)
            return lists

        call = diversify_call(self._launch)
        return Subject(make_list, len(rows), call, [], self._stored.fits_catalog)

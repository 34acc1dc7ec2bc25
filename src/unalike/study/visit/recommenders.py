"""The recommenders that a study's lists can come from. Each ranks the catalog for one person."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric, gains_after
from unalike.diversity.registry import build_metric, supported_metrics
from unalike.errors import UnalikeError, a_few, counted
from unalike.relevance.ease import EASE
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.reranking.kernel.ordering import is_masked
from unalike.runtime.arrays import Array
from unalike.study.visit.own.files import OwnRecommender
from unalike.study.visit.own.function import SECONDS, Function, Turns
from unalike.study.visit.own.score_file import ScoreFile

BUILT_IN = ("ease", "popular", "random", "similar")
FIXED = "items"  # What the export calls the recommender of a fixed list.
_BEST_FOR_LIKENESS = ("ratings", "text", "tags")


class Ranking(NamedTuple):
    """Each array has a value for every item of the catalog."""

    scores: Array  # −inf for an item that the recommender does not offer.
    # A sort key in the order of the scores. The pool breaks any ties in it by popularity.
    priority: Array

    @classmethod
    def of(cls, items: Array, scores: Array, size: int) -> "Ranking":
        """Rank the scored `items`. Among equal scores, the item that is given first comes first."""
        all_scores = np.full(size, -np.inf)
        all_scores[items] = np.where(is_masked(scores), -np.inf, scores)
        priority = np.zeros(size)
        priority[items[np.argsort(-scores, kind="stable")]] = np.arange(len(items), 0, -1)
        return cls(all_scores, priority)


class Recommenders:
    """The recommenders for one catalog, shared by all threads. `folder` is the study's folder."""

    def __init__(self, catalog: Catalog, folder: Path = Path(), seconds: float = SECONDS) -> None:
        self.catalog = catalog
        self.has_ratings = bool(catalog.popularity.any())
        self.default = "similar" if catalog.info.l2 is None else "ease"
        self._folder = folder.resolve()
        self._seconds = seconds
        self._turns = Turns()
        self._opened: dict[OwnRecommender, Callable[[Array], tuple[Array, Array]]] = {}
        self._distances = cache(self._find_distances)

    @cached_property
    def ease(self) -> EASE:
        return Recommender(self.catalog, Pool()).model

    def label(self, recommender: str | OwnRecommender) -> str:
        """Return the recommender's name in the export."""
        if isinstance(recommender, OwnRecommender):
            return recommender.name
        return f"similar:{self._distances('').name}" if recommender == "similar" else recommender

    def check(self, recommender: str | OwnRecommender) -> None:
        """Raise an error if the catalog lacks what a built-in recommender needs."""
        if recommender == "ease" and self.catalog.info.l2 is None:
            raise UnalikeError(
                "The recommender 'ease' needs a catalog with ratings and their model. Use "
                "'similar', or one of your own."
            )
        if recommender == "popular" and not self.has_ratings:
            raise UnalikeError(
                "The recommender 'popular' counts ratings, and the catalog has none. Use 'random', "
                "or a file of scores."
            )
        if isinstance(recommender, str) and recommender.startswith("similar"):
            self._distances(recommender.partition(":")[2])

    def rank(self, recommender: str | OwnRecommender, liked: Array, seed: int) -> Ranking:
        size = len(self.catalog)
        if isinstance(recommender, OwnRecommender):
            return Ranking.of(*self._own(recommender)(liked), size)
        self.check(recommender)
        name, _, metric = recommender.partition(":")
        if name == "ease":
            scores = self.ease.scores(row_of(liked, size))[0]
        elif name == "popular":
            scores = self.catalog.popularity.astype(float)
        elif name == "random":
            scores = np.random.default_rng(seed).random(size)
        else:
            scores = self._likeness(self._distances(metric), liked)
        return Ranking(scores, scores)

    def rank_fixed(self, ids: Sequence[str], with_others: bool) -> Ranking:
        """Score a fixed list of n items from n down to 1. `with_others` adds the rest at 0."""
        items = self.catalog.item_ids.find(ids)
        if unknown := list(compress(ids, items < 0)):
            raise UnalikeError(
                f"items: the catalog lacks {counted(len(unknown), 'id')}: {a_few(unknown)}."
            )
        scores = np.arange(len(items), 0.0, -1)
        if with_others:
            by_popularity = np.argsort(-self.catalog.popularity, kind="stable")
            others = by_popularity[~np.isin(by_popularity, items)]
            items = np.append(items, others)
            scores = np.append(scores, np.zeros(len(others)))
        return Ranking.of(items, scores, len(self.catalog))

    def _own(self, own: OwnRecommender) -> Callable[[Array], tuple[Array, Array]]:
        if own in self._opened:
            return self._opened[own]
        if own.function:
            function = Function(own, self._folder, self.catalog, self._seconds, self._turns)
            return self._opened.setdefault(own, function)
        file = ScoreFile(own.name, own.kept_file(self._folder), self.catalog)
        return self._opened.setdefault(own, file)

    def _likeness(self, metric: Metric, liked: Array) -> Array:
        """Return 1 minus the mean distance to the liked items. Items with no data come last."""
        everything = np.arange(len(self.catalog))
        known = liked[metric.has_data[liked]].tolist()
        if not known:
            return np.zeros(len(everything))
        # The diversity of a list of two items is their distance.
        likeness = 1 - sum(gains_after(metric, everything, [item]) for item in known) / len(known)
        return np.where(metric.has_data, likeness, np.nanmin(likeness) - 1e-6)

    def _find_distances(self, name: str) -> Metric:
        if not (name := name or likeness_metric(self.catalog) or ""):
            raise UnalikeError(
                "The recommender 'similar' needs a catalog with ratings, genres, tags, text or "
                "vectors. Prepare it with some, or use a recommender of your own."
            )
        if not isinstance(metric := build_metric(name, self.catalog), Ild):
            raise UnalikeError(
                f"The recommender 'similar' needs distances, which the metric {name!r} lacks."
            )
        return metric


def likeness_metric(catalog: Catalog) -> str | None:
    """Return the default metric of "similar": the most detailed with data for most items."""
    names = [name for name in supported_metrics(catalog) if name in catalog.info.spaces]

    def drawbacks(name: str) -> tuple[bool, bool, bool]:
        is_patchy = bool((catalog.arrays[f"{name}.rows"] >= 0).mean() < 0.9)
        return is_patchy, name == "genres", name not in _BEST_FOR_LIKENESS

    in_order = dict.fromkeys([*(name for name in _BEST_FOR_LIKENESS if name in names), *names])
    return min(in_order, key=drawbacks, default=None)


def row_of(items: Array, size: int) -> csr_array:
    return csr_array((np.ones(len(items)), items, [0, len(items)]), (1, size))

"""Makes and describes the lists that participants see, with the library's own code."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from unalike.catalog import Catalog
from unalike.diversity.registry import MetricChoice, build_metrics, supported_metrics
from unalike.errors import RecommenderError, counted
from unalike.evaluation.measure import list_values
from unalike.relevance.pool import PoolDrawer
from unalike.reranking.novelty import with_novelty
from unalike.reranking.options import RULES, default_method
from unalike.reranking.plan import Plan
from unalike.reranking.planning import make_plan
from unalike.runtime.arrays import Array
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.own.files import OwnRecommender
from unalike.study.visit.recommenders import FIXED, Ranking, Recommenders, row_of
from unalike.study.visit.records import ShownList
from unalike.study.visit.sampling import Sampler


class Profile:
    """One person's likes, and how each recommender ranks the items for them."""

    def __init__(self, maker: "ListMaker", liked: Sequence[str]) -> None:
        self.liked = np.unique(maker.positions(liked))
        self._recommenders = maker.recommenders
        self._rankings: dict[str | OwnRecommender, Ranking] = {}

    def ranking(self, recommender: str | OwnRecommender, seed: int = 0) -> Ranking:
        """Return a recommender's ranking. It is cached, except that "random" draws anew."""
        if recommender == "random" or recommender not in self._rankings:
            self._rankings[recommender] = self._recommenders.rank(recommender, self.liked, seed)
        return self._rankings[recommender]

    @property
    def scores(self) -> Array:
        """Each item's score from the catalog's default recommender."""
        return self.ranking(self._recommenders.default).scores

    def relevance(self, items: Array) -> float:
        return mean_ecdf(self.scores, items)


def mean_ecdf(values: Array, items: Array) -> float:
    """The items' mean eCDF of these values, over the whole catalog."""
    listed = values[items, np.newaxis]
    # Only these need comparing, and they are few, as a list's items are mostly near the top.
    rivals = values[values >= listed.min()]
    lower = len(items) * (len(values) - len(rivals))
    below = lower + np.count_nonzero(rivals < listed)
    at_most = lower + np.count_nonzero(rivals <= listed)
    mean_rank = ((below + at_most) / len(items) + 1) / 2
    return float(mean_rank) / len(values)


class ListMaker:
    """Makes and measures lists from one catalog. All threads share one instance."""

    def __init__(
        self,
        catalog: Catalog,
        further: Iterable[MetricChoice] = (),
        recommenders: Recommenders | None = None,
    ) -> None:
        self.catalog = catalog
        self.metrics = build_metrics([*supported_metrics(catalog), *further], catalog)
        self.recommenders = recommenders or Recommenders(catalog)
        self.drawer = lru_cache(32)(lambda pool: PoolDrawer(pool, catalog.popularity))
        self._plans: dict[str, Plan] = {}

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.catalog)

    @cached_property
    def _novelty(self) -> Array:
        """Each item's eCDF of rarity, as `mean_ecdf` would give it."""
        _, groups, sizes = np.unique(
            -self.catalog.popularity, return_inverse=True, return_counts=True
        )
        return np.asarray((sizes.cumsum() - (sizes - 1) / 2)[groups] / len(self.catalog))

    def positions(self, ids: Sequence[str]) -> Array:
        return self.catalog.item_ids.find(ids)

    def ids(self, items: Iterable[int]) -> list[str]:
        return [str(self.catalog.item_ids.values[item]) for item in items]

    def plan(self, spec: ListSpec) -> Plan | None:
        """Return the re-ranking plan, or None for a list that needs no re-ranking.

        Plans are cached without their alpha, because participants' sliders can give it any value.
        """
        options = spec.library_options()
        if spec.is_plain:
            if options.keys().isdisjoint([*RULES, "pinned"]):
                return None
            options.pop("max_loss", None)
            options["alpha"] = 0
        # Default to the paper's method, so that a stored study keeps making the same lists.
        options.setdefault("method", default_method([*options, "alpha"]))
        alpha = options.get("alpha")
        if alpha is not None:
            options["alpha"] = 0
        if (key := repr(options)) not in self._plans:
            self._plans[key] = make_plan(self.catalog, options)
        return self._plans[key] if alpha is None else self._plans[key].changed(alpha=alpha)

    def make(
        self, spec: ListSpec, profile: Profile, seed: int, without: Sequence[str] = ()
    ) -> ShownList:
        """Make a list that excludes `without` and, unless the list is fixed, the liked items."""
        if spec.items:
            name = FIXED
            needs_others = not spec.is_plain and len(spec.items) <= spec.length
            ranking = self.recommenders.rank_fixed(spec.items, needs_others)
        else:
            recommender = spec.recommender or self.recommenders.default
            name = self.recommenders.label(recommender)
            ranking = profile.ranking(recommender, seed)
        pool = self._pool(spec, name, ranking, profile, seed, without)
        shown = self._chosen_from(pool, ranking.scores[pool], spec, profile, seed)
        items = self.positions(shown.items)
        shown.seed = seed
        shown.options["recommender"] = name
        shown.scores = [float(s) if np.isfinite(s) else None for s in ranking.scores[items]]
        if len(items) and name not in (FIXED, "random"):
            shown.relevance = mean_ecdf(ranking.scores, items)
        return shown

    def _pool(
        self,
        spec: ListSpec,
        name: str,
        ranking: Ranking,
        profile: Profile,
        seed: int,
        without: Sequence[str],
    ) -> Array:
        liked = np.setdiff1d(profile.liked, self.positions(spec.items or ()))
        seen = np.union1d(liked, self.positions(without))
        is_offered = np.isfinite(ranking.scores)
        left_out = np.union1d(seen, np.flatnonzero(~is_offered))
        pool: Array = self.drawer(spec.pool()).draw(ranking.priority, left_out, seed, "")
        if not spec.names_its_source:
            return pool
        if len(self.catalog) - len(left_out) < spec.length and not is_offered.all():
            raise RecommenderError(
                f"The recommender {name!r} gave {counted(is_offered.sum(), 'item')}, of which "
                f"{is_offered[seen].sum()} were liked or shown already, and a list needs "
                f"{spec.length} others. Give scores for more items, or for all."
            )
        return pool[np.argsort(-ranking.priority[pool], kind="stable")]

    def _chosen_from(
        self, pool: Array, scores: Array, spec: ListSpec, profile: Profile, seed: int
    ) -> ShownList:
        asked = {name: value for name, value in spec.chosen().items() if name != "items"}
        if (plan := self.plan(spec)) is None:
            shown = self.describe(pool[: spec.length])
            shown.options = {"k": spec.length, "alpha": 0.0, "pool_size": len(pool)}
            shown.diverse = [False] * len(shown.items)
            return shown
        plan = plan.changed(seed=seed)
        if spec.novelty:
            plan, scores = with_novelty(plan, scores, self.catalog.popularity[pool], spec.novelty)
        history = row_of(profile.liked, len(self.catalog)) if plan.metric.personal else None
        picks = plan.run(np.array([0, len(pool)]), pool, scores, history)
        shown = self.describe(picks.items)
        shown.options = asked | plan.record(len(pool))
        if breach := plan.breach(picks):
            shown.options["broken_rules"] = "; ".join(breach.events())
        shown.diverse = picks.diverse.tolist()
        return shown

    def describe(self, items: Array) -> ShownList:
        titles = [self.catalog.titles.label(item) for item in items]
        shown = ShownList(self.ids(items), titles, metrics=self.measure(items))
        if len(items) and self.recommenders.has_ratings:
            shown.item_novelty = float(self._novelty[items].mean())
        return shown

    def measure(self, items: Array) -> dict[str, float | None]:
        offsets = np.array([0, len(items)])
        values = {metric.name: list_values(metric, offsets, items)[0] for metric in self.metrics}
        return {name: None if np.isnan(value) else float(value) for name, value in values.items()}

"""Makes and describes the lists that participants see, with the library's own code."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.diversity.registry import MetricChoice, build_metrics, supported_metrics
from unalike.evaluation.measure import list_values
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.reranking.novelty import with_novelty
from unalike.reranking.options import default_method
from unalike.reranking.plan import Plan
from unalike.reranking.planning import make_plan
from unalike.runtime.arrays import Array
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.records import ShownList
from unalike.study.visit.sampling import Sampler


class Profile:
    """One person's likes, and how relevant they make each item."""

    def __init__(self, maker: "ListMaker", liked: Sequence[str]) -> None:
        self.liked = np.unique(maker.positions(liked))
        size = len(self.liked)
        self.row = csr_array((np.ones(size), self.liked, [0, size]), (1, len(maker.catalog)))
        self.scores: Array = maker.recommender(Pool()).model.scores(self.row)[0]

    def relevance(self, items: Array) -> float:
        """The items' mean relevance eCDF over the whole catalog."""
        listed = self.scores[items, np.newaxis]
        below = np.count_nonzero(self.scores < listed)
        at_most = np.count_nonzero(self.scores <= listed)
        mean_rank = ((below + at_most) / len(items) + 1) / 2
        return float(mean_rank) / len(self.scores)


class ListMaker:
    """One for each catalog, shared by all threads."""

    def __init__(self, catalog: Catalog, further: Iterable[MetricChoice] = ()) -> None:
        self.catalog = catalog
        self.metrics = build_metrics([*supported_metrics(catalog), *further], catalog)
        self.recommender = lru_cache(32)(lambda pool: Recommender(catalog, pool))
        self._plans: dict[str, Plan] = {}

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.catalog)

    def positions(self, ids: Sequence[str]) -> Array:
        return self.catalog.item_ids.find(ids)

    def ids(self, items: Iterable[int]) -> list[str]:
        return [str(self.catalog.item_ids.values[item]) for item in items]

    def plan(self, spec: ListSpec) -> Plan:
        """Alpha is set last, since sliders give it any value."""
        options = spec.library_options()
        # With no method, a study keeps the paper's, so that a stored one makes the lists it made.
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
        """A list from a pool of its own, which has neither the liked items nor `without`."""
        plan = self.plan(spec).changed(seed=seed)
        seen = np.union1d(profile.liked, self.positions(without))
        pool = self.recommender(spec.pool()).drawer.draw(profile.scores, seen, seed, "")
        scores = ranked_by = profile.scores[pool]
        if spec.novelty:
            plan, ranked_by = with_novelty(
                plan, scores, self.catalog.popularity[pool], spec.novelty
            )
        history = profile.row if plan.metric.personal else None
        picks = plan.run(np.array([0, len(pool)]), pool, ranked_by, history)
        shown = self.describe(picks.items)
        shown.seed = seed
        shown.options = spec.chosen() | plan.record(len(pool))
        if breach := plan.breach(picks):
            shown.options["broken_rules"] = "; ".join(breach.events())
        shown.diverse = picks.diverse.tolist()
        shown.scores = profile.scores[picks.items].tolist()
        shown.relevance = profile.relevance(picks.items) if shown.items else None
        return shown

    def describe(self, items: Array) -> ShownList:
        titles = [self.catalog.titles.label(item) for item in items]
        return ShownList(self.ids(items), titles, metrics=self.measure(items))

    def measure(self, items: Array) -> dict[str, float | None]:
        offsets = np.array([0, len(items)])
        values = {metric.name: list_values(metric, offsets, items)[0] for metric in self.metrics}
        return {name: None if np.isnan(value) else float(value) for name, value in values.items()}

"""Makes and describes the lists that participants see, with the library's own code."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, ValidationInfo
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.diversity.perception import PerceptionModel
from unalike.diversity.registry import MetricChoice, build_metrics, names_a_model, supported_metrics
from unalike.evaluation.measure import list_values
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.reranking.novelty import with_novelty
from unalike.reranking.recipe import ListOptions, Recipe, make_recipe
from unalike.runtime.arrays import Array
from unalike.study.settings import Settings, Share
from unalike.study.visit.records import ShownList
from unalike.study.visit.sampling import Sampler

Amount = Annotated[int, Field(ge=0)]


def _with_its_model(metric: Any, info: ValidationInfo) -> Any:
    """A model's file becomes part of the design, so that it is frozen with the rest."""
    return (
        PerceptionModel.load(info.context["folder"] / metric)
        if info.context and names_a_model(metric)
        else metric
    )


class ListSpec(Settings):
    """The library's list options. One that is left out keeps the value that it had."""

    k: Annotated[int, Field(ge=1, le=100)] | None = None
    metric: Annotated[str | PerceptionModel | None, BeforeValidator(_with_its_model)] = None
    alpha: Share | None = None
    method: str | None = None
    placement: str | None = None
    diverse_items: Amount | None = None
    personal_weight: Share | None = None
    window: Annotated[int, Field(ge=1)] | None = None
    max_per: dict[str, int] | None = None
    pinned: list[str | int] | dict[str, int] | None = None
    novelty: Share | None = None  # The share of relevance's weight that goes to novelty.
    pool_top: Amount | None = None
    pool_random: Amount | None = None
    min_interactions: Amount | None = None

    def given(self) -> dict[str, Any]:
        return {
            name: value
            for name in ListSpec.model_fields
            if (value := getattr(self, name)) is not None
        }

    @classmethod
    def merged(cls, specs: Iterable["ListSpec"]) -> Self:
        return cls(**{name: value for spec in specs for name, value in spec.given().items()})

    def pool(self) -> Pool:
        given = {
            "top": self.pool_top,
            "random": self.pool_random,
            "min_interactions": self.min_interactions,
        }
        return Pool(**{name: value for name, value in given.items() if value is not None})


Between = Mapping[str, Mapping[str, ListSpec]]  # The levels of each between-participants factor.


class Profile:
    """One person's likes, and how relevant they make each item."""

    def __init__(self, maker: "ListMaker", liked: Sequence[str]) -> None:
        self.liked = np.unique(maker.positions(liked))
        size = len(self.liked)
        self.row = csr_array((np.ones(size), self.liked, [0, size]), (1, len(maker.catalog)))
        self.scores: Array = maker.recommender(Pool()).model.scores(self.row)[0]

    def relevance(self, items: Array) -> float:
        """The items' mean relevance eCDF over the whole catalog."""
        own = self.scores[items, np.newaxis]
        ranks = (np.count_nonzero(self.scores < own) + np.count_nonzero(self.scores <= own)) / len(
            items
        )
        return float(ranks + 1) / 2 / len(self.scores)


class ListMaker:
    """One for each catalog, shared by all threads."""

    def __init__(self, catalog: Catalog, further: Iterable[MetricChoice] = ()) -> None:
        self.catalog = catalog
        self.metrics = build_metrics([*supported_metrics(catalog), *further], catalog)
        self.recommender = lru_cache(32)(lambda pool: Recommender(catalog, pool))
        self._recipes: dict[str, Recipe] = {}

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.catalog)

    def positions(self, ids: Sequence[str]) -> Array:
        return self.catalog.item_ids.find(ids)

    def ids(self, items: Iterable[int]) -> list[str]:
        return [str(self.catalog.item_ids.values[item]) for item in items]

    def recipe(self, spec: ListSpec) -> Recipe:
        """Alpha is set last, since sliders give it any value."""
        options: Any = {n: v for n, v in spec.given().items() if n in ListOptions.__annotations__}
        alpha = options.pop("alpha", None)
        if (key := repr(options)) not in self._recipes:
            self._recipes[key] = make_recipe(self.catalog, options)
        return self._recipes[key] if alpha is None else self._recipes[key].changed(alpha=alpha)

    def make(
        self, spec: ListSpec, profile: Profile, seed: int, without: Sequence[str] = ()
    ) -> ShownList:
        """A list from a pool of its own, which has neither the liked items nor `without`."""
        recipe = self.recipe(spec).changed(seed=seed)
        seen = np.union1d(profile.liked, self.positions(without))
        pool = self.recommender(spec.pool()).drawer.draw(profile.scores, seen, seed, "")
        scores = ranked_by = profile.scores[pool]
        if spec.novelty:
            recipe, ranked_by = with_novelty(
                recipe, scores, self.catalog.popularity[pool], spec.novelty
            )
        history = profile.row if recipe.metric.personal else None
        picks = recipe.run(np.array([0, len(pool)]), pool, ranked_by, history)
        shown = self.describe(picks.items)
        shown.seed, shown.options = seed, spec.given() | recipe.settings(len(pool))
        shown.diverse, shown.scores = picks.diverse.tolist(), profile.scores[picks.items].tolist()
        shown.relevance = profile.relevance(picks.items) if shown.items else None
        return shown

    def describe(self, items: Array) -> ShownList:
        titles = [self.catalog.titles.label(item) for item in items]
        return ShownList(self.ids(items), titles, metrics=self.measure(items))

    def measure(self, items: Array) -> dict[str, float | None]:
        offsets = np.array([0, len(items)])
        values = {metric.name: list_values(metric, offsets, items)[0] for metric in self.metrics}
        return {name: None if np.isnan(value) else float(value) for name, value in values.items()}

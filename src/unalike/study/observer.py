"""A simulated judge of diversity."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from unalike.diversity.registry import build_metrics
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.study.lists import ListMaker, ListSpec, Profile

_REFERENCE_LISTS = 200


class Observer:
    """Sees a weighted sum of metrics plus Gaussian noise.

    Each metric, and their sum, is standardised over lists such as a study shows, so `noise` is in
    standard deviations of the signal. With no weights, every metric counts alike.
    """

    def __init__(
        self, maker: ListMaker, weights: Mapping[str, float] | None = None, noise: float = 0.5
    ) -> None:
        self.maker, self.noise = maker, noise
        build_metrics(weights or (), maker.catalog)
        self.weights = dict(weights or {metric.name: 1.0 for metric in maker.metrics})
        if not np.isfinite([noise, *self.weights.values()]).all() or noise < 0:
            raise UnalikeError("An observer's weights must be numbers, and its noise 0 or more.")

    def judge(self, lists: Sequence[Sequence[str]], random: np.random.Generator) -> Array:
        """How diverse each list looks, with a standard deviation of about 1 over all lists."""
        means, coefficients = self._standardised
        values = self._values([self.maker.positions(ids) for ids in lists])
        signal = np.nan_to_num(values - means) @ coefficients
        seen: Array = (signal + random.normal(0, self.noise, len(lists))) / np.hypot(1, self.noise)
        return seen

    def _values(self, lists: Sequence[Array]) -> Array:
        measured = map(self.maker.measure, lists)
        return np.array([[values[name] for name in self.weights] for values in measured], float)

    @cached_property
    def _standardised(self) -> tuple[Array, Array]:
        values = np.ma.masked_invalid(self._values(self._reference_lists()))
        means, spreads = values.mean(axis=0).filled(0), values.std(axis=0).filled(0)
        coefficients = np.array(list(self.weights.values())) / np.where(
            spreads > 0, spreads, np.inf
        )
        return means, coefficients / (((values - means).filled(0) @ coefficients).std() or 1)

    def _reference_lists(self) -> list[Array]:
        maker, random = self.maker, np.random.default_rng(0)
        popular = np.argsort(-maker.catalog.popularity, kind="stable")[:500]
        lists = []
        for seed in range(_REFERENCE_LISTS):
            items = random.permutation(popular)[:8]
            if maker.catalog.info.l2 is not None:
                metric = maker.metrics[seed % len(maker.metrics)].name
                spec = ListSpec(metric=metric, alpha=random.choice([0, 0.1, 0.25, 0.5, 0.9]))
                items = maker.positions(
                    maker.make(spec, Profile(maker, maker.ids(items[:5])), seed).items
                )
            lists.append(items)
        return lists

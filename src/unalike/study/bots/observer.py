"""A simulated judge of diversity."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from unalike.diversity.registry import build_metrics, supported_metrics
from unalike.errors import UnalikeError
from unalike.reranking.methods.ecdf import ALPHAS
from unalike.runtime.arrays import Array
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.lists import ListMaker, Profile
from unalike.study.visit.recommenders import likeness_metric

_REFERENCE_PAIRS = 150
PAPERS_METRICS = ("ratings", "text", "binomial")
_LEAST_ITEMS = 30  # With fewer, the liked items leave too little choice for lists to differ.


class Reference(NamedTuple):
    """Typical pairs of lists, by which the observer standardises the metrics.

    As in Dokoupil et al., a pair is one person's lists by one metric at two alphas.
    """

    values: Array  # Pairs × 2 × metrics; the lower alpha is first.
    # False if the catalog can make no recommendations, so that the lists are random items.
    has_alphas: bool


class Observer:
    """Perceives a list's diversity as a weighted sum of metrics plus Gaussian noise.

    As in a learnt model, a weight applies to one standard deviation of the metric's difference
    between two lists. By default all metrics weigh the same. `noise` is in standard deviations of
    the sum.
    """

    def __init__(
        self, maker: ListMaker, weights: Mapping[str, float] | None = None, noise: float = 0.5
    ) -> None:
        self.maker = maker
        self.noise = noise
        self.weights = dict(weights or dict.fromkeys(supported_metrics(maker.catalog), 1.0))
        if unknown := self.weights.keys() - {metric.name for metric in maker.metrics}:
            build_metrics(unknown, maker.catalog)
            raise UnalikeError("An observer's weights must name metrics of the catalog.")
        if not np.isfinite([noise, *self.weights.values()]).all() or noise < 0:
            raise UnalikeError("An observer's weights must be numbers, and its noise 0 or more.")

    def judge(self, lists: Sequence[Sequence[str]], random: np.random.Generator) -> Array:
        values = self._values([self.maker.positions(ids) for ids in lists])
        return perceived(self.signal(values), self.noise, random)

    def signal(self, values: Array) -> Array:
        """Return the standardised sum, before noise. The last axis of `values` is the metrics."""
        means, coefficients = self._standardised
        signal: Array = np.nan_to_num(values - means) @ coefficients
        return signal

    @cached_property
    def reference(self) -> Reference:
        maker = self.maker
        random = np.random.default_rng(0)
        popular = np.argsort(-maker.catalog.popularity, kind="stable")[:500]
        supported = supported_metrics(maker.catalog)
        # Random lists are far more diverse than recommended ones. Judged against them, every list
        # of a study would get the lowest rating.
        can_recommend = maker.catalog.info.l2 is not None or (
            likeness_metric(maker.catalog) is not None and len(popular) >= _LEAST_ITEMS
        )
        metrics = [name for name in PAPERS_METRICS if name in supported] or supported
        lists = []
        for seed in range(_REFERENCE_PAIRS):
            pair = [random.permutation(popular)[:8] for _ in range(2)]
            if can_recommend:
                profile = Profile(maker, maker.ids(pair[0][:7]))
                metric = metrics[seed % len(metrics)]
                alphas = np.sort(random.choice(ALPHAS, 2, replace=False))
                specs = (ListSpec(metric=metric, alpha=alpha) for alpha in alphas)
                pair = [maker.positions(maker.make(spec, profile, seed).items) for spec in specs]
            lists += pair
        return Reference(self._values(lists).reshape(_REFERENCE_PAIRS, 2, -1), can_recommend)

    def _values(self, lists: Sequence[Array]) -> Array:
        measured = map(self.maker.measure, lists)
        return np.array([[values[name] for name in self.weights] for values in measured], float)

    @cached_property
    def _standardised(self) -> tuple[Array, Array]:
        """Each metric's mean, and coefficients that give the sum a standard deviation of 1."""
        values = np.ma.masked_invalid(self.reference.values)
        means = values.mean(axis=(0, 1)).filled(0)
        spreads = np.sqrt(((values[:, 1] - values[:, 0]) ** 2).mean(axis=0).filled(0))
        weights = np.array(list(self.weights.values()))
        coefficients = weights / np.where(spreads > 0, spreads, np.inf)
        signals = (values - means).filled(0) @ coefficients
        return means, coefficients / (signals.std() or 1)


def perceived(signal: Array, noise: float, random: np.random.Generator) -> Array:
    """How diverse each list looks, with a standard deviation of about 1 over all lists."""
    seen: Array = (signal + random.normal(0, noise, signal.shape)) / np.hypot(1, noise)
    return seen

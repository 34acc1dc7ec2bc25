"""Chooses the items to ask about (Dokoupil et al. 2024, section 4.1)."""

from collections.abc import Sequence

import numpy as np

from unalike.catalog import Catalog
from unalike.diversity.metric import Metric, gains_after
from unalike.diversity.registry import build_metric
from unalike.relevance.pool import Pool, PoolDrawer
from unalike.runtime.arrays import Array
from unalike.study.visit.recommenders import likeness_metric


class Sampler:
    """Draws items in proportion to popularity, novelty, or distance from those already drawn.

    If the catalog has no data for one of these samplers, it draws uniformly and the export calls it
    "random".
    """

    def __init__(self, catalog: Catalog) -> None:
        n_users = max(1, catalog.info.n_users)
        # The mean rating, a missing one counting as 0.
        totals = np.bincount(catalog.ratings.indices, catalog.ratings.data, len(catalog))
        self._weights = {"random": np.ones(len(catalog))}
        if catalog.popularity.any():
            self._weights["popularity"] = np.maximum(totals, 0) / n_users
            self._weights["novelty"] = 1 - catalog.popularity / n_users
        self._drawer = PoolDrawer(Pool(), catalog.popularity)
        name = "ratings" if "ratings" in catalog.info.spaces else likeness_metric(catalog)
        self._metric = build_metric(name, catalog) if name else None

    def draw(
        self, ways: Sequence[str], each: int, seen: Array, random: np.random.Generator
    ) -> dict[int, str]:
        """Draw `each` unseen items by each sampler in `ways`, and map each item to its sampler."""
        items = self._drawer.eligible(seen)
        drawn: dict[int, str] = {}
        for way in ways:
            if way == "diversity" and self._metric:
                weights = _gains(self._metric, items, list(drawn))
            else:
                way = way if way in self._weights else "random"
                weights = self._weights[way][items]
            # Taking the smallest of exponential / weight is a weighted draw without replacement.
            times = random.exponential(size=len(items)) / (weights + 1e-12)
            times[list(drawn)] = np.inf
            count = min(each, len(items) - len(drawn))
            if count:
                drawn |= dict.fromkeys(np.argpartition(times, count - 1)[:count].tolist(), way)
        return {int(items[place]): way for place, way in drawn.items()}


def _gains(metric: Metric, items: Array, drawn: list[int]) -> Array:
    gains = gains_after(metric, items, drawn)
    gains[drawn] = np.nan
    known = gains[~np.isnan(gains)]
    spread = np.ptp(known) if len(known) else 0
    return np.nan_to_num((gains - known.min()) / spread) if spread else np.ones(len(items))

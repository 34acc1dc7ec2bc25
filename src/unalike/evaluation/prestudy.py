"""The offline pre-study of Dokoupil et al. (2024), for choosing metrics before recruiting."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.diversity.metric import Metric, gains_after
from unalike.diversity.registry import build_metrics, require_metrics
from unalike.errors import check_whole
from unalike.evaluation.measure import list_values
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.runtime.files import PathLike

RANKS = (1, 10, 100, 1000, 5000)
_K, _DEFAULT_ITEMS = 10, 3


@dataclass(frozen=True)
class Neighbour:
    rank: int
    title: str
    distance: float
    tied: int  # How many items are just as far, this one included.


@dataclass(frozen=True)
class Prestudy:
    catalog: str
    credit: str
    users: int
    means: dict[str, float | None]
    deviations: dict[str, float | None]
    correlations: dict[str, dict[str, float | None]]  # Pearson's r over the users' lists.
    neighbours: dict[str, dict[str, list[Neighbour]]]  # By title, then metric.


def prestudy(
    catalog: Catalog | PathLike,
    items: Iterable[str | int] = (),
    users: int = 1000,
    seed: int = 0,
) -> Prestudy:
    """Measure random users' plain top 10 by every metric, and find the neighbours of `items`."""
    catalog = as_catalog(catalog)
    check_whole("`users`", users, 3)
    check_whole("`seed`", seed, 0)
    names = require_metrics(catalog)
    chosen = [catalog.titles.resolve(item) for item in items] or _well_known(catalog)
    recommender, metrics = Recommender(catalog, Pool(_K, 0)), build_metrics(names, catalog)
    with_likes = np.flatnonzero(np.diff(catalog.likes().indptr))
    drawn = np.random.default_rng(seed).permutation(with_likes)[:users]
    top = recommender.pools(catalog.likes(drawn), catalog.histories(drawn), drawn, seed)
    measured = {metric.name: list_values(metric, top.offsets, top.items) for metric in metrics}
    values = pl.DataFrame(measured, nan_to_null=True)

    def correlation(a: str, b: str) -> float | None:
        pairs = values.select(a=a, b=b).drop_nulls().to_numpy().T
        varying = pairs.shape[1] > 2 and np.ptp(pairs, axis=1).min() > 1e-9
        return float(np.corrcoef(pairs)[0, 1]) if varying else None

    return Prestudy(
        catalog.path.name if catalog.path else "the catalog",
        catalog.info.credit,
        len(values),
        values.mean().row(0, named=True),
        values.std().row(0, named=True),
        {a: {b: correlation(a, b) for b in names} for a in names},
        {
            catalog.titles.label(item): {m.name: _neighbours(catalog, m, item) for m in metrics}
            for item in chosen
        },
    )


def _neighbours(catalog: Catalog, metric: Metric, item: int) -> list[Neighbour]:
    """By the diversity of the list of the two. Ties go to the more popular."""
    if not metric.has_data[item]:
        return []
    gains = gains_after(metric, np.arange(len(catalog)), [item]).round(6)
    gains[item] = np.nan
    distances = np.exp(gains) if metric.name == "binomial" else gains
    order = np.lexsort((-catalog.popularity, distances))[: np.count_nonzero(~np.isnan(distances))]
    others = {rank: order[rank - 1] for rank in RANKS if rank <= len(order)}
    return [
        Neighbour(
            rank, catalog.titles.label(n), float(distances[n]), int(np.sum(gains == gains[n]))
        )
        for rank, n in others.items()
    ]


def _well_known(catalog: Catalog) -> list[int]:
    """The most popular items that share no genre."""
    chosen, taken = list[int](), set[str]()
    for item in np.argsort(-catalog.popularity, kind="stable")[:200].tolist():
        if len(chosen) < _DEFAULT_ITEMS and taken.isdisjoint(
            genres := catalog.items["genres"][item]
        ):
            chosen.append(item)
            taken.update(genres)
    return chosen

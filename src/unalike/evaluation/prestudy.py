"""The offline pre-study of Dokoupil et al. (2024), for choosing metrics before recruiting."""

from __future__ import annotations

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
from unalike.runtime.arrays import as_list
from unalike.runtime.files import PathLike

RANKS = (1, 10, 100, 1000, 5000)
_K = 10
_DEFAULT_ITEMS = 3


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
    """Compare a catalog's metrics: how well they correlate, and which items each finds similar.

    Args:
        catalog: A `Catalog` that has a model, or its folder.
        items: The titles or ids of the items whose neighbours to find. The default is three popular
            items that share no genre.
        users: How many users to sample. Each one's 10 most relevant items are measured by every
            metric.
        seed: The seed for sampling those users.

    Returns:
        A frozen dataclass. `correlations` has Pearson's r for each pair of metrics, and `means` and
        `deviations` describe each metric. `neighbours` has the 1st, 10th, 100th, 1,000th and
        5,000th nearest items, by title and then by metric.
    """
    catalog = as_catalog(catalog)
    check_whole("`users`", users, 3)
    check_whole("`seed`", seed, 0)
    names = require_metrics(catalog)
    chosen = [catalog.titles.resolve(item) for item in as_list(items)] or _well_known(catalog)
    recommender = Recommender(catalog, Pool(top=_K, random=0))
    metrics = build_metrics(names, catalog)
    with_likes = np.flatnonzero(np.diff(catalog.likes().indptr))
    drawn = np.random.default_rng(seed).permutation(with_likes)[:users]
    top = recommender.pools(catalog.likes(drawn), catalog.histories(drawn), drawn, seed)
    measured = {metric.name: list_values(metric, top.offsets, top.items) for metric in metrics}
    values = pl.DataFrame(measured, nan_to_null=True)

    def correlation(a: str, b: str) -> float | None:
        pairs = values.select(a=a, b=b).drop_nulls().to_numpy().T
        varying = pairs.shape[1] > 2 and np.ptp(pairs, axis=1).min() > 1e-9
        return float(np.corrcoef(pairs)[0, 1]) if varying else None

    neighbours = {}
    for item in chosen:
        by_metric = {metric.name: _neighbours(catalog, metric, item) for metric in metrics}
        neighbours[catalog.titles.label(item)] = by_metric
    return Prestudy(
        catalog=catalog.path.name if catalog.path else "the catalog",
        credit=catalog.info.credit,
        users=len(values),
        means=values.mean().row(0, named=True),
        deviations=values.std().row(0, named=True),
        correlations={a: {b: correlation(a, b) for b in names} for a in names},
        neighbours=neighbours,
    )


def _neighbours(catalog: Catalog, metric: Metric, item: int) -> list[Neighbour]:
    """The item's neighbours at `RANKS`, with ties going to the more popular item.

    The distance between two items is the diversity of the list that holds just those two.
    """
    if not metric.has_data[item]:
        return []
    gains = gains_after(metric, np.arange(len(catalog)), [item]).round(6)
    gains[item] = np.nan
    distances = np.exp(gains) if metric.name == "binomial" else gains
    order = np.lexsort((-catalog.popularity, distances))[: np.count_nonzero(~np.isnan(distances))]
    neighbours = []
    for rank in RANKS:
        if rank <= len(order):
            other = order[rank - 1]
            title = catalog.titles.label(other)
            tied = int(np.sum(gains == gains[other]))
            neighbours.append(Neighbour(rank, title, float(distances[other]), tied))
    return neighbours


def _well_known(catalog: Catalog) -> list[int]:
    """The most popular items that share no genre."""
    chosen: list[int] = []
    taken: set[str] = set()
    for item in np.argsort(-catalog.popularity, kind="stable")[:200].tolist():
        genres = catalog.items["genres"][item]
        if len(chosen) < _DEFAULT_ITEMS and taken.isdisjoint(genres):
            chosen.append(item)
            taken.update(genres)
    return chosen

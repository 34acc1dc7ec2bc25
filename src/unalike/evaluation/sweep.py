"""What diversity costs in accuracy, over methods, metrics and alphas."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtrit

from unalike.analysis.bootstrap import Estimate
from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import group_by_user
from unalike.diversity.registry import build_metrics, features_of, require_metrics
from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.evaluation import accuracy
from unalike.evaluation.listed import Listed, likes_of, read_test
from unalike.evaluation.measure import metric_values
from unalike.evaluation.variety import across_users
from unalike.preparation.holdout import draw_test, without_ratings
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Candidates, Recommender
from unalike.reranking.batch import make_lists, masked_padding
from unalike.reranking.extras import UserExtras
from unalike.reranking.methods import METHODS
from unalike.reranking.ordering import MASKED
from unalike.reranking.recipe import Picks, Recipe, make_recipe, usable_metrics
from unalike.runtime.arrays import Array
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices, task
from unalike.tables import Columns, TableSource, read_table
from unalike.tables.frames import from_matrices

ALPHAS = (0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1)
_HALVINGS = 3


@dataclass(frozen=True)
class Setting:
    method: str
    metric: str
    alpha: float
    accuracy: Estimate
    loss: Estimate  # Of accuracy, as a share of the plain lists'.
    recall: Estimate | None
    diversity: dict[str, Estimate]
    across_users: dict[str, float | None]


@dataclass(frozen=True)
class Sweep:
    catalog: str
    users: int
    k: int
    accuracy: str  # What stands for it.
    max_loss: float
    plain: Setting
    settings: list[Setting]
    best: dict[str, Setting]  # By each metric, the most diverse within the loss.


def sweep(
    catalog: Catalog | PathLike,
    candidates: TableSource = None,
    test: TableSource = None,
    *,
    methods: Sequence[str] = ("ecdf", "mmr", "dpp", "calibrated"),
    metrics: Sequence[str] | None = None,
    alphas: Sequence[float] | None = None,
    k: int = 10,
    max_loss: float = 0.05,
    holdout: float = 0.2,
    users: int = 20_000,
    columns: Mapping[str, str | list[str]] | None = None,
    seed: int = 0,
) -> Sweep:
    """Make and measure every setting's lists, for up to `users` random users.

    Without `candidates`, they come from EASE, fitted without the `test` ratings or a `holdout`
    share of each user's likes. No such rating reaches the metrics' features either. With
    candidates but no test, accuracy is how much of the plain list's own scores a list keeps.

    `alphas` default to the first paper's nine, and three more that close in on `max_loss`.
    """
    catalog, roles = as_catalog(catalog), Columns(columns)
    supported = require_metrics(catalog)
    methods, metrics, alphas = (_as_list(given) for given in (methods, metrics, alphas))
    metrics = list(
        dict.fromkeys(
            map(
                str,
                metrics
                or [n for n in ("binomial", "ratings", "text") if n in supported]
                or supported[:1],
            )
        )
    )
    for option, share in [
        ("--max-loss", max_loss),
        ("--holdout", holdout),
        *(("alpha", a) for a in alphas or ()),
    ]:
        check_share(option, share)
    for option, number, least in [("k", k, 1), ("--users", users, 1), ("seed", seed, 0)]:
        check_whole(option, number, least)
    series = list(_series(catalog, methods, metrics))
    held = None if test is None else read_test(test, catalog, roles)
    if candidates is None:
        Recommender(catalog, Pool())
        held = draw_test(catalog, holdout, seed) if held is None else held
    if held is not None:
        needed = {"ease" if candidates is None else ""}.union(*(features_of(m) for _, m in series))
        catalog = without_ratings(catalog, held, needed)
    ids, pools = _pools(catalog, candidates, held, roles, users, seed)
    roles.check_used()
    trial = _Trial(catalog, ids, pools, held, metrics, k)
    settings = []
    with task("Sweeping", len(series)) as advance:
        for method, metric in series:
            recipe = make_recipe(catalog, {"k": k, "method": method, "metric": metric})
            own = [
                trial.setting(recipe.changed(alpha=float(a)), metric) for a in set(alphas or ALPHAS)
            ]
            for _ in range(0 if alphas else _HALVINGS):
                low = max(each.alpha for each in own if (each.loss.value or 0) <= max_loss)
                if high := min((each.alpha for each in own if each.alpha > low), default=None):
                    own.append(
                        trial.setting(recipe.changed(alpha=round((low + high) / 2, 3)), metric)
                    )
            settings += sorted(own, key=lambda each: each.alpha)
            advance(1)
    within = [trial.plain, *(each for each in settings if (each.loss.value or 0) <= max_loss)]
    best = {
        name: max(within, key=lambda each: each.diversity[name].value or 0)
        for name in trial.plain.diversity
    }
    measure = "the scores kept" if held is None else f"nDCG@{k}"
    return Sweep(catalog.label, len(ids), k, measure, max_loss, trial.plain, settings, best)


class _Trial:
    def __init__(
        self,
        catalog: Catalog,
        users: pl.Series,
        pools: Candidates,
        held: pl.DataFrame | None,
        metrics: list[str],
        k: int,
    ) -> None:
        self._catalog, self._users, self._pools = catalog, users, pools
        self._test = None if held is None else likes_of(users, held, len(catalog))
        self._metrics = build_metrics(metrics, catalog)
        self._histories = catalog.histories(catalog.user_ids.find_column(users))
        usable = np.where(pools.scores > MASKED, pools.scores, np.inf)
        self._lowest = np.minimum.reduceat(usable, pools.offsets[:-1])
        plain = make_recipe(catalog, {"k": k, "alpha": 0})
        self._baseline = self._accuracy(*self._lists(plain))
        if not np.nansum(self._baseline) > 0:
            raise UnalikeError(
                "The plain lists have no accuracy to lose. Are the test's items among the "
                "candidates, and do the scores vary?"
            )
        self.plain = self.setting(plain, plain.metric.name)

    def setting(self, recipe: Recipe, metric: str) -> Setting:
        picks, listed = self._lists(recipe)
        values, baseline = self._accuracy(picks, listed), self._baseline
        kept = np.nanmean(values) / np.nanmean(baseline)
        # The delta method, for a ratio of paired means.
        loss = _mean(1 - kept - (values - kept * baseline) / np.nanmean(baseline))
        return Setting(
            recipe.procedure.method,
            metric,
            recipe.procedure.alpha_for(),
            _mean(values / np.nanmean(baseline) if self._test is None else values),
            loss,
            None if self._test is None else _mean(accuracy.recall(listed)),
            {each.name: _mean(metric_values(each, listed)) for each in self._metrics},
            across_users(listed),
        )

    def _lists(self, recipe: Recipe) -> tuple[Picks, Listed]:
        extras = UserExtras(None, self._histories if recipe.metric.personal else None)
        picks = make_lists(recipe, *self._pools, extras)
        offsets = np.searchsorted(picks.lists, np.arange(len(self._users) + 1))
        return picks, Listed(self._catalog, self._users, offsets, picks.items, self._test)

    def _accuracy(self, picks: Picks, listed: Listed) -> Array:
        if self._test is not None:
            return np.where(
                np.diff(self._test.indptr) > 0, np.nan_to_num(accuracy.ndcg(listed)), np.nan
            )
        gains = self._pools.scores[picks.rows] - self._lowest[picks.lists]
        return listed.totals(np.nan_to_num(gains, posinf=0) / np.log2(picks.rank + 1))


def _series(
    catalog: Catalog, methods: Sequence[str], metrics: list[str]
) -> Iterator[tuple[str, str]]:
    """Each method with the metrics that it can use, or else with its own default."""
    build_metrics(metrics, catalog)
    for method in dict.fromkeys(methods):
        check_choice("method", method, METHODS)
        usable = metrics if METHODS[method].needs == "gains" else usable_metrics(catalog, method)
        if not usable:
            notices.warning(f"{method} is left out, as the catalog has no metric that it can use.")
        yield from ((method, name) for name in [n for n in metrics if n in usable] or usable[:1])


def _pools(
    catalog: Catalog,
    candidates: TableSource,
    held: pl.DataFrame | None,
    roles: Columns,
    most: int,
    seed: int,
) -> tuple[pl.Series, Candidates]:
    def drawn(places: Array) -> Array:
        return np.sort(np.random.default_rng(seed).permutation(places)[:most])

    if candidates is None and held is not None:
        places = catalog.user_ids.find_column(held.filter("liked")["user"])
        places = drawn(np.unique(places[places >= 0]))
        if len(places) == 0:
            raise UnalikeError("None of the test's users who liked something is in the catalog.")
        recommender, ids, parts = Recommender(catalog, Pool()), catalog.user_ids.series[places], []
        with task("Drawing candidates", len(places)) as advance:
            for start in range(0, len(places), 256):
                some = places[start : start + 256]
                parts.append(
                    recommender.pools(
                        catalog.likes(some), catalog.histories(some), ids[start : start + 256], seed
                    )
                )
                advance(len(some))
        sizes = np.concatenate([np.diff(part.offsets) for part in parts])
        items, scores = (np.concatenate([part[field] for part in parts]) for field in (1, 2))
        return ids.filter(sizes > 0), Candidates(
            np.append(0, sizes[sizes > 0].cumsum()), items, scores
        )
    source = from_matrices(*candidates) if isinstance(candidates, tuple) else candidates
    table = read_table(
        source, "candidates", ["user_id", "item_id", "score"], columns=roles
    ).with_rows()
    grouped = group_by_user(table, catalog, padded=True)
    items, scores = masked_padding(
        grouped.items, grouped.arranged(table.numbers("score").to_numpy())
    )
    chosen, sizes = np.zeros(len(grouped.users), bool), np.diff(grouped.offsets)
    chosen[drawn(np.flatnonzero(np.maximum.reduceat(scores, grouped.offsets[:-1]) > MASKED))] = True
    rows = np.repeat(chosen, sizes)
    pools = Candidates(
        np.append(0, sizes[chosen].cumsum()), items[rows], scores[rows].astype(np.float64)
    )
    return grouped.users.filter(chosen), pools


def _as_list(given: Any) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if several else [] if given is None else [given]


def _mean(values: Array) -> Estimate:
    """Users are independent, so Student's interval serves."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return Estimate(
            float(values[0]) if len(values) else None, note="An interval needs 2 users."
        )
    mean = float(values.mean())
    reach = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))
    return Estimate(mean, mean - reach, mean + reach)

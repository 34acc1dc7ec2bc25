"""Makes and measures one setting's lists, for a sweep."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import stdtrit

from unalike.analysis.bootstrap import Estimate
from unalike.catalog import Catalog
from unalike.diversity.registry import build_metrics
from unalike.errors import UnalikeError
from unalike.evaluation import accuracy
from unalike.evaluation.measure import metric_values
from unalike.evaluation.ranked_lists import RankedLists, likes_of
from unalike.evaluation.variety import across_users
from unalike.relevance.recommender import Candidates
from unalike.reranking.api.job import make_lists
from unalike.reranking.api.user_context import UserContext
from unalike.reranking.kernel.ordering import MASKED
from unalike.reranking.kernel.selection import Picks
from unalike.reranking.plan import Plan
from unalike.reranking.planning import make_plan
from unalike.runtime.arrays import Array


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


class Trial:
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
        plain = make_plan(catalog, {"k": k, "alpha": 0})
        self._baseline = self._accuracy(*self._lists(plain))
        if not np.nansum(self._baseline) > 0:
            raise UnalikeError(
                "The plain lists have no accuracy to lose. Are the test's items among the "
                "candidates, and do the scores vary?"
            )
        self.plain = self.setting(plain, plain.metric.name)

    def setting(self, plan: Plan, metric: str) -> Setting:
        picks, listed = self._lists(plan)
        values, baseline = self._accuracy(picks, listed), self._baseline
        kept = np.nanmean(values) / np.nanmean(baseline)
        # The delta method, for a ratio of paired means.
        loss = _mean(1 - kept - (values - kept * baseline) / np.nanmean(baseline))
        return Setting(
            plan.method,
            metric,
            float(plan.options["alpha"] or 0),
            _mean(values / np.nanmean(baseline) if self._test is None else values),
            loss,
            None if self._test is None else _mean(accuracy.recall(listed)),
            {each.name: _mean(metric_values(each, listed)) for each in self._metrics},
            across_users(listed),
        )

    def _lists(self, plan: Plan) -> tuple[Picks, RankedLists]:
        context = UserContext(self._histories if plan.metric.personal else None)
        picks = make_lists(plan, *self._pools, context)
        offsets = np.searchsorted(picks.lists, np.arange(len(self._users) + 1))
        return picks, RankedLists(self._catalog, self._users, offsets, picks.items, self._test)

    def _accuracy(self, picks: Picks, listed: RankedLists) -> Array:
        if self._test is not None:
            return np.where(
                np.diff(self._test.indptr) > 0, np.nan_to_num(accuracy.ndcg(listed)), np.nan
            )
        gains = self._pools.scores[picks.rows] - self._lowest[picks.lists]
        return listed.totals(np.nan_to_num(gains, posinf=0) / np.log2(picks.rank + 1))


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

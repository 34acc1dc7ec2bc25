"""Makes and measures one setting's lists, for a sweep."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtrit

from unalike.analysis.bootstrap import Estimate
from unalike.catalog.roster import Roster
from unalike.diversity.sources import MetricSource
from unalike.errors import UnalikeError
from unalike.evaluation import accuracy
from unalike.evaluation.measure import metric_values
from unalike.evaluation.pools import Pools
from unalike.evaluation.ranked_lists import RankedLists, likes_of
from unalike.evaluation.variety import across_users
from unalike.relevance.recommender import Candidates
from unalike.reranking.api.job import Batch, Tally
from unalike.reranking.api.user_context import UserContext, report_histories
from unalike.reranking.kernel.selection import Picks
from unalike.reranking.plan import Plan
from unalike.reranking.planning import Planner
from unalike.reranking.swaps.worth import worth_in_lists
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.progress import notices

_LEAST_TO_SPLIT = 30  # The fewest users whose plain lists have an accuracy above 0.


@dataclass(frozen=True)
class Outcome:
    """How one setting's lists did, for one group of users."""

    accuracy: Estimate
    loss: Estimate  # The share of the plain lists' accuracy that is lost.
    loss_error: float  # Its standard error.
    recall: Estimate | None
    diversity: dict[str, Estimate]

    @property
    def cautious_loss(self) -> float:
        """The loss plus one standard error, which is a one-sided 84% upper confidence bound."""
        return (self.loss.value or 0) + self.loss_error


@dataclass(frozen=True)
class Setting(Outcome):
    """One setting that a sweep tried. Its figures are for the users kept aside for reporting."""

    method: str
    metric: str
    alpha: float | None  # None if `swap` uses `max_loss` instead.
    options: dict[str, Any]  # The keywords that make these lists.
    choosing: Outcome  # For the users on whom settings are chosen.
    across_users: dict[str, float | None]  # Coverage and the like, for both groups together.


class Trial:
    """Holds a sweep's users and candidates, and measures settings against their plain lists."""

    def __init__(
        self,
        roster: Roster,
        pools: Pools,
        held: pl.DataFrame | None,
        metrics: list[str],
        plain: dict[str, Any],
        seed: int,
    ) -> None:
        self._roster = roster
        catalog = roster.catalog
        self._entries = pools.entries
        self._users = pools.users
        self._candidates = pools.candidates
        self._test = (
            None if held is None else likes_of(pools.users, held, len(roster), pools.queries)
        )
        self._metrics = [MetricSource(name, catalog).among(pools.entries) for name in metrics]
        self._histories = catalog.histories(catalog.user_ids.find_column(pools.users))
        self._worth = _worth(pools.candidates, plain["k"]) if held is None else np.empty(0)

        plan = self.plan(plain)
        picks, listed = self._lists(plan)
        self._plain_sizes = listed.sizes
        self._baseline = self._accuracy(picks, listed)
        if not np.nansum(self._baseline) > 0:
            raise UnalikeError(
                "The plain lists have no accuracy to lose. Are the test's items among the "
                "candidates?"
            )
        self.choosing, self.reporting = split_users(self._baseline > 0, seed)
        self.plain = self.setting(plan, plain)

    def plan(self, options: dict[str, Any]) -> Plan:
        return Planner(self._roster.catalog, options).plan(self._entries)

    def setting(self, plan: Plan, options: dict[str, Any]) -> Setting:
        """Make and measure a plan's lists. `options` are those that the plan was made from."""
        picks, listed = self._lists(plan)
        values = self._accuracy(picks, listed)
        recall = None if self._test is None else accuracy.recall(listed)
        diversity = {each.name: metric_values(each, listed) for each in self._metrics}

        def outcome(group: Array) -> Outcome:
            baseline = np.nanmean(self._baseline[group])
            kept = np.nanmean(values[group]) / baseline
            # The delta method, for a ratio of paired means.
            losses = 1 - kept - (values - kept * self._baseline)[group] / baseline
            return Outcome(
                _mean(values[group] / (baseline if self._test is None else 1)),
                _mean(losses),
                _standard_error(losses),
                None if recall is None else _mean(recall[group]),
                {name: _mean(each[group]) for name, each in diversity.items()},
            )

        return Setting(
            **vars(outcome(self.reporting)),
            method=plan.method,
            metric=options.get("metric", plan.metric.name),
            alpha=options.get("alpha"),
            options=options,
            choosing=outcome(self.choosing),
            across_users=across_users(listed),
        )

    def warn_of(self, setting: Setting) -> None:
        """Give the warnings that `diversify` would, such as of rules that gave way."""
        plan = self.plan(setting.options)
        batch = self._batch(plan)
        tally = Tally()
        tally.count(plan, batch, batch.lists(plan), self._users)
        self._roster.report()
        tally.report()
        if plan.metric.personal:
            report_histories(np.sum(np.diff(self._histories.indptr) == 0), len(self._users))

    def _batch(self, plan: Plan) -> Batch:
        context = UserContext(self._histories if plan.metric.personal else None)
        return Batch(*self._candidates, context, self._entries)

    def _lists(self, plan: Plan) -> tuple[Picks, RankedLists]:
        batch = self._batch(plan)
        picks = batch.lists(plan)
        offsets = np.searchsorted(picks.lists, np.arange(len(self._users) + 1))
        keys = batch.keys(picks.items)
        return picks, RankedLists(self._roster, self._users, offsets, keys, picks.items, self._test)

    def _accuracy(self, picks: Picks, listed: RankedLists) -> Array:
        if self._test is not None:
            # A list that `strict` shortened is still compared with an ideal list of full length.
            return accuracy.ndcg(listed, self._plain_sizes)
        return listed.totals(self._worth[picks.rows] / np.log2(picks.rank + 1))


def _worth(candidates: Candidates, k: int) -> Array:
    """Each candidate's relevance as `swap` counts it, which is the same for scores in any units."""
    offsets, items, scores = candidates
    scores = frozen(scores, np.float64)
    return worth_in_lists(frozen(offsets, np.int64), frozen(items, np.int32), scores, k)


def split_users(has_accuracy: Array, seed: int) -> tuple[Array, Array]:
    """Split the users into two thirds to choose on and one third to report on, as two masks.

    The split is stratified by whether a user's plain list has an accuracy above 0.
    """
    everyone = np.ones(len(has_accuracy), bool)
    if np.count_nonzero(has_accuracy) < _LEAST_TO_SPLIT:
        notices.warning(
            f"Fewer than {_LEAST_TO_SPLIT} users have any accuracy to lose, which is too few to "
            "set some aside. The settings are reported on the users that they were chosen on, "
            "which flatters them."
        )
        return everyone, everyone
    order = np.lexsort((np.random.default_rng(seed).random(len(everyone)), has_accuracy))
    choosing = everyone
    choosing[order[::3]] = False
    return choosing, ~choosing


def _standard_error(values: Array) -> float:
    values = values[~np.isnan(values)]
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else 0.0


def _mean(values: Array) -> Estimate:
    """The mean with a 95% t interval, which is valid because users are independent."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return Estimate(
            float(values[0]) if len(values) else None, note="An interval needs 2 users."
        )
    mean = float(values.mean())
    reach = float(stdtrit(len(values) - 1, 0.975)) * _standard_error(values)
    return Estimate(mean, mean - reach, mean + reach)

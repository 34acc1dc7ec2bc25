"""Finds the most diverse setting within an allowed loss of accuracy."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import own_columns, vector_column
from unalike.catalog.roster import Roster
from unalike.diversity.registry import features_of, supported_metrics
from unalike.diversity.sources import VECTORS
from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.evaluation.pools import given_pools, model_pools, read_candidates
from unalike.evaluation.ranked_lists import read_test
from unalike.evaluation.search import search, shifted
from unalike.evaluation.series import Series, series_of
from unalike.evaluation.trial import Setting, Trial
from unalike.preparation.holdout import draw_test, without_ratings
from unalike.reranking.methods import METHODS
from unalike.reranking.options import RULES
from unalike.reranking.planning import Planner, make_plan
from unalike.runtime.arrays import as_list
from unalike.runtime.files import PathLike
from unalike.runtime.forks import require_polars
from unalike.runtime.progress import notices, recorded_warnings, task
from unalike.tables import ColumnRoles, Columns, Table, TableSource

_STARTS = {"max_loss": 0.04, "alpha": 0.15}  # Where each knob's search begins.
_CURVE_ENDS = (-1.5, 1.0)  # Two more points for the plot, as logit offsets from the value found.


@dataclass(frozen=True)
class Sweep:
    """The result of `sweep`."""

    catalog: str | None
    candidates: str | None  # Their file; "" for a frame, and None for the catalog's own model.
    columns: dict[str, str]  # The candidates' headers that had to be named.
    decimal: str | None  # Their decimal mark, if it was named.
    users: int
    choosing_users: int
    reporting_users: int
    k: int
    rules: dict[str, Any]
    accuracy: str  # The accuracy measure's name, such as "nDCG@10".
    max_loss: float
    plain: Setting
    rules_alone: Setting | None  # The most relevant lists that satisfy the rules.
    settings: list[Setting]
    best: dict[str, Setting]  # By each metric, the most diverse within the loss.
    recommended: Setting  # The best by the first metric.
    warnings: list[str]


def sweep(
    catalog: Catalog | PathLike | None = None,
    candidates: TableSource = None,
    test: TableSource = None,
    *,
    methods: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    alphas: Sequence[float] | None = None,
    k: int = 10,
    max_loss: float = 0.05,
    holdout: float = 0.2,
    users: int = 20_000,
    columns: ColumnRoles | None = None,
    decimal: str = "auto",
    seed: int = 0,
    **rules: Any,
) -> Sweep:
    """Try every method, and recommend the most diverse setting within an allowed loss of accuracy.

    The setting is chosen on two thirds of the users, for whom its loss plus one standard error must
    be within `max_loss`. Its results are reported on the remaining third. Held-out ratings are
    removed from the catalog's model and from the metrics' vectors.

    Args:
        catalog: A `Catalog`, or its folder. Without one, only the candidates' columns are used.
        candidates: Your recommender's scores, as for `diversify`. By default they come from EASE.
        test: A table of held-out ratings. If you give candidates but no test, accuracy is the
            list's relevance by your scores, as `swap` defines it.
        methods: The methods to try. The default is all that can use the metrics.
        metrics: The metrics or columns to diversify and measure by. The recommendation is the best
            setting by the first. The default is whichever of `binomial`, `ratings` and `text` the
            catalog supports.
        alphas: The values of alpha to try. By default the sweep searches for each method's alpha,
            and for the `max_loss` of `swap`.
        k: How many items a list has.
        max_loss: The largest share of accuracy that you accept to lose.
        holdout: The share of each user's likes to hold out, if you give neither `candidates` nor
            `test`.
        users: The most users to sample.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.
        decimal: The decimal mark of numbers written as text, "." or ",". The other character may
            then separate thousands. By default the mark is detected, and an ambiguous column raises
            an error.
        seed: The seed for holding out likes, drawing candidates, and sampling and splitting users.
        **rules: The rules of `diversify`, such as `max_per`. They apply to every setting but not to
            the plain lists, so their cost is part of the loss.

    Returns:
        A result whose `.recommended` is the setting to use. Pass that setting's `.options` to
        `diversify` as keywords. `.best` has the most diverse setting by each metric, and
        `.settings` has all that were tried. `.plain` and `.rules_alone` describe the most relevant
        lists, without and with the rules.
    """
    require_polars()
    if hasattr(type(catalog), "columns"):
        raise UnalikeError("The first argument is the catalog. With none, name the `candidates`.")
    catalog = as_catalog(catalog)
    if not catalog and candidates is None:
        raise UnalikeError("Give a catalog, or your own `candidates`, or both.")
    methods, alphas = as_list(methods), as_list(alphas)
    _check(methods, alphas, k, max_loss, holdout, users, seed, rules)
    rules = {name: value for name, value in rules.items() if value}
    plain = {"k": k, "method": "ecdf", "alpha": 0.0}
    if seed and candidates is None:
        plain["seed"] = seed  # `recommend` needs it to draw the same candidates.

    with recorded_warnings() as warnings:
        roles = Columns(columns, decimal)
        table = None if candidates is None else read_candidates(candidates, roles)
        metrics = _metric_names(catalog, as_list(metrics), table)
        if metrics[0] not in supported_metrics(catalog):
            plain["metric"] = metrics[0]  # The catalog's default may have no data for the items.
        roster = Roster(catalog)
        held = None if test is None else read_test(test, roster, roles)
        needed = set().union(*map(features_of, metrics))
        every_options = [plain | rules | {"metric": name} for name in metrics]
        if table is None:
            for options in every_options:
                make_plan(catalog, options)  # A bad name is refused before the model is fitted.
            if catalog.info.l2 is None:
                raise UnalikeError(f"{catalog.label} has no model. Give your own `candidates`.")
            held = draw_test(catalog, holdout, seed) if held is None else held
            catalog = without_ratings(catalog, _known(held, catalog), {"ease", *needed})
            pools = model_pools(catalog, held, users, seed)
        else:
            planners = [Planner(catalog, options) for options in every_options]
            planners[0].check_values(own_columns(table))
            pools = given_pools(table, roster, planners, users, seed)
            if held is not None and catalog:
                catalog = without_ratings(catalog, _known(held, catalog), needed)
        roster.catalog = catalog  # The items are the same, so the keys stay valid.
        roles.check_used()

        trial = Trial(roster, pools, held, metrics, plain, seed)
        alone = trial.setting(trial.plan(plain | rules), plain | rules) if rules else None
        series = series_of(catalog, methods, metrics, np.diff(pools.candidates.offsets).max())
        series = [each for each in series if each.knob == "alpha" or not alphas]
        settings = []
        with task("Sweeping", len(series)) as advance:
            for each in series:
                settings += _tried(trial, each, plain, rules, alphas, max_loss)
                advance(1)
        best = _best(alone or trial.plain, settings, max_loss)
        recommended = next(iter(best.values()))
        if recommended.choosing.cautious_loss > max_loss:
            notices.warning(
                f"No setting keeps the rules and is safely within a {100 * max_loss:g}% loss, so "
                "the rules alone are recommended. Loosen them, or raise `max_loss`."
            )
        trial.warn_of(recommended)

    is_file = isinstance(candidates, str | os.PathLike)
    return Sweep(
        catalog=catalog.label if catalog else None,
        candidates=None if candidates is None else str(candidates) if is_file else "",
        columns={role: name for role, name in pools.headers.items() if role in (columns or ())},
        decimal=None if decimal == "auto" or table is None else decimal,
        users=len(pools.users),
        choosing_users=int(trial.choosing.sum()),
        reporting_users=int(trial.reporting.sum()),
        k=k,
        rules=rules,
        accuracy="relevance" if held is None else f"nDCG@{k}",
        max_loss=max_loss,
        plain=trial.plain,
        rules_alone=alone,
        settings=settings,
        best=best,
        recommended=recommended,
        warnings=warnings,
    )


def most_diverse(settings: Iterable[Setting], metric: str) -> Setting:
    """The most diverse setting for the users on whom the choice is made. The first wins a tie."""
    return max(settings, key=lambda each: each.choosing.diversity[metric].value or 0)


def affordable(settings: Iterable[Setting], max_loss: float) -> list[Setting]:
    return [each for each in settings if each.choosing.cautious_loss <= max_loss]


def _best(fallback: Setting, settings: list[Setting], max_loss: float) -> dict[str, Setting]:
    within = affordable([fallback, *settings], max_loss) or [fallback]
    return {name: most_diverse(within, name) for name in fallback.diversity}


def _tried(
    trial: Trial,
    series: Series,
    plain: dict[str, Any],
    rules: dict[str, Any],
    alphas: Sequence[float] | None,
    max_loss: float,
) -> list[Setting]:
    """Run one series, and return its settings in ascending order of the option that varies."""
    shared = {name: value for name, value in plain.items() if name != "alpha"}
    shared |= {"method": series.method, "metric": series.metric}
    plan = trial.plan(shared | {series.knob: 0.0} | rules)
    tried: dict[float, Setting] = {}

    def excess(value: float) -> float:
        if value not in tried:
            knob = {series.knob: value}
            tried[value] = trial.setting(plan.changed(**knob), shared | knob | rules)
        return tried[value].choosing.cautious_loss - max_loss

    if not alphas:
        found = search(excess, _STARTS[series.knob])
        alphas = [shifted(found, distance) for distance in _CURVE_ENDS]
    for value in alphas:
        excess(float(value))
    return [tried[value] for value in sorted(tried)]


def _known(test: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    return test.filter(test["item"] < len(catalog))


def _metric_names(catalog: Catalog, given: Sequence[Any], table: Table | None) -> list[str]:
    supported = supported_metrics(catalog)
    if not given and not supported:
        return [(None if table is None else vector_column(table)) or VECTORS]
    usual = [name for name in ("binomial", "ratings", "text") if name in supported]
    return list(dict.fromkeys(map(str, given or usual or supported[:1])))


def _check(
    methods: Sequence[str] | None,
    alphas: Sequence[float] | None,
    k: int,
    max_loss: float,
    holdout: float,
    users: int,
    seed: int,
    rules: Mapping[str, Any],
) -> None:
    for method in methods or ():
        check_choice("method", method, METHODS)
    for name in rules:
        check_choice("rule", name, RULES)
    for alpha in alphas or ():
        check_share("`alphas`", alpha)
    check_share("`max_loss`", max_loss)
    check_share("`holdout`", holdout)
    check_whole("`k`", k, 1)
    check_whole("`users`", users, 1)
    check_whole("`seed`", seed, 0)

"""What diversity costs in accuracy, over methods, metrics and alphas."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from unalike.catalog import Catalog, as_catalog
from unalike.diversity.registry import build_metrics, features_of, require_metrics
from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.evaluation.pools import given_pools, model_pools
from unalike.evaluation.ranked_lists import read_test
from unalike.evaluation.trial import Setting, Trial
from unalike.preparation.holdout import draw_test, without_ratings
from unalike.reranking.methods import METHODS
from unalike.reranking.methods.ecdf import ALPHAS
from unalike.reranking.planning import make_plan, usable_metrics
from unalike.runtime.arrays import as_list
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices, task
from unalike.tables import Columns, TableSource

_HALVINGS = 3


@dataclass(frozen=True)
class Sweep:
    catalog: str
    users: int
    k: int
    max_per: dict[str, int]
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
    max_per: Mapping[str, int] | None = None,
    max_loss: float = 0.05,
    holdout: float = 0.2,
    users: int = 20_000,
    columns: Mapping[str, str | list[str]] | None = None,
    seed: int = 0,
) -> Sweep:
    """Make and measure every setting's lists, and find the most diverse that you can afford.

    No held-out rating reaches the model or the metrics' features.

    Args:
        catalog: A `Catalog`, or its folder.
        candidates: Your recommender's scores, as for `diversify`. By default they come from EASE.
        test: A table of held-out ratings. With candidates but no test, accuracy is how much of the
            plain list's scores a list keeps.
        methods: The methods to try.
        metrics: The metrics to diversify and measure by. The default is whichever of `binomial`,
            `ratings` and `text` the catalog supports.
        alphas: The alphas to try. The default is the first paper's nine, and three more that close
            in on `max_loss`.
        k: How many items a list has.
        max_per: Caps for every list but the plain ones, so their cost is part of the loss.
        max_loss: The share of accuracy that you can spare.
        holdout: The share of each user's likes to hold out, where there is no `test`.
        users: The most users to try it on.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.
        seed: The seed of whatever is random.

    Returns:
        Every setting's results as `.settings`, those of the plain lists as `.plain`, and the most
        diverse within the loss as `.best`, by metric.
    """
    catalog, roles = as_catalog(catalog), Columns(columns)
    supported = require_metrics(catalog)
    methods, metrics, alphas = (as_list(given) for given in (methods, metrics, alphas))
    usual = [name for name in ("binomial", "ratings", "text") if name in supported]
    metrics = list(dict.fromkeys(map(str, metrics or usual or supported[:1])))
    for option, share in [
        ("`max_loss`", max_loss),
        ("`holdout`", holdout),
        *(("`alphas`", a) for a in alphas or ()),
    ]:
        check_share(option, share)
    for option, number, least in [("`k`", k, 1), ("`users`", users, 1), ("`seed`", seed, 0)]:
        check_whole(option, number, least)
    series = list(_series(catalog, methods, metrics))
    held = None if test is None else read_test(test, catalog, roles)
    if candidates is None:
        if catalog.info.l2 is None:
            raise UnalikeError(f"{catalog.label} has no model. Give your own `candidates`.")
        held = draw_test(catalog, holdout, seed) if held is None else held
    if held is not None:
        needed = {"ease" if candidates is None else ""}.union(*(features_of(m) for _, m in series))
        catalog = without_ratings(catalog, held, needed)
    if candidates is None and held is not None:
        ids, pools = model_pools(catalog, held, users, seed)
    else:
        ids, pools = given_pools(catalog, candidates, roles, users, seed)
    roles.check_used()
    trial = Trial(catalog, ids, pools, held, metrics, k)
    settings = []
    with task("Sweeping", len(series)) as advance:
        for method, metric in series:
            plan = make_plan(
                catalog, {"k": k, "method": method, "metric": metric, "max_per": max_per}
            )
            own = [
                trial.setting(plan.changed(alpha=float(a)), metric) for a in set(alphas or ALPHAS)
            ]
            for _ in range(0 if alphas else _HALVINGS):
                low = max(
                    (each.alpha for each in own if (each.loss.value or 0) <= max_loss), default=1
                )
                if high := min((each.alpha for each in own if each.alpha > low), default=None):
                    own.append(
                        trial.setting(plan.changed(alpha=round((low + high) / 2, 3)), metric)
                    )
            settings += sorted(own, key=lambda each: each.alpha)
            advance(1)
    within = [trial.plain, *(each for each in settings if (each.loss.value or 0) <= max_loss)]
    best = {
        name: max(within, key=lambda each: each.diversity[name].value or 0)
        for name in trial.plain.diversity
    }
    measure = "the scores kept" if held is None else f"nDCG@{k}"
    return Sweep(
        catalog.label,
        len(ids),
        k,
        dict(max_per or {}),
        measure,
        max_loss,
        trial.plain,
        settings,
        best,
    )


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

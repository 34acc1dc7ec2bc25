"""`rerank`, for plain arrays. The code for rules and batches is imported on use, to start fast."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from unalike.errors import UnalikeError
from unalike.reranking.api.pinned import plain_pins
from unalike.reranking.api.scores import checked_positions, checked_scores
from unalike.reranking.api.vectors import (
    as_vectors,
    cosines,
    features_for,
    metric_for,
    unit_queries,
    without_nan_rows,
)
from unalike.reranking.kernel.pins import Pinned, make_pins, settle_one
from unalike.reranking.options import ListOptions, completed, describes_options
from unalike.reranking.plan import Plan
from unalike.reranking.rules.breaches import OnBroken, RequestLog
from unalike.runtime.arrays import Array, one_stretch, positions

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from unalike.reranking.rules.rulebook import Rulebook

_NEED_A_CATALOG = ("metric", "personal_weight")
_PYVERSITY_NAMES = {"diversity": "alpha", "strategy": "method"}
_log_breach = RequestLog()


@describes_options("k", "max_per", "min_per", "apart", "pinned", *_NEED_A_CATALOG)
def rerank(
    scores: ArrayLike | None,
    vectors: Any,
    k: int = 10,
    alpha: float | None = None,
    method: str | None = None,
    *,
    query: Any = None,
    groups: Any = None,
    max_per: int | Mapping[Any, Any] | None = None,
    min_per: Mapping[Any, Any] | None = None,
    apart: int | Mapping[Any, Any] | None = None,
    pinned: Pinned | None = None,
    shown: Iterable[Any] | None = None,
    history: ArrayLike | None = None,
    on_broken: OnBroken | None = None,
    **options: Any,
) -> Array:
    """Choose k items that are relevant and diverse, given a score and a vector for each.

    To re-rank a batch of queries on all cores, pass scores of shape (queries, n) and vectors of
    shape (queries, n, d). If a query has fewer than n hits, pad its scores with -inf. In a batch,
    `query`, `groups`, `shown` and `history` have a row for each query, and `pinned` applies to all.

    Args:
        scores: A relevance score for each item, or None if you pass `query`. The scores are not
            rescaled, so the effect of `alpha` depends on their units, except with `ecdf`, `dpp` and
            `ssd`. The effect of `max_loss` does not depend on the units.
        vectors: A dense or sparse matrix with a row for each item, or a pandas or polars column of
            vectors. For `xquad` and `calibrated`, a row has a nonzero entry for each of the item's
            genres.
        k: How many items a list has. The default is 10.
        query: The query's vector. Each item is then scored by its cosine similarity to the query.
            An item whose vector is null, all zeros or all NaN is excluded.
        groups: A label, or a list of labels, for each item, for the rules to use. For rules on
            several columns, pass a dict or a frame, and name the columns in each rule as in
            `diversify`.
        max_per: The most items that may share a label, such as 2, or a cap for particular labels,
            such as {"ad": 1}.
        min_per: The fewest items that must have particular labels, such as {"shoes": 1}.
        apart: How many ranks apart items with the same label must be, such as 3 or {"ad": 4}.
        pinned: The positions of the items to put first, or a dict from position to rank.
        shown: The positions of items shown on earlier pages. They are excluded, but count towards
            diversity.
        history: For `xquad` and `calibrated`: the user's genre shares, or the vectors of the items
            in the user's history.
        on_broken: A function that is called with a `Breach` if the list cannot satisfy the rules.
            It replaces the warning.
        **options

    Returns:
        The positions of the chosen items, in the order in which to show them. For a batch there is
        a row for each query, and a short list is padded with -1.
    """
    try:
        complete = _completed(k=k, alpha=alpha, method=method, **options)
    except TypeError as error:
        raise UnalikeError(f"The options must be plain numbers and names: {error}.") from error
    if (scores is None) == (query is None):
        raise UnalikeError("Give either `scores`, or None and a `query` to score by cosine.")
    if type(vectors) is not np.ndarray or vectors.ndim != 2:
        if getattr(scores, "ndim", 1) == 2 and getattr(vectors, "ndim", 2) == 1:
            raise UnalikeError("Give the scores first and the vectors second.")
        vectors = as_vectors(vectors)
    if pinned is not None:
        pinned = plain_pins(pinned, complete["k"])
    limits = (max_per, min_per, apart)
    if vectors.ndim == 3:
        from unalike.reranking.api.queries import rerank_queries

        return rerank_queries(
            scores, vectors, query, complete, groups, limits, pinned, shown, history, on_broken
        )

    size = vectors.shape[0]
    if scores is not None:
        relevance = checked_scores(scores, size)
    if size == 0:
        return np.zeros(0, np.int64)
    if scores is None:
        queries = unit_queries(query, 1, vectors.shape[1])
        features = features_for(complete, without_nan_rows(vectors))
        relevance = cosines(features, queries)
    else:
        features = features_for(complete, vectors)

    plan = Plan(complete, metric_for(complete, features, history), scale_scores=False)
    if not (groups is max_per is min_per is apart is None):
        plan.rulebook = _rule_maker()(groups, limits, bool(complete["strict"]), size)
    if pinned is not None:
        plan.pins = make_pins(pinned, lambda ids: checked_positions(ids, size), plan.k)
    settled = None if shown is None else settle_one(checked_positions(shown, size), plan.pins)
    picks = plan.run(one_stretch(size), positions(size), relevance, None, settled)
    if plan.rulebook is not None and (breach := plan.breach(picks)):
        (_log_breach if on_broken is None else on_broken)(breach)
    return picks.items


@cache
def _rule_maker() -> Callable[..., Rulebook]:
    """Import `rules_for_groups` once. An import statement in `rerank` would slow every request."""
    from unalike.reranking.api.groups import rules_for_groups

    return rules_for_groups


@lru_cache(256, typed=True)
def _completed(**options: Any) -> ListOptions:
    for name in options.keys() & _NEED_A_CATALOG:
        raise UnalikeError(f"`{name}` needs a catalog. `rerank` uses only the vectors.")
    for name in options.keys() & _PYVERSITY_NAMES:
        raise UnalikeError(f"pyversity's {name!r} is called `{_PYVERSITY_NAMES[name]}` here.")
    return completed(options)

"""Re-ranks plain arrays, with no catalog. Rules and batches load on use, for a quick start."""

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
    """Choose k diverse items, given a score and a vector for each.

    Scores of shape (queries, n) with vectors of shape (queries, n, d) are a batch, which runs on
    all cores. Pad the scores of a query that has fewer hits with -inf. `query`, `groups`, `shown`
    and `history` then have a row for each query, and `pinned` holds for all.

    Args:
        scores: A relevance score for each item. They are taken as they are, so alpha depends on
            their units, except under `ecdf`, `dpp` and `ssd`. `max_loss` does not. Give None
            with a `query`.
        vectors: A dense or sparse row for each item, or a pandas or polars column of vectors. For
            `xquad` and `calibrated`, a row has a nonzero for each of the item's genres.
        k: How many items a list has. The default is 10.
        query: A vector. Each item's score is its cosine with it. An item whose vector is null, or
            all zeros or all NaN, has no cosine and is left out.
        groups: A label, or a list of labels, for each item. For rules on several columns, it is a
            dict or a frame of them, and each rule names its columns as in `diversify`.
        max_per: The most items that may share one label of `groups`, or a number for each of some
            labels.
        min_per: For each of some labels, the fewest items that must have it.
        apart: No two items in so many places in a row may share a label. It may also be a number
            for each of some labels.
        pinned: The positions of items for the first ranks, or a rank for each position.
        shown: The positions of the items on earlier pages, which this one goes on from.
        history: For `xquad` and `calibrated`: the user's genre shares, or their items' vectors.
        on_broken: A function to call, in place of a warning, if the rules could not all be met.
            It gets a `Breach`.
        **options

    Returns:
        The positions of the chosen items, in the order in which to show them. A batch has a row
        for each query, in which -1 fills up a short list.
    """
    try:
        complete = _completed(k=k, alpha=alpha, method=method, **options)
    except TypeError as error:
        raise UnalikeError(f"The options must be plain numbers and names: {error}.") from error
    if (scores is None) == (query is None):
        raise UnalikeError("Give either `scores`, or None and a `query` to score by cosine.")
    if type(vectors) is not np.ndarray or vectors.ndim != 2:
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
    """An import statement would cost each request 2 µs."""
    from unalike.reranking.api.groups import rules_for_groups

    return rules_for_groups


@lru_cache(256, typed=True)
def _completed(**options: Any) -> ListOptions:
    for name in options.keys() & _NEED_A_CATALOG:
        raise UnalikeError(f"`{name}` needs a catalog. `rerank` goes by the vectors alone.")
    return completed(options)

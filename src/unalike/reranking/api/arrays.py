"""Re-ranks plain arrays, with no catalog."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from unalike.diversity.calibration import Taste
from unalike.diversity.features import Features, checked_matrix, is_embedding
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.errors import UnalikeError
from unalike.reranking.api.groups import rules_for_groups
from unalike.reranking.api.scores import checked_scores
from unalike.reranking.kernel.pins import Pinned, make_pins, settle_one
from unalike.reranking.methods import METHODS
from unalike.reranking.options import ListOptions, completed, describes_options
from unalike.reranking.plan import Plan
from unalike.reranking.rules.breaches import OnBroken, RequestLog
from unalike.runtime.arrays import Array, as_list, one_stretch, positions

_NEED_A_CATALOG = ("metric", "personal_weight")
_log_breach = RequestLog()


@describes_options("k", "max_per", "min_per", "apart", "pinned", *_NEED_A_CATALOG)
def rerank(
    scores: ArrayLike,
    vectors: Any,
    k: int = 10,
    alpha: float | None = None,
    method: str | None = None,
    *,
    groups: Any = None,
    max_per: int | Mapping[Any, Any] | None = None,
    min_per: Mapping[Any, Any] | None = None,
    apart: int | Mapping[Any, Any] | None = None,
    pinned: Pinned | None = None,
    shown: Iterable[int] | None = None,
    history: ArrayLike | None = None,
    on_broken: OnBroken | None = None,
    **options: Any,
) -> Array:
    """Choose k diverse items, given a score and a vector for each.

    Args:
        scores: A relevance score for each item. They are taken as they are, so alpha depends on
            their units, except under `ecdf`, `dpp` and `ssd`. `max_loss` does not.
        vectors: A dense or sparse row for each item. For `xquad` and `calibrated`, a row has a
            nonzero for each of the item's genres.
        k: How many items a list has. The default is 10.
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
        The positions of the chosen items, in the order in which to show them.
    """
    try:
        complete = _completed(k=k, alpha=alpha, method=method, **options)
    except TypeError as error:
        raise UnalikeError(f"The options must be plain numbers and names: {error}.") from error
    by_genres = METHODS[str(complete["method"])].needs == "genres"
    features = _genre_features(vectors) if by_genres else Features.of_rows(vectors)
    size = len(features.rows)
    metric: Metric
    if by_genres:
        metric = _taste(features, history)
    else:
        metric = Ild("vectors", features, is_embedding(features.space))

    plan = Plan(complete, metric, scale_scores=False)
    if not (groups is max_per is min_per is apart is None):
        limits = (max_per, min_per, apart)
        plan.rulebook = rules_for_groups(groups, limits, bool(complete["strict"]), size)
    if pinned is not None:
        plan.pins = make_pins(pinned, lambda ids: _checked_positions(ids, size), plan.k)
    settled = None if shown is None else settle_one(_checked_positions(shown, size), plan.pins)
    relevance = checked_scores(scores, size)
    picks = plan.run(one_stretch(size), positions(size), relevance, None, settled)
    if breach := plan.breach(picks):
        (_log_breach if on_broken is None else on_broken)(breach)
    return picks.items


@lru_cache(256, typed=True)
def _completed(**options: Any) -> ListOptions:
    for name in options.keys() & _NEED_A_CATALOG:
        raise UnalikeError(f"`{name}` needs a catalog. `rerank` goes by the vectors alone.")
    return completed(options)


def _genre_features(vectors: Any) -> Features:
    matrix = csr_array(checked_matrix(vectors, "vectors"))
    if matrix.data.min(initial=0) < 0:
        raise UnalikeError(
            "This method needs a 0 or 1 for each genre, and some vectors are negative."
        )
    return Features.of_rows(matrix)


def _taste(features: Features, history: Any) -> Taste:
    if history is None:
        return Taste("genres", features)
    dense = history.toarray() if issparse(history) else history
    rows = np.atleast_2d(np.asarray(dense, np.float64))
    n_genres = int(features.space.width[0])  # type: ignore[union-attr]
    if rows.ndim > 2 or rows.shape[1] != n_genres or not (np.isfinite(rows) & (rows >= 0)).all():
        raise UnalikeError(f"`history` must have {n_genres} numbers of 0 or more in each row.")
    shares = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)
    return Taste("genres", features, shares.sum(axis=0))


def _checked_positions(listed: Iterable[int], size: int) -> Array:
    found = np.array(as_list(listed))
    if found.size and (
        found.dtype.kind not in "iu" or found.ndim != 1 or found.min() < 0 or found.max() >= size
    ):
        raise UnalikeError(f"`pinned` and `shown` must hold positions from 0 to {size - 1}.")
    return found.astype(np.int32)

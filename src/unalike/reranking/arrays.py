"""Re-ranks plain arrays, with no catalog."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse

from unalike.diversity.calibration import Taste
from unalike.diversity.features import Features, checked_matrix
from unalike.diversity.ild import IldScorer
from unalike.errors import UnalikeError
from unalike.reranking.caps import Caps, caps_of
from unalike.reranking.given import Pinned, given_for_one, make_pins
from unalike.reranking.greedy import ITEM
from unalike.reranking.methods import METHODS
from unalike.reranking.procedure import Procedure
from unalike.runtime.arrays import Array, as_list

_NO_LABEL = ("None", "nan", "<NA>", "")
_procedure = lru_cache(256, typed=True)(Procedure)


def rerank(
    scores: ArrayLike,
    vectors: Any,
    k: int = 10,
    alpha: float | None = None,
    method: str = "ecdf",
    *,
    placement: str = "none",
    diverse_items: int | None = None,
    window: int | None = None,
    groups: Sequence[Any] | Array | None = None,
    max_per: int | None = None,
    pinned: Pinned | None = None,
    shown: Iterable[int] | None = None,
    history: ArrayLike | None = None,
    seed: int = 0,
) -> Array:
    """The positions of k items, given a score and a vector for each.

    Scores are taken as they are, so alpha depends on their units, except under `ecdf`, `dpp` and
    `ssd`. `pinned` and `shown` hold positions. `groups` has a label, or a list of them, for each
    item, and `max_per` caps each label. For `xquad` and `calibrated`, a vector has a nonzero for
    each of the item's genres, and `history` is the user's genre shares, or their items' vectors.
    """
    try:
        procedure = _procedure(
            k, alpha, method, placement, diverse_items, window, seed, method != "ecdf"
        )
    except TypeError as error:
        raise UnalikeError(f"The options must be plain numbers and names: {error}.") from error
    scorer: Any
    if METHODS[method].needs == "genres":
        scorer = _genre_scorer(vectors, history)
    else:
        scorer = IldScorer(*Features.of_rows(vectors))
    size, given = len(scorer.rows), None
    if pinned is not None or shown is not None:
        pins = make_pins(pinned, lambda at: _positions(at, size), k)
        given = given_for_one(_positions(shown, size), pins)
    caps = None if groups is None and max_per is None else _caps(groups, max_per, size)
    items, checked = np.arange(size, dtype=np.int32), checked_scores(scores, size)
    positions: Array = procedure.run(scorer, np.array([0, size]), items, checked, caps, given)[ITEM]
    return positions


def checked_scores(values: ArrayLike, size: int) -> Array:
    try:
        scores = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"The scores must be numbers: {error}.") from error
    if scores.shape != (size,):
        raise UnalikeError(f"There are {size:,} candidates but scores of shape {scores.shape}.")
    # The first NaN, if there is any, is where the largest is said to be.
    if size and scores[row := scores.argmax()] != scores[row]:
        raise UnalikeError(f"The score at row {row} is NaN.")
    return scores


def _genre_scorer(vectors: Any, history: Any) -> Any:
    matrix = csr_array(checked_matrix(vectors, "vectors"))
    if matrix.data.min(initial=0) < 0:
        raise UnalikeError(
            "This method needs a 0 or 1 for each genre, and some vectors are negative."
        )
    taste = Taste("genres", Features.of_rows(matrix))
    if history is None:
        return taste.scorer()
    rows = np.atleast_2d(
        np.asarray(history.toarray() if issparse(history) else history, np.float64)
    )
    if (
        rows.ndim > 2
        or rows.shape[1] != matrix.shape[1]
        or not (np.isfinite(rows) & (rows >= 0)).all()
    ):
        raise UnalikeError(f"history must have {matrix.shape[1]} numbers of 0 or more in each row.")
    shares = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)
    return taste.with_shares(shares.sum(axis=0, keepdims=True))


def _positions(given: Iterable[int] | None, size: int) -> Array:
    positions = np.array(as_list(given))
    if positions.size and (
        positions.dtype.kind not in "iu"
        or positions.ndim != 1
        or positions.min() < 0
        or positions.max() >= size
    ):
        raise UnalikeError(f"pinned and shown must hold positions from 0 to {size - 1}.")
    return positions.astype(np.int32)


def _caps(groups: Sequence[Any] | Array | None, limit: int | None, size: int) -> Caps:
    import polars as pl

    if groups is None or limit is None or len(groups) != size:
        raise UnalikeError(
            f"Give both max_per and groups, with a label for each of the {size:,} items."
        )
    texts = [
        [text for label in as_list(own) if (text := str(label)) not in _NO_LABEL] for own in groups
    ]
    return caps_of([(pl.Series(texts, dtype=pl.List(pl.String)), limit)])

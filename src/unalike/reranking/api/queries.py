"""`rerank` for a batch of queries. Each thread checks, scales and re-ranks a few at a time."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from unalike.diversity.features import Features, is_embedding
from unalike.diversity.spaces import DenseSpace
from unalike.errors import UnalikeError, counted
from unalike.reranking.api.scores import checked_positions
from unalike.reranking.api.vectors import (
    cosines,
    features_for,
    metric_for,
    unit_queries,
    without_nan_rows,
)
from unalike.reranking.kernel.ordering import is_masked
from unalike.reranking.kernel.pins import SHOWN, Pinned, Pins, Settled, make_pins, settle
from unalike.reranking.options import ListOptions
from unalike.reranking.plan import Plan
from unalike.reranking.rules.breaches import Breach, OnBroken, summary
from unalike.runtime.arrays import Array, as_list, positions
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks

NO_ITEM = -1  # Pads a list that is shorter than the others.
_CHUNK_BYTES = 4_000_000  # Small enough that the vectors stay in the CPU cache between passes.
_MOST_CHUNK_ROWS = 50_000


def rerank_queries(
    scores: Any,
    vectors: Array,
    query: Any,
    options: ListOptions,
    groups: Any,
    limits: tuple[Any, ...],
    pinned: Pinned | None,
    shown: Any,
    history: Any,
    on_broken: OnBroken | None,
) -> Array:
    """A row of positions for each query. The arguments are `rerank`'s."""
    n_queries, size, width = vectors.shape
    chosen = np.full((n_queries, min(options["k"], size)), NO_ITEM)
    if query is None:
        scores = _checked_scores(scores, vectors.shape)
    if chosen.size == 0:
        return chosen
    batch = _Batch(
        options,
        vectors,
        scores,
        None if query is None else unit_queries(query, n_queries, width),
        None if groups is None else _checked_groups(groups, n_queries, size),
        limits,
        None if pinned is None else _checked_pins(pinned, options["k"], size),
        None if shown is None else _checked_shown(shown, n_queries, size),
        None if history is None else _one_for_each(history, n_queries, "`history`"),
        chosen,
    )
    by_chunk = in_chunks(batch.fill, n_queries, batch.chunk_size(), "Re-ranking")
    breaches = {number: breach for found in by_chunk for number, breach in found.items()}
    if on_broken is not None:
        for number, breach in breaches.items():
            on_broken(breach._replace(user_id=number))
    elif breaches:
        notices.warning(summary(Counter(breaches.values())))
    return chosen


@dataclass(frozen=True)
class _Batch:
    """A batch of queries, which is processed in chunks.

    In a chunk of queries with n hits each, hit j of query i is item number i · n + j.
    """

    options: ListOptions
    vectors: Array
    scores: Any  # None if there are queries.
    queries: Array | None
    groups: Any
    limits: tuple[Any, ...]
    pins: Pins | None
    shown: list[Array] | None
    histories: Any
    chosen: Array

    def chunk_size(self) -> int:
        # A metric holds only one history, and random placement is seeded by the item numbers.
        if self.histories is not None or self.options["placement"] == "random":
            return 1
        by_bytes = _CHUNK_BYTES // max(1, self.vectors[0].nbytes)
        return int(max(1, min(by_bytes, _MOST_CHUNK_ROWS // self.vectors.shape[1])))

    def fill(self, start: int, stop: int) -> dict[int, Breach]:
        """Write some queries' lists into `chosen`, and return the breaches by query."""
        size = self.vectors.shape[1]
        features = self._features(start, stop)
        if self.queries is None:
            scores = self.scores[start:stop].ravel()
        else:
            scores = cosines(features, self.queries[start:stop])
        history = None if self.histories is None else self.histories[start]
        metric = metric_for(self.options, features, history)
        if self.options["method"] == "swap":
            metric.finds_duplicates = _hits_are_embeddings(features, scores)

        plan = Plan(self.options, metric, scale_scores=False)
        if self.groups is not None or any(limit is not None for limit in self.limits):
            from unalike.reranking.api.groups import rules_for_groups

            labels = _labels_between(self.groups, start, stop)
            strict = bool(self.options["strict"])
            plan.rulebook = rules_for_groups(labels, self.limits, strict, len(scores))
        offsets = np.arange(0, len(scores) + 1, size)
        settled = self._settled(start, stop, scores)
        picks = plan.run(offsets, positions(len(scores)), scores, None, settled)
        self.chosen[start + picks.lists, picks.rank - 1] = picks.items % size
        return {start + number: breach for number, breach in plan.breaches(picks).items()}

    def _features(self, start: int, stop: int) -> Features:
        _, size, width = self.vectors.shape
        matrix = self.vectors[start:stop].reshape((stop - start) * size, width)
        if self.queries is None:
            padding = is_masked(self.scores[start:stop].ravel())
            matrix = _without_nan_padding(matrix, padding)
        else:
            padding = np.zeros(len(matrix), np.bool_)
            matrix = without_nan_rows(matrix)
        try:
            return features_for(self.options, matrix)
        except UnalikeError:  # Look for bad values only now: checking first doubles the time.
            faulty = np.asarray(~np.isfinite(matrix).all(axis=1))
        if (faulty_hits := faulty & ~padding).any():
            number, row = divmod(int(faulty_hits.argmax()), size)
            raise UnalikeError(
                f"vectors: row {row} of query {start + number} holds a NaN or infinite value."
            )
        return features_for(self.options, np.where(faulty[:, np.newaxis], 0, matrix))

    def _settled(self, start: int, stop: int, scores: Array) -> Settled | None:
        if self.pins is None and self.shown is None:
            return None
        size = self.vectors.shape[1]
        firsts = np.arange(stop - start) * size
        items = ranks = np.zeros(0, np.int64)
        if self.shown is not None:
            pages = zip(firsts, self.shown[start:stop], strict=True)
            items = np.concatenate([first + page for first, page in pages])
            ranks = np.full(len(items), SHOWN)
        if self.pins is not None:
            pinned = np.add.outer(firsts, self.pins.items).ravel()
            is_hit = ~is_masked(scores[pinned])
            items = np.append(items, pinned[is_hit])
            ranks = np.append(ranks, np.tile(self.pins.ranks, len(firsts))[is_hit])
        return settle(len(firsts), items // size, items, ranks)


def _without_nan_padding(matrix: Array, padding: Array) -> Array:
    """Zero the padding rows that start with NaN, which is the usual case and is cheap to find."""
    rows = np.flatnonzero(padding)
    with_nan = rows[np.isnan(matrix[rows, :1]).any(axis=1)]
    if len(with_nan):
        matrix = matrix.copy()
        matrix[with_nan] = 0
    return matrix


def _hits_are_embeddings(features: Features, scores: Array) -> bool:
    """Apply `is_embedding` to real hits. It samples the first vectors, which could be padding."""
    rows, space = features
    assert isinstance(space, DenseSpace)
    sample = rows[~is_masked(scores) & (rows >= 0)][:8]
    return is_embedding(DenseSpace(space.vectors[sample], space.scale[sample]))


def _checked_scores(values: Any, shape: tuple[int, ...]) -> Array:
    needed = f"Vectors of shape {shape} need scores of shape {shape[:2]}"
    try:
        scores = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"{needed}. Pad those of a query with fewer hits with -inf.") from error
    if scores.shape != shape[:2]:
        raise UnalikeError(f"{needed}, not {scores.shape}.")
    if (is_nan := np.isnan(scores)).any():
        number, row = np.argwhere(is_nan)[0]
        raise UnalikeError(f"The score at row {row} of query {number} is NaN. Pad with -inf.")
    return scores


def _checked_pins(pinned: Pinned, k: int, size: int) -> Pins:
    if not isinstance(pinned, Mapping):
        pinned = as_list(pinned)
    if any(map(np.ndim, pinned)):
        raise UnalikeError(
            "In a batch, `pinned` has the same positions for every query. For pins that differ, "
            "call `rerank` for each query."
        )
    return make_pins(pinned, lambda listed: checked_positions(listed, size), k)


def _checked_shown(shown: Any, n_queries: int, size: int) -> list[Array]:
    return [
        checked_positions([position for position in page if position != NO_ITEM], size)
        for page in _one_for_each(shown, n_queries, "`shown`")
    ]


def _checked_groups(groups: Any, n_queries: int, size: int) -> Any:
    if isinstance(groups, dict):
        return {name: _checked_groups(labels, n_queries, size) for name, labels in groups.items()}
    rows = _one_for_each(groups, n_queries, "`groups`")
    if any(len(row) != size for row in rows):
        raise UnalikeError(f"`groups` must have {size:,} labels for each query, padding included.")
    return rows


def _one_for_each(rows: Any, n_queries: int, what: str) -> Any:
    """An array with a row for each query, or a list of sequences."""
    if not isinstance(rows, np.ndarray):
        rows = [] if hasattr(rows, "columns") else as_list(rows)
    has_enough = getattr(rows, "ndim", 1) > 0 and len(rows) == n_queries
    if not has_enough or any(isinstance(row, str) or not hasattr(row, "__len__") for row in rows):
        raise UnalikeError(
            f"In a batch, {what} must be an array or a list with a row for each query: "
            f"{counted(n_queries, 'row')} here."
        )
    return rows


def _labels_between(groups: Any, start: int, stop: int) -> Any:
    """Some queries' labels, end to end."""
    if groups is None:
        return None
    if isinstance(groups, dict):
        return {name: _labels_between(labels, start, stop) for name, labels in groups.items()}
    if isinstance(groups, np.ndarray) and groups.ndim == 2:
        return groups[start:stop].ravel()
    return [label for row in groups[start:stop] for label in row]

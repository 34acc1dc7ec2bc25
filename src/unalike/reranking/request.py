"""Diversifies one list at a time."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import refuse_unknown
from unalike.diversity.features import Features, checked_matrix
from unalike.diversity.ild import Ild
from unalike.errors import UnalikeError
from unalike.reranking.recipe import ListOptions, Recipe, make_recipe
from unalike.runtime.arrays import Array
from unalike.runtime.files import PathLike


class Diversifier:
    """Re-ranks one request's candidates. Build it once, then call it from any thread.

    Args:
        k: The length of a list (8).
        metric: A name, `Vectors`, `Distances`, or a function of a list of ids. By default
            `binomial`, or else the first that the catalog supports.
        alpha: From 0, relevance only, to 1, diversity only. By default 55/(55 + candidates).
        method: `ecdf`, which is Greedy_Div.
        placement: Where the diverse items go; see `place`.
        diverse_items: Keep the k − M most relevant items and pick M from outside the top k.
            The defaults are then `genres`, alpha 0.5 and `dispersed`.
        personal_weight: For `binomial`, how much the user's own genre shares count, from 0 to 1.
        seed: For whatever is random.
    """

    def __init__(self, catalog: Catalog | PathLike, **options: Unpack[ListOptions]) -> None:
        self.catalog = as_catalog(catalog)
        self._options = options
        self._recipe = make_recipe(self.catalog, options)
        # So that the first request is as quick as the rest.
        self.catalog.item_ids.warm()
        if self._recipe.metric.personal:
            self.catalog.user_ids.warm()
        self([], [], history=[])

    def __repr__(self) -> str:
        return f"<Diversifier: {self._recipe}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Build it anew in another process, from the catalog's own files."""
        return partial(type(self), **self._options), (self.catalog,)

    def __call__(
        self,
        candidate_ids: Iterable[Any],
        candidate_scores: ArrayLike,
        *,
        user_id: Any = None,
        history: Iterable[Any] | None = None,
    ) -> list[Any]:
        """The ids to show, in order.

        A personal weight needs the `user_id` of a user in the catalog, or the ids in `history`.
        """
        ids = _as_sequence(candidate_ids)
        items = self._find(ids, "candidate_ids")
        scores = _checked_scores(candidate_scores, len(items))
        histories = self._histories(user_id, history) if self._recipe.metric.personal else None
        rows = self._recipe.run(np.array([0, len(items)]), items, scores, histories).rows
        return (
            ids[rows].tolist() if isinstance(ids, np.ndarray) else [ids[n] for n in rows.tolist()]
        )

    def _find(self, ids: list[Any] | Array, argument: str) -> Array:
        try:
            items = self.catalog.item_ids.find(ids)
        except TypeError as error:
            raise UnalikeError(f"{argument} must be a flat list of ids.") from error
        if items.min(initial=0) < 0:
            refuse_unknown(dict.fromkeys(ids[row] for row in np.flatnonzero(items < 0)), argument)
        return items

    def _histories(self, user_id: Any, history: Iterable[Any] | None) -> csr_array:
        if history is not None:
            items = np.unique(self._find(_as_sequence(history), "history"))
            return csr_array((np.ones(len(items)), items, [0, len(items)]), (1, len(self.catalog)))
        if user_id is None:
            raise UnalikeError("With a personal weight, pass user_id or history with each request.")
        return self.catalog.histories(self.catalog.user_ids.find([user_id]))


def rerank(
    scores: ArrayLike, vectors: Any, k: int = 10, alpha: float | None = None, method: str = "ecdf"
) -> Array:
    """The positions of k items, given a score and a vector for each. It needs no catalog."""
    matrix = checked_matrix(vectors, "vectors")
    size = matrix.shape[0]
    items = np.arange(size)
    recipe = Recipe(Ild("vectors", Features.of_vectors(matrix, items, size)), k, alpha, method)
    return recipe.run(np.array([0, size]), items, _checked_scores(scores, size)).rows


def _as_sequence(ids: Any) -> list[Any] | Array:
    if hasattr(ids, "__array__"):
        ids = np.asarray(ids)
        if ids.ndim == 1:
            return ids  # type: ignore[no-any-return]
    elif not isinstance(ids, str) and isinstance(ids, Iterable):
        return list(ids)
    raise UnalikeError("Ids must come as a flat list or array.")


def _checked_scores(values: ArrayLike, size: int) -> Array:
    try:
        scores = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"The scores must be numbers: {error}.") from error
    if scores.shape != (size,):
        raise UnalikeError(f"There are {size:,} candidates but scores of shape {scores.shape}.")
    if np.isnan(scores.min(initial=0)):
        raise UnalikeError(f"The score at row {np.isnan(scores).argmax()} is NaN.")
    return scores

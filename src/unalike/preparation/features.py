"""The vectors behind each metric."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.diversity.features import Features, dense_space, rows_for
from unalike.diversity.spaces import FactoredSpace
from unalike.relevance.ease import EASE
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.progress import task

_BLOCK = 1024


def tidy_labels(lists: pl.Series) -> pl.Series:
    """Give labels that differ only in case their commonest spelling, and remove repeats."""
    spellings = lists.explode().drop_nulls().rename("label").value_counts()
    spellings = spellings.sort("count", "label", descending=[True, False]).with_columns(
        usual=pl.col("label").first().over(pl.col("label").str.to_lowercase())
    )
    label = pl.element().replace(spellings["label"], spellings["usual"])
    return lists.fill_null([]).list.eval(label).list.unique(maintain_order=True)


def label_features(lists: pl.Series, by_popularity: Array) -> tuple[Features, list[str]]:
    """Build 0/1 vectors, and list each axis' label. Items with the same labels share a row."""
    labels = lists.explode().drop_nulls().unique().sort()
    pairs = lists[by_popularity].to_frame("axes").with_row_index("place").explode("axes")
    axis = pl.col("axes").replace_strict(labels, np.arange(len(labels)), return_dtype=pl.Int32)
    pairs = pairs.drop_nulls().with_columns(axis).sort("place", "axes")
    axes_by_item = pairs.group_by("place", maintain_order=True).all()
    sets = axes_by_item.group_by("axes", maintain_order=True).all()
    starts = np.append(0, sets["axes"].list.len().cum_sum())
    parts = (np.ones(starts[-1]), sets["axes"].explode().drop_nulls().to_numpy(), starts)
    matrix = csr_array(parts, shape=(len(sets), len(labels)))
    space = Features.of_vectors(matrix, np.arange(len(sets)), len(sets)).space
    rows = np.full(len(lists), -1, np.int32)
    members = sets.with_row_index("row").explode("place")
    rows[by_popularity[members["place"].to_numpy()]] = members["row"].to_numpy()
    return Features(frozen(rows), space), labels.to_list()


def latent_features(model: EASE) -> Features:
    """Use the rows of EASE's B as vectors. An item that the model does not cover has none."""
    arrays = model.arrays
    rows = rows_for(arrays["items"], model.n_items)
    if "weights" in arrays:
        return Features(rows, dense_space(arrays["weights"]))
    factor = arrays["factor"]
    diagonal = arrays["diagonal"]
    liked_by = model.liked_by()
    column_scale = 1 / (1 - diagonal) ** 2
    self_weight = diagonal * column_scale
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(factor), _BLOCK)]
    mixed = np.empty_like(factor)
    squares = np.empty(len(factor))
    with task("Describing items by the model"):
        middle = liked_by.multiply(column_scale[:, np.newaxis]).T.tocsr() @ factor
        for block in blocks:
            exact = factor[block] @ middle
            mixed[block] = exact
            squares[block] = liked_by[block].multiply(exact).sum(axis=1)
    scale = 1 / np.sqrt(squares - self_weight * diagonal)
    parts = (factor, mixed, self_weight, arrays["starts"], arrays["users"], arrays["values"], scale)
    return Features(rows, FactoredSpace(*map(frozen, parts)))

"""Precomputes the distances between items, which makes lists many times faster."""

import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.catalog.folder import POPULAR_DISTANCES
from unalike.diversity.features import Features, sparse_matrix
from unalike.diversity.spaces import FactoredSpace, SparseSpace
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.gram import mirror_upper, upper_gram
from unalike.runtime.memory import available_bytes
from unalike.runtime.progress import task
from unalike.runtime.threads import in_chunks

_BLOCK = 1024
DEFAULT_GB = 5
_ALWAYS_WORTH_BYTES = 16e6
_WORTH_NUMBERS = 24  # With fewer numbers in a vector, a list takes well under a millisecond anyway.
# The metrics that are slowest without stored distances come first. A user's own vectors rank 4.
_PRIORITY = {"latent": 0, "ratings": 1, "tags": 2, "text": 3, "genres": 5}
# Where these do not fit whole, the rows of the most popular items save most of the time.
_WORTH_A_PART = ("latent", "ratings")
_MOST_PART_BYTES = 1e9
_FEWEST_PART_ROWS = 100


def with_distances(
    catalog: Catalog, budget: float, out: Path | None = None, among: Collection[str] | None = None
) -> Catalog:
    """Add the distance matrices that fit `budget` bytes, and save the catalog if `out` is given.

    Distances are optional, so they never take more than half of the free memory or disk.
    """
    memory = available_bytes() / 2
    if out is None:
        chosen = _choose_stored(catalog, among, min(budget, memory), memory)
        catalog.arrays = {**catalog.arrays, **dict(_distance_matrices(catalog, chosen))}
        return catalog
    disk = shutil.disk_usage(next(path for path in out.resolve().parents if path.exists())).free
    disk -= sum(array.nbytes for array in catalog.arrays.values())
    chosen = _choose_stored(catalog, among, min(budget, disk / 2), memory)
    catalog.save(out, _distance_matrices(catalog, chosen))
    return Catalog.load(out)


def worth_storing(catalog: Catalog) -> list[str]:
    """Name the metrics whose distances are slow to compute or small to store."""
    names = []
    for name in catalog.info.spaces:
        parts = catalog.arrays_of(name)
        size = len(parts["scale"])
        n_numbers = parts["vectors" if "vectors" in parts else "values"].size
        if n_numbers >= _WORTH_NUMBERS * size or 4 * size**2 <= _ALWAYS_WORTH_BYTES:
            names.append(name)
    return names


def _choose_stored(
    catalog: Catalog, among: Collection[str] | None, budget: float, largest: float
) -> dict[str, int]:
    """Choose how many rows to store of each metric's matrix, within `budget` bytes in all.

    Whole matrices come first, by priority. The slowest metrics that are left share the rest.
    No matrix takes more than `largest` bytes.
    """
    names = [name for name in catalog.info.spaces if among is None or name in among]
    sizes = {name: len(catalog.arrays[f"{name}.scale"]) for name in names}
    chosen = {}
    for name in sorted(names, key=lambda name: _PRIORITY.get(name, 4)):
        if (n_bytes := 4 * sizes[name] ** 2) <= min(largest, budget):
            chosen[name] = sizes[name]
            budget -= n_bytes
    left_out = [name for name in _WORTH_A_PART if name in names and name not in chosen]
    for name in left_out:
        n_bytes = int(min(budget / len(left_out), largest, _MOST_PART_BYTES))
        if (n_rows := n_bytes // (4 * sizes[name])) >= _FEWEST_PART_ROWS:
            chosen[name] = n_rows
    return chosen


def _distance_matrices(catalog: Catalog, chosen: dict[str, int]) -> Iterator[tuple[str, Array]]:
    for name, n_rows in chosen.items():
        is_whole = n_rows == len(catalog.arrays[f"{name}.scale"])
        part = "distances" if is_whole else POPULAR_DISTANCES
        yield f"{name}.{part}", distance_matrix(catalog, name, n_rows)


def distance_matrix(catalog: Catalog, name: str, n_rows: int) -> Array:
    """The distances from each of the first `n_rows` rows of a metric to all of its rows."""
    space = Features.load(catalog, name, stored=False).space
    description = f"Storing distances for {name}"
    if isinstance(space, SparseSpace):
        matrix = upper_gram(sparse_matrix(space), np.float32, description, n_rows)
    elif isinstance(space, FactoredSpace):
        matrix = _factored_products(space, n_rows, description)
    else:
        matrix = _dense_products(catalog.arrays[f"{name}.vectors"], n_rows, description)
    scale = catalog.arrays[f"{name}.scale"]

    def to_distances(start: int, stop: int) -> None:
        block = matrix[start:stop, start:]
        block[:] = np.clip(1 - block * scale[start:stop, np.newaxis] * scale[start:], 0, 2)

    in_chunks(to_distances, n_rows, 32, description)
    mirror_upper(matrix[:, :n_rows])
    np.fill_diagonal(matrix, 0)
    return frozen(matrix)


def _dense_products(vectors: Array, n_rows: int, description: str) -> Array:
    size = len(vectors)
    products = np.zeros((n_rows, size), np.float32)
    with task(description, n_rows * (size - n_rows // 2)) as advance:
        for start in range(0, n_rows, _BLOCK):
            block = vectors[start : min(start + _BLOCK, n_rows)]
            products[start : start + _BLOCK, start:] = block @ vectors[start:].T
            advance(len(block) * (size - start - len(block) // 2))
    return products


def _factored_products(space: FactoredSpace, n_rows: int, description: str) -> Array:
    size = len(space.scale)
    self_weight = space.own
    liked_by = csr_array((space.values, space.axes, space.starts), space.factor.shape, np.float64)
    products = np.zeros((n_rows, size), np.float32)

    def fill(start: int, stop: int) -> None:
        later = liked_by[start:]
        weights = self_weight[start:, np.newaxis] + self_weight[start:stop]
        shared = (later @ space.factor[start:stop].T) * weights
        products[start:stop, start:] = (later @ space.mixed[start:stop].T - shared).T

    in_chunks(fill, n_rows, 32, description)
    return products

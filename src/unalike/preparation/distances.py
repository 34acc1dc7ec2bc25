"""Precomputes the distances between items, which makes lists many times faster."""

import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from unalike.catalog import Catalog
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


def with_distances(
    catalog: Catalog, budget: float, out: Path | None = None, among: Collection[str] | None = None
) -> Catalog:
    """Add the distance matrices that fit `budget` bytes, and save the catalog if `out` is given.

    Distances are optional, so they never take more than half of the free memory or disk.
    """
    memory = available_bytes() / 2
    if out is None:
        names = _choose_stored(catalog, among, min(budget, memory), memory)
        catalog.arrays = {**catalog.arrays, **dict(_distance_matrices(catalog, names))}
        return catalog
    disk = shutil.disk_usage(next(path for path in out.resolve().parents if path.exists())).free
    disk -= sum(array.nbytes for array in catalog.arrays.values())
    names = _choose_stored(catalog, among, min(budget, disk / 2), memory)
    catalog.save(out, _distance_matrices(catalog, names))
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
) -> list[str]:
    """Choose matrices by priority, so that each fits `largest` bytes and all fit `budget` bytes."""
    chosen: dict[str, int] = {}
    for name in sorted(catalog.info.spaces, key=lambda name: _PRIORITY.get(name, 4)):
        size = 4 * len(catalog.arrays[f"{name}.scale"]) ** 2
        if (among is None or name in among) and size <= min(largest, budget - sum(chosen.values())):
            chosen[name] = size
    return list(chosen)


def _distance_matrices(catalog: Catalog, names: list[str]) -> Iterator[tuple[str, Array]]:
    for name in names:
        yield f"{name}.distances", distance_matrix(catalog, name)


def distance_matrix(catalog: Catalog, name: str) -> Array:
    space = Features.load(catalog, name, stored=False).space
    description = f"Storing distances for {name}"
    if isinstance(space, SparseSpace):
        matrix = upper_gram(sparse_matrix(space), np.float32, description)
    elif isinstance(space, FactoredSpace):
        matrix = _factored_products(space, description)
    else:
        matrix = _dense_products(catalog.arrays[f"{name}.vectors"], description)
    scale = catalog.arrays[f"{name}.scale"]

    def to_distances(start: int, stop: int) -> None:
        block = matrix[start:stop, start:]
        block[:] = np.clip(1 - block * scale[start:stop, np.newaxis] * scale[start:], 0, 2)

    in_chunks(to_distances, len(matrix), 32, description)
    mirror_upper(matrix)
    np.fill_diagonal(matrix, 0)
    return frozen(matrix)


def _dense_products(vectors: Array, description: str) -> Array:
    size = len(vectors)
    products = np.zeros((size, size), np.float32)
    with task(description, size * size // 2) as advance:
        for start in range(0, size, _BLOCK):
            block = vectors[start : start + _BLOCK]
            products[start : start + _BLOCK, start:] = block @ vectors[start:].T
            advance(len(block) * (size - start - len(block) // 2))
    return products


def _factored_products(space: FactoredSpace, description: str) -> Array:
    size = len(space.scale)
    self_weight = space.own
    liked_by = csr_array((space.values, space.axes, space.starts), space.factor.shape, np.float64)
    products = np.zeros((size, size), np.float32)

    def fill(start: int, stop: int) -> None:
        later = liked_by[start:]
        weights = self_weight[start:, np.newaxis] + self_weight[start:stop]
        shared = (later @ space.factor[start:stop].T) * weights
        products[start:stop, start:] = (later @ space.mixed[start:stop].T - shared).T

    in_chunks(fill, size, 32, description)
    return products

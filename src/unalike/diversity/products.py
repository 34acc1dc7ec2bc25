"""Products of vectors, written so that they compile to vector instructions."""

from typing import Any

import numpy as np

from unalike.runtime.arrays import Array
from unalike.runtime.jit import summing_helper


@summing_helper
def dot(vectors: Array, first: Any, second: Any) -> float:
    total = vectors.dtype.type(0)
    for axis in range(vectors.shape[1]):
        total += vectors[first, axis] * vectors[second, axis]
    return total  # type: ignore[no-any-return]


@summing_helper
def dot_with(vectors: Array, row: Any, vector: Array) -> float:
    total = vectors.dtype.type(0)
    for axis in range(vectors.shape[1]):
        total += vectors[row, axis] * vector[axis]
    return total  # type: ignore[no-any-return]


@summing_helper
def one_by_four(space: Any, rows: Array, others: Array, out: Array) -> None:
    vectors, scale = space
    p, q, r, s = (
        np.uint32(others[0]),
        np.uint32(others[1]),
        np.uint32(others[2]),
        np.uint32(others[3]),
    )
    for line in range(len(rows)):
        row = np.uint32(rows[line])
        a = b = c = d = vectors.dtype.type(0)
        for axis in range(vectors.shape[1]):
            x = vectors[row, axis]
            a, b = a + x * vectors[p, axis], b + x * vectors[q, axis]
            c, d = c + x * vectors[r, axis], d + x * vectors[s, axis]
        for place, product in enumerate((a, b, c, d)):
            out[line, place] = 1 - product * scale[row] * scale[np.uint32(others[place])]


@summing_helper
def four_by_two(space: Any, rows: Array, others: Array, out: Array) -> None:
    """Eight products at once load a third as many numbers as they would apart."""
    vectors, scale = space
    p, q, r, s = np.uint32(rows[0]), np.uint32(rows[1]), np.uint32(rows[2]), np.uint32(rows[3])
    for left in range(0, len(others), 2):
        right = min(left + 1, len(others) - 1)
        first, second = np.uint32(others[left]), np.uint32(others[right])
        ax = bx = cx = dx = ay = by = cy = dy = vectors.dtype.type(0)
        for axis in range(vectors.shape[1]):
            a, b, c, d = vectors[p, axis], vectors[q, axis], vectors[r, axis], vectors[s, axis]
            x, y = vectors[first, axis], vectors[second, axis]
            ax, bx, cx, dx = ax + a * x, bx + b * x, cx + c * x, dx + d * x
            ay, by, cy, dy = ay + a * y, by + b * y, cy + c * y, dy + d * y
        for line, (with_first, with_second) in enumerate(((ax, ay), (bx, by), (cx, cy), (dx, dy))):
            row_scale = scale[np.uint32(rows[line])]
            out[line, left] = 1 - with_first * row_scale * scale[first]
            out[line, right] = 1 - with_second * row_scale * scale[second]


@summing_helper
def sparse_dot(space: Any, row: int, dense: Array) -> float:
    total = 0.0
    for entry in range(np.uint64(space.starts[row]), np.uint64(space.starts[row + 1])):
        total += space.values[entry] * np.float64(dense[np.uint32(space.axes[entry])])
    return total

"""What is left of each vector once the picks are projected out, from cosines alone.

This is an incremental Cholesky factorisation (Chen, Zhang and Zhou 2018), in which each
candidate's row is filled in only when it is needed.
"""

from typing import NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, distance
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, summing_helper

NOTHING = 1e-5  # A squared length below this is float32 noise.


class Residuals(NamedTuple):
    space: Space
    rows: Array
    bias: float  # Added to each cosine: 1 for vectors that end in a further 1.
    window: int
    picks: Array  # Last, their number.
    inverse_lengths: Array  # Of each pick's own residual.
    parts: Array  # Each candidate's projection on each pick's residual.
    filled: Array
    squares: Array


@helper
def residuals(space: Space, rows: Array, bias: float, window: int, most: int) -> Residuals:
    """`most` is the most picks that there will be."""
    size, most = len(rows), min(most, len(rows))
    squares = np.empty(size)
    for place in range(size):
        squares[place] = 1 + bias
    picks, filled = np.zeros(most + 1, np.int32), np.zeros(size, np.int32)
    parts = np.empty((size, most))
    return Residuals(space, rows, bias, window, picks, np.empty(most), parts, filled, squares)


@inner_helper
def squared_length(state: Residuals, candidate: int, floor: float) -> float:
    """Once below `floor`, it stops at an upper bound."""
    space, rows, bias, window, picks, inverse_lengths, parts, filled, squares = state
    square, step = squares[candidate], filled[candidate]
    while step < picks[-1] and square >= floor:
        pick, oldest = picks[step], max(0, step - window)
        cosine = 1 - distance(space, rows[pick], rows[candidate])
        part = (cosine + bias - _overlap(parts, pick, candidate, oldest, step)) * inverse_lengths[
            step
        ]
        parts[candidate, step] = part
        square += (parts[candidate, oldest] ** 2 if step >= window else 0) - part * part
        step += 1
    squares[candidate], filled[candidate] = square, step
    return float(square)


@inner_helper
def project_out(state: Residuals, candidate: int) -> None:
    square, step = squared_length(state, candidate, -np.inf), state.picks[-1]
    state.picks[step], state.picks[-1] = candidate, step + 1
    state.inverse_lengths[step] = square**-0.5 if square > NOTHING else 0


@summing_helper
def _overlap(parts: Array, first: int, second: int, start: int, stop: int) -> float:
    total = 0.0
    for step in range(np.uint64(start), np.uint64(stop)):
        total += parts[np.uint64(first), step] * parts[np.uint64(second), step]
    return total

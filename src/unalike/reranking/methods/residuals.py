"""What is left of each vector once the picks are projected out, from cosines alone.

This is an incremental Cholesky factorisation (Chen, Zhang and Zhou 2018), in which each
candidate's row is filled in only when it is needed.
"""

from typing import NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, distance
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, helper, inner_helper, summing_helper

NOTHING = 1e-5  # A squared length below this is float32 noise.


class Residuals(NamedTuple):
    space: Space
    rows: Array
    bias: float  # Added to each cosine: 1 for vectors that end in a further 1.
    window: int
    picks: Array
    n_picks: Array
    inverse_lengths: Array  # Of each pick's own residual.
    projections: Array  # Of each candidate on each pick's residual.
    n_projected: Array  # How many of them each candidate has so far,
    squares: Array  # and its squared length without those.


@helper
def residuals(space: Space, rows: Array, bias: float, window: int, most_picks: int) -> Residuals:
    squares = np.empty(len(rows))
    for candidate in range(len(rows)):
        squares[candidate] = 1 + bias
    return Residuals(
        space,
        rows,
        bias,
        window,
        picks=np.empty(most_picks, np.int32),
        n_picks=counter(),
        inverse_lengths=np.empty(most_picks),
        projections=np.empty((len(rows), most_picks)),
        n_projected=np.zeros(len(rows), np.int64),
        squares=squares,
    )


@inner_helper
def squared_length(state: Residuals, candidate: int, floor: float) -> float:
    """Once below `floor`, it stops at an upper bound."""
    projections = state.projections
    square = state.squares[candidate]
    step = int(state.n_projected[candidate])
    while step < state.n_picks[0] and square >= floor:
        pick = state.picks[step]
        oldest = max(0, step - state.window)
        product = 1 - distance(state.space, state.rows[pick], state.rows[candidate]) + state.bias
        product -= _overlap(projections, pick, candidate, oldest, step)
        projection = product * state.inverse_lengths[step]
        projections[candidate, step] = projection
        regained = projections[candidate, oldest] ** 2 if step >= state.window else 0
        square += regained - projection * projection
        step += 1
    state.squares[candidate] = square
    state.n_projected[candidate] = step
    return float(square)


@inner_helper
def project_out(state: Residuals, candidate: int) -> None:
    square = squared_length(state, candidate, -np.inf)
    step = state.n_picks[0]
    state.picks[step] = candidate
    state.inverse_lengths[step] = square**-0.5 if square > NOTHING else 0
    state.n_picks[0] += 1


@summing_helper
def _overlap(projections: Array, first: int, second: int, start: int, stop: int) -> float:
    total = 0.0
    for step in range(np.uint64(start), np.uint64(stop)):
        total += projections[np.uint64(first), step] * projections[np.uint64(second), step]
    return total

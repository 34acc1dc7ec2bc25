"""Logistic regression on pairs of lists, with weights that can be constrained to be 0 or more.

scikit-learn has no such constraint. Cross-validation over both participants and lists needs up to
225 fits, so they are computed together, by Newton's method.
"""

from itertools import count

import numpy as np
from scipy.special import expit

from unalike.runtime.arrays import Array

L2 = 0.25
_MOST_STEPS = 100
_TOLERANCE = 1e-4  # On the size of a step. The remaining error is about its square.
_BLOCK_PIVOTS = 3


def fit(toward: Array, used: Array, bounded: Array, start: Array | None = None) -> Array:
    """Return a row of weights for each row of `used`, which marks that fit's training pairs.

    `toward` has a row for each pair: the preferred list's features minus the other list's.
    `bounded` marks the features whose weights must not be negative.
    """
    size = toward.shape[1]
    products = (toward[:, :, np.newaxis] * toward[:, np.newaxis]).reshape(len(toward), size**2)
    weights = np.zeros((len(used), size)) + (0 if start is None else start)
    for _ in range(_MOST_STEPS):
        wrong = expit(-weights @ toward.T) * used
        slope = wrong @ toward - L2 * weights
        curvature = ((wrong * (1 - wrong)) @ products).reshape(-1, size, size) + L2 * np.eye(size)
        step = _best_within_bounds(weights, slope, curvature, bounded) - weights
        length = np.abs(step).max(axis=1, keepdims=True)
        weights += step / np.maximum(1, length)  # A long step can overshoot.
        if length.max() < _TOLERANCE:
            break
    return weights


def influences(toward: Array, weights: Array) -> Array:
    """How far each pair moves each weight of an unbounded fit to all of them."""
    wrong = expit(-toward @ weights)
    curvature = (toward.T * wrong * (1 - wrong)) @ toward + L2 * np.eye(len(weights))
    return np.linalg.solve(curvature, toward.T * wrong).T


def _best_within_bounds(weights: Array, slope: Array, curvature: Array, bounded: Array) -> Array:
    """The maximum of each fit's quadratic approximation, by principal pivoting."""
    target = slope + np.einsum("fij,fj->fi", curvature, weights)
    held = bounded & (weights <= 0) & (slope <= 0)
    for pivots in count():
        either = held[:, :, np.newaxis] | held[:, np.newaxis]
        system = np.where(either, np.eye(len(bounded)), curvature)
        best = np.linalg.solve(system, (target * ~held)[..., np.newaxis])[..., 0]
        pull = target - np.einsum("fij,fj->fi", curvature, best)
        misplaced = np.where(held, pull > 1e-9, bounded & (best < 0))
        if not misplaced.any():
            break
        if pivots >= _BLOCK_PIVOTS:  # Changing one weight at a time cannot cycle.
            misplaced &= misplaced.cumsum(axis=1) == 1
        held ^= misplaced
    return best

"""Fits a linear model with random intercepts by REML, and tests it by Satterthwaite's method.

The answers' covariance is σ²V, with V = I + Σ ratio·ZZᵀ over the groupings, where Z marks each
answer's group and a ratio is that grouping's variance over the residual variance σ².
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.linalg import SuperLU, splu

from unalike.runtime.arrays import Array

_LARGEST_LOG_RATIO = 16.0
_STEP = 1e-3  # The step of finite differences, as a share of the variance of a group's mean.


class _Solution(NamedTuple):
    coefficients: Array
    covariance: Array  # Divided by σ².
    squares: float  # The weighted sum of squared residuals.
    log_determinants: float  # log|V| + log|XᵀV⁻¹X|


class _Equations:
    """The cross products, from which one sparse factorisation solves the model at any ratios."""

    def __init__(self, answers: Array, design: Array, groupings: Sequence[Array]) -> None:
        both = np.column_stack([design, answers])
        self._both = both
        self._products = both.T @ both
        if not groupings:
            return
        rows = np.arange(len(answers))
        marks = [sparse.csc_array((np.ones(len(rows)), (rows, groups))) for groups in groupings]
        z = sparse.hstack(marks, format="csc")
        grouping = np.repeat(np.arange(len(marks)), [each.shape[1] for each in marks])
        order = np.argsort(z.sum(axis=0), kind="stable")  # Small groups first, for sparse factors.
        z = self._z = z[:, order]
        self._grouping = grouping[order]
        self._totals = z.T @ both
        self._system = (z.T @ z).tocsc()
        self._system.sort_indices()
        self._overlaps = self._system.data.copy()
        self._columns = np.repeat(np.arange(z.shape[1]), np.diff(self._system.indptr))
        self._identity = self._system.indices == self._columns

    def solve(self, ratios: Array) -> _Solution:
        products, log_determinant = self._weighted(ratios) if len(ratios) else (self._products, 0)
        precision, with_answers = products[:-1, :-1], products[:-1, -1]
        covariance = np.linalg.inv(precision)
        coefficients = covariance @ with_answers
        squares = products[-1, -1] - coefficients @ with_answers
        log_determinants = log_determinant + np.linalg.slogdet(precision)[1]
        return _Solution(coefficients, covariance, squares, log_determinants)

    def residuals(self, ratios: Array, coefficients: Array) -> Array:
        """Each answer minus its fixed and random effects."""
        left: Array = self._both @ np.append(-coefficients, 1)
        if len(ratios):
            by_group = ratios[self._grouping]
            left -= self._z @ (by_group * self._factorised(by_group).solve(self._z.T @ left))
        return left

    def _factorised(self, by_group: Array) -> SuperLU:
        self._system.data = self._overlaps * by_group[self._columns] + self._identity
        return splu(self._system, permc_spec="NATURAL", diag_pivot_thresh=0)

    def _weighted(self, ratios: Array) -> tuple[Array, float]:
        """The cross products under V⁻¹, and log|V|, by Woodbury's identity."""
        by_group = ratios[self._grouping]
        factors = self._factorised(by_group)
        explained = (self._totals.T * by_group) @ factors.solve(self._totals)
        return self._products - explained, np.log(np.abs(factors.U.diagonal())).sum()


class Fit:
    """`design` has full rank, and each grouping numbers the answers' groups from 0.

    The residual variance is held at or above `least_variance`.
    """

    def __init__(
        self, answers: Array, design: Array, groupings: Sequence[Array], least_variance: float
    ) -> None:
        self._equations = _Equations(answers, design, groupings)
        self._residual_df = len(answers) - design.shape[1]
        self._least_variance = least_variance
        # The search measures each ratio in units of 1 / group size: the residuals' part of the
        # variance of a group's mean, divided by σ².
        units = np.array([1 / np.bincount(groups)[groups].mean() for groups in groupings])
        ratios = self._best_ratios(units) if groupings else units
        solution = self._equations.solve(ratios)
        self.residual_variance = self._variance(solution)
        self.is_at_least_variance = self.residual_variance == least_variance
        self.variances = ratios * self.residual_variance
        self.coefficients = solution.coefficients
        self.covariance = solution.covariance * self.residual_variance
        residuals = self._equations.residuals(ratios, solution.coefficients)
        # What each answer adds to the error of each coefficient.
        self.influences = (design * residuals[:, np.newaxis]) @ solution.covariance
        self._differentiate(solution, ratios, _STEP * (ratios + units))

    def t_test(self, weights: Array) -> tuple[float, float, float]:
        """A weighted sum of the coefficients, its standard error and its degrees of freedom."""
        variance = weights @ self.covariance @ weights
        gradient = self._covariance_slopes @ weights @ weights
        df = 2 * variance**2 / (gradient @ self._uncertainty @ gradient)
        df = np.clip(df, 1, self._residual_df)
        return float(weights @ self.coefficients), float(np.sqrt(variance)), float(df)

    def f_test(self, hypothesis: Array) -> tuple[float, float]:
        """F for `hypothesis @ coefficients = 0`, and the denominator df, as lmerTest pools them."""
        _, axes = np.linalg.eigh(hypothesis @ self.covariance @ hypothesis.T)
        values, errors, dfs = np.array([self.t_test(row) for row in axes.T @ hypothesis]).T
        f = float(np.mean((values / errors) ** 2))
        if dfs.min() <= 2:  # Then F has no mean to match.
            return f, float(dfs.min())
        mean = np.mean(dfs / (dfs - 2))
        return f, float(2 * mean / (mean - 1))

    def _variance(self, solution: _Solution) -> float:
        return max(float(solution.squares) / self._residual_df, self._least_variance)

    def _best_ratios(self, units: Array) -> Array:
        def deviance(logs: Array) -> float:
            solution = self._equations.solve(units * np.expm1(logs))
            variance = self._variance(solution)
            misfit = self._residual_df * np.log(variance) + solution.squares / variance
            return float(solution.log_determinants + misfit)

        best = optimize.minimize(
            deviance,
            np.ones(len(units)),
            method="L-BFGS-B",
            bounds=[(0, _LARGEST_LOG_RATIO)] * len(units),
            options={"eps": 1e-6, "ftol": 1e-11, "gtol": 1e-4},
        )
        ratios: Array = units * np.expm1(best.x)
        return ratios

    def _differentiate(self, here: _Solution, ratios: Array, steps: Array) -> None:
        """Compute the two inputs of Satterthwaite's method, by finite differences.

        They are the derivatives of the coefficients' covariance by the variance parameters (the
        ratios and log σ²), and the covariance of those parameters' estimates.

        The second uses the expected information, from the log determinants' derivatives. With
        the observed information, a variance estimated as 0 would count as known to be 0, and a few
        item sets would be tested with the degrees of freedom of all their answers.
        """
        moves = np.diag(steps)
        information = np.zeros((len(ratios) + 1, len(ratios) + 1))
        information[-1, -1] = self._residual_df / 2
        slopes, bends = [], []
        for i, move in enumerate(moves):
            up, down = self._equations.solve(ratios + move), self._equations.solve(ratios - move)
            slopes.append(self.residual_variance * (up.covariance - down.covariance) / 2)
            bends.append(up.log_determinants + down.log_determinants - 2 * here.log_determinants)
            information[i, i] = -bends[i] / 2
            information[i, -1] = (up.log_determinants - down.log_determinants) / 4
            information[-1, i] = information[i, -1]
        for i, j in combinations(range(len(moves)), 2):
            move = moves[i] + moves[j]
            ends = (self._equations.solve(ratios + way * move).log_determinants for way in (1, -1))
            bend = sum(ends) - 2 * here.log_determinants
            information[i, j] = information[j, i] = (bends[i] + bends[j] - bend) / 4
        self._covariance_slopes = np.array([*slopes, self.covariance])
        # If two variances are confounded, the matrix is singular. Flooring its eigenvalues gives
        # them a very large uncertainty instead of raising an error.
        scales = np.sqrt(np.abs(np.diag(information))) + 1e-12
        values, axes = np.linalg.eigh(information / np.outer(scales, scales))
        axes = axes / scales[:, np.newaxis]
        self._uncertainty = axes / np.maximum(values, 1e-6) @ axes.T

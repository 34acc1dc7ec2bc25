"""Chooses a mixed model's fixed and random effects. It keeps all that the data can identify."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from unalike.analysis.groupings import crossed
from unalike.runtime.arrays import Array

Names = tuple[str, ...]
PARTICIPANT = "participant"
ITEM_SET = "item set"
_MOST_COEFFICIENTS = 300


class Factor(NamedTuple):
    levels: list[str]
    places: Array  # Each answer's level.

    @classmethod
    def of(cls, column: pl.Series) -> "Factor":
        """An Enum's levels keep its order, and others their order of appearance."""
        levels = column.unique(maintain_order=True)
        names = (levels.sort() if column.dtype == pl.Enum else levels).cast(pl.String).to_list()
        places = column.cast(pl.String).cast(pl.Enum(names)).to_physical().to_numpy()
        return cls(names, places.astype(np.intp))

    def coded(self, places: Array) -> Array:
        """Sum-to-zero codes, under which each term is averaged evenly over the other factors."""
        others = np.arange(len(self.levels) - 1)
        codes: Array = (places[:, np.newaxis] == others).astype(float)
        codes[places == len(others)] = -1
        return codes


def term_name(names: Sequence[str]) -> str:
    return " × ".join(names)


class Design:
    """The fixed effects: factors, then covariates, then the factors' interactions.

    A term is left out, with a note, if it is collinear with earlier terms, or if it would leave no
    degrees of freedom between participants.
    """

    def __init__(
        self, person: Array, factors: Mapping[str, Factor], covariates: Mapping[str, pl.Series]
    ) -> None:
        self.matrix = np.ones((len(person), 1))
        self.terms: dict[Names, slice] = {}  # The columns of each.
        self.notes: list[str] = []
        self._person = person
        self.factors: dict[str, Factor] = {}
        for name, factor in factors.items():
            if self._add_factor(name, factor):
                self.factors[name] = factor
        for name, column in covariates.items():
            if column.dtype.is_numeric():
                values = column.cast(pl.Float64).to_numpy()[:, np.newaxis]
                self._add((name,), (values - values.mean()) / (values.std() or 1))
            else:
                self._add_factor(name, Factor.of(column))
        for size in range(2, len(self.factors) + 1):
            for names in combinations(self.factors, size):
                if all(part in self.terms for part in combinations(names, size - 1)):
                    self._add_interaction(names)

    def weights(self, cell: Mapping[str, int]) -> Array:
        """The weights on the coefficients that give the marginal mean at these levels."""
        weights = np.zeros(self.matrix.shape[1])
        weights[0] = 1
        for names, columns in self.terms.items():
            if all(name in cell for name in names):
                weights[columns] = self._codes({name: np.array([cell[name]]) for name in names})[0]
        return weights

    def groups_of_people(self) -> Array | None:
        """Each participant's cell of the between-participants factors, or None without any."""
        _, first = np.unique(self._person, return_index=True)
        between = [
            factor.places[first]
            for factor in self.factors.values()
            if _are_same(self._person, crossed(self._person, factor.places))
        ]
        return crossed(*between) if between else None

    def random_effects(self, condition: str | None, item_set: Array | None) -> dict[str, Array]:
        """Each answer's group under each random effect that can be estimated.

        The candidates are participants, item sets, and the interaction of each with the condition.
        """
        kept: dict[str, Array] = {}
        for name, groups in {PARTICIPANT: self._person, ITEM_SET: item_set}.items():
            if groups is None:
                continue
            if _accounts_for(self.matrix, groups):
                self.notes.append(
                    "The item sets do not vary beyond the model's terms, so its findings are "
                    "about these lists only."
                )
                continue
            candidates = {name: groups}
            if condition in self.factors:
                by_condition = crossed(groups, self.factors[condition].places)
                candidates[term_name([name, condition])] = by_condition
            for label, candidate in candidates.items():
                known = [np.arange(len(groups)), *kept.values()]  # The first is the residual.
                if not any(_are_same(candidate, other) for other in known):
                    kept[label] = candidate
        return kept

    def _codes(self, places: Mapping[str, Array]) -> Array:
        def products(first: Array, second: Array) -> Array:
            return (first[:, :, np.newaxis] * second[:, np.newaxis]).reshape(len(first), -1)

        return reduce(products, [self.factors[name].coded(at) for name, at in places.items()])

    def _add_factor(self, name: str, factor: Factor) -> bool:
        if len(factor.levels) == 1:
            return self._leave_out((name,), "it has one level")
        if not self._has_room((name,), len(factor.levels) - 1):
            return False
        return self._add((name,), factor.coded(factor.places))

    def _add_interaction(self, names: Names) -> None:
        places = {name: self.factors[name].places for name in names}
        sizes = [len(self.factors[name].levels) for name in names]
        if crossed(*places.values()).max() + 1 < prod(sizes):
            self._leave_out(names, "some of its cells have no answers")
        elif self._has_room(names, prod(size - 1 for size in sizes)):
            self._add(names, self._codes(places))

    def _has_room(self, names: Names, width: int) -> bool:
        fits = self.matrix.shape[1] + width <= _MOST_COEFFICIENTS
        return fits or self._leave_out(names, "it has too many levels")

    def _add(self, names: Names, columns: Array) -> bool:
        """Add a term if it can be estimated, and return whether it was added."""
        wider = np.column_stack([self.matrix, columns])
        if _rank(wider) < wider.shape[1]:
            return self._leave_out(names, "it cannot be told apart from the terms before it")
        if _accounts_for(wider, self._person):
            return self._leave_out(names, "there are too few people for it")
        self.terms[names] = slice(self.matrix.shape[1], wider.shape[1])
        self.matrix = wider
        return True

    def _leave_out(self, names: Names, reason: str) -> bool:
        self.notes.append(f"“{term_name(names)}” is left out of the model, as {reason}.")
        return False


def _rank(matrix: Array) -> int:
    return int(np.linalg.matrix_rank(matrix.T @ matrix, 1e-10 * len(matrix), hermitian=True))


def _accounts_for(matrix: Array, groups: Array) -> bool:
    """Whether the columns can fit every group's mean, which leaves the groups no variance."""
    sizes = np.bincount(groups)
    if len(sizes) > matrix.shape[1]:
        return False
    means = sparse.csr_array((1 / sizes[groups], (groups, np.arange(len(groups))))) @ matrix
    return bool(matrix.shape[1] - _rank(matrix - means[groups]) >= len(sizes))


def _are_same(first: Array, second: Array) -> bool:
    """Whether two groupings divide the answers in the same way."""
    return bool(first.max() == second.max() == crossed(first, second).max())

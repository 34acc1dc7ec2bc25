"""One linear mixed model for an outcome: its terms' tests, its means and its contrasts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import polars as pl
from scipy.special import fdtrc, stdtr

from unalike.analysis.bootstrap import LEAST_PEOPLE, Estimate, half_width
from unalike.analysis.contrasts import (
    NO_PAPER_TEST,
    Contrast,
    as_family,
    holm,
    is_significant,
    margin_for,
)
from unalike.analysis.groupings import crossed
from unalike.analysis.model_design import ITEM_SET, Design, Factor, Names, term_name
from unalike.analysis.reml import Fit
from unalike.analysis.welch import Spread, spread_of
from unalike.errors import counted
from unalike.runtime.arrays import Array

TEST = "mixed model"
_MOST_SHARED_SETS = 1000  # Shared item sets form a dense block, which is slow to factorise.
_MOST_PAIRED_LEVELS = 50


@dataclass(frozen=True)
class Term:
    name: str  # Such as "condition × group".
    factors: list[str]
    f: float  # Type III.
    df: int
    df_error: float  # Satterthwaite's.
    p: float  # The larger of the F test's and `p_welch`.
    p_adjusted: float | None  # With Holm's correction over the terms. None for a covariate.
    # A main effect compares its levels, averaged over the other factors. A two-way interaction
    # compares the levels of its first factor within each level of its second.
    pairs: list[Contrast]
    p_welch: float | None = None  # From a test that lets groups differ in variance.

    @property
    def is_shown(self) -> bool:
        """Whether the data shows an effect."""
        return is_significant(self.p_adjusted)


@dataclass(frozen=True)
class Cell:
    levels: dict[str, str]
    n: int  # The number of participants.
    mean: Estimate  # The estimated marginal mean, with the covariates at their average.


@dataclass(frozen=True)
class MixedModel:
    participants: int
    answers: int
    item_sets: int | None = None
    formula: str | None = None  # In lme4's notation.
    terms: list[Term] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    variances: dict[str, float] = field(default_factory=dict)  # Of random effects, and "residual".
    remarks: list[str] = field(default_factory=list)  # Such as what was left out.
    note: str | None = None  # Why it cannot be fitted.

    def term(self, *factors: str) -> Term | None:
        return next((term for term in self.terms if set(term.factors) == set(factors)), None)


def fit_mixed_model(
    table: pl.DataFrame,
    *,
    answer: str = "answer",
    participant: str = "participant",
    condition: str | None = None,
    factors: Sequence[str] = (),
    covariates: Sequence[str] = (),
    item_set: str | None = None,
    margin: float | None = None,
) -> MixedModel:
    """`table` has a row for each answer, and the other arguments name its columns.

    The condition and the factors get main effects and interactions. Covariates get main effects
    only: a slope for a numeric column, and a factor for text. An Enum column sets the order of its
    levels. Rows with a null are left out, except that a null item set counts as a unique list.
    `margin` is the equivalence margin.
    """
    crossing = [condition, *factors] if condition else list(factors)
    answered = table.drop_nulls(answer).drop_nans(answer)
    table = answered.drop_nulls([participant, *crossing, *covariates])
    model = MixedModel(table[participant].n_unique(), len(table))
    if model.participants < LEAST_PEOPLE:
        return replace(model, note=f"It needs at least {LEAST_PEOPLE} participants.")
    values = table[answer].cast(pl.Float64).to_numpy()
    distinct = np.unique(values.round(10))
    if len(distinct) == 1:
        return replace(model, note="Every answer is the same.")

    person = Factor.of(table[participant]).places
    levels = {name: Factor.of(table[name]) for name in crossing}
    design = Design(person, levels, {name: table[name] for name in covariates})
    if not design.factors:
        return replace(model, note=" ".join(["It has nothing to compare.", *design.notes]))
    sets = _numbered_sets(table[item_set]) if item_set else None
    random = design.random_effects(condition, sets)
    if _count_shared(random.get(ITEM_SET), person) > _MOST_SHARED_SETS:
        return replace(model, note=f"People share over {_MOST_SHARED_SETS:,} item sets.")

    # Answers that come in steps carry at least the variance of rounding to those steps.
    least_variance = max(np.diff(distinct).min() ** 2 / 12, 1e-8 * values.var())
    fit = Fit(values - values.mean(), design.matrix, list(random.values()), least_variance)
    fit.coefficients[0] += values.mean()
    remarks = list(design.notes)
    if unplaced := len(answered) - len(table):
        remarks.append(f"It leaves out {counted(unplaced, 'answer')} with no value for a term.")
    if fit.is_at_least_variance:
        remarks.append(
            "The answers hardly vary beyond the model, so the residual variance is taken as "
            "that of rounding to the scale's steps."
        )
    summary = _Summary(design, fit, person, margin or margin_for(values))
    variances = dict(zip(random, fit.variances.tolist(), strict=True))
    parts = [*map(":".join, design.terms), *(f"(1 | {name})" for name in random)]
    return replace(
        model,
        item_sets=None if sets is None else int(sets.max()) + 1,
        formula=f"{answer} ~ {' + '.join(parts)}".replace(" × ", ":"),
        terms=summary.terms(),
        cells=summary.cells(),
        variances=variances | {"residual": fit.residual_variance},
        remarks=remarks,
    )


def _numbered_sets(column: pl.Series) -> Array:
    """Number the item sets from 0, and give each null a number of its own."""
    ranks = column.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    own = len(ranks) + 1 + np.arange(len(ranks))
    return np.unique(np.where(ranks > 0, ranks, own), return_inverse=True)[1]


def _count_shared(sets: Array | None, person: Array) -> int:
    """How many of the sets several people judged."""
    if sets is None:
        return 0
    _, meetings = np.unique(crossed(sets, person), return_index=True)
    return int(np.sum(np.bincount(sets[meetings]) > 1))


@dataclass
class _Summary:
    design: Design
    fit: Fit
    person: Array
    margin: float

    def terms(self) -> list[Term]:
        terms = [self._test(names) for names in self.design.terms]
        # Covariates are only controlled for, so they are no part of Holm's family.
        family = [term.p if term.factors[0] in self.design.factors else None for term in terms]
        for place, p in enumerate(holm(family)):
            if p is not None:
                pairs = as_family(self._pairs(terms[place].factors), p)
                terms[place] = replace(terms[place], p_adjusted=p, pairs=pairs)
        return terms

    def cells(self) -> list[Cell]:
        factors = self.design.factors
        combination = crossed(*(factor.places for factor in factors.values()))
        _, first_rows = np.unique(combination, return_index=True)
        cells = []
        for row in first_rows:
            cell = {name: factor.places[row] for name, factor in factors.items()}
            levels = {name: factors[name].levels[place] for name, place in cell.items()}
            mean = _with_interval(*self._t_test(self.design.weights(cell)))
            cells.append(Cell(levels, self._people_in(cell), mean))
        return cells

    def _test(self, names: Names) -> Term:
        hypothesis = np.eye(self.design.matrix.shape[1])[self.design.terms[names]]
        f, df_error = self.fit.f_test(hypothesis)
        p = float(fdtrc(len(hypothesis), df_error, f))
        term = Term(term_name(names), list(names), f, len(hypothesis), df_error, p, None, [])
        root = np.linalg.cholesky(hypothesis @ self.fit.covariance @ hypothesis.T)
        standardised = np.linalg.solve(root, hypothesis)
        if spread := self._spread(standardised):
            p_welch = spread.p(standardised @ self.fit.coefficients)
            return replace(term, p=max(p, p_welch), p_welch=p_welch)
        return term

    def _t_test(self, weights: Array) -> tuple[float, float, float]:
        """A value, standard error and df. It takes Welch's if they give a wider interval."""
        value, error, df = self.fit.t_test(weights)
        if spread := self._spread(weights[np.newaxis]):
            welch_error = float(np.sqrt(spread.variance))
            if half_width(welch_error, spread.df_error) > half_width(error, df):
                return value, welch_error, spread.df_error
        return value, error, df

    def _spread(self, hypothesis: Array) -> Spread | None:
        """Welch's variance of the effects, or None if there are no groups of participants.

        The model's single residual variance understates the error of a small, variable group.
        """
        if self._groups is None:
            return None
        return spread_of(self._influences @ hypothesis.T, self._groups)

    @cached_property
    def _groups(self) -> Array | None:
        return self.design.groups_of_people()

    @cached_property
    def _influences(self) -> Array:
        """What each participant adds to the error of each coefficient."""
        return np.column_stack([np.bincount(self.person, each) for each in self.fit.influences.T])

    def _pairs(self, names: Sequence[str]) -> list[Contrast]:
        first, *others = names
        levels = range(len(self.design.factors[first].levels))
        if len(others) > 1 or len(levels) > _MOST_PAIRED_LEVELS:
            return []
        # For an interaction, the first factor's levels are compared at each level of the second.
        settings = [
            {name: place}
            for name in others
            for place in range(len(self.design.factors[name].levels))
        ]
        return [
            self._contrast({first: a} | setting, {first: b} | setting)
            for setting in settings or [{}]
            for a, b in combinations(levels, 2)
        ]

    def _contrast(self, a: Mapping[str, int], b: Mapping[str, int]) -> Contrast:
        value, error, df = self._t_test(self.design.weights(a) - self.design.weights(b))
        p = float(2 * stdtr(df, -abs(value) / error))
        return Contrast(
            self._label(a),
            self._label(b),
            self._people_in(a, b),
            replace(_with_interval(value, error, df), p=p),
            p,
            float(stdtr(df, (abs(value) - self.margin) / error)),
            self.margin,
            test=TEST,
            paper_test=NO_PAPER_TEST,
            t=value / error,
            df=df,
        )

    def _label(self, cell: Mapping[str, int]) -> str:
        level, *setting = (self.design.factors[name].levels[at] for name, at in cell.items())
        return f"{level} ({setting[0]})" if setting else level

    def _people_in(self, *cells: Mapping[str, int]) -> int:
        """The number of participants who have an answer in any of the cells."""
        is_inside = np.any([self._rows_in(cell) for cell in cells], axis=0)
        return int(np.count_nonzero(np.bincount(self.person[is_inside])))

    def _rows_in(self, cell: Mapping[str, int]) -> Array:
        matches = [self.design.factors[name].places == place for name, place in cell.items()]
        return np.asarray(np.all(matches, axis=0))


def _with_interval(value: float, error: float, df: float) -> Estimate:
    reach = half_width(error, df)
    return Estimate(value, value - reach, value + reach)

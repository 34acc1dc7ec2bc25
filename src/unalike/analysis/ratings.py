"""Compares conditions by their ratings: as Ge et al. (2012) did, and with further tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import polars as pl

from unalike.analysis import ranks
from unalike.analysis.bootstrap import LEAST_PEOPLE, Bootstrap, Estimate
from unalike.analysis.contrasts import LEVEL, Contrast, as_family, margin_for
from unalike.analysis.mixed_model import MixedModel, fit_mixed_model
from unalike.analysis.model_design import ITEM_SET
from unalike.runtime.arrays import Array

_MOST_LEVELS = 11
_NEARLY_ALL = 0.9
CONDITION = "condition"


@dataclass(frozen=True)
class Condition:
    name: str
    n: int
    mean: Estimate
    median: float | None
    mean_rank: float | None  # Among the complete cases.
    counts: list[int]  # For each level of the scale.


@dataclass(frozen=True)
class Ratings:
    n: int  # Those in the omnibus test.
    participants: int
    scale: list[str]  # Empty where answers are not on a short scale.
    conditions: list[Condition]
    omnibus: ranks.Omnibus  # The test that suits the design.
    friedman: ranks.Omnibus | None  # None unless some people answered in every condition.
    pairs: list[Contrast]
    model: MixedModel | None = None
    by_model: bool = False  # Whether `omnibus` and `pairs` are the model's, or else rank tests.


def compare_ratings(
    answers: Array,
    names: Sequence[str],
    bootstrap: Bootstrap,
    scale: Mapping[float, str] | None = None,
    margin: float | None = None,
    model: MixedModel | None = None,
    prefer_model: bool = False,
) -> Ratings:
    """`answers` has a row for each of the bootstrap's people, and a column for each name.

    The equivalence margin defaults to an eighth of the scale, which is half a point from 1 to 5.

    `model` is a mixed model of the same answers, with a term "condition". The omnibus test and the
    pairs come from the model if the design is incomplete, if the model has further terms or item
    sets, or if `prefer_model` is set. Otherwise they come from rank tests.
    """
    seen = ~np.isnan(answers)
    scale = scale or observed_scale(answers[seen])
    margin = margin or margin_for(answers[seen], scale)
    people = np.arange(len(answers))
    complete = answers[seen.all(axis=1)]
    mean_ranks = ranks.within_ranks(complete).mean(axis=0) if complete.size else None
    bounds = (min(scale), max(scale)) if scale else (-np.inf, np.inf)
    conditions = [
        Condition(
            name,
            int(seen[:, place].sum()),
            bootstrap.mean(people, column).estimate(bounds=bounds),
            float(np.nanmedian(column)) if seen[:, place].any() else None,
            None if mean_ranks is None else float(mean_ranks[place]),
            [int((column == level).sum()) for level in scale],
        )
        for place, (name, column) in enumerate(zip(names, answers.T, strict=True))
    ]
    is_incomplete = _is_incomplete(seen)
    if model is None and is_incomplete:
        model = fit_mixed_model(_as_rows(answers, names), condition=CONDITION, margin=margin)
    term = model.term(CONDITION) if model else None
    by_model = False
    if model and term and (prefer_model or is_incomplete or _allows_for_more(model)):
        by_model = True
        omnibus = ranks.Omnibus("Mixed model", model.participants, df=term.df, p=term.p_adjusted)
        pairs = term.pairs
    else:
        omnibus, pairs = rank_tests(answers, names, bootstrap, margin)
    return Ratings(
        n=omnibus.n,
        participants=int(seen.any(axis=1).sum()),
        scale=list(scale.values()),
        conditions=conditions,
        omnibus=omnibus,
        friedman=ranks.friedman(answers, asymptotic=True) if complete.size else None,
        pairs=pairs,
        model=model,
        by_model=by_model,
    )


def rank_tests(
    answers: Array, names: Sequence[str], bootstrap: Bootstrap, margin: float
) -> tuple[ranks.Omnibus, list[Contrast]]:
    """The omnibus test and the pairwise tests."""
    omnibus = omnibus_for(answers)
    pairs = _compare_pairs(answers, names, bootstrap, margin)
    if len(pairs) == 1 and pairs[0].test == "Wilcoxon" and omnibus.p is not None:
        [pair] = pairs  # With two conditions, the pair's test is also the omnibus test.
        omnibus = ranks.Omnibus(pair.test, pair.n, (pair.z or 0) ** 2, 1, pair.p)
    return omnibus, as_family(pairs, omnibus.p)


def _is_incomplete(seen: Array) -> bool:
    """Whether some people saw several conditions, but under 90% saw all.

    A rank test compares either within people or between them, so it would waste such answers.
    """
    sizes = seen.sum(axis=1)
    complete = np.sum(sizes == seen.any(axis=0).sum())
    return bool((sizes > 1).any() and complete < _NEARLY_ALL * np.count_nonzero(sizes))


def _allows_for_more(model: MixedModel) -> bool:
    """Whether the model accounts for something that rank tests ignore."""
    return len(model.terms) > 1 or ITEM_SET in model.variances


def _as_rows(answers: Array, names: Sequence[str]) -> pl.DataFrame:
    column, person = np.nonzero(~np.isnan(answers.T))
    conditions = pl.Series(list(names))[column]
    values = answers[person, column]
    return pl.DataFrame({"participant": person, CONDITION: conditions, "answer": values})


def omnibus_for(answers: Array) -> ranks.Omnibus:
    """Choose the omnibus test.

    It is Friedman's if at least half of the people saw every condition, Kruskal–Wallis if most saw
    only one, and Skillings–Mack otherwise.
    """
    sizes = (~np.isnan(answers)).sum(axis=1)
    if 2 * np.sum(sizes == answers.shape[1]) >= np.count_nonzero(sizes):
        return ranks.friedman(answers)
    if not _enough_within(np.sum(sizes > 1), np.sum(sizes == 1)):
        groups = [column[~np.isnan(column)] for column in answers[sizes == 1].T]
        return ranks.kruskal_wallis(groups)
    return ranks.skillings_mack(answers)


def _compare_pairs(
    answers: Array, names: Sequence[str], bootstrap: Bootstrap, margin: float
) -> list[Contrast]:
    """Test each pair within the people who saw both conditions, or between groups if few did."""
    people = np.arange(len(answers))
    pairs = list(combinations(range(len(names)), 2))
    contrasts = []
    for (a, b), test in zip(pairs, ranks.wilcoxon(answers, pairs), strict=True):
        first, second = answers[:, a], answers[:, b]
        both = ~np.isnan(first + second)
        only_a = ~np.isnan(first) & ~both
        only_b = ~np.isnan(second) & ~both
        if _enough_within(both.sum(), min(only_a.sum(), only_b.sum())):
            name = "Wilcoxon"
            n = both.sum()
            difference = bootstrap.mean(people, first - second)
        else:
            name = "Mann–Whitney"
            n = only_a.sum() + only_b.sum()
            test = ranks.mann_whitney(first[only_a], second[only_b])
            mean_a = bootstrap.mean(people[only_a], first[only_a])
            mean_b = bootstrap.mean(people[only_b], second[only_b])
            difference = mean_a.minus(mean_b)
        contrast = Contrast.of(names[a], names[b], difference, margin)
        contrast = replace(contrast, difference=_consistent_with(contrast.difference, test.p))
        contrasts.append(replace(contrast, test=name, n=int(n), **test._asdict()))
    return contrasts


def _consistent_with(difference: Estimate, p: float | None) -> Estimate:
    """Widen the bootstrap's interval to include 0 if the rank test's `p` is not significant."""
    low, high = difference.low, difference.high
    if p is not None and p >= LEVEL and low is not None and high is not None:
        low, high = min(low, 0.0), max(high, 0.0)
    return replace(difference, low=low, high=high, p=p)


def _enough_within(within: int, apart: int) -> bool:
    """Whether the people who saw both conditions are enough, beside those who saw only one."""
    return within >= min(LEAST_PEOPLE, apart) and 3 * within >= apart


def observed_scale(values: Array) -> dict[float, str]:
    """The levels up to the highest answer, if they form a short integer scale.

    Such a scale is taken to start at 1 even if nobody gave the lowest answers.
    """
    if not len(values) or np.ptp(values) >= _MOST_LEVELS or (values % 1).any():
        return {}
    lowest, highest = int(values.min()), int(values.max())
    if highest <= _MOST_LEVELS:
        lowest = min(lowest, 1)
    return {level: str(level) for level in range(lowest, highest + 1)}

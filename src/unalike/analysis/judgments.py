"""How well lists' values agree with people's judgments (Dokoupil et al. 2024, section 5)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from unalike.analysis.agreement_contrasts import compare_correlations, compare_shares
from unalike.analysis.bootstrap import Bootstrap, Estimate, Sampled
from unalike.analysis.contrasts import Contrast, holm, is_significant
from unalike.analysis.groupings import crossed
from unalike.analysis.pairs import ListCount, Pairs, Resampler
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array


@dataclass(frozen=True)
class Judgments:
    """A row for each list that a person judged, in displayed order. Higher means more diverse."""

    person: Array  # Numbered from 0.
    page: Array  # The lists of one person and page were judged together.
    answer: Array
    metrics: Mapping[str, Array] = field(default_factory=dict)  # NaN where unknown.
    is_choice: bool = False  # If so, two lists that were both not chosen form no pair.

    def pairs(self, together: bool = True) -> Pairs:
        """Each participant's pairs of lists: on the same page if `together`, else across pages."""
        if together:
            pairs = Pairs.within(self.person * (self.page.max(initial=0) + 1.0) + self.page)
        else:
            pairs = Pairs.within(self.person)
            pairs = pairs.where(self.page[pairs.first] != self.page[pairs.second])
        return pairs.where(pairs.difference(self.answer) != 0) if self.is_choice else pairs


@dataclass(frozen=True)
class Ceiling:
    """How often a judgment agrees with the majority of the others who judged the same two lists."""

    value: float | None
    pairs: int  # The number of pairs that another participant also judged.


@dataclass(frozen=True)
class Agreement:
    name: str
    pairs: int
    absolute: Estimate  # Pearson(answer, value)
    relative: Estimate  # Pearson(Δanswer, Δvalue)
    concordance: Estimate  # The share of pairs in the same order, a tie on either side being half.
    p_adjusted: float | None  # Of the concordance against chance, with Holm's correction.
    strict: float | None  # The paper's concordance, in which a tie counts as 0.
    ties: float | None
    same_items: float | None
    untied: int  # The pairs with no tie on either side.
    lists: ListCount
    ceiling: Ceiling

    @property
    def beats_chance(self) -> bool:
        """Every claim that judgments follow this value rests on this test."""
        return is_significant(self.p_adjusted) and (self.concordance.value or 0) > 0.5

    @property
    def is_below_chance(self) -> bool:
        return is_significant(self.p_adjusted) and not self.beats_chance


@dataclass(frozen=True)
class Agreements:
    rows: list[Agreement]
    absolute: list[Contrast]
    relative: list[Contrast]
    concordance: list[Contrast]

    def best(self, measure: str = "concordance") -> Agreement | None:
        known = [row for row in self.rows if getattr(row, measure).value is not None]
        return max(known, key=lambda row: getattr(row, measure).value, default=None)


class Case(NamedTuple):
    """One row of a table of agreement: a value of each list, to compare with the answers."""

    values: Array
    pairs: Pairs  # For the concordance and the relative correlation.
    rows: Array | slice = slice(0)  # For the absolute correlation. By default there are none.


def credit(predicted: Array, judged: Array) -> Array:
    """1 where two differences have the same sign, 0 where opposite signs, and 0.5 for a tie."""
    shares: Array = (1 + np.sign(predicted) * np.sign(judged)) / 2
    return shares


def ceiling(pairs: Pairs, judged: Array, resampler: Resampler) -> Ceiling:
    """`judged` is each pair's difference in answers. A tie counts half, as for a metric."""
    first, second = resampler.item_set[pairs.first], resampler.item_set[pairs.second]
    vote = np.sign(judged) * np.sign(second - first)
    same_lists = crossed(np.minimum(first, second), np.maximum(first, second))
    own = crossed(resampler.person[pairs.first], same_lists)
    repeated = np.bincount(same_lists)[same_lists] > np.bincount(own)[own]
    majority = np.bincount(same_lists, vote)[same_lists] - np.bincount(own, vote)[own]
    earned = credit(majority, vote)[repeated]
    return Ceiling(float(earned.mean()) if len(earned) else None, len(earned))


def agreements(
    judgments: Judgments,
    cases: Mapping[str, Case],
    resampler: Resampler,
    correlation_margin: float | None = None,
    concordance_margin: float | None = None,
) -> Agreements:
    """How well each case agrees with the answers, and the pairwise comparisons of the cases."""
    for name, margin in [("correlation", correlation_margin), ("concordance", concordance_margin)]:
        if margin is not None and not 0 < margin < 1:
            raise UnalikeError(f"`{name}_margin` must lie between 0 and 1, not at {margin}.")
    answer = judgments.answer
    absolute, relative, concordance = {}, {}, {}
    details: dict[str, dict[str, Any]] = {}
    for name, (values, pairs, rows) in cases.items():
        pairs = pairs.where(~np.isnan(pairs.difference(values)))
        gaps = pairs.difference(values)
        judged = pairs.difference(answer)
        earned = credit(gaps, judged)
        alone = np.arange(len(answer))[rows]
        absolute[name] = resampler.correlation(Pairs(alone, alone), values[rows], answer[rows])
        relative[name] = resampler.correlation(pairs, gaps, judged)
        concordance[name] = resampler.concordance(pairs, earned)
        details[name] = {
            "strict": _share(earned == 1),
            "ties": _share(earned == 0.5),
            "same_items": _share(
                resampler.item_set[pairs.first] == resampler.item_set[pairs.second]
            ),
            "untied": int(np.sum(earned != 0.5)),
            "lists": resampler.count_lists(pairs),
            "ceiling": ceiling(pairs, judged, resampler),
        }
    estimates = {name: each.estimate(0.5, (0, 1)) for name, each in concordance.items()}
    table = [
        Agreement(
            name,
            concordance[name].rows,
            absolute[name].estimate_r(),
            relative[name].estimate_r(),
            estimates[name],
            p,
            **details[name],
        )
        for name, p in zip(cases, holm([each.p for each in estimates.values()]), strict=True)
    ]
    return Agreements(
        rows=table,
        absolute=compare_correlations(absolute, correlation_margin),
        relative=compare_correlations(relative, correlation_margin),
        concordance=compare_shares(concordance, concordance_margin),
    )


@dataclass(frozen=True)
class Vote:
    agreeing: int | None  # How many metrics took the winning side. None stands for all pairs.
    pairs: int
    concordance: Estimate


@dataclass(frozen=True)
class MetricsCompared:
    n: int
    metrics: Agreements
    majority_vote: list[Vote]
    lists: ListCount
    ceiling: Ceiling


def compare_metrics(
    judgments: Judgments,
    bootstrap: Bootstrap,
    item_sets: Array | None = None,
    *,
    correlation_margin: float | None = None,
    concordance_margin: float | None = None,
) -> MetricsCompared:
    """Every metric against the judgments (the paper's Table 4), and their majority vote."""
    pairs = judgments.pairs()
    metrics = judgments.metrics
    cases = {name: Case(values, pairs, slice(None)) for name, values in metrics.items()}
    gaps = [pairs.difference(values) for values in metrics.values()]
    votes = np.sign(np.nan_to_num(gaps)).reshape(len(gaps), len(pairs.first))
    earned = credit(votes.sum(axis=0), pairs.difference(judgments.answer))
    agreeing = np.maximum((votes > 0).sum(axis=0), (votes < 0).sum(axis=0))
    resampler = Resampler(judgments.person, item_sets, bootstrap)
    by_count: dict[int | None, Sampled] = {None: resampler.concordance(pairs, earned)}
    for count in np.unique(agreeing).tolist():
        these = agreeing == count
        by_count[count] = resampler.concordance(pairs.where(these), earned[these])
    vote = [Vote(count, each.rows, each.estimate(0.5, (0, 1))) for count, each in by_count.items()]
    return MetricsCompared(
        n=len(np.unique(judgments.person)),
        metrics=agreements(judgments, cases, resampler, correlation_margin, concordance_margin),
        majority_vote=vote,
        lists=resampler.count_lists(pairs),
        ceiling=ceiling(pairs, pairs.difference(judgments.answer), resampler),
    )


def _share(mask: Array) -> float | None:
    return float(mask.mean()) if len(mask) else None

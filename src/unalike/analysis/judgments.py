"""How well lists' values agree with people's judgments (Dokoupil et al. 2024, section 5)."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from unalike.analysis.agreement_contrasts import compare_correlations, compare_shares
from unalike.analysis.bootstrap import Bootstrap, Estimate, Sampled
from unalike.analysis.contrasts import Contrast, holm
from unalike.runtime.arrays import Array


class Pairs(NamedTuple):
    """Rows of two lists that one person judged, the one displayed earlier first."""

    first: Array
    second: Array

    def where(self, mask: Array) -> "Pairs":
        return Pairs(self.first[mask], self.second[mask])

    def difference(self, values: Array) -> Array:
        """Second less first, and exactly 0 within float noise."""
        gaps = values[self.second] - values[self.first]
        return np.where(np.abs(gaps) <= 1e-9 * np.abs(values[self.first]), 0, gaps)


@dataclass(frozen=True)
class Judgments:
    """A row for each list that a person judged, in displayed order. Higher means more diverse."""

    person: Array  # Numbered from 0.
    page: Array  # The lists of one person and page were judged together.
    answer: Array
    metrics: Mapping[str, Array] = field(default_factory=dict)  # NaN where unknown.
    is_choice: bool = False  # Then the lists that were passed over say nothing of each other.

    def pairs(self, together: bool = True) -> Pairs:
        rows = pl.DataFrame({"person": self.person, "page": self.page}).with_row_index()
        if together:
            joined = rows.join(rows, on=["person", "page"])
        else:
            joined = rows.join(rows, on="person").filter(pl.col("page") != pl.col("page_right"))
        joined = joined.filter(pl.col("index") < pl.col("index_right"))
        pairs = Pairs(*joined.select("index", "index_right").sort(pl.all()).to_numpy().T)
        return pairs.where(pairs.difference(self.answer) != 0) if self.is_choice else pairs


@dataclass(frozen=True)
class Agreement:
    name: str
    pairs: int
    absolute: Estimate  # Pearson(answer, value)
    relative: Estimate  # Pearson(Δanswer, Δvalue)
    concordance: Estimate  # The share of pairs in the same order, a tie on either side being half.
    p_adjusted: float | None  # Of that against chance, by Holm.
    strict: float | None  # The paper's share, in which a tie counts nothing.
    ties: float | None
    same_items: float | None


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
    """Values to set against the answers, with the pairs, and perhaps rows, on which to do so."""

    values: Array
    pairs: Pairs
    rows: Array | slice = slice(0)


def credit(predicted: Array, judged: Array) -> Array:
    """1 where two differences have one sign, 0 where opposite ones, and a half for a tie."""
    shares: Array = (1 + np.sign(predicted) * np.sign(judged)) / 2
    return shares


def agreements(
    judgments: Judgments,
    cases: Mapping[str, Case],
    bootstrap: Bootstrap,
    item_sets: Array | None = None,
    *,
    correlation_margin: float | None = None,
    concordance_margin: float | None = None,
) -> Agreements:
    """Each case's agreement, and every comparison among them."""
    person = judgments.person
    answer = judgments.answer
    absolute, relative, concordance, shares = {}, {}, {}, {}
    for name, (values, pairs, rows) in cases.items():
        pairs = pairs.where(~np.isnan(pairs.difference(values)))
        gaps = pairs.difference(values)
        judged = pairs.difference(answer)
        who = person[pairs.first]
        earned = credit(gaps, judged)
        absolute[name] = bootstrap.correlation(person[rows], values[rows], answer[rows])
        relative[name] = bootstrap.correlation(who, gaps, judged)
        concordance[name] = bootstrap.mean(who, earned)
        same = None if item_sets is None else item_sets[pairs.first] == item_sets[pairs.second]
        shares[name] = [_share(earned == 1), _share(earned == 0.5), _share(same)]
    estimates = {name: each.estimate(0.5, (0, 1)) for name, each in concordance.items()}
    table = [
        Agreement(
            name,
            concordance[name].rows,
            absolute[name].estimate_r(),
            relative[name].estimate_r(),
            estimates[name],
            p,
            *shares[name],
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
    votes = np.sign(np.nan_to_num([pairs.difference(values) for values in metrics.values()]))
    earned = credit(votes.sum(axis=0), pairs.difference(judgments.answer))
    agreeing = np.maximum((votes > 0).sum(axis=0), (votes < 0).sum(axis=0))
    who = judgments.person[pairs.first]
    by_count: dict[int | None, Sampled] = {None: bootstrap.mean(who, earned)}
    for count in np.unique(agreeing).tolist():
        by_count[count] = bootstrap.mean(who[agreeing == count], earned[agreeing == count])
    vote = [Vote(count, each.rows, each.estimate(0.5, (0, 1))) for count, each in by_count.items()]
    n = len(np.unique(judgments.person))
    margins = {"correlation_margin": correlation_margin, "concordance_margin": concordance_margin}
    return MetricsCompared(n, agreements(judgments, cases, bootstrap, item_sets, **margins), vote)


def _share(mask: Array | None) -> float | None:
    return None if mask is None or len(mask) == 0 else float(mask.mean())

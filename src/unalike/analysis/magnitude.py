"""Whether people see how much a list was diversified (Dokoupil et al. 2024, section 5.2)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from unalike.analysis.bootstrap import Bootstrap, Estimate
from unalike.analysis.judgments import (
    Agreements,
    Case,
    Judgments,
    MetricsCompared,
    agreements,
    compare_metrics,
)
from unalike.analysis.noticing import SHARE, Noticing, analyze_noticing
from unalike.analysis.pairs import Resampler
from unalike.runtime.arrays import Array

# The paper's clusters are {0, .01, .1}, {.25, .5, .75} and {.9, .99, 1}.
_CLUSTER_EDGES = (0.2, 0.85)
_CLUSTERS = {
    "low": (0, 0),
    "middle": (1, 1),
    "high": (2, 2),
    "low–middle": (0, 1),
    "low–high": (0, 2),
    "middle–high": (1, 2),
}


@dataclass(frozen=True)
class Point:
    condition: str
    alpha: float
    means: dict[str, Estimate]


@dataclass(frozen=True)
class Magnitude:
    overall: Agreements
    by_condition: Agreements
    by_choice: Agreements
    by_cluster: Agreements
    within_or_between: Agreements
    by_page: Agreements
    against_metrics: MetricsCompared
    curves: list[Point]
    noticing: dict[str, Noticing]


def analyze_magnitude(
    judgments: Judgments,
    alpha: Array,
    condition: Array,
    got_choice: Array,
    item_sets: Array,
    plotted: Mapping[str, Array],
    bootstrap: Bootstrap,
    share: float = SHARE,
    *,
    correlation_margin: float | None = None,
    concordance_margin: float | None = None,
) -> Magnitude:
    """Each array has a value for each judged list.

    `got_choice` is "yes" if the list's condition is the one that its participant chose earlier,
    "no" if it is another, and "" if there was no choice. `plotted` has the values, such as metrics,
    whose means are wanted at each alpha.
    """
    pairs = judgments.pairs()
    resampler = Resampler(judgments.person, item_sets, bootstrap)
    margins = {"correlation_margin": correlation_margin, "concordance_margin": concordance_margin}

    def compared(cases: Mapping[str, Case]) -> Agreements:
        return agreements(judgments, cases, resampler, **margins)

    def of_lists(masks: Mapping[str, Array]) -> Agreements:
        cases = {
            name: Case(alpha, pairs.where(rows[pairs.first]), rows)
            for name, rows in masks.items()
            if rows.any()
        }
        return compared(cases)

    def of_pairs(masks: Mapping[str, Array]) -> Agreements:
        return compared({name: Case(alpha, pairs.where(mask)) for name, mask in masks.items()})

    low, high = np.sort(np.digitize(alpha, _CLUSTER_EDGES)[np.array(pairs)], axis=0)
    apart = judgments.pairs(together=False)
    conditions = {str(name): condition == name for name in np.unique(condition)}
    curves = []
    for name, in_condition in conditions.items():
        for level in np.unique(alpha[in_condition]).tolist():
            rows = np.flatnonzero(in_condition & (alpha == level))
            person = judgments.person[rows]
            means = {key: bootstrap.mean(person, values[rows]) for key, values in plotted.items()}
            curves.append(Point(name, level, {key: mean.estimate() for key, mean in means.items()}))
    by_condition = of_lists(conditions)
    noticing = {}
    if "relevance" in plotted:
        for row in by_condition.rows:
            noticing[row.name] = analyze_noticing(
                judgments,
                conditions[row.name],
                alpha,
                plotted["relevance"],
                share,
                resampler,
                is_followed=row.beats_chance,
            )
    choices = {"got their choice": got_choice == "yes", "got another": got_choice == "no"}
    clusters = {name: (low == a) & (high == b) for name, (a, b) in _CLUSTERS.items()}
    distances = {"within a cluster": low == high, "between clusters": low != high}
    return Magnitude(
        overall=compared({"all": Case(alpha, pairs, slice(None))}),
        by_condition=by_condition,
        by_choice=of_lists(choices),
        by_cluster=of_pairs(clusters),
        within_or_between=of_pairs(distances),
        by_page=compared({"simultaneous": Case(alpha, pairs), "sequential": Case(alpha, apart)}),
        against_metrics=compare_metrics(judgments, bootstrap, item_sets, **margins),
        curves=curves,
        noticing=noticing,
    )

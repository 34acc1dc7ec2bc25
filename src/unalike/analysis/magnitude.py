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
) -> Magnitude:
    """Each array has a value for each judged list. `got_choice` holds yes, no or nothing."""
    pairs = judgments.pairs()

    def compared(cases: Mapping[str, Case]) -> Agreements:
        return agreements(judgments, cases, bootstrap, item_sets)

    def of_lists(masks: Mapping[str, Array]) -> Agreements:
        present = {name: rows for name, rows in masks.items() if rows.any()}
        return compared(
            {n: Case(alpha, pairs.where(m[pairs.first]), m) for n, m in present.items()}
        )

    def of_pairs(masks: Mapping[str, Array]) -> Agreements:
        return compared({name: Case(alpha, pairs.where(mask)) for name, mask in masks.items()})

    low, high = np.sort(np.digitize(alpha, _CLUSTER_EDGES)[np.array(pairs)], axis=0)
    apart = judgments.pairs(together=False)
    conditions = {str(name): condition == name for name in np.unique(condition)}
    curves = []
    for name, own in conditions.items():
        for level in np.unique(alpha[own]).tolist():
            rows = own & (alpha == level)
            means = {
                key: bootstrap.mean(judgments.person[rows], v[rows]) for key, v in plotted.items()
            }
            curves.append(Point(name, level, {key: mean.estimate() for key, mean in means.items()}))
    return Magnitude(
        compared({"all": Case(alpha, pairs, slice(None))}),
        of_lists(conditions),
        of_lists({"got their choice": got_choice == "yes", "got another": got_choice == "no"}),
        of_pairs({name: (low == a) & (high == b) for name, (a, b) in _CLUSTERS.items()}),
        of_pairs({"within a cluster": low == high, "between clusters": low != high}),
        compared({"simultaneous": Case(alpha, pairs), "sequential": Case(alpha, apart)}),
        compare_metrics(judgments, bootstrap, item_sets),
        curves,
        {
            name: analyze_noticing(judgments, own, alpha, plotted["relevance"], share, bootstrap)
            for name, own in conditions.items()
            if "relevance" in plotted
        },
    )

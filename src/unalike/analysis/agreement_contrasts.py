"""Tests whether two correlations, or two concordances, differ.

The verdict comes from resampling. The test of Dokoupil et al. (2024) is reported beside it.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from scipy import stats

from unalike.analysis.bootstrap import Sampled
from unalike.analysis.contrasts import Contrast, compare_means

_MARGIN_SHARE = 0.1


def default_margin(values: Mapping[str, Sampled], chance: float) -> float:
    """The equivalence margin: a tenth of the largest distance of any value from chance."""
    leads = [abs(each.value - chance) for each in values.values() if np.isfinite(each.value)]
    return _MARGIN_SHARE * max(leads, default=0)


def compare_correlations(
    correlations: Mapping[str, Sampled], margin: float | None = None
) -> list[Contrast]:
    if margin is None:
        margin = default_margin(correlations, 0)
    return _with_papers_test(correlations, margin, "Fisher's z", _fishers_z)


def compare_shares(shares: Mapping[str, Sampled], margin: float | None = None) -> list[Contrast]:
    if margin is None:
        margin = default_margin(shares, 0.5)
    return _with_papers_test(shares, margin, "Fisher's exact", _fishers_exact)


def _with_papers_test(
    values: Mapping[str, Sampled],
    margin: float,
    name: str,
    papers_test: Callable[[Sampled, Sampled], float | None],
) -> list[Contrast]:
    """The paper's tests treat all pairs of lists as independent, and have no Holm correction."""
    contrasts = []
    for contrast in compare_means(values, margin):
        p = None
        if contrast.difference.value is not None:
            p = papers_test(values[contrast.a], values[contrast.b])
        contrasts.append(
            replace(contrast, test="resampling people and lists", paper_test=name, paper_p=p)
        )
    return contrasts


def _fishers_z(a: Sampled, b: Sampled) -> float | None:
    if min(a.rows, b.rows) <= 3 or max(abs(a.value), abs(b.value)) >= 1:
        return None
    error = np.sqrt(1 / (a.rows - 3) + 1 / (b.rows - 3))
    return float(2 * stats.norm.sf(abs(np.arctanh(a.value) - np.arctanh(b.value)) / error))


def _fishers_exact(a: Sampled, b: Sampled) -> float:
    table = []
    for share in (a, b):
        hits = round(share.value * share.rows)
        table.append((hits, share.rows - hits))
    return float(stats.fisher_exact(table).pvalue)

"""How much diversification people notice.

A list at alpha a looks more diverse than one at b with the chance σ(f(a) − f(b)), where f(0) = 0
and f never falls. Every pair of one person's lists bears on f, not only those with a plain list.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit, logit

from unalike.analysis.bootstrap import LEAST_PEOPLE, TOO_FEW, Bootstrap, Estimate
from unalike.analysis.judgments import Judgments, Pairs, credit
from unalike.runtime.arrays import Array

SHARE = 0.7
_RIDGE = 0.05  # It keeps f finite where people never err.


@dataclass(frozen=True)
class Noticing:
    share: float
    curve: list[
        tuple[float, Estimate]
    ]  # At each alpha shown, the chance of beating the plain list.
    alpha: Estimate  # The smallest that reaches `share`. An end beyond the alphas shown is None.
    relevance_cost: float | None  # The fall in the mean relevance eCDF there.


def analyse_noticing(
    judgments: Judgments,
    rows: Array,
    alpha: Array,
    relevance: Array,
    share: float,
    bootstrap: Bootstrap,
) -> Noticing:
    """For the lists that `rows` marks."""
    pairs = Pairs(*np.hstack([judgments.pairs(), judgments.pairs(together=False)]))
    pairs = pairs.where(rows[pairs.first] & rows[pairs.second] & (pairs.difference(alpha) != 0))
    levels, person = np.unique(alpha[np.concatenate(pairs)]), judgments.person[pairs.first]
    if len(np.unique(person)) < LEAST_PEOPLE:
        return Noticing(share, [], Estimate(note=TOO_FEW), None)
    if levels[0] != 0:
        return Noticing(
            share, [], Estimate(note="It needs lists at alpha 0 to compare with."), None
        )

    low, high = np.sort(np.searchsorted(levels, alpha[np.array(pairs)]), axis=0)
    cells, cell = np.unique(np.column_stack([low, high]), axis=0, return_inverse=True)
    counts = np.zeros((2, bootstrap.weights.shape[1], len(cells)))
    np.add.at(
        counts[0],
        (person, cell),
        credit(pairs.difference(alpha), pairs.difference(judgments.answer)),
    )
    np.add.at(counts[1], (person, cell), 1)
    steps = np.arange(len(levels) - 1)
    spans = ((cells[:, :1] <= steps) & (steps < cells[:, 1:])).astype(float)
    wins, totals = bootstrap.weights @ counts
    start = _rises(spans, wins[:1], totals[:1], np.zeros((1, len(steps))), 20)
    rises = _rises(spans, wins, totals, np.repeat(start, len(wins), axis=0), 3)
    curves = np.column_stack([np.zeros(len(rises)), rises.cumsum(axis=1)])

    ends = np.quantile(expit(curves[1:]), [0.025, 0.975], axis=0)
    points = np.column_stack([levels, expit(curves[0]), *ends]).tolist()
    curve = [(level, Estimate(*rest)) for level, *rest in points]
    crossings = np.array([np.interp(logit(share), own, levels, right=np.inf) for own in curves])
    if np.isinf(crossings[0]):
        return Noticing(
            share, curve, Estimate(note=f"No alpha that was shown reaches {share:.0%}."), None
        )
    first, last = np.quantile(crossings[1:], [0.025, 0.975], method="nearest").tolist()
    beyond = (
        "The interval has no upper end: the share may never be reached." if np.isinf(last) else None
    )
    found = Estimate(
        float(crossings[0]), min(first, float(crossings[0])), None if beyond else last, note=beyond
    )
    means = [relevance[rows & (alpha == level)].mean() for level in levels]
    return Noticing(share, curve, found, float(means[0] - np.interp(crossings[0], levels, means)))


def _rises(spans: Array, wins: Array, totals: Array, rises: Array, iterations: int) -> Array:
    """Newton's method for each row of counts, with no rise below 0."""
    for _ in range(iterations):
        chance = expit(rises @ spans.T)
        weighted = spans.T * (totals * chance * (1 - chance))[:, np.newaxis]
        curvature = weighted @ spans + _RIDGE * np.eye(spans.shape[1])
        slope = (wins - totals * chance) @ spans - _RIDGE * rises
        roots = np.linalg.cholesky(curvature)
        targets = np.linalg.solve(
            roots, curvature @ rises[..., np.newaxis] + slope[..., np.newaxis]
        )
        rises = np.array(
            [nnls(root.T, own[:, 0])[0] for root, own in zip(roots, targets, strict=True)]
        )
    return rises

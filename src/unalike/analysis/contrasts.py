"""Pairwise comparisons, corrected for multiple testing.

Each pair gets a test of difference and a test of equivalence, because a difference that is not
significant does not show that two things are alike.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

from unalike.analysis.bootstrap import LEAST_PEOPLE, Estimate, Sampled
from unalike.runtime.arrays import Array

LEVEL = 0.05
DIFFERENT = "different"
EQUIVALENT = "equivalent"
INCONCLUSIVE = "inconclusive"
NO_PAPER_TEST = "none"


@dataclass(frozen=True)
class Contrast:
    a: str
    b: str
    n: int
    difference: Estimate  # a − b
    p: float | None
    p_equivalent: float | None  # Of the equivalence test, with Holm's correction.
    margin: float
    test: str = "participant bootstrap"
    z: float | None = None
    effect: float | None = None  # Rank-biserial, above 0 where a is higher.
    p_adjusted: float | None = None  # `p` with Holm's correction.
    paper_test: str = "Bonferroni"  # The papers' own procedure, and its p.
    paper_p: float | None = None
    verdict: str = INCONCLUSIVE
    higher: str | None = None  # The name of the higher one, if the verdict is "different".
    untied: int | None = None  # For Wilcoxon's test, the people whose two answers differ.
    t: float | None = None  # Only a mixed model's contrasts have `t` and `df`.
    df: float | None = None

    @classmethod
    def of(cls, a: str, b: str, difference: Sampled, margin: float) -> Self:
        estimate = difference.estimate(chance=0)
        return cls(
            a, b, difference.people, estimate, estimate.p, difference.p_within(margin), margin
        )


def is_significant(p: float | None) -> bool:
    return p is not None and p < LEVEL


def holm(values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) step-down correction. A None is not counted as a test."""
    ordered = sorted((p, place) for place, p in enumerate(values) if p is not None)
    adjusted: list[float | None] = [None] * len(values)
    floor = 0.0
    for rank, (p, place) in enumerate(ordered):
        floor = max(floor, (len(ordered) - rank) * p)
        adjusted[place] = min(1.0, floor)
    return adjusted


def margin_for(values: Array, scale: Collection[float] = ()) -> float:
    """The default equivalence margin: an eighth of the scale, or else 0.2 standard deviations."""
    if scale:
        return (max(scale) - min(scale)) / 8
    return float(values.std()) / 5 if len(values) else 0.0


def as_family(contrasts: Sequence[Contrast], omnibus_p: float | None = None) -> list[Contrast]:
    """Apply Holm's correction to the contrasts, and give each its verdict.

    Each adjusted p is raised to at least `omnibus_p`, so that a pair is significant only if the
    omnibus test is.
    """
    tests = sum(contrast.p is not None for contrast in contrasts)
    differing = holm([contrast.p for contrast in contrasts])
    alike = holm([contrast.p_equivalent for contrast in contrasts])
    family = []
    for contrast, p, p_alike in zip(contrasts, differing, alike, strict=True):
        if p is not None and omnibus_p is not None:
            p = max(p, omnibus_p)
        contrast = replace(contrast, p_adjusted=p, p_equivalent=p_alike)
        if contrast.paper_test == "Bonferroni" and contrast.p is not None:
            uncorrected = contrast.paper_p or contrast.p
            contrast = replace(contrast, paper_p=min(1.0, uncorrected * tests))
        if is_significant(p) and contrast.n >= LEAST_PEOPLE:
            lead = contrast.effect or contrast.difference.value or 0
            higher = contrast.a if lead > 0 else contrast.b
            contrast = replace(contrast, verdict=DIFFERENT, higher=higher)
        elif is_significant(p_alike):
            contrast = replace(contrast, verdict=EQUIVALENT)
        family.append(contrast)
    return family


def compare_means(means: Mapping[str, Sampled], margin: float) -> list[Contrast]:
    pairs = combinations(means, 2)
    return as_family([Contrast.of(a, b, means[a].minus(means[b]), margin) for a, b in pairs])

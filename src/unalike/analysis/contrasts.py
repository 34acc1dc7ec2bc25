"""Comparisons of two things, corrected as a family. Not significant never means the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

from unalike.analysis.bootstrap import LEAST_PEOPLE, Estimate, Sampled

LEVEL = 0.05
DIFFERENT = "different"
EQUIVALENT = "equivalent"
INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Contrast:
    a: str
    b: str
    n: int
    difference: Estimate  # a − b
    p: float | None
    p_equivalent: float | None  # That the difference lies within the margin; Holm-adjusted.
    margin: float
    test: str = "participant bootstrap"
    z: float | None = None
    effect: float | None = None  # Rank-biserial, above 0 where a is higher.
    p_adjusted: float | None = None  # By Holm.
    paper_test: str = "Bonferroni"  # The papers' own procedure, and its p.
    paper_p: float | None = None
    verdict: str = INCONCLUSIVE
    higher: str | None = None  # Where they differ.

    @classmethod
    def of(cls, a: str, b: str, difference: Sampled, margin: float) -> Self:
        estimate = difference.estimate(chance=0)
        return cls(
            a, b, difference.people, estimate, estimate.p, difference.p_within(margin), margin
        )


def holm(values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) step-down correction, over the tests that could be made."""
    ordered = sorted((p, place) for place, p in enumerate(values) if p is not None)
    adjusted: list[float | None] = [None] * len(values)
    floor = 0.0
    for rank, (p, place) in enumerate(ordered):
        floor = max(floor, (len(ordered) - rank) * p)
        adjusted[place] = min(1.0, floor)
    return adjusted


def as_family(contrasts: Sequence[Contrast]) -> list[Contrast]:
    """Correct for their number, and give each its verdict."""
    tests = sum(contrast.p is not None for contrast in contrasts)
    differing = holm([contrast.p for contrast in contrasts])
    alike = holm([contrast.p_equivalent for contrast in contrasts])
    family = []
    for contrast, p, p_alike in zip(contrasts, differing, alike, strict=True):
        contrast = replace(contrast, p_adjusted=p, p_equivalent=p_alike)
        if contrast.paper_test == "Bonferroni" and contrast.p is not None:
            contrast = replace(contrast, paper_p=min(1.0, contrast.p * tests))
        if p is not None and p < LEVEL and contrast.n >= LEAST_PEOPLE:
            lead = contrast.effect or contrast.difference.value or 0
            contrast = replace(
                contrast, verdict=DIFFERENT, higher=contrast.a if lead > 0 else contrast.b
            )
        elif p_alike is not None and p_alike < LEVEL:
            contrast = replace(contrast, verdict=EQUIVALENT)
        family.append(contrast)
    return family


def compare_means(means: Mapping[str, Sampled], margin: float) -> list[Contrast]:
    pairs = combinations(means, 2)
    return as_family([Contrast.of(a, b, means[a].minus(means[b]), margin) for a, b in pairs])

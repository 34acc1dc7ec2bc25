"""Verdicts on the three hypotheses of Ge et al. (2012)."""

from collections.abc import Mapping
from dataclasses import dataclass

from unalike.analysis.contrasts import DIFFERENT, EQUIVALENT, Contrast
from unalike.analysis.ratings import Ratings

_BLOCKS = {"top", "middle", "bottom"}
_DISPERSED = "dispersed"
_CLAIMS = {
    "diversity": (
        "H1",
        "Diverse items in a block make a list look more diverse than dispersed ones",
    ),
    "surprise": ("H2", "Dispersed diverse items surprise more than a block of them"),
    "satisfaction": ("H3", "A block and dispersed items satisfy equally"),
}


@dataclass(frozen=True)
class Hypothesis:
    name: str
    claim: str
    verdict: str
    evidence: list[Contrast]  # Each block placement against dispersed.


def judge_hypotheses(questions: Mapping[str, Ratings]) -> list[Hypothesis]:
    """A verdict on each hypothesis, if the study compares a block placement with dispersed."""
    judged = []
    for question, (name, claim) in _CLAIMS.items():
        evidence = _evidence(questions[question]) if question in questions else []
        if question not in questions and any(map(_evidence, questions.values())):
            verdict = f"untested, since no question has the id “{question}”"
            judged.append(Hypothesis(name, claim, verdict, []))
        elif evidence:
            bearings = {_bearing(question, pair) for pair in evidence}
            judged.append(Hypothesis(name, claim, _verdict(bearings), evidence))
    return judged


def _evidence(ratings: Ratings) -> list[Contrast]:
    return [
        pair
        for pair in ratings.pairs
        if _DISPERSED in (pair.a, pair.b) and _BLOCKS & {pair.a, pair.b}
    ]


def _bearing(question: str, pair: Contrast) -> int:
    """1 for the hypothesis, −1 against it, and 0 where the data cannot tell."""
    if pair.verdict == EQUIVALENT:
        return 1 if question == "satisfaction" else -1
    if pair.verdict == DIFFERENT:
        expected = {"diversity": _BLOCKS, "surprise": {_DISPERSED}}.get(question, set())
        return 1 if pair.higher in expected else -1
    return 0


def _verdict(bearings: set[int]) -> str:
    if -1 in bearings:
        return "mixed" if 1 in bearings else "rejected"
    if 1 in bearings:
        return "partly supported" if 0 in bearings else "supported"
    return "inconclusive"

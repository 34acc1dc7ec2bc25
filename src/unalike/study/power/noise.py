"""Finds the noise at which a simulated observer is as consistent as people are."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from unalike.analysis.judgments import credit
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.study.bots.observer import Observer
from unalike.study.power.simulated_lists import Shelf
from unalike.study.results.cohort import Cohort
from unalike.study.results.learning import JUDGED
from unalike.study.results.tables import Results

_MOST_NOISE = 1000


def noise_for(concordance: float, bank: list[Shelf], judge: Observer) -> tuple[float, str]:
    """On the study's own magnitude step, or else on lists like the paper's."""
    said = f"to agree with alpha in {concordance:.0%} of pairs"
    for shelf in (shelf for shelf in bank if shelf.step.type == "magnitude"):
        pairs = shelf.judgments(shelf.signal).pairs()
        leads = pairs.difference(shelf.signal.ravel()) * np.sign(
            pairs.difference(shelf.alpha.ravel())
        )
        return _solve(leads, concordance), said
    leads = np.diff(judge.signal(judge.reference.values)).ravel()
    if judge.reference.has_alphas:
        return _solve(leads, concordance), said
    return _solve(
        np.abs(leads), concordance
    ), f"to order {concordance:.0%} of random lists' pairs rightly"


def noise_of_pilot(pilot: Results, judge: Observer) -> tuple[float, str]:
    """So that the observer's order agrees with the pilot's answers as often as with its own."""
    cohort, leads, earned = Cohort.of({"": pilot}), [], []
    for step, settings in cohort.steps.items():
        if asked := JUDGED.get(settings["type"]):
            judgments = cohort.judgments(
                lists := cohort.judged(step, asked), settings["type"] == "choice"
            )
            pairs = judgments.pairs()
            gaps = pairs.difference(judge.signal(lists.select(list(judge.weights)).to_numpy()))
            leads += np.abs(gaps).tolist()
            earned += credit(gaps, pairs.difference(judgments.answer)).tolist()
    if len(earned) < 30:
        raise UnalikeError(
            f"The pilot has {len(earned)} judged pairs, and it takes 30 to set the noise."
        )
    return _solve(
        np.array(leads), float(np.mean(earned))
    ), f"to match the pilot's {len(earned):,} pairs"


def _solve(leads: Array, concordance: float) -> float:
    """The noise under which these differences in signal keep their sign so often."""

    def excess(noise: float) -> float:
        return float(ndtr(leads / (noise * np.sqrt(2))).mean() - concordance)

    if excess(_MOST_NOISE) >= 0:
        return _MOST_NOISE
    if (shortfall := excess(1e-3)) < -0.02:
        raise UnalikeError(
            f"Even without noise this observer reaches only {concordance + shortfall:.0%} "
            "concordance. "
            "Give --noise, or a lower --concordance."
        )
    return float(brentq(excess, 1e-3, _MOST_NOISE)) if shortfall > 0 else 0.0

"""Finds the noise at which a simulated observer is as consistent as people are."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from unalike.analysis.judgments import credit
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.study.bots.observer import Observer
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.power.simulated_lists import SimulatedLists
from unalike.study.results.cohort import Cohort
from unalike.study.results.tables import Results
from unalike.study.steps.judgments import Positioned

_MOST_NOISE = 1000
_LEAST_PAIRS = 30


def noise_for(
    concordance: float, simulated: list[SimulatedLists], observer: Observer
) -> tuple[float, str]:
    """On lists that the study has people position, or else on lists like the paper's."""
    aim = f"to agree with alpha in {concordance:.0%} of pairs"
    positioned = [lists for lists in simulated if lists.judgment.kind == Positioned.kind]
    if positioned:
        lists = positioned[0]
        pairs = lists.judgments(lists.signal).pairs()
        direction = np.sign(pairs.difference(lists.alpha.ravel()))
        leads = direction * pairs.difference(lists.signal.ravel())
    else:
        leads = np.diff(observer.signal(observer.reference.values)).ravel()
        if not observer.reference.has_alphas:
            leads = np.abs(leads)
            aim = f"to order {concordance:.0%} of random lists' pairs rightly"
    return _solve(leads, concordance), aim


def noise_of_pilot(pilot: Results, observer: Observer) -> tuple[float, str]:
    """So that the observer's order agrees with the pilot's answers as often as with its own."""
    cohort = Cohort.of({"": pilot})
    leads = []
    earned = []
    for step, judgment in cohort.declared():
        question = judgment.diversity_question(DIVERSITY)
        if question is None:
            continue
        lists = cohort.judged(step, question, judgment.is_choice)
        judged = cohort.judgments(lists, judgment.is_choice)
        pairs = judged.pairs()
        signal = observer.signal(lists.select(list(observer.weights)).to_numpy())
        gaps = pairs.difference(signal)
        leads += np.abs(gaps).tolist()
        earned += credit(gaps, pairs.difference(judged.answer)).tolist()
    if len(earned) < _LEAST_PAIRS:
        raise UnalikeError(
            f"The pilot has {len(earned)} judged pairs, and it takes {_LEAST_PAIRS} to set the "
            "noise."
        )
    noise = _solve(np.array(leads), float(np.mean(earned)))
    return noise, f"to match the pilot's {len(earned):,} pairs"


def _solve(leads: Array, concordance: float) -> float:
    """The noise under which these differences in signal keep their sign so often."""

    def excess(noise: float) -> float:
        return float(ndtr(leads / (noise * np.sqrt(2))).mean() - concordance)

    if excess(_MOST_NOISE) >= 0:
        return _MOST_NOISE
    if (shortfall := excess(1e-3)) < -0.02:
        raise UnalikeError(
            f"Even without noise this observer reaches only {concordance + shortfall:.0%} "
            "concordance. Give `noise`, or a lower `concordance`."
        )
    return float(brentq(excess, 1e-3, _MOST_NOISE)) if shortfall > 0 else 0.0

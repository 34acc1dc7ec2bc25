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

_LEAST_NOISE = 1e-3
_MOST_NOISE = 1000
_TOLERATED_SHORTFALL = 0.02  # In concordance.
_LEAST_PAIRS = 30


def noise_for(
    concordance: float, simulated: list[SimulatedLists], observer: Observer
) -> tuple[float, str]:
    """The noise at which this share of pairs agrees with alpha, and a phrase that says so.

    It uses the lists of the study's magnitude step, or else lists like those of Dokoupil et al.
    """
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
    """The noise that matches a pilot's answers, and a phrase that says so.

    At this noise, the observer's simulated answers agree with its noise-free order of the lists as
    often as the pilot's answers do.
    """
    leads = []
    earned = []
    for _, _, lists, judged in Cohort.of({"": pilot}).diversity_steps(DIVERSITY):
        pairs = judged.pairs()
        signal = observer.signal(lists.select(list(observer.weights)).to_numpy())
        gaps = pairs.difference(signal)
        leads += np.abs(gaps).tolist()
        earned += credit(gaps, pairs.difference(judged.answer)).tolist()
    if len(earned) < _LEAST_PAIRS:
        raise UnalikeError(
            f"Estimating the noise needs {_LEAST_PAIRS} judged pairs of lists, and the pilot has "
            f"{len(earned)}."
        )
    noise = _solve(np.array(leads), float(np.mean(earned)))
    return noise, f"to match the pilot's {len(earned):,} pairs"


def _solve(leads: Array, concordance: float) -> float:
    """The noise at which the differences in signal keep their sign in this share of pairs."""

    def excess(noise: float) -> float:
        return float(ndtr(leads / (noise * np.sqrt(2))).mean() - concordance)

    if excess(_MOST_NOISE) >= 0:
        return _MOST_NOISE
    best_excess = excess(_LEAST_NOISE)
    if best_excess < -_TOLERATED_SHORTFALL:
        raise UnalikeError(
            f"Even without noise this observer reaches only {concordance + best_excess:.0%} "
            "concordance. Give `noise`, or a lower `concordance`."
        )
    return float(brentq(excess, _LEAST_NOISE, _MOST_NOISE)) if best_excess > 0 else 0.0

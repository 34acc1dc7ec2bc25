"""Runs `study learn` on one simulated study."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.learning import TooLittleToLearnError, learn_from
from unalike.analysis.pairs import ListCount
from unalike.runtime.arrays import Array
from unalike.study.power.rejections import answers_to
from unalike.study.power.simulated_lists import SimulatedLists
from unalike.study.results.learning import COVARIATES


class LearningOutcome(NamedTuple):
    lists: ListCount  # 0 where nothing could be fitted.
    recommended: str | None


def simulate_learning(
    steps: Sequence[tuple[SimulatedLists, Array]], bootstrap: Bootstrap
) -> LearningOutcome:
    """Each step's lists come with how diverse they look."""
    parts = [lists.judgments(answers_to(lists, looks)) for lists, looks in steps]
    item_sets = np.concatenate([lists.item_sets() for lists, _ in steps])
    try:
        learnt = learn_from(parts, item_sets, bootstrap, COVARIATES)
    except TooLittleToLearnError:
        return LearningOutcome(ListCount(0, 0), None)
    return LearningOutcome(learnt.lists, learnt.recommended)

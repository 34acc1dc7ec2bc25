"""What `study learn` makes of one simulated study."""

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


class Lesson(NamedTuple):
    lists: ListCount  # 0 where nothing could be fitted.
    recommended: str | None


def lesson_of(steps: Sequence[tuple[SimulatedLists, Array]], bootstrap: Bootstrap) -> Lesson:
    """Each step's lists come with how diverse they look."""
    parts = [lists.judgments(answers_to(lists, looks)) for lists, looks in steps]
    item_sets = np.concatenate([lists.item_sets() for lists, _ in steps])
    try:
        learnt = learn_from(parts, item_sets, bootstrap, COVARIATES)
    except TooLittleToLearnError:
        return Lesson(ListCount(0, 0), None)
    return Lesson(learnt.lists, learnt.recommended)

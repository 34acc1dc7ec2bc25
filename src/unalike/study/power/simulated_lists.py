"""Simulated people's lists, made once, for any number of simulated studies to draw on."""

from typing import NamedTuple

import numpy as np

from unalike.analysis.judgments import Judgments
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task
from unalike.study.bots.bot import Bot
from unalike.study.bots.observer import Observer
from unalike.study.design.design import Design
from unalike.study.rehearsal.dry_run import walk
from unalike.study.results.learning import JUDGED
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import Cell

_PEOPLE = 576  # Squares of 2, 3 and 4 cells all divide it.


class Shelf(NamedTuple):
    """One step's lists. Each array is people × lists, in displayed order."""

    step: Step
    names: list[str]
    condition: Array  # Places in `names`.
    page: Array
    alpha: Array
    signal: Array

    def judgments(self, answers: Array) -> Judgments:
        return Judgments(np.indices(answers.shape)[0].ravel(), self.page.ravel(), answers.ravel())


def fill_bank(design: Design, observer: Observer, seed: int) -> list[Shelf]:
    judged = [
        step
        for step in design.steps
        if any(v.question == JUDGED.get(step.type) for v in step.variables())
    ]
    if not judged:
        raise UnalikeError(
            "Power needs a step in which people judge diversity: choice, magnitude, or a rating "
            'with a question of id = "diversity".'
        )
    needed = design.steps[: design.steps.index(judged[-1]) + 1]
    shortened, taken, visits = (
        Design.model_construct(None, **dict(design) | {"steps": needed}),
        list[Cell](),
        [],
    )
    with task("Making the bank of lists", _PEOPLE) as advance:
        for person in range(_PEOPLE):
            visits.append(
                walk(shortened, Bot(observer, np.random.default_rng([seed, person])), taken)
            )
            del taken[: len(taken) // 144 * 144]  # Whole squares are level, and slow to count.
            advance(1)
    shelves = []
    for step in judged:
        rows = [
            (page.number, shown)
            for visit in visits
            for page in visit.pages_of(step.id)
            for shown in page.lists
        ]
        names, condition = np.unique(
            [str(shown.condition) for _, shown in rows], return_inverse=True
        )
        values = np.array(
            [[shown.metrics[name] for name in observer.weights] for _, shown in rows], float
        )
        alpha = np.array([shown.options.get("alpha") for _, shown in rows], float)
        columns = (condition, np.array([page for page, _ in rows]), alpha, observer.signal(values))
        shelves.append(Shelf(step, names.tolist(), *(own.reshape(_PEOPLE, -1) for own in columns)))
    return shelves

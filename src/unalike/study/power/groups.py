"""The power to find that groups of people answer a questionnaire differently."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from unalike.analysis.contrasts import holm, is_significant
from unalike.analysis.ranks import kruskal_wallis
from unalike.study.bots.bot import shift_of
from unalike.study.design.design import Design
from unalike.study.design.routes import Routes
from unalike.study.forms.questions import Asked
from unalike.study.power.rejections import on_scale_of
from unalike.study.steps.base import named_judgments
from unalike.study.steps.judgments import Tallied


class GroupQuestion(NamedTuple):
    """A scale question that is asked in several cells of the design, after a factor has acted."""

    name: str  # The name of its step, as in the report.
    asked: Asked
    cells: list[int]  # Places in `design.cells`.


def group_questions(design: Design) -> list[GroupQuestion]:
    routes = Routes(design).finishing
    questions = []
    has_levels = False
    for step in design.steps:
        has_levels = has_levels or bool(design.factors_used_by(step))
        for name, judgment in named_judgments(step):
            if not has_levels or judgment.kind != Tallied.kind:
                continue
            for asked in judgment.asked():
                asking = [route.levels for route in routes if route.asks(step.id, asked.id)]
                cells = [place for place, cell in enumerate(design.cells) if cell in asking]
                if asked.is_on_scale and len(cells) > 1:
                    questions.append(GroupQuestion(name, asked, cells))
    return questions


def group_rejections(
    questions: Sequence[GroupQuestion],
    design: Design,
    size: int,
    shifts: Mapping[str, float],
    random: np.random.Generator,
) -> Iterator[tuple[str, str, bool]]:
    """Simulate `size` people, spread evenly over the cells. Yield (step, test, is significant)."""
    counts = np.bincount(np.arange(size) % len(design.cells), minlength=len(design.cells))
    means = [shift_of(cell, shifts) for cell in design.cells]
    ps = []
    for _, asked, cells in questions:
        leanings = (random.normal(means[cell], 1, counts[cell]) for cell in cells)
        ps.append(kruskal_wallis([on_scale_of(asked, group) for group in leanings]).p)
    for question, p in zip(questions, holm(ps), strict=True):
        yield question.name, f"the groups differ in {question.asked.id}", is_significant(p)

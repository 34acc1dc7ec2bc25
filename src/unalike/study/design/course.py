"""Decides which pages one participant gets, and with which texts."""

from dataclasses import dataclass, replace

from unalike.study.design.design import Design
from unalike.study.forms.conditions import Given, allows, given_in, holds
from unalike.study.forms.question_form import Tailoring
from unalike.study.steps.base import Step
from unalike.study.visit.records import SCREENED_OUT, Page
from unalike.study.visit.visit import Visit


@dataclass
class Course:
    """One participant's path through a design. A position is an index into `design.pages`.

    The participant is assigned to their levels when a step first needs one.
    """

    design: Design
    visit: Visit

    def step_at(self, position: int) -> Step:
        return self.worded(self.design.pages[position][0])

    def worded(self, step: Step) -> Step:
        """Return the step with the texts of this participant's levels filled in."""
        factors = self.design.wording_factors[step.id]
        return self.design.worded(step, {factor: self._level(factor) for factor in factors})

    def new_page(self, position: int) -> Page:
        step = self.step_at(position)
        page = Page(step.id, self.design.pages[position][1])
        step.build(self.visit, page)
        if any(question_set.questions for question_set in step.question_sets()):
            self._tailoring(step).store(page)
        return page

    def after(self, position: int, answered: Page) -> tuple[int, str | None]:
        """Return the position after an answered page, and a status if the study ends early."""
        pages = self.design.pages
        step = self.step_at(position)
        position += 1
        if ending := step.ends_as(answered.answers):
            return position, ending
        is_next_open = position < len(pages) and _may_be_skipped(pages[position][0])
        if answered.number + 1 < step.n_pages() or not (step.screen_out_if or is_next_open):
            # No condition applies, so there is no need to load the earlier pages.
            return position, None
        later = Course(self.design, replace(self.visit, pages=[*self.visit.pages, answered]))
        if holds(step.screen_out_if, later._given):
            return position, SCREENED_OUT
        while position < len(pages) and not later._shows(pages[position][0]):
            position += pages[position][0].n_pages()
        return position, None

    def _shows(self, step: Step) -> bool:
        if not allows([step.show_if], self._given):
            return False
        return not step.is_empty(self._tailoring(step))

    def _tailoring(self, step: Step) -> Tailoring:
        return Tailoring(
            self.design.language,
            self.visit.seed_for(step.id, "questions"),
            step.shuffle_questions,
            {name: self._given(name) for name in step.names_from_elsewhere()},
        )

    def _given(self, name: str) -> Given:
        if name in self.design.between:
            return [self._level(name)]
        step, _, question = name.rpartition(".")
        return given_in(self.visit.answers(question, step or None))

    def _level(self, factor: str) -> str:
        return self.visit.assign(self.design.cells)[factor]


def _may_be_skipped(step: Step) -> bool:
    return bool(step.show_if or step.names_from_elsewhere())

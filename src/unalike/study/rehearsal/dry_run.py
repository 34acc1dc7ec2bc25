"""Takes a bot through a design in memory, with no server."""

import numpy as np

from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.design.design import Design
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import Cell, least_filled
from unalike.study.visit.records import Form, Page
from unalike.study.visit.visit import Visit


def bot_form(step: Step, visit: Visit, page: Page, bot: Bot) -> Form:
    def act(action: str, fields: Fields) -> list[str]:
        return step.act(action, visit, page, Form(fields))

    return Form(step.bot(Seen(page.number, [shown.items for shown in page.lists], act), bot))


def dry_run(design: Design, bot: Bot, taken: list[Cell]) -> Visit:
    """One whole visit, assigned so as to level the cells in `taken`, to which it is added."""
    pages: list[Page] = []

    def take_place(cells: list[Cell], random: np.random.Generator) -> Cell:
        return least_filled(cells, taken, random)

    visit = Visit(
        bot.observer.maker, int(bot.random.integers(2**31)), pages, {}, design.between, take_place
    )
    for step, number in design.pages:
        page = Page(step.id, number)
        try:
            step.build(visit, page)
            step.context(page, design.words)
            page.answers = step.read(visit, page, bot_form(step, visit, page, bot), design.words)
        except Exception as error:
            error.add_note(step.id)
            raise
        pages.append(page)
    taken.append(visit.conditions)
    return visit

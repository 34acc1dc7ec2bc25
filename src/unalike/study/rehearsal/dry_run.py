"""Takes a bot through a design in memory, with no server."""

import numpy as np

from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.design.course import Course
from unalike.study.design.design import Design
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import Cell, least_filled
from unalike.study.visit.records import Form, Page
from unalike.study.visit.visit import Visit


def bot_form(step: Step, visit: Visit, page: Page, bot: Bot) -> Form:
    def act(action: str, fields: Fields) -> list[str]:
        return step.act(action, visit, page, Form(fields))

    bot.levels = visit.conditions
    seen = Seen(page.number, [shown.items for shown in page.lists], act)
    return Form(step.bot(seen, bot) | bot.script.get(step.id, {}))


def dry_run(design: Design, bot: Bot, taken: list[Cell], levels: Cell | None = None) -> Visit:
    """Take a bot through the whole design, and return its visit.

    `taken` holds the cells of earlier bots. This bot is assigned so as to balance them, and its
    cell is appended. `levels` fixes some of its levels in advance.
    """
    pages: list[Page] = []

    def take_place(cells: list[Cell], random: np.random.Generator) -> Cell:
        return least_filled(cells, [(cell, 1) for cell in taken], random)

    visit = Visit(
        bot.observer.maker,
        int(bot.random.integers(2**31)),
        pages,
        dict(levels or {}),
        design.between,
        take_place,
    )
    course = Course(design, visit)
    position, ending = 0, None
    while position < len(design.pages) and not ending:
        step = course.step_at(position)
        try:
            page = course.new_page(position)
            step.context(page, design.words)
            page.answers = step.read(visit, page, bot_form(step, visit, page, bot), design.words)
        except Exception as error:
            error.add_note(step.id)
            raise
        position, ending = course.after(position, page)
        pages.append(page)
    taken.append(visit.conditions)
    return visit

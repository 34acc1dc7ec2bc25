"""Lists side by side, of which a person picks the most diverse."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field

from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.ui_text import Words
from unalike.study.settings import Name
from unalike.study.steps.judgments import Chosen, Judgment
from unalike.study.steps.listing import ListingStep
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Page, Variable
from unalike.study.visit.ties import tied_conditions
from unalike.study.visit.visit import Visit

CHOSEN = "chosen"


def chosen_conditions(page: Page) -> list[str]:
    """Return the chosen list's condition, and any other that produced the same list."""
    slot = next(answer.slot for answer in page.answers if answer.question == CHOSEN) or 0
    return [str(page.lists[slot].condition), *tied_conditions(page.lists, slot)]


class Choice(ListingStep):
    fits_window = True

    conditions: Annotated[Mapping[Name, ListSpec], Field(min_length=2, max_length=4)]
    choose_one: str = "Please choose one of the lists."

    def build(self, visit: Visit, page: Page) -> None:
        self.make_each(visit, page)

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        if form.one(CHOSEN) not in map(str, range(len(page.lists))):
            raise InvalidAnswersError({"": self.choose_one})
        slot = int(form.one(CHOSEN))
        return [Answer(CHOSEN, slot + 1, page.lists[slot].condition, slot)]

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        return {CHOSEN: int(np.argmax(bot.judge(seen.lists)))}

    def judgments(self) -> list[Judgment]:
        return [Chosen(CHOSEN)]

    def task(self) -> str:
        return (
            f"choose one of {len(self.conditions)} lists, shown side by side in random order, "
            f"{self.conditions_said()}"
        )

    def variables(self) -> list[Variable]:
        return [
            Variable(
                CHOSEN, self.title, "The list's place on the page, from 1; text is its condition"
            )
        ]

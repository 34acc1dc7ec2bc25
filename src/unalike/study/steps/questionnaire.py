"""A page of questions."""

from typing import Annotated, Any

from pydantic import Field

from unalike.study.bot import Bot, Fields, Seen
from unalike.study.questions import Questions
from unalike.study.records import Answer, Form, Page, Variable
from unalike.study.sheet import Sheet, read_sheets, variables_of
from unalike.study.steps.base import Step
from unalike.study.visit import Visit
from unalike.study.words import Words


class Questionnaire(Step):
    questions: Annotated[Questions, Field(min_length=1)]

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        return {"sheet": Sheet(self.questions)}

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        return read_sheets([Sheet(self.questions)], form, words)

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        return Sheet(self.questions).bot(bot)

    def variables(self) -> list[Variable]:
        return variables_of(self.questions)

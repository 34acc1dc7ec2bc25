"""A page of questions."""

from typing import Annotated, Any

from pydantic import Field

from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.question_form import (
    QuestionForm,
    QuestionSet,
    Tailoring,
    asked_in,
    ids_of,
    variables_of,
)
from unalike.study.forms.questions import Questions
from unalike.study.forms.ui_text import Words
from unalike.study.steps.base import Step
from unalike.study.steps.judgments import Judgment, Tallied
from unalike.study.visit.records import Answer, Form, Page, Variable
from unalike.study.visit.visit import Visit


class Questionnaire(Step):
    questions: Annotated[Questions, Field(min_length=1)]

    def question_sets(self) -> list[QuestionSet]:
        return [QuestionSet(self.questions)]

    def is_empty(self, tailoring: Tailoring) -> bool:
        return (
            bool(tailoring.earlier) and QuestionForm(self.questions, tailoring=tailoring).is_empty
        )

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        return {"question_form": QuestionForm(self.questions, tailoring=Tailoring.of(page))}

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        return QuestionForm(self.questions, tailoring=Tailoring.of(page)).read(form, words)

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        return QuestionForm(self.questions).bot(bot)

    def judgments(self) -> list[Judgment]:
        return [Tallied(asked_in(self.questions))]

    def task(self) -> str:
        return f"answer the questionnaire “{self.id}” ({ids_of(self.questions)})"

    def variables(self) -> list[Variable]:
        return variables_of(self.questions)

"""The questions on one page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from unalike.study.bots.bot import Bot, Fields
from unalike.study.forms.questions import Asked, Question
from unalike.study.forms.ui_text import Words
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Variable

DIVERSITY = "diversity"  # A bot answers the question with this id by what it sees.


@dataclass
class QuestionForm:
    questions: Sequence[Question]
    showing: int = 1  # How many times these questions have been put, this one included.
    slot: int | None = None  # The list that they are about.

    def groups(self) -> list[dict[str, Any]]:
        """For a template: each question, with the field name of each of its parts."""
        groups = (
            {"question": question, "fields": list(self.fields([question]))}
            for question in self.questions
        )
        return [group for group in groups if group["fields"]]

    def bot(self, bot: Bot, seen_diversity: float | None = None) -> Fields:
        return {
            name: part.bot(bot, seen_diversity if part.id == DIVERSITY else None)
            for name, part in self.fields(self.questions)
        }

    def fields(self, questions: Sequence[Question]) -> Iterator[tuple[str, Question]]:
        prefix = "q." if self.slot is None else f"list{self.slot}."
        for question in questions:
            for part in question.parts():
                if part.only_on in (None, self.showing):
                    yield prefix + part.id, part


def read_question_forms(
    question_forms: Sequence[QuestionForm], form: Form, words: Words
) -> list[Answer]:
    """Every answer, or an error with every problem."""
    answers = []
    problems = dict[str, str]()
    for question_form in question_forms:
        for name, part in question_form.fields(question_form.questions):
            try:
                for answer in part.read(name, form, words):
                    answer.slot = question_form.slot
                    answers.append(answer)
            except InvalidAnswersError as error:
                problems |= error.problems
    if problems:
        raise InvalidAnswersError(problems)
    return answers


def read_ticks(question: str, items: Sequence[str], form: Form, words: Words) -> list[Answer]:
    """1 or 0 for each item of the page's only list."""
    ticked = form.many(question)
    if not set(ticked) <= {item.strip() for item in items}:
        raise InvalidAnswersError({"": words.answers_missing})
    return [Answer(question, int(item.strip() in ticked), slot=0, item=item) for item in items]


def variables_of(questions: Sequence[Question]) -> list[Variable]:
    return [part.variable() for question in questions for part in question.parts()]


def asked_in(questions: Sequence[Question]) -> list[Asked]:
    """The questions to analyse, which attention checks are not."""
    return [
        replace(part.asked(), heading="" if part is question else question.text)
        for question in questions
        for part in question.parts()
        if part.pass_if is None
    ]


def ids_of(questions: Sequence[Question]) -> str:
    """For a methods paragraph."""
    return ", ".join(asked.id for asked in asked_in(questions)) or "attention checks only"

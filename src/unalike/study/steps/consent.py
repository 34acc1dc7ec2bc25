"""Informed consent, and the check that the window is large enough."""

from collections.abc import Sequence

from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.ui_text import Words
from unalike.study.steps.base import Step
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Page, Variable
from unalike.study.visit.visit import Visit

WINDOW = ("window_width", "window_height")


class Consent(Step):
    asks_consent = True

    agree: str = "I agree to take part"
    decline: str = "I do not agree"

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        choice = form.one("consent")
        if choice not in ("agreed", "no_consent", "unfit_device"):
            raise InvalidAnswersError({"consent": words.answer_needed})
        if choice != "agreed":
            return [Answer("consent", 0, choice)]
        return [
            Answer("consent", 1, choice),
            *(Answer(side, form.number(side, 0, 1e5)) for side in WINDOW),
        ]

    def ends_as(self, answers: Sequence[Answer]) -> str | None:
        return None if answers[0].value else answers[0].text

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        return {"consent": "agreed"}

    def task(self) -> str:
        return "give informed consent"

    def variables(self) -> list[Variable]:
        sides = (Variable(side, "Measured by the browser", "CSS pixels") for side in WINDOW)
        return [
            Variable("consent", self.agree, "1 = agreed; 0 = left, for the reason in text"),
            *sides,
        ]

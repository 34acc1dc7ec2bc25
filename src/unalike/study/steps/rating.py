"""Several lists on one page, each with the same questions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.question_form import (
    QuestionForm,
    QuestionSet,
    Tailoring,
    asked_in,
    ids_of,
    read_question_forms,
    variables_of,
)
from unalike.study.forms.questions import Questions
from unalike.study.forms.ui_text import Words, fill
from unalike.study.settings import Name, added
from unalike.study.steps.base import Step
from unalike.study.steps.judgments import Judgment, Rated, Tallied
from unalike.study.steps.listing import ListingStep
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.records import Answer, Form, Page, Variable
from unalike.study.visit.visit import Visit


class Rating(ListingStep):
    """Shows the lists `of` an earlier step again, or makes one for each of its `conditions`."""

    of: Name | None = None
    conditions: Mapping[Name, ListSpec] = Field(default_factory=dict)
    counterbalance: bool = added(False)  # If not, each person gets the lists in random order.
    questions: Annotated[Questions, Field(min_length=1)]
    closing_questions: Questions = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.of) == bool(self.conditions):
            raise ValueError("Give either `of`, an earlier step's id, or `conditions`.")
        if self.of and (self.between or self.lists.chosen() or self.counterbalance):
            raise ValueError(
                "With `of` it makes no lists of its own. Drop `lists`, `between` and "
                "`counterbalance`."
            )
        return self

    def check_order(self, earlier: Sequence[Step]) -> None:
        super().check_order(earlier)
        showing = [step.id for step in earlier if step.condition_names(earlier)]
        if self.of and self.of not in showing:
            raise ValueError(
                f"of: {self.of!r} is not an earlier step with lists. Such steps are: "
                f"{', '.join(showing) or 'none'}."
            )

    def condition_names(self, earlier: Sequence[Step]) -> list[str]:
        for source in earlier:
            if source.id == self.of:
                return source.condition_names([step for step in earlier if step is not source])
        return super().condition_names(earlier)

    def factors(self) -> dict[str, list[str]]:
        return self.order_factor() if self.counterbalance else {}

    def order_for(self, visit: Visit) -> list[str]:
        return (
            self.counterbalanced_order(visit) if self.counterbalance else super().order_for(visit)
        )

    def build(self, visit: Visit, page: Page) -> None:
        if self.of:
            earlier = (shown for past in visit.pages_of(self.of) for shown in past.lists)
            page.lists = [replace(shown) for shown in earlier if shown.condition]
        else:
            self.make_each(visit, page)

    def question_sets(self) -> list[QuestionSet]:
        return [QuestionSet(self.questions, repeats=True), QuestionSet(self.closing_questions)]

    def _question_forms(self, n_lists: int, tailoring: Tailoring) -> list[QuestionForm]:
        per_list = (
            QuestionForm(self.questions, slot + 1, slot, tailoring) for slot in range(n_lists)
        )
        return [*per_list, QuestionForm(self.closing_questions, tailoring=tailoring)]

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        *question_forms, closing = self._question_forms(len(page.lists), Tailoring.of(page))
        names = [
            shown.label or fill(words.list_name, number=n)
            for n, shown in enumerate(page.lists, start=1)
        ]
        return {
            "rated": list(zip(names, page.lists, question_forms, strict=True)),
            "closing": closing,
        }

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        return read_question_forms(
            self._question_forms(len(page.lists), Tailoring.of(page)), form, words
        )

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        *per_list, closing = self._question_forms(len(seen.lists), Tailoring())
        fields: Fields = {}
        for question_form, look in zip(per_list, bot.judge(seen.lists), strict=True):
            fields |= question_form.bot(bot, look)
        return fields | closing.bot(bot)

    def judgments(self) -> list[Judgment]:
        rated = Rated(asked_in(self.questions))
        closing = asked_in(self.closing_questions)
        return [rated, Tallied(closing)] if closing else [rated]

    def task(self) -> str:
        order = "counterbalanced" if self.counterbalance else "random"
        lists = f"lists in {order} order, {self.conditions_said()},"
        if self.of:
            lists = f"the lists of the step “{self.of}”"
        closing = f", and answer closing questions ({ids_of(self.closing_questions)})"
        return (
            f"rate {lists} on {ids_of(self.questions)}{closing if self.closing_questions else ''}"
        )

    def variables(self) -> list[Variable]:
        return variables_of([*self.questions, *self.closing_questions])

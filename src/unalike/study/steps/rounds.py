"""Blocks of recommendation rounds, one block for each condition, each ending in questions."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from unalike.errors import counted
from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.question_form import (
    QuestionForm,
    QuestionSet,
    Tailoring,
    asked_in,
    ids_of,
    read_ticks,
    variables_of,
)
from unalike.study.forms.questions import Questions
from unalike.study.forms.ui_text import Words, fill
from unalike.study.settings import Count, Name, Settings, Share
from unalike.study.steps.judgments import Judgment, Picked
from unalike.study.steps.listing import ListingStep
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Page, Variable
from unalike.study.visit.visit import Visit

PICKED = "picked"
OBJECTIVES = ("relevance", "diversity", "novelty")


class Weights(Settings):
    """The weights of the three objectives. Only proportions matter, and all zeros mean equal."""

    relevance: Share = 0
    diversity: Share = 0
    novelty: Share = 0

    def spec(self) -> ListSpec:
        relevance = self.relevance
        diversity = self.diversity
        novelty = self.novelty
        if not (relevance or diversity or novelty):
            relevance = diversity = novelty = 1
        alpha = diversity / (relevance + diversity + novelty)
        return ListSpec(alpha=alpha, novelty=novelty / (relevance + novelty) if novelty else 0)


class Algorithm(ListSpec):
    weights: Weights | None = None
    sliders: bool = False  # The person sets the weights, starting from `weights`.

    @model_validator(mode="after")
    def _weights_or_alpha(self) -> Self:
        if self.sliders and not self.weights:
            raise ValueError("Sliders need `weights` to start from.")
        if self.weights and (self.alpha is not None or self.novelty is not None):
            raise ValueError("`weights` sets alpha and novelty. Drop them, or drop `weights`.")
        return self

    def said(self) -> str:
        weights = ":".join(f"{weight:g}" for _, weight in self.weights or ())
        parts = [
            super().said(),
            weights and f"{':'.join(OBJECTIVES)} = {weights}",
            "adjustable by sliders" if self.sliders else "",
        ]
        return ", ".join(filter(None, parts))


class Rounds(ListingStep):
    conditions_compared = False

    conditions: Annotated[Mapping[Name, Algorithm], Field(min_length=1)]
    rounds: Count = 6
    questions: Questions = Field(default_factory=list)
    heading: str = "Recommender {block} of {blocks}, round {round} of {rounds}"
    questions_title: str = "About recommender {block}"
    sliders_title: str = "What should the next round favour?"
    relevance: str = "Close to my taste"
    diversity: str = "A varied list"
    novelty: str = "Less well known"

    def n_pages(self) -> int:
        return len(self.conditions) * (self.rounds + bool(self.questions))

    def factors(self) -> dict[str, list[str]]:
        return self.order_factor()

    def sets_alpha(self, condition: str) -> bool:
        return self.conditions[condition].weights is not None

    def asks_for_novelty(self, specs: Sequence[ListSpec]) -> bool:
        return super().asks_for_novelty(specs) or any(
            each.sliders or (each.weights and each.weights.novelty)
            for each in self.conditions.values()
        )

    def keys_set(self) -> set[str]:
        weighted = any(algorithm.weights for algorithm in self.conditions.values())
        return super().keys_set() | ({"alpha", "novelty"} if weighted else set())

    def items_needed(self, k: int) -> int:
        return k * self.rounds

    def _block_and_round(self, number: int) -> tuple[int, int]:
        """Return a page's block and round, from 0. The round after the last is the questions."""
        return divmod(number, self.rounds + bool(self.questions))

    def question_sets(self) -> list[QuestionSet]:
        return [QuestionSet(self.questions, repeats=True)]

    def _question_form(self, number: int, tailoring: Tailoring) -> QuestionForm | None:
        block, turn = self._block_and_round(number)
        if turn < self.rounds:
            return None
        return QuestionForm(self.questions, showing=block + 1, tailoring=tailoring)

    def build(self, visit: Visit, page: Page) -> None:
        block, turn = self._block_and_round(page.number)
        condition = self.counterbalanced_order(visit)[block]
        page.content = {"condition": condition, "block": block + 1}
        if turn == self.rounds:
            return
        earlier = visit.pages_of(self.id)[page.number - turn :]
        answers = [answer for past in earlier for answer in past.answers]
        algorithm = self.conditions[condition]
        weights = algorithm.weights
        if weights and algorithm.sliders:
            latest = {answer.question: answer.value for answer in answers}
            weights = Weights.model_validate(
                {name: latest.get(f"weight_{name}", start) for name, start in weights}
            )
            page.content["weights"] = weights.model_dump()
        profile = visit.profile(
            also=[answer.item for answer in answers if answer.item and answer.value]
        )
        shown_before = [item for past in earlier for item in past.lists[0].items]
        overrides = [weights.spec()] if weights else []
        self.make_list(visit, page, profile, condition, *overrides, without=shown_before)

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        block, turn = self._block_and_round(page.number)
        numbers = {
            "block": block + 1,
            "blocks": len(self.conditions),
            "round": turn + 1,
            "rounds": self.rounds,
        }
        if question_form := self._question_form(page.number, Tailoring.of(page)):
            return {
                "question_form": question_form,
                "title": fill(self.questions_title, **numbers),
                "text": "",
            }
        sliders = [
            (f"weight_{name}", getattr(self, name), round(weight * 100))
            for name, weight in self._adjustable(page).items()
        ]
        return {"heading": fill(self.heading, **numbers), "sliders": sliders}

    def _adjustable(self, page: Page) -> dict[str, float]:
        """Return the weights that the page's sliders show. A block's last round has no sliders."""
        is_last = self._block_and_round(page.number)[1] == self.rounds - 1
        return {} if is_last else dict(page.content.get("weights", {}))

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        if question_form := self._question_form(page.number, Tailoring.of(page)):
            return question_form.read(form, words)
        answers = read_ticks(PICKED, page.lists[0].items, form, words)
        for name in self._adjustable(page):
            if (percent := form.number(f"weight_{name}", 0, 100)) is None:
                raise InvalidAnswersError({"": words.answers_missing})
            answers.append(Answer(f"weight_{name}", percent / 100, slot=0))
        return answers

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        if question_form := self._question_form(seen.number, Tailoring()):
            return question_form.bot(bot)
        sliders = {f"weight_{name}": 5 * int(bot.random.integers(21)) for name in OBJECTIVES}
        return {PICKED: bot.favourites(seen.lists[0], int(bot.random.integers(4))), **sliders}

    def judgments(self) -> list[Judgment]:
        sliders = {
            name: algorithm.weights.model_dump()
            for name, algorithm in self.conditions.items()
            if algorithm.weights and algorithm.sliders
        }
        return [Picked(PICKED, asked_in(self.questions), sliders)]

    def task(self) -> str:
        questions = f", and answer questions after each block ({ids_of(self.questions)})"
        return (
            f"pick items in blocks of {counted(self.rounds, 'round')}, in counterbalanced order, "
            f"{self.conditions_said()}{questions if self.questions else ''}"
        )

    def variables(self) -> list[Variable]:
        sliders = [
            Variable(
                f"weight_{name}",
                getattr(self, name),
                "0 to 1: the slider, as left for the next round",
            )
            for name in OBJECTIVES
            if any(algorithm.sliders for algorithm in self.conditions.values())
        ]
        picked = Variable(PICKED, self.title, "A row for each item: 1 = picked; 0 = not")
        return [picked, *sliders, *variables_of(self.questions)]

"""Shows and reads the questions on one page, for one participant."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from unalike.study.bots.bot import Bot, Fields
from unalike.study.forms.conditions import (
    Condition,
    Criterion,
    Given,
    allows,
    criteria_in,
    given_in,
)
from unalike.study.forms.numbers import Marks, marks_of
from unalike.study.forms.order import shuffled, with_follow_ups
from unalike.study.forms.questions import Asked, Grid, Question, Single
from unalike.study.forms.ui_text import Words
from unalike.study.visit.records import (
    NOT_ASKED,
    Answer,
    Form,
    InvalidAnswersError,
    Page,
    Variable,
)

DIVERSITY = "diversity"  # The id of the question that asks how diverse a list is.
_TAILORING = "tailoring"


class QuestionSet(NamedTuple):
    """Some of a step's questions, which stand together on a page."""

    questions: Sequence[Question]
    repeats: bool = False  # Whether they are asked for each list or block.

    def parts(self) -> Iterator[tuple[Question, list[Condition]]]:
        """Yield each question or grid row, with the `show_if` conditions that apply to it."""
        for question in self.questions:
            for part in question.parts():
                yield part, question.conditions_of(part)

    def names_from_elsewhere(self) -> list[str]:
        """The earlier questions and the factors that its conditions name."""
        own = {part.id for part, _ in self.parts()}
        named = (name for _, conditions in self.parts() for name, _ in criteria_in(*conditions))
        return [name for name in named if name not in own]


@dataclass(frozen=True)
class Tailoring:
    """What a page's questions need to know about the participant. It is stored with the page."""

    language: str = ""
    seed: int = 0
    shuffles_questions: bool = False
    earlier: Mapping[str, Given] = field(default_factory=dict)

    @classmethod
    def of(cls, page: Page) -> Self:
        return cls(**page.content.get(_TAILORING, {}))

    def store(self, page: Page) -> None:
        page.content[_TAILORING] = dict(vars(self))


class ShownField(NamedTuple):
    """One question or grid row, as question_field.html needs it."""

    name: str
    part: Question
    options: list[tuple[int, str]]  # Each one's value and label.
    show_if: str  # For questions.js, if answers on this page decide whether it is shown.


@dataclass
class QuestionForm:
    questions: Sequence[Question]
    showing: int = 1  # 1 the first time that these questions are asked, and so on.
    slot: int | None = None  # The list that they are about.
    tailoring: Tailoring = field(default_factory=Tailoring)

    @property
    def marks(self) -> Marks:
        return marks_of(self.tailoring.language)

    @property
    def is_empty(self) -> bool:
        return not self._open_conditions

    def groups(self) -> list[dict[str, Any]]:
        """Return each question that may be shown, with its fields, for question_form.html."""
        return [
            {"question": question, "fields": [self._field(part) for part in parts]}
            for question, parts in self._layout
        ]

    def bot(self, bot: Bot, seen_diversity: float | None = None) -> Fields:
        """Return a bot's answer to every question. `read` ignores those that were hidden."""
        known = {} if seen_diversity is None else {DIVERSITY: seen_diversity}
        leanings = bot.leanings(self._parts, known)
        return {self._name(part.id): part.bot(bot, leanings.get(part.id)) for part, _ in self._due}

    def read(self, form: Form, words: Words) -> list[Answer]:
        """Return the answers. A question whose conditions fail is ignored, whatever was sent."""
        answers: dict[str, list[Answer]] = {}
        problems = dict[str, str]()

        def given(name: str) -> Given:
            return given_in(answers[name]) if name in answers else self._earlier(name)

        for part, conditions in self._due:
            answers[part.id] = [Answer(part.id, missing=NOT_ASKED)]
            if allows(conditions, given):
                try:
                    answers[part.id] = part.read(self._name(part.id), form, words, self.marks)
                except InvalidAnswersError as error:
                    problems |= error.problems
        if problems:
            raise InvalidAnswersError(problems)
        self._note_orders(answers)
        return [replace(answer, slot=self.slot) for some in answers.values() for answer in some]

    def _name(self, question: str) -> str:
        return f"q.{question}" if self.slot is None else f"list{self.slot}.{question}"

    def _earlier(self, name: str) -> Given:
        return self.tailoring.earlier.get(name, ())

    @cached_property
    def _due(self) -> list[tuple[Question, list[Condition]]]:
        """The questions and rows that `only_on` allows this time, each with its conditions."""
        parts = QuestionSet(self.questions).parts()
        return [(part, under) for part, under in parts if part.only_on in (None, self.showing)]

    @cached_property
    def _parts(self) -> dict[str, Question]:
        return {part.id: part for part, _ in self._due}

    @cached_property
    def _open_conditions(self) -> dict[str, list[Condition]]:
        """For each part that may be shown, the conditions that answers on this page decide."""
        possible: dict[str, list[Condition]] = {}

        def may_hold(table: Mapping[str, Criterion]) -> bool:
            return all(
                name in possible or criterion.is_met(self._earlier(name))
                for name, criterion in table.items()
            )

        def undecided(condition: Condition) -> Condition:
            """Its tables that can still hold, each cut down to the questions on this page."""
            return [
                {name: criterion for name, criterion in table.items() if name in possible}
                for table in condition
                if may_hold(table)
            ]

        for part, conditions in self._due:
            remaining = [undecided(condition) for condition in conditions]
            # A condition with no table left has failed. One with an empty table already holds.
            if all(remaining):
                possible[part.id] = [condition for condition in remaining if all(condition)]
        return possible

    @cached_property
    def _layout(self) -> list[tuple[Question, list[Question]]]:
        """The questions that may be shown, each with its parts, in this person's order."""
        questions = self.questions
        if self.tailoring.shuffles_questions:
            questions = self._shuffled(questions, "questions")
        layout = []
        for question in questions:
            parts = question.parts()
            if _shuffles_rows(question):
                parts = self._shuffled(parts, f"rows:{parts[0].id}")
            if possible := [part for part in parts if part.id in self._open_conditions]:
                layout.append((question, possible))
        return layout

    def _shuffled(self, questions: Sequence[Question], purpose: str) -> list[Question]:
        """Shuffle the questions, keeping each follow-up below those that it depends on."""
        places = {part.id: n for n, each in enumerate(questions) for part in each.parts()}
        sources = {}
        for place, question in enumerate(questions):
            named = QuestionSet([question]).names_from_elsewhere()
            if above := [places[name] for name in named if name in places]:
                sources[place] = above
        leading = [place for place in range(len(questions)) if place not in sources]
        anchored = [place for place in leading if questions[place].anchored]
        order = shuffled(leading, f"{self.tailoring.seed}:{purpose}", anchored)
        return [questions[place] for place in with_follow_ups(order, sources)]

    def _options(self, part: Question) -> list[tuple[int, str]]:
        if not isinstance(part, Single):
            return []
        order = list(range(1, len(part.options) + 1))
        if part.shuffle_options:
            anchored = part.positions_of(part.anchored_options)
            order = shuffled(order, f"{self.tailoring.seed}:options:{part.id}", anchored)
        return [(value, part.options[value - 1]) for value in order]

    def _field(self, part: Question) -> ShownField:
        conditions = [
            [[self._for_script(*pair) for pair in table.items()] for table in condition]
            for condition in self._open_conditions[part.id]
        ]
        show_if = json.dumps(conditions) if conditions else ""
        return ShownField(self._name(part.id), part, self._options(part), show_if)

    def _for_script(self, name: str, criterion: Criterion) -> dict[str, Any]:
        """Return a criterion for questions.js, which knows options by position and not by label."""
        keys = criterion.model_dump()
        if isinstance(source := self._parts[name], Single):
            keys |= {k: source.positions_of(keys[k]) for k in ("any_of", "none_of") if k in keys}
        return {"field": self._name(name), **keys}

    def _note_orders(self, answers: Mapping[str, list[Answer]]) -> None:
        """Record on each answer the order in which its question and options were shown."""
        is_shuffled = self.tailoring.shuffles_questions or any(map(_shuffles_rows, self.questions))
        laid_out = (part for _, parts in self._layout for part in parts)
        asked = (part for part in laid_out if answers[part.id][0].missing != NOT_ASKED)
        for place, part in enumerate(asked, start=1):
            for answer in answers[part.id]:
                if is_shuffled:
                    answer.question_order = place
                if isinstance(part, Single) and part.shuffle_options:
                    answer.option_order = json.dumps([value for value, _ in self._options(part)])


def _shuffles_rows(question: Question) -> bool:
    return isinstance(question, Grid) and question.shuffle_rows


def shuffles_any(questions: Sequence[Question]) -> bool:
    """Whether any of them has its rows or options shuffled."""
    singles = (question for question in questions if isinstance(question, Single))
    return any(single.shuffle_options or _shuffles_rows(single) for single in singles)


def read_question_forms(
    question_forms: Sequence[QuestionForm], form: Form, words: Words
) -> list[Answer]:
    """Return the answers of all the forms, or raise one error with all of their problems."""
    answers = []
    problems = dict[str, str]()
    for question_form in question_forms:
        try:
            answers += question_form.read(form, words)
        except InvalidAnswersError as error:
            problems |= error.problems
    if problems:
        raise InvalidAnswersError(problems)
    return answers


def read_ticks(question: str, items: Sequence[str], form: Form, words: Words) -> list[Answer]:
    """Return an answer for each item of the page's only list: 1 if it is ticked, else 0."""
    ticked = form.many(question)
    if not set(ticked) <= {item.strip() for item in items}:
        raise InvalidAnswersError({"": words.answers_missing})
    return [Answer(question, int(item.strip() in ticked), slot=0, item=item) for item in items]


def variables_of(questions: Sequence[Question]) -> list[Variable]:
    return [variable for question in questions for variable in question.variables()]


def asked_in(questions: Sequence[Question]) -> list[Asked]:
    """Return the questions to analyse, which are all but the attention checks."""
    return [
        replace(part.asked(), heading="" if part is question else question.text)
        for question in questions
        for part in question.parts()
        if part.pass_if is None
    ]


def ids_of(questions: Sequence[Question]) -> str:
    """Return the questions' ids as text, for the report's methods paragraph."""
    return ", ".join(asked.id for asked in asked_in(questions)) or "attention checks only"

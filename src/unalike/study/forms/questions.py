"""The kinds of question: how each is shown, read, documented and answered by a bot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise
from statistics import NormalDist
from typing import Annotated, Any, Self

from numpy import format_float_positional
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializeAsAny,
    ValidationInfo,
    model_validator,
)

from unalike.errors import check_choice
from unalike.study.bots.bot import Bot
from unalike.study.forms.conditions import Condition, Criterion, condition_said
from unalike.study.forms.numbers import Marks, UnclearNumberError, read_number, write_number
from unalike.study.forms.ui_text import Words, fill
from unalike.study.settings import Count, Name, Settings, added, check_distinct, of_type
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Variable

DONT_UNDERSTAND = "dont_understand"
ATTENTION_CHECK = "Attention check"
_LETTERS_IN_A_ROW = 80
_NO_MARKS = Marks()
_MOST_TICKS_TRIED = 3


@dataclass(frozen=True)
class Asked:
    """A question, as the analysis of its answers needs to know it.

    Args:
        id: The `question` of its answers.
        wording: What people read.
        kind: "number" or "likert" for values on a scale, "single" or "multiple" for options
            with no order, or "text".
        options: The labels of the values 1, 2 and so on, where there is a list of them.
        bounds: The least and the greatest answer, where it is a whole number between them.
        heading: What stands above it, such as a grid's own text.
    """

    id: str
    wording: str
    kind: str = "number"
    options: Sequence[str] = ()
    bounds: tuple[float, float] | None = None
    heading: str = ""

    def __post_init__(self) -> None:
        check_choice("kind of question", self.kind, KINDS)

    @property
    def is_on_scale(self) -> bool:
        """Whether its answers are ordered numbers."""
        return self.kind in ("likert", "grid", "number")

    @property
    def ends(self) -> tuple[float, float] | None:
        """The least and the greatest answer on its scale, where they are known."""
        if not self.is_on_scale:
            return None
        return (1, len(self.options)) if self.options else self.bounds


def _named_scale(options: Any, info: ValidationInfo) -> Any:
    if not isinstance(options, str):
        return options
    check_choice("scale", options, info.context["scales"] if info.context else {})
    return (info.context or {})["scales"][options]


Labels = Annotated[list[str], BeforeValidator(_named_scale), Field(min_length=2)]


class Statement(Settings):
    id: Name
    text: str
    pass_if: list[float] | None = None  # Makes it an attention check.
    only_on: Count | None = None  # Where a questionnaire repeats: ask only the n-th time.
    show_if: Condition = added([])
    anchored: bool = added(False)  # It keeps its place when the others are shuffled.


class Question(Statement):
    type: str
    required: bool = True
    dont_understand: bool = False

    def parts(self) -> Sequence["Question"]:
        return [self]

    def conditions_of(self, part: "Question") -> list[Condition]:
        """Each `show_if` that one of its parts is under."""
        conditions = [self.show_if] if part is self else [self.show_if, part.show_if]
        return [condition for condition in conditions if condition]

    def check_criterion(self, criterion: Criterion) -> None:
        """Raise ValueError if it does not suit this question's answers."""
        if criterion.named or criterion.limits:
            raise ValueError("Free text can only be tested by { answered = true } or false.")

    def samples(self, criteria: Sequence[Criterion]) -> list[list[str]]:
        """Entries for its field that, between them, meet and miss the criteria in every way."""
        return [["x"]]

    def read(self, name: str, form: Form, words: Words, marks: Marks = _NO_MARKS) -> list[Answer]:
        entries = form.many(name)
        ticked = form.many(f"{name}?") + entries
        if self.dont_understand and DONT_UNDERSTAND in ticked:
            answers = [Answer(self.id, missing=DONT_UNDERSTAND)]
        elif entries:
            answers = self._parse(entries, name, words, marks)
        elif self.required:
            raise InvalidAnswersError({name: words.answer_needed})
        else:
            answers = [Answer(self.id, missing="skipped")]
        if self.pass_if is not None:
            answers[0].passed = all(answer.value in self.pass_if for answer in answers)
        return answers

    def asked(self) -> Asked:
        return Asked(self.id, self.text, self.type)

    def variable(self) -> Variable:
        passing = ", ".join(f"{value:g}" for value in self.pass_if or ())
        check = f". {ATTENTION_CHECK}, passed by {passing}" if passing else ""
        return Variable(self.id, self.text, self._values() + check)

    def variables(self) -> list[Variable]:
        """The codebook's line for each of its parts."""
        lines = []
        for part in self.parts():
            line = part.variable()
            notes = (f"Asked only if {condition_said(each)}" for each in self.conditions_of(part))
            lines.append(line._replace(values=". ".join([line.values, *notes])))
        return lines

    def bot(self, bot: Bot, leaning: float | None) -> Any:
        """`leaning` is in standard deviations from the middle answer."""
        if self.pass_if and bot.attentive:
            return f"{self.pass_if[0]:g}"
        if bot.shift and self.asked().is_on_scale:
            leaning = bot.shift + (bot.random.normal() if leaning is None else leaning)
        quantile = bot.random.random() if leaning is None else NormalDist().cdf(leaning)
        return self._simulate(bot, quantile)

    def _parse(self, entries: list[str], name: str, words: Words, marks: Marks) -> list[Answer]:
        raise NotImplementedError

    def _values(self) -> str:
        raise NotImplementedError

    def _simulate(self, bot: Bot, quantile: float) -> Any:
        raise NotImplementedError


class Single(Question):
    options: Labels
    shuffle_options: bool = added(False)
    anchored_options: list[str] = added([])  # Their labels, such as "Other".

    @model_validator(mode="before")
    @classmethod
    def _labels_as_positions(cls, table: Any, info: ValidationInfo) -> Any:
        """A check that names its answer stays right when the options are put in another order."""
        options = _named_scale(table.get("options"), info) if isinstance(table, dict) else None
        if not isinstance(options, list):
            return table
        labels = list(map(str, options))

        def position(answer: Any) -> Any:
            if not isinstance(answer, str):
                return answer
            check_choice("label in pass_if", answer, labels)
            return labels.index(answer) + 1

        def converted(part: Any) -> Any:
            passing = part.get("pass_if") if isinstance(part, dict) else None
            return part | {"pass_if": [*map(position, passing)]} if type(passing) is list else part

        question = converted(table)
        if isinstance(table.get("rows"), list):
            question = question | {"rows": [converted(row) for row in table["rows"]]}
        return question

    @property
    def is_wordy(self) -> bool:
        """Whether a word would not fit its share of one row."""
        longest = max(map(len, " ".join(self.options).split()), default=0)
        return longest * len(self.options) > _LETTERS_IN_A_ROW

    @model_validator(mode="after")
    def _passable(self) -> Self:
        positions = set(range(1, len(self.options) + 1))
        for part in self.parts():
            if part.pass_if is None:
                continue
            if not part.pass_if or not positions.issuperset(part.pass_if):
                raise ValueError(
                    f"pass_if of {part.id!r} must list positions from 1 to {len(self.options)}."
                )
        return self

    @model_validator(mode="after")
    def _shuffles_no_scale(self) -> Self:
        if self.shuffle_options and self.type not in ("single", "multiple"):
            raise ValueError(
                "The options of a scale stay in order. Drop shuffle_options, or make it `single`."
            )
        if self.anchored_options and not self.shuffle_options:
            raise ValueError("anchored_options needs shuffle_options = true.")
        for label in self.anchored_options:
            check_choice("label in anchored_options", label, self.options)
        return self

    def asked(self) -> Asked:
        return replace(super().asked(), options=self.options)

    def check_criterion(self, criterion: Criterion) -> None:
        for value in criterion.named:
            if isinstance(value, str):
                check_choice("option", value, list(filter(None, self.options)))
            elif value not in range(1, len(self.options) + 1):
                raise ValueError(f"Its options have the positions 1 to {len(self.options)}.")
        if criterion.limits and self.type != "likert":
            raise ValueError("Its options have no order. List those that you mean.")

    def positions_of(self, values: Sequence[float | str]) -> list[int]:
        """Of the options that are named, by label or by position."""
        numbered = enumerate(self.options, start=1)
        return [number for number, label in numbered if number in values or label in values]

    def samples(self, criteria: Sequence[Criterion]) -> list[list[str]]:
        numbers = [str(number + 1) for number in range(len(self.options))]
        named = self.positions_of([value for each in criteria for value in each.named])
        sizes = range(2, _MOST_TICKS_TRIED + 1) if self.type == "multiple" else ()
        several = (ticks for size in sizes for ticks in combinations(map(str, named), size))
        return [*([number] for number in numbers), *map(list, several)]

    def _parse(self, entries: list[str], name: str, words: Words, marks: Marks) -> list[Answer]:
        labels = {str(number): label for number, label in enumerate(self.options, start=1)}
        if not set(entries) <= labels.keys() or (len(entries) > 1 and self.type != "multiple"):
            raise InvalidAnswersError({name: words.answer_needed})
        return [Answer(self.id, int(number), labels[number] or None) for number in entries]

    def _values(self) -> str:
        labels = enumerate(self.options, start=1)
        listed = "; ".join(f"{n} = {label}" if label else str(n) for n, label in labels)
        if self.shuffle_options:
            listed += ". Shown in the order of option_order"
        return f"A row for each ticked: {listed}" if self.type == "multiple" else listed

    def _simulate(self, bot: Bot, quantile: float) -> Any:
        return min(len(self.options), 1 + int(quantile * len(self.options)))


class Grid(Single):
    """Several statements on one Likert scale."""

    id: Name = "grid"
    rows: Annotated[list[Statement], Field(min_length=1)]
    pass_if: None = None  # A check is one of the rows.
    shuffle_rows: bool = added(False)

    def parts(self) -> Sequence[Question]:
        return self._as_likert

    @cached_property
    def _as_likert(self) -> list[Question]:
        shared = self.model_dump(include={"options", "required", "dont_understand", "only_on"})
        return [
            Single(type="likert", **shared | row.model_dump(exclude_none=True)) for row in self.rows
        ]


class Number(Question):
    min: float = 0
    max: float = 1_000_000

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min > self.max:
            raise ValueError("min is above max. Swap them.")
        return self

    def asked(self) -> Asked:
        return replace(super().asked(), bounds=(self.min, self.max))

    def _parse(self, entries: list[str], name: str, words: Words, marks: Marks) -> list[Answer]:
        try:
            value = read_number(entries[0], marks)
        except UnclearNumberError:
            raise InvalidAnswersError({name: words.number_unclear}) from None
        except ValueError:
            value = math.nan
        if not self.min <= value <= self.max:
            ends = {"min": write_number(self.min, marks), "max": write_number(self.max, marks)}
            raise InvalidAnswersError({name: fill(words.number_needed, **ends)})
        return [Answer(self.id, value)]

    def check_criterion(self, criterion: Criterion) -> None:
        if any(isinstance(value, str) for value in criterion.named):
            raise ValueError("Its answers are numbers. Write them without quotes.")

    def samples(self, criteria: Sequence[Criterion]) -> list[list[str]]:
        named = (value for each in criteria for value in (*each.named, *each.limits.values()))
        inner = (number for number in map(float, named) if self.min < number < self.max)
        edges = sorted({self.min, self.max, *inner})
        middles = [(low + high) / 2 for low, high in pairwise(edges)]
        return [[_typed(number)] for number in (*edges, *middles)]

    def _values(self) -> str:
        return f"A number from {self.min:.15g} to {self.max:.15g}"

    def _simulate(self, bot: Bot, quantile: float) -> Any:
        return _typed(self.min + int(quantile * (self.max - self.min)))


def _typed(number: float) -> str:
    """As every language reads it alike, which rules out three decimals."""
    return format_float_positional(number, min_digits=4).removesuffix(".0000")


class Text(Question):
    required: bool = False
    max_length: Annotated[int, Field(ge=1, le=20_000)] = 5000
    pass_if: None = None

    def _parse(self, entries: list[str], name: str, words: Words, marks: Marks) -> list[Answer]:
        if len(entries[0]) > self.max_length:
            raise InvalidAnswersError({name: fill(words.too_long, max=self.max_length)})
        return [Answer(self.id, text=entries[0])]

    def _values(self) -> str:
        return "Free text"

    def _simulate(self, bot: Bot, quantile: float) -> Any:
        return "A simulated answer."[: self.max_length]


KINDS = {
    "likert": Single,
    "grid": Grid,
    "single": Single,
    "multiple": Single,
    "number": Number,
    "text": Text,
}


def _distinct(questions: list[Question]) -> list[Question]:
    check_distinct("question id", (part.id for question in questions for part in question.parts()))
    return questions


Questions = Annotated[
    list[
        Annotated[
            SerializeAsAny[Question],
            BeforeValidator(lambda table, info: of_type(KINDS, table, info.context)),
        ]
    ],
    AfterValidator(_distinct),
]

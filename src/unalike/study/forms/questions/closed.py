"""Questions with options to choose from: likert, single, multiple and grid."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    model_validator,
)

from unalike.errors import check_choice
from unalike.study.bots.bot import Bot
from unalike.study.forms.conditions import Criterion
from unalike.study.forms.numbers import Marks
from unalike.study.forms.questions.asked import Asked
from unalike.study.forms.questions.base import Question, Statement
from unalike.study.forms.ui_text import Words
from unalike.study.settings import Name, added
from unalike.study.visit.records import Answer, InvalidAnswersError

_LETTERS_IN_A_ROW = 80
_MOST_TICKS_TRIED = 3


def _named_scale(options: Any, info: ValidationInfo) -> Any:
    if not isinstance(options, str):
        return options
    check_choice("scale", options, info.context["scales"] if info.context else {})
    return (info.context or {})["scales"][options]


Labels = Annotated[list[str], BeforeValidator(_named_scale), Field(min_length=2)]


class Single(Question):
    """A question with options. It serves the types likert, single and multiple."""

    options: Labels
    shuffle_options: bool = added(False)
    anchored_options: list[str] = added([])  # Their labels, such as "Other".

    @model_validator(mode="before")
    @classmethod
    def _labels_as_positions(cls, table: Any, info: ValidationInfo) -> Any:
        """Convert the labels in `pass_if` to the options' positions."""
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
        """Whether its labels are too long for the options to stand in one row."""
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
        """Return the positions of the options that `values` names by label or by position."""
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
    pass_if: None = None  # Set it on a row instead.
    shuffle_rows: bool = added(False)

    def parts(self) -> Sequence[Question]:
        return self._as_likert

    @cached_property
    def _as_likert(self) -> list[Question]:
        shared = self.model_dump(include={"options", "required", "dont_understand", "only_on"})
        return [
            Single(type="likert", **shared | row.model_dump(exclude_none=True)) for row in self.rows
        ]

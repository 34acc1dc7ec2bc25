"""Questions whose answer is typed: number and text."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated, Any, Self

from numpy import format_float_positional
from pydantic import (
    Field,
    model_validator,
)

from unalike.study.bots.bot import Bot
from unalike.study.forms.conditions import Criterion
from unalike.study.forms.numbers import Marks, UnclearNumberError, read_number, write_number
from unalike.study.forms.questions.asked import Asked
from unalike.study.forms.questions.base import Question
from unalike.study.forms.ui_text import Words, fill
from unalike.study.visit.records import Answer, InvalidAnswersError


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
        return _typed(min(self.min + int(quantile * (self.max - self.min + 1)), self.max))


def _typed(number: float) -> str:
    """Format a number that every language parses alike. Three decimals would be ambiguous."""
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

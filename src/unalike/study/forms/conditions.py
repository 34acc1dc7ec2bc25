"""The conditions of `show_if` and `screen_out_if`, which test answers and factors' levels."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from unalike.study.settings import Settings, added
from unalike.study.visit.records import Answer

# The values that a criterion is compared with: a number, the positions and labels of the chosen
# options, or a level's name. It is empty if there is no answer.
Given = Sequence[float | str]

_LIMITS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Values = Annotated[list[float | str], BeforeValidator(_as_list)]


class Criterion(Settings):
    """A test of one answer. Every key that is set must hold.

    A missing answer meets `answered = false` and nothing else.
    """

    any_of: Values = added([])
    none_of: Values = added([])
    at_least: float | None = added(None)
    above: float | None = added(None)
    at_most: float | None = added(None)
    below: float | None = added(None)
    answered: bool | None = added(None)

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, table: Any) -> Any:
        if isinstance(table, bool):
            raise ValueError("Name an option, or write { answered = true }.")
        return table if isinstance(table, dict) else {"any_of": table}

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if not self.model_dump():
            raise ValueError("It is empty. Name an answer, or a limit such as { at_least = 18 }.")
        if self.answered is False and len(self.model_dump()) > 1:
            raise ValueError("`answered = false` cannot be combined with another key.")
        return self

    @property
    def limits(self) -> dict[str, float]:
        return {name: limit for name in _LIMITS if (limit := getattr(self, name)) is not None}

    @property
    def named(self) -> list[float | str]:
        return [*self.any_of, *self.none_of]

    def is_met(self, given: Given) -> bool:
        if not given or self.answered is False:
            return not given and self.answered is False
        numbers = [value for value in given if not isinstance(value, str)]
        is_within = all(
            any(_LIMITS[name](number, limit) for number in numbers)
            for name, limit in self.limits.items()
        )
        is_wanted = not self.any_of or any(value in self.any_of for value in given)
        return is_within and is_wanted and not any(value in self.none_of for value in given)

    def said(self) -> str:
        parts = [f"{name.replace('_', ' ')} {limit:g}" for name, limit in self.limits.items()]
        if self.any_of:
            parts.append(" or ".join(map(_quoted, self.any_of)))
        parts += [f"not {_quoted(value)}" for value in self.none_of]
        return " and ".join(parts) or ("answered" if self.answered else "not answered")


# A condition holds if all the criteria of any one table are met. Each key names a question or a
# factor.
Condition = Annotated[
    list[Annotated[dict[str, Criterion], Field(min_length=1)]], BeforeValidator(_as_list)
]


def holds(condition: Condition, given: Callable[[str], Given]) -> bool:
    return any(
        all(criterion.is_met(given(name)) for name, criterion in table.items())
        for table in condition
    )


def allows(conditions: Iterable[Condition], given: Callable[[str], Given]) -> bool:
    """Whether each of these `show_if` holds, or is not set."""
    return all(holds(condition, given) for condition in conditions if condition)


def criteria_in(*conditions: Condition) -> list[tuple[str, Criterion]]:
    return [pair for condition in conditions for table in condition for pair in table.items()]


def given_in(answers: Iterable[Answer]) -> list[float | str]:
    parts = (part for answer in answers for part in (answer.value, answer.text))
    return [part for part in parts if part is not None]


def condition_said(condition: Condition) -> str:
    """Describe a condition in words, such as: age is below 18, or reads is “Never”."""
    return ", or ".join(
        " and ".join(f"{name} is {criterion.said()}" for name, criterion in table.items())
        for table in condition
    )


def _quoted(value: float | str) -> str:
    return f"“{value}”" if isinstance(value, str) else f"{value:g}"

"""A study's design: all that shapes what a participant sees. Each one keeps the one they began."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from unalike.study.forms.ui_text import Words
from unalike.study.settings import Count, Name, Settings, check_distinct, of_type
from unalike.study.steps.base import Step
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.records import LIKED

AnyStep = Annotated[
    SerializeAsAny[Step],
    BeforeValidator(lambda table, info: of_type(info.context["step_types"], table, info.context)),
]


class Window(Settings):
    width: Annotated[int, Field(ge=0)] = 0
    height: Annotated[int, Field(ge=0)] = 0


class Design(Settings):
    title: str
    language: str = "en"
    direction: Literal["ltr", "rtl"] = "ltr"
    window: Window = Window()
    exclude_after_failed_checks: Count = 2
    scales: dict[str, list[str]] = Field(default_factory=dict)
    between: dict[Name, Annotated[Mapping[Name, ListSpec], Field(min_length=2)]] = Field(
        default_factory=dict
    )
    steps: Annotated[list[AnyStep], Field(min_length=2)]
    words: Words = Words()

    @model_validator(mode="after")
    def _in_a_workable_order(self) -> Self:
        check_distinct("step id", (step.id for step in self.steps))
        if [step for step in self.steps if step.ends_study] != self.steps[-1:]:
            raise ValueError('The last step, and no other, must have type = "finish".')
        for index, step in enumerate(self.steps):
            try:
                step.check_order(self.steps[:index])
                check_distinct("judgment", (judgment.name for judgment in step.judgments()))
                for factor in set(getattr(step, "between", ())) - self.between.keys():
                    raise ValueError(f"between: there is no table [between.{factor}]. Add it.")
                if step.needs_likes(self.between) and not _asks_for_likes(self.steps[:index]):
                    raise ValueError(
                        "It makes lists from what a person likes. Put an elicitation step before "
                        "it."
                    )
            except ValueError as error:
                raise ValueError(f'steps[{index + 1} "{step.id}"]: {error}') from error
        return self

    @cached_property
    def pages(self) -> list[tuple[Step, int]]:
        """Every page to answer: its step, and its number within the step."""
        return [(step, number) for step in self.steps for number in range(step.n_pages())]

    def factors(self) -> dict[str, list[str]]:
        factors = {name: list(levels) for name, levels in self.between.items()}
        return factors | {
            name: levels for step in self.steps for name, levels in step.factors().items()
        }

    def codebook(self) -> list[dict[str, str]]:
        return [
            {"step": step.id, **variable._asdict()}
            for step in self.steps
            for variable in step.variables()
        ]


def _asks_for_likes(steps: list[Step]) -> bool:
    return any(variable.question == LIKED for step in steps for variable in step.variables())


def digest(*parts: Any) -> str:
    """A short name for some JSON. It begins with a letter, which spreadsheets leave alone."""
    return "d" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:11]


def models_in(settings: Any) -> Iterator[dict[str, Any]]:
    """The perception models that a design, as JSON, makes lists by."""
    if isinstance(settings, dict):
        if isinstance(model := settings.get("metric"), dict) and "deviations" in model:
            yield model
        settings = list(settings.values())
    for part in settings if isinstance(settings, list) else ():
        yield from models_in(part)

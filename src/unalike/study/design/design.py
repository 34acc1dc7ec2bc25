"""A study's design: all that a participant sees. Participants keep the design that they began."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from unalike.study.design.genres import GenreNames, genre_name
from unalike.study.design.levels import Levels, blanks_in, blanks_of, filled
from unalike.study.design.references import Reference, references_of
from unalike.study.forms.conditions import condition_said
from unalike.study.forms.ui_text import Words
from unalike.study.settings import Count, Name, Settings, added, check_distinct, of_type
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import Cell, crossed
from unalike.study.visit.records import LIKED, Page, Variable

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
    between: dict[Name, Levels] = Field(default_factory=dict)
    steps: Annotated[list[AnyStep], Field(min_length=2)]
    words: Words = Words()
    genres: GenreNames = added({})

    @model_validator(mode="after")
    def _in_a_workable_order(self) -> Self:
        check_distinct("step id", (step.id for step in self.steps))
        if [step for step in self.steps if step.ends_study] != self.steps[-1:]:
            raise ValueError('The last step, and no other, must have type = "finish".')
        check_distinct("text", (n for levels in self.between.values() for n in blanks_of(levels)))
        for index, step in enumerate(self.steps):
            try:
                self._check_step(step, self.steps[:index])
            except ValueError as error:
                raise ValueError(f'steps[{index + 1} "{step.id}"]: {error}') from error
        return self

    def _check_step(self, step: Step, earlier: list[Step]) -> None:
        self._check_tailoring(step, is_first=not earlier)
        list(references_of(step, earlier, self.between))  # Raises if a condition is invalid.
        check_distinct("judgment", (judgment.name for judgment in step.judgments()))
        for factor in getattr(step, "between", ()):
            if factor not in self.between:
                raise ValueError(f"between: there is no table [between.{factor}]. Add it.")
        self.check_needs(step, earlier)

    def check_needs(self, step: Step, earlier: list[Step]) -> None:
        """Raise ValueError if the step needs one that is not among those `earlier`."""
        step.check_order(earlier)
        if step.needs_likes(self.between) and not _asks_for_likes(earlier):
            raise ValueError(
                "It makes lists from what a person likes. Put an elicitation step before it."
            )

    def _check_tailoring(self, step: Step, is_first: bool) -> None:
        if step.show_if and (is_first or step.asks_consent or step.ends_study):
            raise ValueError(
                "The first step, consent and the finish cannot be skipped. Drop show_if."
            )
        if step.screen_out_if and step.ends_study:
            raise ValueError("Put screen_out_if on the step that asks the questions.")
        if step.asks_consent and self.wording_factors[step.id]:
            raise ValueError(
                "The consent text cannot use a factor's texts, because levels are assigned later."
            )
        if step.shuffle_questions and not any(each.questions for each in step.question_sets()):
            raise ValueError("It has no questions. Drop shuffle_questions.")

    @cached_property
    def references(self) -> list[Reference]:
        """Every question and factor that a `show_if` or `screen_out_if` tests."""
        return [
            reference
            for index, step in enumerate(self.steps)
            for reference in references_of(step, self.steps[:index], self.between)
        ]

    @cached_property
    def cells(self) -> list[Cell]:
        """Each combination of the levels of the `between` factors."""
        return crossed({name: list(levels) for name, levels in self.between.items()})

    @cached_property
    def wording_factors(self) -> dict[str, list[str]]:
        """For each step's id, the factors whose levels fill in some of its text."""
        return {step.id: self._factors_filling(step.model_dump_json()) for step in self.steps}

    def _factors_filling(self, text: str) -> list[str]:
        blanks = blanks_in(text)
        return [factor for factor, levels in self.between.items() if blanks & blanks_of(levels)]

    def worded(self, step: Step, cell: Cell) -> Step:
        """Return the step with the texts of the levels in `cell` filled in."""
        if not cell:
            return step
        key = (step.id, *cell.items())
        if key not in self._worded_steps:
            levels = (self.between[factor][level] for factor, level in cell.items())
            texts = {name: text for level in levels for name, text in level.texts.items()}
            self._worded_steps[key] = filled(step, texts)
        return self._worded_steps[key]

    @cached_property
    def _worded_steps(self) -> dict[tuple[object, ...], Step]:
        return {}

    def with_genre_names(self, page: Page) -> Page:
        """Return a copy with the genre names that participants see, for display only."""
        if self.genres == {}:
            return page
        lists = [
            replace(shown, label=shown.label and genre_name(shown.label, self.genres))
            for shown in page.lists
        ]
        return replace(page, lists=lists)

    @cached_property
    def pages(self) -> list[tuple[Step, int]]:
        """Every page to answer: its step, and its number within the step."""
        return [(step, number) for step in self.steps for number in range(step.n_pages())]

    @cached_property
    def starts(self) -> dict[str, int]:
        """For each step's id, the index of its first page in `pages`."""
        starts = accumulate((step.n_pages() for step in self.steps), initial=0)
        return {step.id: start for step, start in zip(self.steps, starts, strict=False)}

    def factors_used_by(self, step: Step) -> set[str]:
        """The `between` factors that change its lists, its texts or who is asked what."""
        references = references_of(step, self.steps[: self.steps.index(step)], self.between)
        tested = (each.source.name for each in references if not each.source.step)
        return {*getattr(step, "between", ()), *self.wording_factors[step.id], *tested}

    def level_names(self) -> list[str]:
        """Each level of a `between` factor, as `factor.level`."""
        return [f"{factor}.{level}" for factor, levels in self.between.items() for level in levels]

    def factors(self) -> dict[str, list[str]]:
        factors = {name: list(levels) for name, levels in self.between.items()}
        return factors | {
            name: levels for step in self.steps for name, levels in step.factors().items()
        }

    def codebook(self) -> list[dict[str, str]]:
        return [
            {"step": step.id, **self._annotated(step, variable)._asdict()}
            for step in self.steps
            for variable in step.variables()
        ]

    def _annotated(self, step: Step, variable: Variable) -> Variable:
        notes = [variable.values]
        if step.show_if:
            notes.append(f"The step is shown only if {condition_said(step.show_if)}")
        written = variable.wording + variable.values
        for factor in self._factors_filling(written):
            for name, level in self.between[factor].items():
                blanks = sorted(blanks_in(written) & level.texts.keys())
                texts = ", ".join(f"{{{blank}}} is “{level.texts[blank]}”" for blank in blanks)
                notes.append(f"Where {factor} is {name}, {texts}")
        return variable._replace(values=". ".join(notes))


def _asks_for_likes(steps: list[Step]) -> bool:
    return any(variable.question == LIKED for step in steps for variable in step.variables())


def digest(*parts: Any) -> str:
    """Return a short hash of some JSON. A leading letter stops spreadsheets reading a number."""
    return "d" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:11]


def models_in(settings: Any) -> Iterator[dict[str, Any]]:
    """Yield the perception models that a design's JSON uses as metrics."""
    if isinstance(settings, dict):
        if isinstance(model := settings.get("metric"), dict) and "deviations" in model:
            yield model
        settings = list(settings.values())
    for part in settings if isinstance(settings, list) else ():
        yield from models_in(part)

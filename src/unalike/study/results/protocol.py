"""The facts about a design that the methods paragraphs need."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from unalike.study.design.levels import Level
from unalike.study.forms.conditions import condition_said
from unalike.study.forms.question_form import shuffles_any
from unalike.study.forms.questions import ATTENTION_CHECK
from unalike.study.results.questions import AskedDesign
from unalike.study.steps.base import Step, named_judgments
from unalike.study.steps.judgments import Tallied
from unalike.study.visit.list_spec import levels_said


@dataclass(frozen=True)
class Protocol:
    between: dict[str, str]  # Each factor's levels, in words.
    tasks: list[str]
    checks: int
    has_repeating_check: bool  # A check that is asked for each list or block can fail repeatedly.
    exclude_after_failed_checks: int
    judgments: dict[str, str]  # Each judgment's kind, by its name in the results.
    scores: dict[str, str]  # How each score is computed, in words.
    screeners: list[str]  # The conditions under which a participant is screened out.
    has_genres: bool = False  # Whether the study shows fixed lists, each of one genre.

    @property
    def can_exclude(self) -> bool:
        return self.checks >= self.exclude_after_failed_checks or self.has_repeating_check

    @classmethod
    def of(cls, design: Mapping[str, Any], asked: AskedDesign) -> Self:
        """Read a frozen design, given as its JSON."""
        steps = asked.steps
        between = {
            factor: levels_said({name: Level(**options) for name, options in levels.items()})
            for factor, levels in design["between"].items()
        }
        judged = [(step, *named) for step in steps for named in named_judgments(step)]
        versions = [each for step, _, judgment in judged for each in asked.versions(step, judgment)]
        return cls(
            between,
            [task for step in steps if (task := _task_said(step))],
            sum(map(_checks_in, steps)),
            any(_checks_in(step) and judgment.kind != Tallied.kind for step, _, judgment in judged),
            design["exclude_after_failed_checks"],
            {name: judgment.kind for _, name, judgment in judged},
            {each.asked.id: each.score.wording for each in versions if each.score},
            [condition_said(step.screen_out_if) for step in steps if step.screen_out_if],
            any(map(genres_of, design["steps"])),
        )


def genres_of(step: Mapping[str, Any]) -> list[str]:
    """Return the genres of a frozen step's fixed lists, if it has any."""
    scenarios = step.get("scenarios") or ()
    return [each["genre"] for each in scenarios if isinstance(each, dict) and "genre" in each]


def _task_said(step: Step) -> str:
    """Describe a step's task, with who is given it and what is shuffled."""
    task = step.task() or (f"read the page “{step.id}”" if step.show_if else "")
    notes = [f"only if {condition_said(step.show_if)}"] if step.show_if else []
    sets = step.question_sets()
    for part, conditions in (pair for each in sets for pair in each.parts()):
        notes += [f"{part.id} only if {condition_said(each)}" for each in conditions]
    if step.shuffle_questions:
        notes.append("questions in random order")
    if any(shuffles_any(each.questions) for each in sets):
        notes.append("some rows or options in random order")
    return f"{task} [{'; '.join(notes)}]" if notes else task


def _checks_in(step: Step) -> int:
    return sum(ATTENTION_CHECK in variable.values for variable in step.variables())

"""What a methods paragraph says of a design."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from unalike.study.forms.questions import ATTENTION_CHECK
from unalike.study.results.questions import AskedDesign
from unalike.study.steps.base import Step, named_judgments
from unalike.study.steps.judgments import Tallied
from unalike.study.visit.list_spec import ListSpec, levels_said


@dataclass(frozen=True)
class Protocol:
    between: dict[str, str]  # Each factor's levels, in words.
    tasks: list[str]
    checks: int
    has_repeating_check: bool  # One that is put for each list or block, and can be failed again.
    exclude_after_failed_checks: int
    judgments: dict[str, str]  # The kind of each, by its name in the results.
    scores: dict[str, str]  # How each is computed.

    @property
    def can_exclude(self) -> bool:
        return self.checks >= self.exclude_after_failed_checks or self.has_repeating_check

    @classmethod
    def of(cls, design: Mapping[str, Any], asked: AskedDesign) -> Self:
        """`design` is as it is frozen, in JSON."""
        steps = asked.steps
        between = {
            factor: levels_said({name: ListSpec(**options) for name, options in levels.items()})
            for factor, levels in design["between"].items()
        }
        judged = [(step, *named) for step in steps for named in named_judgments(step)]
        versions = [each for step, _, judgment in judged for each in asked.versions(step, judgment)]
        return cls(
            between,
            [task for step in steps if (task := step.task())],
            sum(map(_checks_in, steps)),
            any(_checks_in(step) and judgment.kind != Tallied.kind for step, _, judgment in judged),
            design["exclude_after_failed_checks"],
            {name: judgment.kind for _, name, judgment in judged},
            {each.asked.id: each.score.wording for each in versions if each.score},
        )


def _checks_in(step: Step) -> int:
    return sum(ATTENTION_CHECK in variable.values for variable in step.variables())

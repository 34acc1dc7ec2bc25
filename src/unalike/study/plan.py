"""Plans a study before there is any data: its expected sample, its protocol and its power."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from unalike.errors import UnalikeError, check_share, check_whole
from unalike.runtime.progress import notices
from unalike.study.folder import Study
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.power.groups import group_questions
from unalike.study.power.power import DROPOUT, FAILED_CHECKS, Power, simulate_power
from unalike.study.results.margins import Margins
from unalike.study.results.protocol import Protocol
from unalike.study.results.questions import AskedDesign
from unalike.study.steps.base import Step


@dataclass(frozen=True)
class StudyPlan:
    title: str
    design: str  # The design's id, which the export and the report will also show.
    protocol: Protocol
    margins: Margins
    dropout: float
    failed_checks: float
    recruited: int
    finished: int  # This and `analysed` are expected numbers.
    analysed: int
    groups: list[str]
    power: Power | None  # None if no step can be simulated.


def plan_study(
    study: Study,
    participants: int | None = None,
    *,
    margins: Mapping[str, float] | None = None,
    dropout: float = DROPOUT,
    failed_checks: float | None = None,
    **assumptions: Any,
) -> StudyPlan:
    """Plan a study that recruits `participants`.

    By default, that is enough to reach the study's recruitment target after dropout and exclusions.
    Further keywords go to `simulate_power`.
    """
    design = study.design
    chosen_margins = Margins.of(margins or {})
    protocol = Protocol.of(design.model_dump(mode="json"), AskedDesign(design.steps, study.scores))
    if failed_checks is None:
        failed_checks = FAILED_CHECKS if protocol.can_exclude else 0
    check_share("`dropout`", dropout)
    check_share("`failed_checks`", failed_checks)
    kept = (1 - dropout) * (1 - failed_checks)
    if not kept:
        raise UnalikeError("With a `dropout` or `failed_checks` of 1, nobody is left to analyse.")
    if participants is None and not study.recruitment.target:
        raise UnalikeError(
            "Say how many you will recruit with `participants`, or set a target in [recruitment]. "
            "`unalike study power` helps to choose."
        )
    if participants is None:
        participants = math.ceil(study.recruitment.target / kept - 1e-9)
    check_whole("`participants`", participants, 1)

    power = None
    if _judges_diversity(design.steps) or group_questions(design):
        sizes = [max(1, participants // 2), max(1, 3 * participants // 4), participants]
        power = simulate_power(
            study, sizes, dropout=dropout, failed_checks=failed_checks, **assumptions
        )
    else:
        notices.warning("The plan has no power figures, since no step has people judge diversity.")
    return StudyPlan(
        title=design.title,
        design=study.design_id,
        protocol=protocol,
        margins=chosen_margins,
        dropout=dropout,
        failed_checks=failed_checks,
        recruited=participants,
        finished=round(participants * (1 - dropout)),
        analysed=round(participants * kept),
        groups=[", ".join(map(": ".join, cell.items())) for cell in design.cells if cell],
        power=power,
    )


def _judges_diversity(steps: Sequence[Step]) -> bool:
    return any(each.diversity_question(DIVERSITY) for step in steps for each in step.judgments())

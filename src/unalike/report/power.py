"""The report on a study's power."""

from collections.abc import Mapping
from functools import partial

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.learning import LISTS_TO_LEARN
from unalike.report import figures
from unalike.report.agreement import lists_said
from unalike.report.document import (
    SIMULATED,
    Document,
    Figure,
    Row,
    Section,
    Table,
    listed,
)
from unalike.study.power.power import Power

_ENOUGH_POWER = 0.8
_LEARNING = "study learn"


def power_report(power: Power) -> Document:
    findings = [
        f"In the step “{step}”, {_enough_said(power.participants, tests)}."
        for step, tests in power.power.items()
    ]
    if power.rating_steps:
        steps = listed(f"“{step}”" for step in power.rating_steps)
        findings.append(
            f"For {steps}, this is the power to tell the conditions apart on these lists, with no "
            "other term. Where the design has groups, genres or lists that people share, the "
            "report decides by a mixed model instead, which is not simulated. Its claims about "
            "lists in general can have far less power, which more people raise only so far."
        )
    if power.group_steps:
        steps = listed(f"“{step}”" for step in power.group_steps)
        findings.append(
            f"For {steps}, answers are independent, all who can be asked a question answer it, and "
            "Holm's correction is over these questions. The report corrects for its other "
            "comparisons of groups too, which costs some power."
        )
    every = dict(power.power)
    if power.learning:
        findings.append(_learning_said(power))
        every[_LEARNING] = _learning_tests(power)
    weights = listed(f"{name} ({weight:g})" for name, weight in power.observer.items())
    shifts = "".join(
        f" “{name}” is shifted by {shift:+g} standard deviations."
        for name, shift in power.shifts.items()
    )
    assumed = f"This assumes that {power.kept:.0%} of recruits are analysed"
    if power.learning:
        assumed += (
            f", and that they judge by {weights}, with a noise of {power.noise:.2f}, set "
            f"{power.noise_from}"
        )
    unshifted = " They see neither placement nor texts: --shift adds such an effect."
    findings.append(f"{assumed}.{shifts or unshifted}")
    parts = {
        step: {
            test: list(zip(power.participants, shares, strict=True))
            for test, shares in tests.items()
        }
        for step, tests in every.items()
    }
    rows: list[Row] = [
        (step, test, *shares) for step, tests in every.items() for test, shares in tests.items()
    ]
    caption = (
        f"The share of {power.studies:,} simulated studies in which each test is significant, "
        f"pairs after Holm's correction."
    )
    if power.learning:
        caption += f" Learning is tried on {power.learning[0].studies:,}."
    blocks: list[str | Table | Figure] = [
        Figure(
            "power",
            caption,
            partial(figures.curves, parts=parts, x_label="People recruited", level=_ENOUGH_POWER),
        ),
        Table("power", caption, ["Step", "Test", *(f"{n:,}" for n in power.participants)], rows),
    ]
    return Document(f"Power: {power.title}", [Section("Power", blocks, findings)], SIMULATED)


def _enough_said(participants: list[int], tests: Mapping[str, list[Estimate]]) -> str:
    enough: dict[int | None, list[str]] = {}
    for test, shares in tests.items():
        reaching = (
            n
            for n, share in zip(participants, shares, strict=True)
            if (share.value or 0) >= _ENOUGH_POWER
        )
        enough.setdefault(next(reaching, None), []).append(f"“{test}”")
    said = [
        f"{n:,} recruits give 80% power for {listed(enough[n])}"
        for n in participants
        if n in enough
    ]
    if None in enough:
        said.append(f"even {participants[-1]:,} do not give 80% power for {listed(enough[None])}")
    return "; ".join(said)


def _learning_tests(power: Power) -> dict[str, list[Estimate]]:
    return {
        "a metric or the model is recommended": [each.recommends for each in power.learning],
        "the model beats every metric": [each.recommends_model for each in power.learning],
    }


def _learning_said(power: Power) -> str:
    lists = power.learning[-1].lists
    if 0 < lists.effective < LISTS_TO_LEARN:
        return (
            f"“{_LEARNING}” will recommend nothing: {power.participants[-1]:,} recruits judge "
            f"{lists_said(lists)}, and it takes {LISTS_TO_LEARN}."
        )
    return f"For “{_LEARNING}”, {_enough_said(power.participants, _learning_tests(power))}."

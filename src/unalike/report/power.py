"""The report on a study's statistical power."""

from collections.abc import Mapping
from functools import partial

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.learning import LISTS_TO_LEARN
from unalike.errors import counted
from unalike.report import figures
from unalike.report.agreement import lists_said
from unalike.report.document import SIMULATED, Block, Document, Figure, Row, Section, Table
from unalike.report.wording import as_share, listed, percent, quoted, with_details
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.power.power import Power

Tests = Mapping[str, list[Estimate]]  # Each test's power, for each number of recruits.

_ENOUGH_POWER = 0.8
_LEARNING = "study learn"


def power_report(power: Power) -> Document:
    return Document(f"Power: {power.title}", [power_section(power)], SIMULATED)


def power_section(power: Power) -> Section:
    findings = [
        with_details(f"In the step {quoted(step)}:", *_enough(power, tests))
        for step, tests in power.power.items()
    ]
    steps: dict[str, Tests] = dict(power.power)
    if power.learning:
        steps[_LEARNING] = {
            "a metric or the model is recommended": [each.recommends for each in power.learning],
            "the model beats every metric": [each.recommends_model for each in power.learning],
        }
        findings.append(_learning_said(power, steps[_LEARNING]))
    findings.append(with_details("The simulation makes these assumptions:", *_assumptions(power)))
    return Section("Power", _blocks(power, steps), findings)


def _enough(power: Power, tests: Tests) -> list[str]:
    """Say which of the numbers of recruits first gives each test 80% power."""
    reaching: dict[int | None, list[str]] = {}
    for test, shares in tests.items():
        sizes = zip(power.participants, shares, strict=True)
        first = next((n for n, share in sizes if (share.value or 0) >= _ENOUGH_POWER), None)
        reaching.setdefault(first, []).append(test)
    said = [
        f"With {counted(n, 'recruit')}, power is at least 80% for {quoted(*reaching[n])}."
        for n in power.participants
        if n in reaching
    ]
    if None in reaching:
        most = counted(power.participants[-1], "recruit")
        said.append(f"Even with {most}, power is below 80% for {quoted(*reaching[None])}.")
    return said


def _learning_said(power: Power, tests: Tests) -> str:
    lists = power.learning[-1].lists
    if 0 < lists.effective < LISTS_TO_LEARN:
        return (
            f"“{_LEARNING}” will recommend nothing. It needs {LISTS_TO_LEARN} distinct lists, and "
            f"a study of {counted(power.participants[-1], 'recruit')} shows {lists_said(lists)}."
        )
    return with_details(f"For learning a metric with “{_LEARNING}”:", *_enough(power, tests))


def _assumptions(power: Power) -> list[str]:
    said = [f"{percent(power.kept)} of recruits are analysed."]
    if power.learning:
        weights = listed(f"{name} (weight {weight:g})" for name, weight in power.observer.items())
        said.append(
            f"Participants judge diversity by {weights}. Their noise has a standard deviation of "
            f"{power.noise:.2f}, set {power.noise_from}."
        )
    said += [
        f"Answers for {quoted(name)} are shifted by {shift:+g} SD."
        for name, shift in power.shifts.items()
    ]
    if not power.shifts:
        said.append("Nothing else affects the answers. Use --shift to assume a further effect.")
    if power.rating_steps:
        said.append(
            f"In {quoted(*power.rating_steps)}, the power is for the question {quoted(DIVERSITY)} "
            "alone. Other questions and scores are not simulated."
        )
        said.append(
            f"In {quoted(*power.rating_steps)}, the condition is the only term tested. If the "
            "design has further factors or shared lists, the report uses a mixed model instead, "
            "which is not simulated. With shared lists that model can have far less power, and "
            "more participants cannot make up for too few lists."
        )
    if power.group_steps:
        said.append(
            f"In {quoted(*power.group_steps)}, answers are independent, nobody skips a question, "
            "and Holm's correction covers only these questions. The report also corrects for its "
            "other comparisons of groups, which costs some power."
        )
    return said


def _blocks(power: Power, steps: Mapping[str, Tests]) -> list[Block]:
    caption = (
        f"Power: the share of {power.studies:,} simulated studies in which each test is "
        "significant, with 95% confidence intervals. Pairwise tests are Holm-adjusted."
    )
    if power.learning and power.learning[0].studies != power.studies:
        caption += f" “{_LEARNING}” was run on {power.learning[0].studies:,} of the studies."
    panels = {
        step: {
            test: list(zip(power.participants, shares, strict=True))
            for test, shares in tests.items()
        }
        for step, tests in steps.items()
    }
    rows: list[Row] = [
        (step, test, *map(as_share, shares))
        for step, tests in steps.items()
        for test, shares in tests.items()
    ]
    draw = partial(figures.curves, parts=panels, x_label="Recruits", level=_ENOUGH_POWER)
    columns = ["Step", "Test", *(counted(n, "recruit") for n in power.participants)]
    return [
        Figure("power", f"{caption} The dashed line marks 80%.", draw),
        Table("power", caption, columns, rows),
    ]

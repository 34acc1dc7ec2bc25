"""The report on a study's power."""

from functools import partial

from unalike.report import figures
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


def power_report(power: Power) -> Document:
    findings = []
    for step, tests in power.power.items():
        enough: dict[int | None, list[str]] = {}
        for test, shares in tests.items():
            reaching = (
                n
                for n, share in zip(power.participants, shares, strict=True)
                if (share.value or 0) >= _ENOUGH_POWER
            )
            enough.setdefault(next(reaching, None), []).append(f"“{test}”")
        said = [
            f"{n:,} recruits give 80% power for {listed(enough[n])}"
            for n in power.participants
            if n in enough
        ]
        if None in enough:
            most = power.participants[-1]
            said.append(f"even {most:,} do not give 80% power for {listed(enough[None])}")
        findings.append(f"In the step “{step}”, {'; '.join(said)}.")
    weights = listed(f"{name} ({weight:g})" for name, weight in power.observer.items())
    shifts = "".join(
        f" “{name}” is shifted by {shift:+g} standard deviations."
        for name, shift in power.shifts.items()
    )
    findings.append(
        f"This assumes that {power.kept:.0%} of recruits are analysed, and that they judge by "
        f"{weights}, with a noise of {power.noise:.2f}, set "
        f"{power.noise_from}.{shifts or ' They do not see placement: --shift adds such an effect.'}"
    )
    parts = {
        step: {
            test: list(zip(power.participants, shares, strict=True))
            for test, shares in tests.items()
        }
        for step, tests in power.power.items()
    }
    rows: list[Row] = [
        (step, test, *shares)
        for step, tests in power.power.items()
        for test, shares in tests.items()
    ]
    caption = (
        f"The share of {power.studies:,} simulated studies in which each test is significant, "
        "pairs after Holm's correction."
    )
    blocks: list[str | Table | Figure] = [
        Figure(
            "power",
            caption,
            partial(figures.curves, parts=parts, x_label="People recruited", level=_ENOUGH_POWER),
        ),
        Table("power", caption, ["Step", "Test", *(f"{n:,}" for n in power.participants)], rows),
    ]
    return Document(f"Power: {power.title}", [Section("Power", blocks, findings)], SIMULATED)

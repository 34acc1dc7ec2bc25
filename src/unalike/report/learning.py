"""The reports on a learnt model, on how much is noticed, and on power."""

from collections.abc import Iterable, Mapping
from functools import partial

from unalike.analysis.learning import MODEL, Learnt
from unalike.analysis.noticing import Noticing
from unalike.errors import counted
from unalike.report import figures
from unalike.report.document import (
    Document,
    Figure,
    Row,
    Section,
    Table,
    as_p,
    by_group,
    last,
    listed,
    percent,
    written,
)
from unalike.study.power import Power

SIMULATED = "Simulated: these answers come from bots, and say nothing about people."
_ENOUGH_POWER = 0.8


def learning_report(learnt: Learnt) -> Document:
    model, single = learnt.accuracies[MODEL], learnt.accuracies[learnt.best_metric]
    findings = [
        f"From {counted(learnt.pairs, 'pair')} of lists by {learnt.n:,} people, the model predicts "
        f"{percent(model)} of the judgments of people whom it did not see. The best single metric, "
        f"“{learnt.best_metric}”, predicts {percent(single)}."
    ]
    if learnt.recommended is None:
        findings.append("That is no better than chance, so nothing is recommended.")
    elif learnt.recommended == "model":
        findings.append(
            "The model beats every single metric, and is recommended. Test it on new people before "
            "you rely on it."
        )
    else:
        findings.append(
            f"The model was not shown to beat it, so use --metric {learnt.recommended}."
        )
    weights: list[Row] = [
        (name, "metric" if name in learnt.weights else "covariate", own, as_p(own.p))
        for name, own in learnt.intervals.items()
    ]
    parts = {"Weight": ({"": learnt.intervals}, 0), "Accuracy": ({"": learnt.accuracies}, 0.5)}
    note = (
        "Log-odds for one standard deviation of difference. Covariates are allowed for, "
        "but not saved."
    )
    blocks: list[str | Table | Figure] = [
        Figure(
            "model",
            "Weights and accuracies, with 95% intervals.",
            partial(figures.intervals, parts=parts),
        ),
        Table("weights", "The weights.", ["Value", "Role", "Weight", "p"], weights, note),
        Table(
            "accuracy",
            "Accuracy, cross-validated by participant.",
            ["Predictor", "Accuracy"],
            list(learnt.accuracies.items()),
            "A tie counts half.",
            3,
        ),
    ]
    return Document(
        "What people perceive as diverse",
        [Section("The model", blocks, findings)],
        SIMULATED * learnt.simulated,
    )


def noticing_section(step: str, groups: Mapping[str, Mapping[str, Noticing]]) -> Section:
    overall, section = last(groups), Section("How much is noticed")
    never = []
    for name, own in overall.items():
        if own.alpha.value is not None:
            end = "perhaps never" if own.alpha.high is None else written(own.alpha.high)
            section.findings.append(
                f"By “{name}”, {own.share:.0%} of people notice from alpha "
                f"{written(own.alpha.value)} (95% CI "
                f"{written(own.alpha.low)} to {end}), which costs {written(own.relevance_cost, 4)} "
                "of relevance."
            )
        elif own.curve:
            never.append(f"“{name}” (the curve ends at {own.curve[-1][1].value:.0%})")
    share = next((own.share for own in overall.values()), 0)
    if never:
        section.findings.append(
            f"No alpha was shown to be noticed by {share:.0%} of people for {listed(never)}."
        )
    if series := {name: own.curve for name, own in overall.items() if own.curve}:
        parts = {"The chance of looking more diverse than the plain list": series}
        caption = "S-curves fitted to all pairs, with 95% percentile intervals."
        section.blocks.append(
            Figure(
                f"{step} noticing",
                caption,
                partial(figures.curves, parts=parts, x_label="alpha", evenly=True, level=share),
            )
        )

    def rows(conditions: Mapping[str, Noticing]) -> Iterable[Row]:
        for name, own in conditions.items():
            yield name, own.curve[-1][1] if own.curve else None, own.alpha, own.relevance_cost

    columns = ["Condition", "Chance at the highest alpha", "Smallest alpha", "Relevance lost"]
    note = "Alpha holds for this study's pool size."
    section.blocks.append(
        by_group(
            f"{step} noticing",
            f"Where {share:.0%} of people notice.",
            columns,
            groups,
            rows,
            note=note,
            digits=3,
        )
    )
    return section


def power_report(power: Power) -> Document:
    findings = []
    for step, tests in power.power.items():
        enough: dict[int | None, list[str]] = {}
        for test, shares in tests.items():
            reaching = (
                n
                for n, own in zip(power.participants, shares, strict=True)
                if (own.value or 0) >= _ENOUGH_POWER
            )
            enough.setdefault(next(reaching, None), []).append(f"“{test}”")
        said = [
            f"{f'{n:,} recruits give' if n else f'even {power.participants[-1]:,} do not give'} "
            f"80% power for {listed(enough[n])}"
            for n in (*power.participants, None)
            if n in enough
        ]
        findings.append(f"In the step “{step}”, {'; '.join(said)}.")
    weights = listed(f"{name} ({weight:g})" for name, weight in power.observer.items())
    shifts = "".join(
        f" “{name}” is shifted by {shift:+g} standard deviations."
        for name, shift in power.shifts.items()
    )
    findings.append(
        f"This assumes that {power.kept:.0%} of recruits are analysed, and that they judge "
        f"by {weights}, "
        f"with a noise of {power.noise:.2f}, set "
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

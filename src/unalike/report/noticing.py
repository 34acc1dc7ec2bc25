"""The section on how much diversification is noticed."""

from collections.abc import Iterable, Mapping
from functools import partial

from unalike.analysis.noticing import Noticing
from unalike.report import figures
from unalike.report.document import (
    Figure,
    Row,
    Section,
    by_group,
    last,
    listed,
    written,
)


def noticing_section(step: str, groups: Mapping[str, Mapping[str, Noticing]]) -> Section:
    overall, section = last(groups), Section("How much is noticed")
    never = []
    for name, own in overall.items():
        if own.alpha.value is not None:
            end = "perhaps never" if own.alpha.high is None else f"{own.alpha.high:.2g}"
            cost = written(own.relevance_cost, 4)
            section.findings.append(
                f"By “{name}”, {own.share:.0%} of people notice from alpha "
                f"{own.alpha.value:.2g} (95% CI {own.alpha.low or 0:.2g} to {end}), which costs "
                + ("no relevance." if cost.startswith("−") else f"{cost} of relevance.")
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

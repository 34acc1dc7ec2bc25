"""The section on how much diversification is noticed."""

from collections.abc import Iterable, Mapping
from functools import partial

from unalike.analysis.noticing import NOT_FOLLOWED, Noticing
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
    overall = last(groups)
    section = Section("How much is noticed")
    never = []
    unfollowed = []
    for name, noticing in overall.items():
        if noticing.alpha.value is not None:
            end = "perhaps never" if noticing.alpha.high is None else f"{noticing.alpha.high:.2g}"
            cost = written(noticing.relevance_cost, 4)
            lost = "no relevance" if cost.startswith("−") else f"{cost} of relevance"
            section.findings.append(
                f"By “{name}”, {noticing.share:.0%} of people notice from alpha "
                f"{noticing.alpha.value:.2g} (95% CI {noticing.alpha.low or 0:.2g} to {end}), "
                f"which costs {lost}."
            )
        elif noticing.curve:
            never.append(f"“{name}” (the curve ends at {noticing.curve[-1][1].value:.0%})")
        elif noticing.alpha.note == NOT_FOLLOWED:
            unfollowed.append(f"“{name}”")
    share = next((noticing.share for noticing in overall.values()), 0)
    if never:
        section.findings.append(
            f"No alpha was shown to be noticed by {share:.0%} of people for {listed(never)}."
        )
    if unfollowed:
        section.findings.append(
            "Taking each condition by itself, people were not shown to follow alpha under "
            f"{listed(unfollowed)}, so no noticed alpha is given there."
        )
    if series := {name: noticing.curve for name, noticing in overall.items() if noticing.curve}:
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
        for name, noticing in conditions.items():
            last_chance = noticing.curve[-1][1] if noticing.curve else None
            yield name, last_chance, noticing.alpha, noticing.relevance_cost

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

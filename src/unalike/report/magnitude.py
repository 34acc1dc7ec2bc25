"""The section on where people placed lists on the strip."""

from collections.abc import Callable, Mapping
from functools import partial

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.judgments import Agreement, Agreements
from unalike.analysis.magnitude import Magnitude
from unalike.errors import counted
from unalike.report import figures
from unalike.report.agreement import (
    MEASURES,
    agreement_tables,
    estimates_of,
    lists_said,
)
from unalike.report.document import (
    Figure,
    Section,
    Table,
    last,
    mapped,
    p_said,
    percent,
    written,
)
from unalike.report.significance import (
    contrasts_said,
)


def magnitude_section(step: str, groups: Mapping[str, Magnitude]) -> Section:
    overall = last(groups)
    section = Section("Perceived magnitude")
    [every] = overall.overall.rows
    if every.concordance.value is not None:
        section.findings.append(
            f"People put the list with the higher alpha higher in {percent(every.concordance)} of "
            f"{counted(every.pairs, 'pair')} of {lists_said(every.lists)}. "
            f"{_against_chance(every)} "
            f"Positions correlate with alpha at r = {written(every.absolute.value)}, and their "
            f"differences at r = {written(every.relative.value)}."
        )
    for factor, part in {
        "the metric": overall.by_condition,
        "whether people got the metric that they chose": overall.by_choice,
        "whether both alphas are low, both middling or both high": overall.within_or_between,
        "whether the lists shared a page": overall.by_page,
    }.items():
        if any(pair.higher for pair in part.concordance):
            section.findings.append(
                f"That share depends on {factor}: {contrasts_said(part.concordance, 'is above')}"
            )

    def tables(
        name: str,
        caption: str,
        header: str,
        parts: Callable[[Magnitude], list[Agreements]],
        measures: tuple[str, ...],
    ) -> list[Table]:
        return agreement_tables(f"{step} {name}", caption, header, mapped(groups, parts), measures)

    by_condition = mapped(groups, lambda group: group.by_condition)
    by_cluster = mapped(groups, lambda group: group.by_cluster)
    forest = {
        "Concordance, by metric": (estimates_of(by_condition), 0.5),
        "Concordance, by alpha cluster": (estimates_of(by_cluster), 0.5),
    }
    section.blocks += [
        Figure(
            f"{step} concordance",
            "How often people's order agrees with alpha's, with 95% intervals. The dashed "
            "line is chance.",
            partial(figures.intervals, parts=forest),
        ),
        *tables(
            "judgments",
            "Judgments against alpha (Dokoupil et al., Table 2).",
            "Among",
            lambda group: [group.overall, group.by_condition, group.by_choice],
            MEASURES,
        ),
        *tables(
            "clusters",
            "By clusters of alpha: low is below 0.2, and high from 0.85 (the paper's Table 3).",
            "Alphas",
            lambda group: [group.by_cluster, group.within_or_between],
            MEASURES[2:],
        ),
        *tables(
            "pages",
            "Lists on one page, against lists on different pages.",
            "Shown",
            lambda group: [group.by_page],
            MEASURES[1:],
        ),
    ]
    return section


def _against_chance(row: Agreement) -> str:
    if row.p_adjusted is None:
        return f"That cannot be tested against chance. {row.concordance.note}"
    verdict = "was not shown to be above"
    if row.beats_chance or row.is_below_chance:
        verdict = "is above" if row.beats_chance else "is below"
    return f"That {verdict} the 50% of chance ({p_said(row.p_adjusted)})."


def alpha_figure(step: str, label: str, magnitude: Magnitude) -> Figure:
    parts: dict[str, dict[str, list[tuple[float, Estimate]]]] = {}
    for point in magnitude.curves:
        for name, mean in point.means.items():
            parts.setdefault(name, {}).setdefault(point.condition, []).append((point.alpha, mean))
    caption = (
        f"{label}Each metric, and relevance, against alpha, with a line for each metric "
        "diversified by and its 95% interval (the paper's Figure 4)."
    )
    return Figure(
        f"{step} alpha", caption, partial(figures.curves, parts=parts, x_label="alpha", evenly=True)
    )

"""The section on whether participants see how strongly a list was diversified."""

from collections.abc import Callable, Mapping
from functools import partial

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.judgments import Agreement, Agreements
from unalike.analysis.magnitude import Magnitude
from unalike.errors import counted
from unalike.report import figures
from unalike.report.agreement import MEASURES, agreement_tables, estimates_of, lists_said
from unalike.report.document import Block, Figure, Section, mapped, pooled
from unalike.report.significance import differences_said
from unalike.report.wording import p_said, percent, with_details, written


def magnitude_section(step: str, groups: Mapping[str, Magnitude]) -> Section:
    def tables(
        name: str,
        caption: str,
        header: str,
        parts: Callable[[Magnitude], list[Agreements]],
        measures: tuple[str, ...],
    ) -> list[Block]:
        return agreement_tables(f"{step} {name}", caption, header, mapped(groups, parts), measures)

    blocks = [
        "Alpha is the strength of diversification: a list at 0 is ranked by relevance only, and a "
        "list at 1 by diversity only.",
        _concordance_figure(step, groups),
        *tables(
            "judgments",
            "Agreement between the judgments and alpha: overall, by condition, and by whether "
            "participants got the condition that they chose (compare Dokoupil et al., Table 2).",
            "Subset",
            lambda group: [group.overall, group.by_condition, group.by_choice],
            MEASURES,
        ),
        *tables(
            "clusters",
            "Concordance with alpha, by the clusters of the two lists' alphas. Low is below 0.2, "
            "and high is 0.85 or more (compare Dokoupil et al., Table 3).",
            "Alphas",
            lambda group: [group.by_cluster, group.within_or_between],
            ("concordance",),
        ),
        *tables(
            "pages",
            "Agreement with alpha for lists on the same page (simultaneous) and on different pages "
            "(sequential).",
            "Shown",
            lambda group: [group.by_page],
            ("relative", "concordance"),
        ),
    ]
    return Section("Perceived magnitude", blocks, _findings(pooled(groups)))


def _findings(magnitude: Magnitude) -> list[str]:
    [every] = magnitude.overall.rows
    if every.concordance.value is None:
        return []
    findings = [
        with_details(
            "Participants judged the more strongly diversified list (higher alpha) to be more "
            f"diverse in {percent(every.concordance)} of {counted(every.pairs, 'pair')} drawn "
            f"from {lists_said(every.lists)}.",
            _against_chance(every),
            _correlations_said(every),
        )
    ]
    factors = {
        "the condition": magnitude.by_condition,
        "whether participants got the condition that they chose": magnitude.by_choice,
        "whether both alphas are in one cluster (low, middle or high)": magnitude.within_or_between,
        "whether the two lists were on the same page": magnitude.by_page,
    }
    for factor, part in factors.items():
        if said := differences_said(part.concordance, "has a higher concordance than"):
            findings.append(with_details(f"Concordance with alpha depends on {factor}.", *said))
    return findings


def _against_chance(row: Agreement) -> str:
    if row.p_adjusted is None:
        return f"This concordance cannot be tested against chance. {row.concordance.note}"
    verdict = "not significantly different from"
    if row.beats_chance or row.is_below_chance:
        verdict = "significantly above" if row.beats_chance else "significantly below"
    return f"This concordance is {verdict} the chance level of 50% ({p_said(row.p_adjusted)})."


def _correlations_said(row: Agreement) -> str:
    if row.absolute.value is None or row.relative.value is None:
        return ""
    return (
        f"The judgments correlate with alpha at r = {written(row.absolute.value)} for single "
        f"lists, and at r = {written(row.relative.value)} for differences within pairs."
    )


def _concordance_figure(step: str, groups: Mapping[str, Magnitude]) -> Figure:
    by_condition = estimates_of(mapped(groups, lambda group: group.by_condition))
    by_cluster = estimates_of(mapped(groups, lambda group: group.by_cluster))
    panels = {
        "Concordance, by condition": figures.Panel(by_condition, 0.5),
        "Concordance, by alpha cluster": figures.Panel(by_cluster, 0.5),
    }
    caption = (
        "How often participants ordered two lists as their alphas do, with 95% confidence "
        "intervals. The dashed lines mark chance."
    )
    return Figure(f"{step} concordance", caption, partial(figures.intervals, parts=panels))


def alpha_figure(step: str, prefix: str, magnitude: Magnitude) -> Figure:
    panels: dict[str, dict[str, list[tuple[float, Estimate]]]] = {}
    for point in magnitude.curves:
        for name, mean in point.means.items():
            panels.setdefault(name, {}).setdefault(point.condition, []).append((point.alpha, mean))
    caption = (
        f"{prefix}How the lists' metric values and relevance change with alpha. Each line is one "
        "condition, with its 95% confidence band (compare Dokoupil et al., Figure 4)."
    )
    draw = partial(figures.curves, parts=panels, x_label="alpha", evenly=True)
    return Figure(f"{step} alpha", caption, draw)

"""The section on which list people chose."""

from collections.abc import Mapping
from functools import partial

from unalike.analysis.choices import Choices
from unalike.analysis.contrasts import LEVEL
from unalike.report import figures
from unalike.report.agreement import agreement_tables, best_said
from unalike.report.document import (
    Figure,
    Section,
    by_group,
    last,
    listed,
    mapped,
)
from unalike.report.significance import (
    OMNIBUS_COLUMNS,
    contrast_table,
    contrasts_said,
    omnibus_row,
    omnibus_said,
)
from unalike.study.results.step_analyses import ChoiceAnalysis


def choices_section(name: str, groups: Mapping[str, Choices]) -> Section:
    overall = last(groups)
    section = Section("Choices")
    if overall.n:
        by_count = sorted(overall.options, key=lambda option: -option.count)
        counts = listed(f"“{option.name}” {option.count:,}" for option in by_count)
        said = contrasts_said(overall.pairs, "was chosen more often than")
        section.findings.append(f"Times chosen: {counts}. {said} {omnibus_said(overall.omnibus)}")
    shares = mapped(groups, lambda group: {option.name: option.share for option in group.options})
    parts = {"Share of choices": (shares, 1 / len(overall.options))}
    section.blocks += [
        Figure(
            name,
            "Each option's share, with its 95% interval. The dashed line is chance.",
            partial(figures.intervals, parts=parts),
        ),
        by_group(
            f"{name} counts",
            "How often each was chosen.",
            ["Option", "Chosen", "Share"],
            groups,
            lambda group: ((option.name, option.count, option.share) for option in group.options),
        ),
        by_group(
            f"{name} test",
            "Whether all were chosen equally often.",
            OMNIBUS_COLUMNS,
            groups,
            lambda group: [omnibus_row(group.omnibus)],
            digits=3,
        ),
        contrast_table(
            f"{name} pairs",
            "Each pair of options.",
            mapped(groups, lambda group: {"": group.pairs}),
        ),
    ]
    return section


def choice_step_section(step: str, groups: Mapping[str, ChoiceAnalysis]) -> Section:
    section = choices_section(step, mapped(groups, lambda group: group.choices))
    compared = mapped(groups, lambda group: group.against_metrics.metrics)
    caption = "Whether the chosen list has the higher value (Dokoupil et al., Table 1)."
    pairs = last(groups).relevance_pairs
    if all(pair.p_equivalent is not None and pair.p_equivalent < LEVEL for pair in pairs):
        relevance = f"The lists to choose from were equally relevant, within ±{pairs[0].margin:g}."
    else:
        relevance = (
            "The lists were not shown to be equally relevant. "
            f"{contrasts_said(pairs, 'was more relevant than')}"
        )
    section.findings += [*best_said(last(compared), "people's choices"), relevance]
    section.blocks += [
        *agreement_tables(
            f"{step} concordance",
            caption,
            "Value",
            mapped(compared, lambda group: [group]),
            ("concordance",),
        ),
        by_group(
            f"{step} relevance",
            "The lists' mean relevance (the paper's footnote 9).",
            ["Condition", "Relevance eCDF"],
            groups,
            lambda group: group.relevance.items(),
            digits=4,
        ),
        contrast_table(
            f"{step} relevance pairs",
            "Whether they were equally relevant.",
            mapped(groups, lambda group: {"": group.relevance_pairs}),
            digits=4,
            folded=True,
        ),
    ]
    return section

"""The section on which list people chose."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from unalike.analysis.choices import Choices
from unalike.analysis.contrasts import DIFFERENT, EQUIVALENT, Contrast
from unalike.errors import counted
from unalike.report import figures
from unalike.report.agreement import agreement_tables, best_said
from unalike.report.document import (
    Document,
    Figure,
    Section,
    Table,
    by_group,
    last,
    listed,
    mapped,
)
from unalike.report.significance import (
    OMNIBUS_COLUMNS,
    contrast_table,
    contrasts_said,
    method_section,
    omnibus_row,
)

if TYPE_CHECKING:  # Choices collected elsewhere need no `app` extra.
    from unalike.study.results.step_analyses import ChoiceAnalysis

_NO_RELEVANCE = "Relevance is not compared, since no one recommender scored all of these lists."


def choices_report(file: str, name: str, choices: Choices, resamples: int, seed: int) -> Document:
    sections = [choices_section(name, {"": choices}), method_section(resamples, seed)]
    return Document(f"Analysis of {file}", sections)


def choices_section(name: str, groups: Mapping[str, Choices]) -> Section:
    overall = last(groups)
    section = Section("Choices")
    same_offers = all(option.offered == overall.n for option in overall.options)
    if overall.n:
        by_count = sorted(overall.options, key=lambda option: -option.count)
        counts = listed(
            f"“{option.name}” {option.count:,}"
            + ("" if same_offers else f" (offered to {option.offered:,})")
            for option in by_count
            if option.offered
        )
        said = contrasts_said(overall.pairs, "was chosen more often than")
        section.findings.append(f"Times chosen: {counts}. {_ties_said(overall)}{said}")
    shares = mapped(groups, lambda group: {option.name: option.share for option in group.options})
    chances = {round(each.chance, 9) for g in groups.values() for each in g.options if each.chance}
    chance = chances.pop() if len(chances) == 1 else None
    parts = {"Share of choices": (shares, chance)}
    caption = "Each option's share among those who were offered it, with its 95% interval."
    tied = ["In a tie"] if overall.ties else []
    section.blocks += [
        Figure(
            name,
            f"{caption} The dashed line is chance." if chance else caption,
            partial(figures.intervals, parts=parts),
        ),
        by_group(
            f"{name} counts",
            "How often each was chosen.",
            ["Option", "Offered to", "Chosen", *tied, "Share", "By chance"],
            groups,
            lambda group: (
                (
                    each.name,
                    each.offered,
                    each.count,
                    *([each.tied] if tied else []),
                    each.share,
                    each.chance,
                )
                for each in group.options
            ),
        ),
        by_group(
            f"{name} test",
            "The papers' test of whether all were chosen equally often.",
            OMNIBUS_COLUMNS,
            groups,
            lambda group: [omnibus_row(group.omnibus)],
            digits=3,
            note="The findings rest on the pairs, and not on this test.",
        ),
        contrast_table(
            f"{name} pairs",
            "Each pair of options, among those who were offered both.",
            mapped(groups, lambda group: {"": group.pairs}),
        ),
    ]
    if overall.ties:
        section.blocks.append(_ties_table(name, groups))
    return section


def _ties_said(choices: Choices) -> str:
    if not choices.ties:
        return ""
    chosen = [
        f"{tie.chosen:,} for {listed(f'“{name}”' for name in tie.names)}"
        for tie in choices.ties
        if tie.chosen
    ]
    offered = counted(sum(tie.offered for tie in choices.ties), "time")
    said = f"choosing one was a tie: {'; '.join(chosen)}" if chosen else "nobody chose those"
    return f"Lists on a page held the same items {offered}, and {said}. "


def _ties_table(name: str, groups: Mapping[str, Choices]) -> Table:
    return by_group(
        f"{name} ties",
        "Conditions whose lists held the same items.",
        ["Tie", "Pages", "Chosen"],
        groups,
        lambda group: ((listed(tie.names), tie.offered, tie.chosen) for tie in group.ties),
        note="A tie's options share its choices equally. The test of all options leaves these "
        "pages out, and a pair's leaves out those on which only one of the two was in a tie.",
    )


def choice_step_section(step: str, groups: Mapping[str, ChoiceAnalysis]) -> Section:
    section = choices_section(step, mapped(groups, lambda group: group.choices))
    compared = mapped(groups, lambda group: group.against_metrics.metrics)
    caption = "Whether the chosen list has the higher value (Dokoupil et al., Table 1)."
    section.findings += best_said(last(compared), "people's choices")
    if pairs := last(groups).relevance_pairs:
        section.findings.append(_relevance_said(pairs))
    section.blocks += agreement_tables(
        f"{step} concordance",
        caption,
        "Value",
        mapped(compared, lambda group: [group]),
        ("concordance",),
    )
    if not any(estimate.value is not None for estimate in last(groups).relevance.values()):
        section.blocks.append(_NO_RELEVANCE)
        return section
    section.blocks += [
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


def _relevance_said(pairs: list[Contrast]) -> str:
    verdicts = {pair.verdict for pair in pairs}
    if verdicts == {EQUIVALENT}:
        return f"The lists to choose from were equally relevant, within ±{pairs[0].margin:.2g}."
    lead = (
        "differed in relevance"
        if DIFFERENT in verdicts
        else "were not shown to be equally relevant"
    )
    return f"The lists to choose from {lead}. {contrasts_said(pairs, 'was more relevant than')}"

"""A study's report."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from unalike.analysis.contrasts import LEVEL
from unalike.analysis.magnitude import Magnitude
from unalike.errors import counted
from unalike.report.agreement import metrics_section
from unalike.report.choices import choice_step_section
from unalike.report.document import (
    SIMULATED,
    Document,
    Row,
    Section,
    Table,
    as_p,
    by_group,
    last,
    listed,
    mapped,
)
from unalike.report.magnitude import alpha_figure, magnitude_section
from unalike.report.noticing import noticing_section
from unalike.report.ratings import rating_step_section, rounds_section
from unalike.report.significance import OMNIBUS_COLUMNS, omnibus_row
from unalike.study.results.analyses import OVERALL, Flow, StudyAnalysis
from unalike.study.results.step_analyses import Tally
from unalike.study.steps.judgments import Chosen, Picked, Positioned, Rated, Tallied

_SECTIONS: dict[str, Callable[[str, Any], Section]] = {
    Chosen.kind: choice_step_section,
    Rated.kind: rating_step_section,
    Picked.kind: rounds_section,
}
_REASONS = {
    "no_consent": "did not consent",
    "unfit_device": "had too small a screen",
    "unfinished": "did not finish",
    "failed_checks": "failed attention checks",
    "one_genre": "liked mostly one genre",
}


def study_report(analysis: StudyAnalysis) -> Document:
    sections = [_participants(analysis)]
    questionnaires = Section("Questionnaires")
    for name, step in analysis.steps.items():
        if step.kind != Tallied.kind:
            sections += _step_sections(name, analysis)
        elif any(step.groups.values()):
            questionnaires.blocks.append(_tallies(name, step.groups))
    if analysis.group_differences:
        sections.append(_group_differences(analysis))
    if questionnaires.blocks:
        sections.append(questionnaires)
    sections.append(method_section(analysis.resamples, analysis.seed))
    return Document(analysis.title, sections, SIMULATED if analysis.simulated else "")


def _step_sections(name: str, analysis: StudyAnalysis) -> list[Section]:
    step = analysis.steps[name]
    if step.kind == Positioned.kind:
        # A metric's scale depends on the catalog, so studies are not drawn pooled.
        several_designs = len(step.groups) > 1 and len(analysis.designs) > 1
        sections = _position_sections(name, step.groups, several_designs and not analysis.split)
    else:
        sections = [_SECTIONS[step.kind](name, step.groups)]
    if name != step.kind:  # There may be several of one kind.
        for section in sections:
            section.title += f": {name}"
            section.findings = [f"({name}) {finding}" for finding in section.findings]
    return sections


def _position_sections(
    name: str, groups: Mapping[str, Magnitude], draw_apart: bool
) -> list[Section]:
    metrics = metrics_section(name, mapped(groups, lambda group: group.against_metrics))
    drawn = {"": last(groups)}
    if draw_apart:
        drawn = {f"{label}: ": group for label, group in groups.items() if label != OVERALL}
    for prefix, group in drawn.items():
        if group.curves:
            metrics.blocks.append(alpha_figure(name, prefix, group))
    noticing = noticing_section(name, mapped(groups, lambda group: group.noticing))
    return [magnitude_section(name, groups), noticing, metrics]


def method_section(resamples: int, seed: int) -> Section:
    return Section(
        "Method",
        [
            f"Intervals are 95%, from {resamples:,} resamples of whole participants (seed {seed}), "
            "since one person's answers are not independent. They and the bootstrap tests use the "
            "resamples' standard deviation with Student's t.",
            "Two things are different if Holm's corrected p is below .05. They are equivalent if "
            "two one-sided tests, corrected alike, put the difference within the stated margin. "
            "Otherwise the data is inconclusive, which does not mean that they are the same. "
            "Each family of comparisons is corrected by itself.",
            "Rank tests follow SPSS: mid-ranks, a correction for ties, zero differences dropped, "
            "no continuity correction, and Z printed as negative. The papers' own procedures "
            "stand beside ours. Their Fisher's z and Fisher's exact test treat all pairs of lists "
            "as independent, and so can find differences that are not there.",
        ],
    )


def _participants(analysis: StudyAnalysis) -> Section:
    flow = last(analysis.flow)
    who = "simulated participant" if analysis.simulated else "participant"
    losses = [
        f"{flow.left_out[key]:,} {why}" for key, why in _REASONS.items() if key in flow.left_out
    ]
    said = f"{flow.analysed:,} of {counted(flow.arrived, who)} are analysed"
    findings = [f"{said}: {listed(losses)}." if losses else f"{said}."]
    if not flow.analysed:
        findings.append(
            "Nothing can be computed until somebody has finished and passed the checks."
        )
    if len(analysis.designs) > 1:
        findings.append(
            f"They took {len(analysis.designs)} different studies or designs. The tables give each "
            "apart; the rows marked Overall, and these findings, pool them."
        )
    if analysis.not_pooled:
        findings.append(
            "These questions are left out of Overall, since their options differ between the "
            f"designs: {listed(analysis.not_pooled)}."
        )
    reasons = [key for key in _REASONS if key != "one_genre" or key in flow.left_out]

    def counts(group: Flow) -> Iterable[Row]:
        lost = [group.left_out.get(reason, 0) for reason in reasons]
        yield group.arrived, *lost, group.analysed, group.median_minutes

    def cells(group: Flow) -> Iterable[Row]:
        for factor, levels in group.cells.items():
            for level, count in levels.items():
                yield factor, level, count

    columns = [
        "Arrived",
        *(_REASONS[key].capitalize() for key in reasons),
        "Analysed",
        "Median minutes",
    ]
    tables = [
        by_group(
            "flow", "Participant flow and exclusions.", columns, analysis.flow, counts, digits=1
        ),
        by_group(
            "cells",
            "Analysed participants in each cell.",
            ["Factor", "Level", "N"],
            analysis.flow,
            cells,
            folded=True,
        ),
    ]
    return Section("Participants", [table for table in tables if table.rows], findings)


def _group_differences(analysis: StudyAnalysis) -> Section:
    rows: list[Row] = []
    found = []
    for difference in analysis.group_differences:
        p = difference.p_adjusted
        rows.append((difference.step, difference.measure, *omnibus_row(difference.test), as_p(p)))
        if p is not None and p < LEVEL:
            found.append(f"{difference.measure} ({difference.step})")
    if found:
        finding = f"The groups differ in {listed(found)}."
    else:
        finding = "The groups were not shown to differ, nor tested for sameness."
    columns = ["Step", "Measure", *OMNIBUS_COLUMNS, "Holm p"]
    table = Table(
        "groups", "Whether the groups differ, by one value for each person.", columns, rows
    )
    return Section("Between groups", [table], [finding])


def _tallies(step: str, groups: Mapping[str, list[Tally]]) -> Table:
    def rows(tallies: list[Tally]) -> Iterable[Row]:
        for each in tallies:
            counts = "; ".join(f"{label}: {count:,}" for label, count in each.counts.items())
            yield (
                f"{each.wording} ({each.question})",
                each.answered,
                each.missing,
                each.median,
                counts,
            )

    columns = ["Question", "Answered", "Missing", "Median", "Answers"]
    return by_group(
        step,
        f"The questionnaire “{step}”.",
        columns,
        groups,
        rows,
        digits=1,
        note="Free text is in the export only.",
    )

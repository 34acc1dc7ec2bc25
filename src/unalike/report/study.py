"""A study's report."""

from collections.abc import Iterable, Mapping

from unalike.analysis.contrasts import LEVEL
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
from unalike.study.results.analyses import Flow, StudyAnalysis
from unalike.study.results.step_analyses import Tally

_REASONS = {
    "no_consent": "did not consent",
    "unfit_device": "had too small a screen",
    "unfinished": "did not finish",
    "failed_checks": "failed attention checks",
    "one_genre": "liked mostly one genre",
}


def study_report(analysis: StudyAnalysis) -> Document:
    sections, questionnaires = [_participants(analysis)], []
    for name, step in analysis.steps.items():
        groups, earlier = step.groups, len(sections)
        if step.type == "choice":
            sections.append(choice_step_section(name, groups))
        elif step.type == "magnitude":
            metrics = metrics_section(name, mapped(groups, lambda each: each.against_metrics))
            # A metric's scale depends on the catalog, so studies are not drawn pooled.
            apart = len(groups) > 1 and len(analysis.designs) > 1 and not analysis.split
            drawn = (
                {f"{g}: ": own for g, own in list(groups.items())[:-1]}
                if apart
                else {"": last(groups)}
            )
            metrics.blocks += [
                alpha_figure(name, label, own) for label, own in drawn.items() if own.curves
            ]
            sections += [
                magnitude_section(name, groups),
                noticing_section(name, mapped(groups, lambda each: each.noticing)),
                metrics,
            ]
        elif step.type == "rating":
            sections.append(rating_step_section(name, groups))
        elif step.type == "rounds":
            sections.append(rounds_section(name, groups))
        elif any(groups.values()):
            questionnaires.append(_tallies(name, groups))
        for section in sections[earlier:] if name != step.type else ():
            section.title += f": {name}"
            section.findings = [f"({name}) {finding}" for finding in section.findings]
    if analysis.group_differences:
        sections.append(_group_differences(analysis))
    if questionnaires:
        sections.append(Section("Questionnaires", list(questionnaires)))
    sections.append(method_section(analysis.resamples, analysis.seed))
    return Document(analysis.title, sections, SIMULATED * analysis.simulated)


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
    flow, who = (
        last(analysis.flow),
        "simulated participant" if analysis.simulated else "participant",
    )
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

    def counts(own: Flow) -> Iterable[Row]:
        yield (
            own.arrived,
            *(own.left_out.get(key, 0) for key in reasons),
            own.analysed,
            own.median_minutes,
        )

    def cells(own: Flow) -> Iterable[Row]:
        return ((factor, *cell) for factor, levels in own.cells.items() for cell in levels.items())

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
    tests = analysis.group_differences
    rows: list[Row] = [(d.step, d.measure, *omnibus_row(d.test), as_p(d.p_adjusted)) for d in tests]
    found = [
        f"{d.measure} ({d.step})"
        for d in tests
        if d.p_adjusted is not None and d.p_adjusted < LEVEL
    ]
    finding = (
        f"The groups differ in {listed(found)}."
        if found
        else "The groups were not shown to differ, nor tested for sameness."
    )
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

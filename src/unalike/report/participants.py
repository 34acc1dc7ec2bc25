"""The section on who took part, and who is analysed."""

from collections.abc import Iterable

from unalike.errors import counted
from unalike.report.document import Row, Section, Table, by_group, last, listed
from unalike.report.flow import Stage, flow_figure
from unalike.study.results.analyses import OVERALL, Flow, StudyAnalysis

_LEAVING = {
    "no_consent": "did not consent",
    "unfit_device": "had too small a screen",
    "screened_out": "were screened out",
    "unfinished": "did not finish",
}
_EXCLUSIONS = {"failed_checks": "failed attention checks", "one_genre": "liked mostly one genre"}
REASONS = _LEAVING | _EXCLUSIONS


def losses_said(flow: Flow) -> str:
    losses = [
        f"{flow.left_out[key]:,} {why}" for key, why in REASONS.items() if key in flow.left_out
    ]
    return listed(losses) if losses else ""


def participants_section(analysis: StudyAnalysis) -> Section:
    flow = last(analysis.flow)
    groups = {label: each.analysed for label, each in analysis.flow.items() if label != OVERALL}
    figure = flow_figure("The flow of participants.", _stages(flow), groups)
    tables = [table for table in _tables(analysis) if table.rows]
    return Section("Participants", [figure, *tables], _findings(analysis))


def _stages(flow: Flow) -> list[Stage]:
    def lost(reasons: dict[str, str]) -> dict[str, int]:
        return {why: flow.left_out[key] for key, why in reasons.items() if key in flow.left_out}

    excluded = lost(_EXCLUSIONS)
    return [
        Stage("Opened the link", flow.arrived, lost(_LEAVING)),
        Stage("Finished", flow.analysed + sum(excluded.values()), excluded),
        Stage("Analysed", flow.analysed),
    ]


def _findings(analysis: StudyAnalysis) -> list[str]:
    flow = last(analysis.flow)
    who = "simulated participant" if analysis.simulated else "participant"
    said = f"{flow.analysed:,} of {counted(flow.arrived, who)} are analysed"
    findings = [f"{said}: {losses_said(flow)}." if flow.left_out else f"{said}."]
    if not flow.analysed:
        findings.append(
            "Nothing can be computed until somebody has finished and passed the checks."
        )
    if len(analysis.designs) > 1:
        findings.append(
            f"They took {len(analysis.designs)} different studies or designs. The tables give each "
            "apart; the rows marked Overall, and these findings, pool them. Two options are "
            "compared only among people who were offered both."
        )
    if analysis.not_pooled:
        findings.append(
            "These questions are left out of Overall, since their wording or options differ "
            f"between the designs: {listed(analysis.not_pooled)}."
        )
    if analysis.reworded:
        findings[-1] += (
            " If one is a translation, or means the same, name it in study.toml, as in "
            f'same_questions = ["{analysis.reworded[0]}"].'
        )
    if analysis.declared_same:
        findings.append(
            "These questions are pooled though their wording differs, since study.toml declares "
            f"them the same: {listed(analysis.declared_same)}."
        )
    return findings


def _tables(analysis: StudyAnalysis) -> list[Table]:
    flow = last(analysis.flow)
    reasons = [
        key for key in REASONS if key not in ("one_genre", "screened_out") or key in flow.left_out
    ]

    def counts(group: Flow) -> Iterable[Row]:
        lost = [group.left_out.get(reason, 0) for reason in reasons]
        yield group.arrived, *lost, group.analysed, group.median_minutes

    def cells(group: Flow) -> Iterable[Row]:
        for factor, levels in group.cells.items():
            for level, count in levels.items():
                yield factor, level, count

    lost = [REASONS[key].capitalize() for key in reasons]
    return [
        by_group(
            "flow",
            "Participant flow and exclusions.",
            ["Arrived", *lost, "Analysed", "Median minutes"],
            analysis.flow,
            counts,
            digits=1,
        ),
        by_group(
            "cells",
            "Analysed participants in each cell.",
            ["Factor", "Level", "N"],
            analysis.flow,
            cells,
            folded=True,
        ),
        Table(
            "checks",
            "The attention checks, among all who reached them.",
            ["Step", "Check", "Answered", "Failed"],
            [(each.step, each.question, each.answered, each.failed) for each in analysis.checks],
            folded=True,
        ),
    ]

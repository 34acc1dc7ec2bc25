"""The section on who took part and who was analysed."""

from collections.abc import Iterable

from unalike.errors import counted
from unalike.report.document import Row, Section, Table, by_group, pooled, without_empty_tables
from unalike.report.flow import Stage, flow_figure
from unalike.report.wording import listed, was
from unalike.study.results.analyses import OVERALL, Flow, StudyAnalysis

# Each verb is the same in the singular and the plural.
_LEAVING = {
    "no_consent": "did not consent",
    "unfit_device": "had too small a screen",
    "screened_out": "did not pass the screener",
    "unfinished": "did not finish",
}
_EXCLUSIONS = {"failed_checks": "failed attention checks", "one_genre": "liked mostly one genre"}
_REASONS = _LEAVING | _EXCLUSIONS
_ONLY_IF_ANY = ("one_genre", "screened_out")


def participants_section(analysis: StudyAnalysis) -> Section:
    flow = pooled(analysis.flow)
    findings = [flow_said(analysis), *_pooling_said(analysis)]
    if not flow.analysed:
        findings.append(
            "Nothing can be computed until somebody has finished and passed the checks."
        )
    if not flow.arrived:
        return Section("Participants", findings=findings)
    figure = flow_figure("The flow of participants.", _stages(flow), group_sizes(analysis))
    return Section("Participants", without_empty_tables([figure, *_tables(analysis)]), findings)


def group_sizes(analysis: StudyAnalysis) -> dict[str, int]:
    return {label: each.analysed for label, each in analysis.flow.items() if label != OVERALL}


def flow_said(analysis: StudyAnalysis) -> str:
    """Say how many participants arrived, how many were analysed, and why the others were not."""
    flow = pooled(analysis.flow)
    if not flow.arrived:
        return "Nobody has opened the study."
    who = counted(flow.arrived, "simulated participant" if analysis.simulated else "participant")
    said = f"{who} opened the study, and {flow.analysed:,} {was(flow.analysed)} analysed."
    if losses := [f"{count:,} {why}" for why, count in _lost(flow, _REASONS).items()]:
        said += f" Of those who opened it, {listed(losses)}."
    return said


def _lost(flow: Flow, reasons: dict[str, str]) -> dict[str, int]:
    return {why: flow.left_out[key] for key, why in reasons.items() if key in flow.left_out}


def _stages(flow: Flow) -> list[Stage]:
    excluded = _lost(flow, _EXCLUSIONS)
    return [
        Stage("Opened the link", flow.arrived, _lost(flow, _LEAVING)),
        Stage("Finished", flow.analysed + sum(excluded.values()), excluded),
        Stage("Analysed", flow.analysed),
    ]


def _pooling_said(analysis: StudyAnalysis) -> list[str]:
    findings = []
    if len(analysis.designs) > 1:
        findings.append(
            f"The participants took {len(analysis.designs)} different studies or versions of a "
            "study. The tables show each separately, while these findings and the rows marked "
            "Overall pool them. Two options are compared only among participants who were offered "
            "both."
        )
    if analysis.not_pooled:
        findings.append(
            "These questions are left out of Overall, because their wording or options differ "
            f"between the designs: {listed(analysis.not_pooled)}."
        )
    if analysis.reworded:
        findings[-1] += (
            " To pool a question that was only translated or reworded, name it in study.toml, as "
            f'in same_questions = ["{analysis.reworded[0]}"].'
        )
    if analysis.declared_same:
        findings.append(
            "These questions are pooled though their wording differs, since study.toml declares "
            f"them the same: {listed(analysis.declared_same)}."
        )
    return findings


def _tables(analysis: StudyAnalysis) -> list[Table]:
    left_out = pooled(analysis.flow).left_out
    reasons = [key for key in _REASONS if key not in _ONLY_IF_ANY or key in left_out]

    def counts(group: Flow) -> Iterable[Row]:
        lost = [group.left_out.get(reason, 0) for reason in reasons]
        yield group.arrived, *lost, group.analysed, group.median_minutes

    def cells(group: Flow) -> Iterable[Row]:
        for factor, levels in group.cells.items():
            for level, count in levels.items():
                yield factor, level, count

    lost = [_REASONS[key].capitalize() for key in reasons]
    return [
        by_group(
            "flow",
            "Participant flow and exclusions.",
            ["Opened the link", *lost, "Analysed", "Median minutes"],
            analysis.flow,
            counts,
            digits=1,
        ),
        by_group(
            "cells",
            "The number of analysed participants at each level of each factor.",
            ["Factor", "Level", "N"],
            analysis.flow,
            cells,
            folded=True,
        ),
        Table(
            "checks",
            "Results of the attention checks, among all participants who reached them.",
            ["Step", "Check", "Answered", "Failed"],
            [(each.step, each.question, each.answered, each.failed) for each in analysis.checks],
            folded=True,
        ),
    ]

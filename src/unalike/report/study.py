"""A study's report."""

from collections.abc import Mapping
from typing import Any

from unalike import __version__
from unalike.analysis.magnitude import Magnitude
from unalike.errors import counted
from unalike.report.agreement import metrics_section
from unalike.report.between_groups import groups_section
from unalike.report.choices import choice_step_section
from unalike.report.document import (
    NOBODY,
    SIMULATED,
    Document,
    Section,
    Table,
    last,
    listed,
    mapped,
)
from unalike.report.magnitude import alpha_figure, magnitude_section
from unalike.report.methods import PAST, exclusions_said, procedure_said, tests_said
from unalike.report.noticing import noticing_section
from unalike.report.outcomes import picks_section, rated_section
from unalike.report.participants import losses_said, participants_section
from unalike.report.reliability import reliability_section
from unalike.report.significance import method_section
from unalike.report.tallies import tally_table
from unalike.study.results.analyses import OVERALL, StudyAnalysis
from unalike.study.steps.judgments import Chosen, Positioned, Rated, Tallied


def study_report(analysis: StudyAnalysis) -> Document:
    sections = [participants_section(analysis)]
    counts = Section("Questionnaires and other answers")
    for name, step in analysis.steps.items():
        if step.kind != Tallied.kind:
            sections += _step_sections(name, analysis)
        elif any(step.groups.values()):
            counts.blocks.append(tally_table(name, f"The answers in “{name}”.", step.groups))
    if analysis.reliabilities:
        sections.append(reliability_section(analysis.reliabilities))
    if analysis.group_differences:
        sections.append(groups_section(analysis.group_differences))
    if analysis.export_only:
        counts.blocks.append(_export_only(analysis.export_only))
    if counts.blocks:
        sections.append(counts)
    method = method_section(analysis.resamples, analysis.seed)
    method.blocks[:0] = _methods_paragraphs(analysis)
    banner = "" if any(flow.arrived for flow in analysis.flow.values()) else NOBODY
    return Document(
        analysis.title, [*sections, method], SIMULATED if analysis.simulated else banner
    )


def _step_sections(name: str, analysis: StudyAnalysis) -> list[Section]:
    step = analysis.steps[name]
    tags = [] if name == step.kind else [name]  # There may be several of one kind.
    if OVERALL in step.groups:
        # A metric's scale depends on the catalog, so studies are not drawn pooled.
        draw_apart = len(step.groups) > 1 and len(analysis.designs) > 1 and not analysis.split
        return _tagged(_sections_of(step.kind, name, step.groups, draw_apart), tags)
    return [
        section
        for label, group in step.groups.items()
        for section in _tagged(_sections_of(step.kind, name, {label: group}, False), [*tags, label])
    ]


def _tagged(sections: list[Section], tags: list[str]) -> list[Section]:
    tag = ", ".join(tags)
    for section in sections if tags else ():
        section.title += f": {tag}"
        section.findings = [f"({tag}) {finding}" for finding in section.findings]
        section.leading = [f"({tag}) {finding}" for finding in section.leading]
    return sections


def _sections_of(
    kind: str, name: str, groups: Mapping[str, Any], draw_apart: bool
) -> list[Section]:
    if kind == Positioned.kind:
        return _position_sections(name, groups, draw_apart)
    if kind == Chosen.kind:
        return [choice_step_section(name, groups)]
    return [(rated_section if kind == Rated.kind else picks_section)(name, groups)]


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


def _export_only(questions: Mapping[str, list[str]]) -> Table:
    return Table(
        "export only",
        "Recorded, but in the export only.",
        ["Step", "Questions"],
        [(step, ", ".join(ids)) for step, ids in questions.items()],
        note="`unalike study export` writes them, with a codebook.",
    )


def _methods_paragraphs(analysis: StudyAnalysis) -> list[str]:
    flow = last(analysis.flow)
    who = counted(flow.arrived, "simulated participant" if analysis.simulated else "participant")
    sample = f"Sample. The study was run with unalike {__version__}. Of the {who} who opened it, "
    sample += (
        f"{losses_said(flow)}, which left " if flow.left_out else "none was left out, leaving "
    )
    sample += f"{flow.analysed:,} for analysis."
    if flow.median_minutes is not None:
        sample += f" These took a median of {flow.median_minutes:.1f} minutes."
    if groups := [
        f"{each.analysed:,} in “{n}”" for n, each in analysis.flow.items() if n != OVERALL
    ]:
        sample += f" There were {listed(groups)}."
    if analysis.exclude_one_genre:
        sample += (
            " People with 4 or more ticks, three quarters of them in one genre, were excluded."
        )
    paragraphs = [sample]
    for design, protocol in analysis.protocols.items():
        of = f" (design {design})" if len(analysis.protocols) > 1 else ""
        paragraphs += [
            f"Procedure{of}. {procedure_said(protocol, PAST)} {exclusions_said(protocol, PAST)}",
            f"Analysis{of}. {tests_said(protocol, analysis.margins, bool(groups), PAST)}",
        ]
    return paragraphs

"""The report on a study's results."""

from collections.abc import Mapping
from typing import Any

from unalike import __version__
from unalike.analysis.magnitude import Magnitude
from unalike.report import statistical_notes
from unalike.report.agreement import metrics_section
from unalike.report.between_groups import groups_section
from unalike.report.choices import choice_step_section
from unalike.report.document import NOBODY, SIMULATED, Document, Section, Table, mapped, pooled
from unalike.report.magnitude import alpha_figure, magnitude_section
from unalike.report.methods import PAST, design_said
from unalike.report.noticing import noticing_section
from unalike.report.outcomes import picks_section, rated_section
from unalike.report.participants import flow_said, group_sizes, participants_section
from unalike.report.reliability import reliability_section
from unalike.report.tallies import tally_tables
from unalike.report.wording import listed, quoted
from unalike.study.results.analyses import OVERALL, StudyAnalysis
from unalike.study.steps.judgments import Chosen, Picked, Positioned, Rated, Tallied


def study_report(analysis: StudyAnalysis) -> Document:
    flow = pooled(analysis.flow)
    sections = [participants_section(analysis)]
    if flow.analysed:
        sections += [*_result_sections(analysis), _method_section(analysis), _notes(analysis)]
    banner = "" if flow.arrived else NOBODY
    return Document(analysis.title, sections, SIMULATED if analysis.simulated else banner)


def _result_sections(analysis: StudyAnalysis) -> list[Section]:
    sections = []
    counts = Section("Questionnaires and other answers")
    for name, step in analysis.steps.items():
        if step.kind == Tallied.kind:
            counts.blocks += tally_tables(name, step.groups)
        else:
            sections += _step_sections(name, analysis)
    if analysis.reliabilities:
        sections.append(reliability_section(analysis.reliabilities))
    if analysis.group_differences:
        sections.append(groups_section(analysis.group_differences))
    if analysis.export_only:
        counts.blocks.append(_export_only(analysis.export_only))
    return [*sections, counts]


def _step_sections(name: str, analysis: StudyAnalysis) -> list[Section]:
    step = analysis.steps[name]
    tags = [] if name == step.kind else [name]  # A study may have several steps of one kind.
    if OVERALL in step.groups:
        # A metric's scale depends on the catalog, so each study gets its own curves.
        draw_apart = len(step.groups) > 1 and len(analysis.designs) > 1 and not analysis.split
        return _tagged(_sections_of(step.kind, name, step.groups, draw_apart), tags)
    return [
        section
        for label, group in step.groups.items()
        for section in _tagged(_sections_of(step.kind, name, {label: group}, False), [*tags, label])
    ]


def _tagged(sections: list[Section], tags: list[str]) -> list[Section]:
    if tags:
        for section in sections:
            section.title += f": {', '.join(tags)}"
    return sections


def _sections_of(
    kind: str, name: str, groups: Mapping[str, Any], draw_apart: bool
) -> list[Section]:
    if kind == Positioned.kind:
        return _position_sections(name, groups, draw_apart)
    if kind == Chosen.kind:
        return [choice_step_section(name, groups)]
    if kind == Rated.kind:
        return [rated_section(name, groups)]
    return [picks_section(name, groups)]


def _position_sections(
    name: str, groups: Mapping[str, Magnitude], draw_apart: bool
) -> list[Section]:
    metrics = metrics_section(name, mapped(groups, lambda group: group.against_metrics))
    drawn = {"": pooled(groups)}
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
        "Questions that were recorded, but that this report does not analyse.",
        ["Step", "Questions"],
        [(step, ", ".join(ids)) for step, ids in questions.items()],
        note="“unalike study export” writes their answers, with a codebook.",
    )


def _method_section(analysis: StudyAnalysis) -> Section:
    section = Section("Method", [_sample_said(analysis)])
    is_grouped = bool(group_sizes(analysis))
    for design, protocol in analysis.protocols.items():
        if len(analysis.protocols) > 1:
            section.blocks.append(f"The following paragraphs describe the design {design}.")
        section.blocks += design_said(protocol, analysis.margins, is_grouped, PAST)
    return section


def _sample_said(analysis: StudyAnalysis) -> str:
    said = ["Sample.", flow_said(analysis)]
    if analysis.exclude_one_genre:
        said.append(
            "Participants were excluded for liking mostly one genre if they ticked at least 4 "
            "items and at least three quarters of those were in one genre."
        )
    if sizes := [f"{size:,} in {quoted(name)}" for name, size in group_sizes(analysis).items()]:
        said.append(f"The analysis included {listed(sizes)}.")
    if (minutes := pooled(analysis.flow).median_minutes) is not None:
        said.append(f"The median time to finish was {minutes:.1f} minutes.")
    # The version that collected the answers is not stored, and may be an earlier one.
    return " ".join([*said, f"The answers were analysed with unalike {__version__}."])


def _notes(analysis: StudyAnalysis) -> Section:
    kinds = {step.kind for step in analysis.steps.values()}
    applies = {
        statistical_notes.SHARED_LISTS: kinds & {Chosen.kind, Positioned.kind},
        statistical_notes.RATINGS: kinds & {Rated.kind, Picked.kind},
        statistical_notes.GROUPS: group_sizes(analysis),
    }
    notes = [note for note, reason in applies.items() if reason]
    return statistical_notes.notes_section(analysis.resamples, analysis.seed, *notes)

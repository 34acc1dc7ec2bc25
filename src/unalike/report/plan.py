"""The report on a study's plan, for a pre-registration."""

from unalike import __version__
from unalike.errors import counted
from unalike.report.document import Document, Figure, Section
from unalike.report.flow import Stage, flow_figure
from unalike.report.methods import FUTURE, design_said
from unalike.report.power import power_section
from unalike.report.wording import listed, percent
from unalike.study.plan import StudyPlan

_BANNER = "This plan uses no real answers. Its power figures come from simulated participants."
_GROUPS_NOT_SIMULATED = "Interactions with a between-subjects factor are not simulated."


def plan_report(plan: StudyPlan) -> Document:
    design = design_said(plan.protocol, plan.margins, bool(plan.groups), FUTURE)
    sections = [
        Section("Sample and methods", [_expected_flow(plan)], [_sample_said(plan), *design])
    ]
    if plan.power:
        sections.append(power_section(plan.power))
        if plan.groups:
            sections[-1].findings.append(_GROUPS_NOT_SIMULATED)
    return Document(f"Plan: {plan.title}", sections, _BANNER, heading="Pre-registration")


def _sample_said(plan: StudyPlan) -> str:
    losses = [f"{percent(plan.dropout)} drop out"]
    if plan.failed_checks:
        losses.append(f"{percent(plan.failed_checks)} of the rest fail the attention checks")
    screened = ", not counting those who are screened out" if plan.protocol.screeners else ""
    return (
        f"Sample. We will recruit {counted(plan.recruited, 'participant')}{screened}. If "
        f"{listed(losses)}, about {plan.analysed:,} will be analysed. The study will be run with "
        f"unalike {__version__}. Its design has the id {plan.design}, which changes with any edit "
        "to the design or its catalog."
    )


def _expected_flow(plan: StudyPlan) -> Figure:
    excluded = plan.finished - plan.analysed
    failing = {"will fail attention checks": excluded} if excluded else {}
    stages = [
        Stage("Recruited", plan.recruited, {"will not finish": plan.recruited - plan.finished}),
        Stage("Finished", plan.finished, failing),
        Stage("Analysed", plan.analysed),
    ]
    each, spare = divmod(plan.analysed, len(plan.groups) or 1)
    groups = {name: each + (place < spare) for place, name in enumerate(plan.groups)}
    return flow_figure("The expected flow of participants.", stages, groups)

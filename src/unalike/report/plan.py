"""A study's plan, for a pre-registration."""

from unalike import __version__
from unalike.report.document import Document, Figure, Section, listed
from unalike.report.flow import Stage, flow_figure
from unalike.report.methods import FUTURE, exclusions_said, procedure_said, tests_said
from unalike.report.power import power_report
from unalike.study.plan import StudyPlan

_BANNER = "A plan: it uses no answers. The power figures come from simulated participants."
_GROUPS_NOT_SIMULATED = "These figures cover no interaction with a factor between people."


def plan_report(plan: StudyPlan) -> Document:
    protocol = plan.protocol
    paragraphs = [
        f"Sample. {_sample_said(plan)}",
        f"Procedure. {procedure_said(protocol, FUTURE)} {exclusions_said(protocol, FUTURE)}",
        f"Analysis. {tests_said(protocol, plan.margins, bool(plan.groups), FUTURE)}",
    ]
    sections = [Section("Expected participants", [_expected_flow(plan)], paragraphs)]
    if plan.power:
        sections += power_report(plan.power).sections
        if plan.groups:
            sections[-1].findings.append(_GROUPS_NOT_SIMULATED)
    return Document(f"Plan: {plan.title}", sections, _BANNER, heading="Method")


def _sample_said(plan: StudyPlan) -> str:
    losses = [f"{plan.dropout:.0%} leave midway"]
    if plan.failed_checks:
        losses.append(f"{plan.failed_checks:.0%} of the rest fail the attention checks")
    who = "people who pass the screener" if plan.protocol.screeners else "people"
    return (
        f"We will recruit {plan.recruited:,} {who}. If {listed(losses)}, about "
        f"{plan.analysed:,} will be analysed. The study will be run with unalike {__version__}, "
        f"and its design has the id {plan.design}, which changes with any edit to the design or "
        "its catalog."
    )


def _expected_flow(plan: StudyPlan) -> Figure:
    excluded = plan.finished - plan.analysed
    stages = [
        Stage("Recruited", plan.recruited, {"will not finish": plan.recruited - plan.finished}),
        Stage(
            "Finish", plan.finished, {"will fail attention checks": excluded} if excluded else {}
        ),
        Stage("Analysed", plan.analysed),
    ]
    each, spare = divmod(plan.analysed, len(plan.groups) or 1)
    groups = {name: each + (place < spare) for place, name in enumerate(plan.groups)}
    return flow_figure("The expected flow of participants.", stages, groups)

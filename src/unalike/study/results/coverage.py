"""Lists the questions that no analysis covers: attention checks, and those in the export only."""

from dataclasses import dataclass

import polars as pl

from unalike.study.results.cohort import Cohort


@dataclass(frozen=True)
class Check:
    step: str
    question: str
    answered: int
    failed: int


def attention_checks(cohort: Cohort) -> list[Check]:
    """Counts the answers to each check, including those of participants who are excluded."""
    answers = cohort.answers.drop_nulls("passed")
    counts = answers.group_by("step", "question", maintain_order=True).agg(
        pl.len(), (~pl.col("passed")).sum()
    )
    return [Check(*row) for row in counts.rows()]


def export_only(cohort: Cohort) -> dict[str, list[str]]:
    """By step, the questions in the codebook or the answers that the report does not analyse."""
    recorded = [(line["step"], line["question"]) for line in cohort.codebook]
    recorded += cohort.answers.select("step", "question").unique(maintain_order=True).rows()
    reported = {(check.step, check.question) for check in attention_checks(cohort)}
    for design in cohort.taken_by(cohort.people):
        for step in design.steps:
            for judgment in step.judgments():
                versions = list(design.versions(step, judgment))
                texts = {asked.id for asked in judgment.asked() if asked.kind == "text"}
                ids = {*judgment.question_ids(), *(each.asked.id for each in versions)} - texts
                reported |= {(step.id, question) for question in ids}
    left: dict[str, list[str]] = {}
    for step_id, question in dict.fromkeys(recorded):
        if (step_id, question) not in reported:
            left.setdefault(step_id, []).append(question)
    return left

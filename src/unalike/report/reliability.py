"""The section on the reliability of multi-item scales."""

from collections.abc import Sequence

from unalike.report.document import Row, Section, Table
from unalike.report.wording import quoted, with_interval
from unalike.study.results.analyses import OVERALL
from unalike.study.results.reliability import Reliability


def reliability_section(reliabilities: Sequence[Reliability]) -> Section:
    pooled = {(each.step, each.score) for each in reliabilities if each.group == OVERALL}
    findings = [
        _said(each)
        for each in reliabilities
        if each.group == OVERALL or (each.step, each.score) not in pooled
    ]
    rows: list[Row] = [
        (each.group, each.step, each.score, each.wording, each.n, each.alpha)
        for each in reliabilities
    ]
    columns = ["Group", "Step", "Score", "Definition", "Complete cases", "Cronbach's alpha"]
    caption = "The reliability of each score. Any brackets hold Feldt's 95% confidence interval."
    return Section("Reliability of the scores", [Table("scores", caption, columns, rows)], findings)


def _said(reliability: Reliability) -> str:
    score = f"{quoted(reliability.score)} in the step {quoted(reliability.step)}"
    if reliability.group != OVERALL:
        score += f" ({reliability.group})"
    if reliability.alpha.value is None:
        return f"The reliability of {score} is unknown. {reliability.alpha.note}"
    said = f"Cronbach's alpha is {with_interval(reliability.alpha)} for {score}."
    if reliability.opposed:
        said += (
            f" Its other items correlate negatively with {quoted(*reliability.opposed)}, so check "
            "the score's `reversed` setting."
        )
    return said

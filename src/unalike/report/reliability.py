"""The section on the scores of multi-item scales."""

from collections.abc import Sequence

from unalike.report.document import Row, Section, Table, listed, written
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
    columns = ["Group", "Step", "Score", "Is", "Complete", "Cronbach's alpha"]
    caption = "The reliability of each score, with Feldt's 95% interval."
    return Section("Scores", [Table("scores", caption, columns, rows)], findings)


def _said(reliability: Reliability) -> str:
    group = "" if reliability.group == OVERALL else f", {reliability.group}"
    score = f"The score “{reliability.score}” ({reliability.step}{group})"
    if reliability.alpha.value is None:
        return f"{score} has no reliability. {reliability.alpha.note}"
    said = f"{score} has a Cronbach's alpha of {written(reliability.alpha)}."
    if reliability.opposed:
        said += f" Its other items run against {listed(reliability.opposed)}: check `reversed`."
    return said

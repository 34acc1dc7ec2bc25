"""The section on how groups of people differ."""

from collections.abc import Sequence

from unalike.analysis.contrasts import LEVEL
from unalike.errors import counted
from unalike.report.document import Row, Section, Table, as_p, listed, p_said, written
from unalike.report.significance import OMNIBUS_COLUMNS, omnibus_row
from unalike.study.results.analyses import GroupDifference


def groups_section(differences: Sequence[GroupDifference]) -> Section:
    rows: list[Row] = []
    findings = []
    undecided = []
    for each in differences:
        p = each.p_adjusted
        values = "; ".join(
            f"{written(value)} for “{name}”" for name, value in each.by_group.items()
        )
        summary = f"{each.summary[0].upper()}{each.summary[1:]}: {values}"
        rows.append((each.step, each.measure, *omnibus_row(each.test), as_p(p), summary))
        if p is not None and p < LEVEL:
            findings.append(
                f"The groups differ in {each.measure} ({each.step}), Holm {p_said(p)}. {summary}."
            )
        else:
            undecided.append(f"{each.measure} ({each.step})")
    if undecided:
        which = listed(undecided) if len(undecided) <= 3 else ""
        which = which or f"{counted(len(undecided), 'other measure')} of the table “Between groups”"
        findings.append(
            f"No difference between the groups was shown in {which}, nor was sameness tested."
        )
    columns = ["Step", "Measure", *OMNIBUS_COLUMNS, "Holm p", "By group"]
    caption = "Between groups: whether they differ, by one value for each person."
    note = "The findings rest on Holm's p. Ratings and picks are compared in their mixed models."
    return Section("Between groups", [Table("groups", caption, columns, rows, note)], findings)

"""The section on how groups of participants differ."""

from collections.abc import Sequence

from unalike.analysis.contrasts import LEVEL
from unalike.report.document import Row, Section, Table
from unalike.report.significance import OMNIBUS_COLUMNS, omnibus_row
from unalike.report.wording import as_p, as_share, holm_said, listed, quoted, with_details, written
from unalike.study.results.analyses import GroupDifference

_MOST_NAMED = 3
_CONCORDANCE = "concordance with alpha"  # Its mean is a share, unlike the mean of a question.


def groups_section(differences: Sequence[GroupDifference]) -> Section:
    findings = []
    undecided = []
    for each in differences:
        measure = f"{quoted(each.measure)} in the step {quoted(each.step)}"
        if each.p_adjusted is not None and each.p_adjusted < LEVEL:
            values = (f"{written(value)} for {quoted(name)}" for name, value in _by_group(each))
            findings.append(
                with_details(
                    f"The groups differ in {measure} ({holm_said(each.p_adjusted)}).",
                    f"The {each.summary} is {listed(values)}.",
                )
            )
        else:
            undecided.append(measure)
    if undecided:
        which = listed(undecided)
        if len(undecided) > _MOST_NAMED:
            other = "other " if findings else ""
            which = f"any of the {len(undecided)} {other}measures"
        findings.append(
            f"No significant difference between the groups was found for {which}. Equivalence was "
            "not tested."
        )
    return Section(
        "Between groups", [_tests_table(differences), _values_table(differences)], findings
    )


def _by_group(difference: GroupDifference) -> list[tuple[str, float]]:
    is_share = difference.summary.startswith("share") or difference.measure == _CONCORDANCE
    return [
        (name, as_share(value) if is_share else value)
        for name, value in difference.by_group.items()
    ]


def _tests_table(differences: Sequence[GroupDifference]) -> Table:
    return Table(
        "groups",
        "Tests of differences between the groups, with one value for each participant.",
        ["Step", "Measure", *OMNIBUS_COLUMNS, "Holm p"],
        [
            (each.step, each.measure, *omnibus_row(each.test), as_p(each.p_adjusted))
            for each in differences
        ],
        "The findings use the Holm-adjusted p. Ratings of lists are compared in mixed models "
        "instead.",
    )


def _values_table(differences: Sequence[GroupDifference]) -> Table:
    groups = list(dict.fromkeys(name for each in differences for name in each.by_group))
    rows: list[Row] = [
        (each.step, each.measure, each.summary, *map(dict(_by_group(each)).get, groups))
        for each in differences
    ]
    caption = "Each group's value on the measures of the previous table."
    return Table("group values", caption, ["Step", "Measure", "Statistic", *groups], rows)

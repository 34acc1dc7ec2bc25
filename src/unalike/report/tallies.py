"""The tables of answers that are counted and not tested."""

from collections.abc import Iterable, Mapping

from unalike.report.document import Block, Row, Table, by_group, without_empty_tables
from unalike.report.wording import Count, quoted
from unalike.study.results.tallies import Tally


def tally_tables(step: str, groups: Mapping[str, list[Tally]]) -> list[Block]:
    return without_empty_tables([_counts_table(step, groups), _summary_table(step, groups)])


def _counts_table(step: str, groups: Mapping[str, list[Tally]]) -> Table:
    """Give each answer option a row, and each group and condition a column."""
    counts: dict[tuple[str, str], dict[str, Count]] = {}
    for label, tallies in groups.items():
        for each in tallies:
            column = ", ".join(filter(None, [label if len(groups) > 1 else "", each.condition]))
            for option, count in each.counts.items():
                cells = counts.setdefault((f"{each.wording} ({each.question})", option), {})
                cells[column or "Count"] = Count.of(count, each.answered)
    columns = list(dict.fromkeys(column for cells in counts.values() for column in cells))
    return Table(
        f"{step} counts",
        f"How often each answer was given in the step {quoted(step)}.",
        ["Question", "Answer", *columns],
        [(*labels, *map(cells.get, columns)) for labels, cells in counts.items()],
        "Percentages exclude missing answers.",
    )


def _summary_table(step: str, groups: Mapping[str, list[Tally]]) -> Table:
    every = [each for tallies in groups.values() for each in tallies]
    fields = ["question", "condition", "answered", "missing", "median", "mean"]
    fields = [name for name in fields if any(getattr(each, name) is not None for each in every)]

    def rows(tallies: list[Tally]) -> Iterable[Row]:
        return ([getattr(each, name) for name in fields] for each in tallies)

    caption = f"Summary of the answers in the step {quoted(step)}."
    return by_group(step, caption, [name.capitalize() for name in fields], groups, rows)

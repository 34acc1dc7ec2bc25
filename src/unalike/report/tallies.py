"""The table of counted answers."""

from collections.abc import Iterable, Mapping

from unalike.report.document import Row, Table, by_group
from unalike.study.results.tallies import Tally


def tally_table(name: str, caption: str, groups: Mapping[str, list[Tally]]) -> Table:
    by_condition = any(each.condition for tallies in groups.values() for each in tallies)

    def rows(tallies: list[Tally]) -> Iterable[Row]:
        for each in tallies:
            counts = "; ".join(f"{label}: {count:,}" for label, count in each.counts.items())
            about = [each.condition] if by_condition else []
            question = f"{each.wording} ({each.question})"
            yield question, *about, each.answered, each.missing, each.median, each.mean, counts

    columns = ["Question", "Condition"] if by_condition else ["Question"]
    columns += ["Answered", "Missing", "Median", "Mean", "Answers"]
    return by_group(name, caption, columns, groups, rows)

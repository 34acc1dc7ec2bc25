"""A study's stored pages as tidy tables."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from unalike.errors import UnalikeError
from unalike.runtime.progress import notices
from unalike.study.design.scores import Score
from unalike.study.results.columns import COLUMNS
from unalike.study.results.page_tables import StoredPage, column_name, page_tables
from unalike.study.steps.base import Step
from unalike.study.visit.records import NOT_ASKED

__all__ = ["Results", "StoredPage", "tabulate"]


@dataclass
class Results:
    participants: pl.DataFrame  # Also a column for each factor.
    lists: pl.DataFrame  # Also a column for each metric.
    list_items: pl.DataFrame
    answers: pl.DataFrame
    designs: dict[str, dict[str, Any]]  # For each: its `design`, `codebook` and `catalog`.
    simulated: bool
    parse_step: Callable[[dict[str, Any]], Step]  # With the study's step types.
    scores: Mapping[str, Score] = field(default_factory=dict)
    same_questions: bool | Sequence[str] = False
    # For an export: further rows of the large tables, by table name, as Parquet files.
    packed: Mapping[str, list[bytes]] = field(default_factory=dict)

    def steps_of(self, design_id: str) -> list[Step]:
        """A design's steps. One whose type has since gone or changed is left out, with a notice."""
        steps = []
        for table in self.designs[design_id]["design"]["steps"]:
            try:
                steps.append(self.parse_step(table))
            except UnalikeError as error:
                notices.warning(
                    "The step %r of the design %s is in the export only, since it cannot be read "
                    "with today's step types. %s",
                    table["id"],
                    design_id,
                    error,
                )
        return steps

    def tables(self) -> dict[str, pl.DataFrame]:
        return {name: getattr(self, name) for name in COLUMNS} | {"codebook": self._codebook()}

    def _codebook(self) -> pl.DataFrame:
        further = {
            "participants": "The level of this factor that they were assigned",
            "lists": "The list's value under this metric",
        }
        rows: list[dict[str, str]] = [
            {
                "table": table,
                "column": name,
                "description": known[name][1] if name in known else further[table],
            }
            for table, known in COLUMNS.items()
            for name in getattr(self, table).columns
        ]
        for design, frozen in self.designs.items():
            for line in frozen["codebook"]:
                rows.append(
                    {
                        "table": "answers",
                        "column": "value",
                        "design": design,
                        "description": line["wording"],
                        **line,
                    }
                )
        names = ["table", "column", "design", "step", "question", "description", "values"]
        return pl.DataFrame(rows, dict.fromkeys(names, pl.String))


def tabulate(
    people: list[dict[str, Any]],
    pages: Iterable[StoredPage],
    designs: dict[str, dict[str, Any]],
    simulated: bool,
    parse_step: Callable[[dict[str, Any]], Step],
    with_items: bool = True,
) -> Results:
    """Each of `people` has the columns of `participants`, and their levels under `conditions`."""
    tables = page_tables(pages, with_items)
    by_person = tables.pop("pages").group_by("participant")
    steps_met = dict(by_person.agg(pl.col("step").unique()).rows())
    answered = dict(by_person.agg(pl.col("answered_at").count()).rows())
    not_asked = [
        row
        for person in people
        for row in _skipped_questions(
            person, designs[person["design"]], steps_met.get(person["participant"], [])
        )
    ]
    answers = [tables["answers"], pl.DataFrame(not_asked, _schema("answers"))]
    return Results(
        participants=_participants(people, answered),
        lists=tables["lists"].rechunk(),
        list_items=tables["list_items"].rechunk(),
        answers=pl.concat(answers),
        designs=designs,
        simulated=simulated,
        parse_step=parse_step,
    )


def _participants(people: list[dict[str, Any]], pages_answered: Mapping[str, int]) -> pl.DataFrame:
    schema = _schema("participants")
    rows = []
    for person in people:
        row = person | {"pages_answered": pages_answered.get(person["participant"], 0)}
        for factor, level in person["conditions"].items():
            column = column_name("participants", factor)
            row[column] = level
            schema[column] = pl.String
        rows.append(row)
    return pl.DataFrame(rows, schema)


def _skipped_questions(
    person: dict[str, Any], frozen: dict[str, Any], met: Collection[str]
) -> Iterator[dict[str, Any]]:
    """A "not asked" row for each question of a step that `show_if` hid from this person."""
    steps = frozen["design"]["steps"]
    reached = max((place for place, step in enumerate(steps) if step["id"] in met), default=0)
    passed = steps if person["status"] == "finished" else steps[:reached]
    skipped = {step["id"]: step["type"] for step in passed if step["id"] not in met}
    for line in frozen["codebook"]:
        if line["step"] in skipped:
            where = {"step": line["step"], "step_type": skipped[line["step"]]}
            what = {"question": line["question"], "missing": NOT_ASKED}
            yield {"participant": person["participant"]} | where | what


def _schema(table: str) -> dict[str, Any]:
    return {name: dtype for name, (dtype, _) in COLUMNS[table].items()}

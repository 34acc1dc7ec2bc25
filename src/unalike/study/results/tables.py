"""A study's stored pages as tidy tables."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from unalike.errors import UnalikeError
from unalike.runtime.progress import notices
from unalike.study.design.scores import Score
from unalike.study.results.columns import COLUMNS
from unalike.study.steps.base import Step
from unalike.study.visit.records import NOT_ASKED, Page
from unalike.study.visit.ties import tied_conditions, tied_slots


class StoredPage(NamedTuple):
    participant: str
    position: int
    step_type: str
    page: Page
    shown_at: datetime
    answered_at: datetime | None
    active_seconds: float | None


_BATCH = 1000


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
    packed: Mapping[str, list[bytes]] = field(default_factory=dict)  # More rows, for an export.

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
    """`people` have the columns of `participants`, and their levels under `conditions`."""
    parts = {name: [_frame(name, [])] for name in COLUMNS}
    steps_met = defaultdict[str, set[str]](set)
    answered = Counter[str]()
    remaining = iter(pages)
    while batch := list(islice(remaining, _BATCH)):  # Rows take far more memory than frames.
        rows = defaultdict(list)
        for stored in batch:
            steps_met[stored.participant].add(stored.page.step)
            answered[stored.participant] += stored.answered_at is not None
            for table, row in _rows_of(stored, with_items):
                rows[table].append(row)
        metrics = {
            n: None for stored in batch for shown in stored.page.lists for n in shown.metrics
        }
        for table, table_rows in rows.items():
            parts[table].append(_frame(table, table_rows, metrics if table == "lists" else None))
    everyone = []
    not_asked: list[dict[str, Any]] = []
    for person in people:
        name = person["participant"]
        row = person | {"pages_answered": answered[name]}
        everyone.append(_with_further("participants", row, person["conditions"]))
        not_asked += _skipped_questions(person, designs[person["design"]], steps_met[name])
    factors = {name: None for person in people for name in person["conditions"]}
    parts["participants"] = [_frame("participants", everyone, factors, pl.String)]
    parts["answers"].append(_frame("answers", not_asked))
    frames: dict[str, Any] = {
        name: pl.concat(batches, how="diagonal", rechunk=True) for name, batches in parts.items()
    }
    return Results(**frames, designs=designs, simulated=simulated, parse_step=parse_step)


def _skipped_questions(
    person: dict[str, Any], frozen: dict[str, Any], met: set[str]
) -> Iterator[dict[str, Any]]:
    """A row for each question of a step that the person was led past."""
    steps = frozen["design"]["steps"]
    reached = max((place for place, step in enumerate(steps) if step["id"] in met), default=0)
    passed = steps if person["status"] == "finished" else steps[:reached]
    skipped = {step["id"]: step["type"] for step in passed if step["id"] not in met}
    for line in frozen["codebook"]:
        if line["step"] in skipped:
            where = {"step": line["step"], "step_type": skipped[line["step"]]}
            what = {"question": line["question"], "missing": NOT_ASKED}
            yield {"participant": person["participant"]} | where | what


def _frame(
    table: str,
    rows: list[dict[str, Any]],
    further: Iterable[str] | None = None,
    kind: Any = pl.Float64,
) -> pl.DataFrame:
    schema = {name: dtype for name, (dtype, _) in COLUMNS[table].items()}
    return pl.DataFrame(rows, _with_further(table, schema, dict.fromkeys(further or (), kind)))


def _with_further(table: str, row: dict[str, Any], further: dict[str, Any]) -> dict[str, Any]:
    """A factor or metric that is named like a fixed column gets a _ after its name."""
    return row | {
        f"{name}_" if name in COLUMNS[table] else name: value for name, value in further.items()
    }


def _rows_of(stored: StoredPage, with_items: bool) -> Iterator[tuple[str, dict[str, Any]]]:
    page = stored.page
    who = {"participant": stored.participant}
    where = who | {"step": page.step, "step_type": stored.step_type, "page": page.number + 1}
    where |= {name: page.content.get(name) for name in ("block", "condition")}
    about = [
        {
            "list_id": f"{stored.participant}-{stored.position + 1}-{slot}",
            "condition": shown.condition,
            "tie": tied[0] + 1 if tied else None,
            "tied_with": ", ".join(tied_conditions(page.lists, slot - 1)) if tied else None,
        }
        for slot, (shown, tied) in enumerate(
            zip(page.lists, tied_slots(page.lists), strict=True), 1
        )
    ]
    for slot, (shown, which) in enumerate(zip(page.lists, about, strict=True), start=1):
        row = (
            where
            | which
            | shown.options
            | {"slot": slot, "k": len(shown.items), "label": shown.label}
        )
        row |= {
            "items": json.dumps(shown.items, ensure_ascii=False),
            "seed": shown.seed,
            "relevance": shown.relevance,
            "item_novelty": shown.item_novelty,
        }
        yield "lists", _with_further("lists", row, shown.metrics)
        parts = {
            "item_id": shown.items,
            "title": shown.titles,
            "diverse": shown.diverse,
            "score": shown.scores,
            "source": shown.sources,
        }
        for place in range(len(shown.items) if with_items else 0):
            cells = {name: values[place] for name, values in parts.items() if values}
            yield "list_items", who | which | cells | {"rank": place + 1}
    if stored.answered_at:
        where |= {"seconds": round((stored.answered_at - stored.shown_at).total_seconds(), 3)}
        where |= {"active_seconds": stored.active_seconds, "answered_at": stored.answered_at}
        for answer in page.answers:
            which = {} if answer.slot is None else about[answer.slot]
            yield "answers", where | which | vars(answer) | {"item_id": answer.item}

"""A study's stored pages as tidy tables."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from unalike.study.records import Page


class StoredPage(NamedTuple):
    participant: str
    position: int
    step_type: str
    page: Page
    shown_at: datetime
    answered_at: datetime | None
    active_seconds: float | None


_TIME = pl.Datetime("ms", "UTC")
_WHO = {"participant": (pl.String, "A random id. It is not the recruitment id")}
_LIST = {"list_id": (pl.String, "The list: participant, page of the study, place on the page")}
_WHERE = {
    "step": (pl.String, "The step's id in study.toml"),
    "step_type": (pl.String, "The step's type"),
    "page": (pl.Int64, "The page within the step, from 1"),
    "block": (pl.Int64, "In recommendation rounds, the block, from 1"),
    "condition": (pl.String, "The condition of the list or the block"),
}
# Each table's columns, with their types and their lines in the codebook.
COLUMNS: dict[str, dict[str, tuple[Any, str]]] = {
    "participants": _WHO
    | {
        "simulated": (pl.Boolean, "A bot, not a person"),
        "design": (pl.String, "The version of the study that they took; see designs.json"),
        "status": (pl.String, "finished, unfinished, no_consent or unfit_device"),
        "excluded": (pl.Boolean, "Failed too many attention checks"),
        "failed_checks": (pl.Int64, "How many attention checks they failed"),
        "pages_answered": (pl.Int64, "How many pages they answered"),
        "started_at": (_TIME, "When they opened the link, in UTC"),
        "finished_at": (_TIME, "When their last answer was stored"),
        "minutes": (pl.Float64, "From start to finish"),
    },
    "lists": _WHO
    | _LIST
    | _WHERE
    | {
        "slot": (pl.Int64, "The list's place on the page, from 1"),
        "label": (pl.String, "The scenario's genre"),
        "items": (pl.String, "The item ids in the order shown, as a JSON array"),
        "seed": (pl.Int64, "The seed of its pool and placement"),
        "k": (pl.Int64, "How many items it has"),
        "metric": (pl.String, "The metric that it was diversified by"),
        "alpha": (pl.Float64, "0 is relevance only, 1 diversity only"),
        "method": (pl.String, "The re-ranking method"),
        "placement": (pl.String, "Where its diverse items went"),
        "diverse_items": (pl.Int64, "How many diverse items were asked for"),
        "personal_weight": (pl.Float64, "The weight of the person's own genre shares"),
        "novelty": (pl.Float64, "The share of relevance's weight that went to novelty"),
        "pool_size": (pl.Int64, "How many candidates it was made from"),
        "relevance": (pl.Float64, "The items' mean relevance eCDF over the whole catalog"),
    },
    "list_items": _WHO
    | _LIST
    | {
        "rank": (pl.Int64, "The item's place in the list, from 1"),
        "item_id": (pl.String, "The item"),
        "title": (pl.String, "Its title"),
        "diverse": (
            pl.Boolean,
            "Not among the k most relevant, or one of a fixed list's diverse items",
        ),
        "score": (pl.Float64, "Its EASE score"),
        "source": (pl.String, "In elicitation, the sampler that drew it"),
    },
    "answers": _WHO
    | _LIST
    | _WHERE
    | {
        "item_id": (pl.String, "The item that the answer is about"),
        "question": (pl.String, "The question's id; see its own line in this codebook"),
        "value": (pl.Float64, "The answer as a number"),
        "text": (pl.String, "The answer's label, or free text"),
        "missing": (pl.String, "Why there is no value: skipped or dont_understand"),
        "passed": (pl.Boolean, "For an attention check, whether it was passed"),
        "seconds": (
            pl.Float64,
            "From the page's first showing to its answer, by the server's clock",
        ),
        "active_seconds": (pl.Float64, "How long the page was in view, by the browser's clock"),
        "answered_at": (_TIME, "When the page's answers were stored"),
    },
}


@dataclass
class Results:
    participants: pl.DataFrame  # Also a column for each factor.
    lists: pl.DataFrame  # Also a column for each metric.
    list_items: pl.DataFrame
    answers: pl.DataFrame
    designs: dict[str, dict[str, Any]]  # For each: its `design`, `codebook` and `catalog`.
    simulated: bool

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
) -> Results:
    """`people` have the columns of `participants`, and their levels under `conditions`."""
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in COLUMNS}
    rows["participants"] = [
        _with_further("participants", person, person["conditions"]) for person in people
    ]
    factors = {
        name: pl.String
        for person in people
        for name in _with_further("participants", {}, person["conditions"])
    }
    metrics: dict[str, Any] = {}
    for stored in pages:
        for table, row in _rows_of(stored):
            rows[table].append(row)
        for shown in stored.page.lists:
            metrics |= dict.fromkeys(_with_further("lists", {}, shown.metrics), pl.Float64)
    further = {"participants": factors, "lists": metrics}
    frames = {
        table: pl.DataFrame(
            rows[table],
            {name: kind for name, (kind, _) in columns.items()} | further.get(table, {}),
        )
        for table, columns in COLUMNS.items()
    }
    return Results(**frames, designs=designs, simulated=simulated)


def _with_further(table: str, row: dict[str, Any], further: dict[str, Any]) -> dict[str, Any]:
    """A factor or metric that is named like a fixed column gets a _ after its name."""
    return row | {
        f"{name}_" if name in COLUMNS[table] else name: value for name, value in further.items()
    }


def _rows_of(stored: StoredPage) -> Iterator[tuple[str, dict[str, Any]]]:
    page, who = stored.page, {"participant": stored.participant}
    where = who | {"step": page.step, "step_type": stored.step_type, "page": page.number + 1}
    where |= {name: page.content.get(name) for name in ("block", "condition")}
    about = [
        {
            "list_id": f"{stored.participant}-{stored.position + 1}-{slot}",
            "condition": shown.condition,
        }
        for slot, shown in enumerate(page.lists, start=1)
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
        }
        yield "lists", _with_further("lists", row, shown.metrics)
        parts = {
            "item_id": shown.items,
            "title": shown.titles,
            "diverse": shown.diverse,
            "score": shown.scores,
            "source": shown.sources,
        }
        for place in range(len(shown.items)):
            cells = {name: values[place] for name, values in parts.items() if values}
            yield "list_items", who | which | cells | {"rank": place + 1}
    if stored.answered_at:
        where |= {"seconds": round((stored.answered_at - stored.shown_at).total_seconds(), 3)}
        where |= {"active_seconds": stored.active_seconds, "answered_at": stored.answered_at}
        for answer in page.answers:
            which = {} if answer.slot is None else about[answer.slot]
            yield "answers", where | which | vars(answer) | {"item_id": answer.item}

"""Some of the participants of one or more studies, with their lists and answers."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from unalike.analysis.answer_rows import numbered
from unalike.analysis.judgments import Judgments
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.study.results.columns import COLUMNS
from unalike.study.results.tables import Results
from unalike.study.steps.choice import CHOSEN
from unalike.study.visit.records import LIKED

IRRELEVANCE = "1-Rel."
STUDY, LEFT_OUT = " study", " left out"  # No factor's name has a space.
_ONE_GENRE_SHARE, _LEAST_TICKS = 0.75, 4


class Asked(NamedTuple):
    text: str
    kind: str
    options: list[str]


@dataclass(frozen=True)
class Cohort:
    everyone: pl.DataFrame  # With the study's name, and why a person is not analysed.
    lists: pl.DataFrame
    answers: pl.DataFrame
    designs: dict[str, dict[str, Any]]

    @classmethod
    def of(cls, studies: Mapping[str, Results], exclude_one_genre: bool = False) -> Self:
        def joined(frames: Any) -> pl.DataFrame:
            return pl.DataFrame(pl.concat(frames, how="diagonal"))

        everyone = joined(
            r.participants.with_columns(pl.lit(n).alias(STUDY)) for n, r in studies.items()
        )
        if everyone["participant"].is_duplicated().any():
            raise UnalikeError("These studies share participants. Give each study, not its copies.")
        lists, answers = (
            joined(getattr(r, name) for r in studies.values()) for name in ("lists", "answers")
        )
        narrow = _one_genre_tastes(lists, answers) if exclude_one_genre else []
        reason = pl.coalesce(
            pl.when(pl.col("status") != "finished").then("status"),
            pl.when("excluded").then(pl.lit("failed_checks")),
            pl.when(pl.col("participant").is_in(narrow)).then(pl.lit("one_genre")),
        )
        designs = {
            key: frozen["design"] for r in studies.values() for key, frozen in r.designs.items()
        }
        return cls(everyone.with_columns(reason.alias(LEFT_OUT)), lists, answers, designs)

    def where(self, mask: pl.Series) -> Self:
        return replace(self, everyone=self.everyone.filter(mask.fill_null(False)))

    @cached_property
    def people(self) -> pl.DataFrame:
        """Those who are analysed, numbered in the column `person`."""
        return self.everyone.filter(pl.col(LEFT_OUT).is_null()).with_row_index(" person")

    def own(self, table: pl.DataFrame, **matching: object) -> pl.DataFrame:
        """The rows of those who are analysed, each with the number of its `person`."""
        numbers = self.people.select("participant", pl.col(" person").cast(pl.Int64))
        return table.filter(True, **matching).join(numbers, on="participant", maintain_order="left")

    @property
    def metrics(self) -> list[str]:
        return [name for name in self.lists.columns if name not in COLUMNS["lists"]]

    @cached_property
    def steps(self) -> dict[str, dict[str, Any]]:
        """Each step's settings, in the latest design that has it."""
        return {step["id"]: step for step in self._steps_taken_by(self.everyone)}

    def questions(self, step: str) -> dict[str, Asked]:
        """Less the attention checks, and any whose answers cannot be pooled."""
        asked = {key: own for (at, key), own in self._versions.items() if at == step}
        return {key: own[-1] for key, own in asked.items() if (step, key) not in self.unlike}

    @cached_property
    def unlike(self) -> list[tuple[str, str]]:
        """Each step and question that had other options for some of these people."""
        return [
            where
            for where, versions in self._versions.items()
            if any(own.options != versions[0].options for own in versions)
        ]

    @cached_property
    def _versions(self) -> dict[tuple[str, str], list[Asked]]:
        versions = defaultdict(list)
        for step in self._steps_taken_by(self.people):
            for question in step.get("questions", []):
                for part in question.get("rows", [question]):
                    if part["pass_if"] is None:
                        asked = Asked(part["text"], question["type"], question.get("options", []))
                        versions[step["id"], part["id"]].append(asked)
        return versions

    def _steps_taken_by(self, people: pl.DataFrame) -> list[dict[str, Any]]:
        used = set(people["design"])
        return [step for name, own in self.designs.items() if name in used for step in own["steps"]]

    def judged(self, step: str, question: str) -> pl.DataFrame:
        """The step's lists in displayed order, each with its answer in the column ` answer`."""
        given = self.answers.filter(step=step, question=question)
        value = pl.lit(1.0) if question == CHOSEN else pl.col("value")
        lists = self.own(self.lists, step=step)
        lists = lists.join(
            given.select("list_id", value.alias(" answer")),
            on="list_id",
            how="left",
            maintain_order="left",
        )
        return lists.with_columns(
            pl.col(" answer").fill_null(0) if question == CHOSEN else []
        ).drop_nulls(" answer")

    def judgments(self, lists: pl.DataFrame, is_choice: bool = False) -> Judgments:
        values = {name: lists[name] for name in self.metrics} | {
            IRRELEVANCE: 1 - lists["relevance"]
        }
        metrics = {name: own.to_numpy() for name, own in values.items() if own.count()}
        person, page, answer = (lists[name].to_numpy() for name in (" person", "page", " answer"))
        return Judgments(person, page, answer, metrics, is_choice)

    def by_condition(self, rows: pl.DataFrame, column: str, names: list[str]) -> Array:
        """People × conditions: the mean of each person's values, or NaN."""
        means = rows.group_by(" person", "condition").agg(pl.col(column).mean())
        matrix = np.full((len(self.people), len(names)), np.nan)
        places = means["condition"].replace_strict(names, range(len(names)), return_dtype=pl.Int64)
        matrix[means[" person"].to_numpy(), places.to_numpy()] = means[column].to_numpy()
        return matrix

    def conditions(self, step: str) -> list[str]:
        """In the order of the study file."""
        settings = self.steps[step]
        source = self.steps.get(settings.get("of") or step, {})
        shown = self.own(self.lists, step=step)["condition"].drop_nulls().unique().sort()
        listed = source.get("conditions") or source.get("placements") or ()
        return list(dict.fromkeys([*listed, *shown]))


def item_sets(lists: pl.DataFrame) -> Array:
    """The same number for lists with the same items."""
    items = lists["items"].str.json_decode(pl.List(pl.String))
    return numbered(items.list.sort().list.join("\0"))[1]


def _one_genre_tastes(lists: pl.DataFrame, answers: pl.DataFrame) -> list[str]:
    ticks = answers.filter(question=LIKED).join(
        lists.select("list_id", "label").drop_nulls(), on="list_id"
    )
    if ticks.is_empty() and len(answers):
        raise UnalikeError(
            "--exclude-one-genre needs a placement step, where people tick by genre."
        )
    per_genre = ticks.group_by("participant", "label").agg(pl.col("value").sum())
    total, most = pl.col("value").sum(), pl.col("value").max()
    narrow = per_genre.group_by("participant").agg(
        narrow=(total >= _LEAST_TICKS) & (most >= _ONE_GENRE_SHARE * total)
    )
    return narrow.filter("narrow")["participant"].to_list()

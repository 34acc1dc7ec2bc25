"""Some of the participants of one or more studies, with their lists and answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from pydantic_core import from_json

from unalike.analysis.judgments import Judgments
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.study.design.scores import Score
from unalike.study.forms.questions import Asked
from unalike.study.results.columns import COLUMNS
from unalike.study.results.questions import (
    AskedDesign,
    Version,
    is_reworded,
    original,
    versions_of,
    why_unlike,
)
from unalike.study.results.scores import OCCASION
from unalike.study.results.tables import Results
from unalike.study.steps.base import Step
from unalike.study.steps.judgments import Judgment
from unalike.study.visit.records import LIKED, NOT_ASKED

IRRELEVANCE = "1-Rel."
# Columns that are added here. No factor's or metric's name starts with a space.
STUDY = " study"
LEFT_OUT = " left out"
PERSON = " person"
ANSWER = " answer"
# The columns of `answers` that analyses use. The others would be copied with every filter.
_ANSWERS = (*OCCASION, "condition", "item_id", "question", "value", "text", "missing", "passed")
_ONE_GENRE_SHARE = 0.75
_LEAST_TICKS = 4


class JudgedStep(NamedTuple):
    step: str
    question: str
    lists: pl.DataFrame
    judgments: Judgments  # With a row for each of `lists`.


@dataclass(frozen=True)
class Cohort:
    # All who arrived. The column `STUDY` names their study, and `LEFT_OUT` any reason to exclude.
    everyone: pl.DataFrame
    lists: pl.DataFrame
    answers: pl.DataFrame
    designs: dict[str, dict[str, Any]]
    asked: dict[tuple[str, str], AskedDesign]  # By study and design.
    codebook: list[dict[str, str]]

    @classmethod
    def of(cls, studies: Mapping[str, Results], exclude_one_genre: bool = False) -> Self:
        everyone = _stacked(
            [
                results.participants.with_columns(pl.lit(name).alias(STUDY))
                for name, results in studies.items()
            ]
        )
        if everyone["participant"].is_duplicated().any():
            raise UnalikeError("These studies share participants. Give each study, not its copies.")
        lists = _stacked([results.lists for results in studies.values()])
        answers = _stacked([results.answers.select(_ANSWERS) for results in studies.values()])
        answers = answers.filter(pl.col("missing").ne_missing(NOT_ASKED))
        narrow = _one_genre_tastes(lists, answers) if exclude_one_genre else []
        reason = pl.coalesce(
            pl.when(pl.col("status") != "finished").then("status"),
            pl.when("excluded").then(pl.lit("failed_checks")),
            pl.when(pl.col("participant").is_in(narrow)).then(pl.lit("one_genre")),
        )
        designs = {}
        asked = {}
        codebook = []
        for name, results in studies.items():
            for design_id, frozen in results.designs.items():
                designs[design_id] = frozen["design"]
                codebook += frozen["codebook"]
                steps = results.steps_of(design_id)
                asked[name, design_id] = AskedDesign(
                    steps, results.scores, results.same_questions, frozen["design"]["between"]
                )
        everyone = everyone.with_columns(reason.alias(LEFT_OUT))
        return cls(everyone, lists, answers, designs, asked, codebook)

    def where(self, mask: pl.Series) -> Self:
        return replace(self, everyone=self.everyone.filter(mask.fill_null(False)))

    @cached_property
    def people(self) -> pl.DataFrame:
        """The participants who are analysed, numbered from 0 in the column `PERSON`."""
        return self.everyone.filter(pl.col(LEFT_OUT).is_null()).with_row_index(PERSON)

    def rows_of(self, table: pl.DataFrame, *tests: pl.Expr, **matching: object) -> pl.DataFrame:
        """The analysed participants' rows that pass these filters, with the column `PERSON`."""
        numbers = self.people.select("participant", pl.col(PERSON).cast(pl.Int64))
        rows = table.filter(True, *tests, **matching)
        return rows.join(numbers, on="participant", maintain_order="left")

    @property
    def metrics(self) -> list[str]:
        return [name for name in self.lists.columns if name not in COLUMNS["lists"]]

    @property
    def factors(self) -> list[str]:
        fixed = {*COLUMNS["participants"], STUDY, LEFT_OUT}
        return [name for name in self.everyone.columns if name not in fixed]

    @cached_property
    def steps(self) -> dict[str, Step]:
        """Each step, as it is in the latest design that has it."""
        return {step.id: step for design in self.taken_by(self.everyone) for step in design.steps}

    def took(self, step: Step) -> bool:
        """Whether anybody who is analysed was shown it."""
        if not step.show_if:
            return not self.people.is_empty()
        return not self.rows_of(self.answers, step=step.id).is_empty()

    def declared(self) -> Iterator[tuple[str, Judgment]]:
        """Each judgment that a step declares, as (step id, judgment)."""
        for step in self.steps.values():
            for judgment in step.judgments():
                yield step.id, judgment

    def diversity_steps(self, rating_id: str) -> Iterator[JudgedStep]:
        """The steps in which lists were judged for diversity. A rating question has `rating_id`."""
        for step, judgment in self.declared():
            if question := judgment.diversity_question(rating_id):
                lists = self.judged(step, question, judgment.is_choice)
                yield JudgedStep(step, question, lists, self.judgments(lists, judgment.is_choice))

    def questions(self, step: str, judgment: Judgment) -> dict[str, Asked]:
        """The judgment's questions and scores, except those whose answers cannot be pooled."""
        return {version.asked.id: version.asked for version in self._poolable(step, judgment)}

    def scores(self, step: str, judgment: Judgment) -> dict[str, Score]:
        return {each.asked.id: each.score for each in self._poolable(step, judgment) if each.score}

    def can_pool(self, step: str, judgment: Judgment) -> bool:
        """False if the designs differ in the judgment's main question, or in all its questions.

        The main question is the one that the step's title asks, such as which list to choose.
        """
        questions = set(judgment.question_ids())
        main = questions - {question.id for question in judgment.asked()}
        changed = {question for at, question in self.unlike if at == step}
        all_changed = bool(questions) and questions <= changed
        return not (main & changed or all_changed)

    @cached_property
    def unlike(self) -> dict[tuple[str, str], str]:
        """Each (step, question) that differs between the designs, with "wording" or "scale"."""
        return {
            (step, question): reason
            for (step, _, question), versions in self._versions.items()
            if (reason := why_unlike(versions))
        }

    @cached_property
    def declared_same(self) -> list[tuple[str, str]]:
        """Each step and question that is pooled though its wording differs."""
        return [
            (step, question)
            for (step, _, question), versions in self._versions.items()
            if (step, question) not in self.unlike and is_reworded(versions)
        ]

    def _poolable(self, step: str, judgment: Judgment) -> Iterator[Version]:
        for (step_id, name, question), versions in self._versions.items():
            is_own = (step_id, name) == (step, judgment.name)
            if is_own and (step, question) not in self.unlike and original(versions).is_listed:
                yield original(versions)

    @cached_property
    def _versions(self) -> dict[tuple[str, str, str], list[Version]]:
        return versions_of(self.taken_by(self.people))

    def taken_by(self, people: pl.DataFrame) -> list[AskedDesign]:
        used = set(people.select(STUDY, "design").unique().rows())
        return [design for key, design in self.asked.items() if key in used]

    def judged(self, step: str, question: str, is_choice: bool = False) -> pl.DataFrame:
        """The judged lists in displayed order, each with its answer in the column `ANSWER`.

        In a choice, that is 1 for the chosen list and 0 for the others on its page.
        """
        value = pl.lit(1.0) if is_choice else pl.col("value")
        answers = self.answers.filter(step=step, question=question)
        answers = answers.select("list_id", value.alias(ANSWER))
        lists = self.rows_of(self.lists, step=step)
        lists = lists.join(answers, on="list_id", how="left", maintain_order="left")
        if not is_choice:
            return lists.drop_nulls(ANSWER)
        has_choice = pl.col(ANSWER).is_not_null().any().over(PERSON, "page")
        return lists.filter(has_choice).with_columns(pl.col(ANSWER).fill_null(0))

    def judgments(self, lists: pl.DataFrame, is_choice: bool = False) -> Judgments:
        columns = {name: lists[name] for name in self.metrics}
        columns[IRRELEVANCE] = 1 - lists["relevance"]
        return Judgments(
            person=lists[PERSON].to_numpy(),
            page=lists["page"].to_numpy(),
            answer=lists[ANSWER].to_numpy(),
            metrics={name: column.to_numpy() for name, column in columns.items() if column.count()},
            is_choice=is_choice,
        )

    def by_condition(self, rows: pl.DataFrame, summary: pl.Expr, names: list[str]) -> Array:
        """People × conditions: a summary of each person's rows, such as a mean, or NaN."""
        cells = rows.group_by(PERSON, "condition").agg(summary.alias("summary"))
        places = cells["condition"].replace_strict(names, range(len(names)), return_dtype=pl.Int64)
        matrix = np.full((len(self.people), len(names)), np.nan)
        matrix[cells[PERSON].to_numpy(), places.to_numpy()] = cells["summary"].to_numpy()
        return matrix

    def conditions(self, step: str) -> list[str]:
        """The step's conditions in the order of study.toml, then any others that were shown."""
        others = [other for other in self.steps.values() if other.id != step]
        listed = self.steps[step].condition_names(others)
        lists = self.rows_of(self.lists.select("participant", "step", "condition"), step=step)
        shown = lists["condition"].drop_nulls().unique().sort()
        return list(dict.fromkeys([*listed, *shown]))


def item_sets(lists: pl.DataFrame) -> Array:
    """The same number for lists with the same items."""
    numbers: dict[str, int] = {}
    keys = ("\0".join(sorted(from_json(items))) for items in lists["items"].to_list())
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal")


def _one_genre_tastes(lists: pl.DataFrame, answers: pl.DataFrame) -> list[str]:
    """The participants whose ticks in a placement step are mostly in one genre."""
    genres = lists.select("list_id", "label").drop_nulls()
    ticks = answers.filter(question=LIKED).join(genres, on="list_id")
    if ticks.is_empty() and len(answers):
        raise UnalikeError(
            "`exclude_one_genre` needs a placement step, where people tick by genre."
        )
    per_genre = ticks.group_by("participant", "label").agg(pl.col("value").sum())
    total = pl.col("value").sum()
    most = pl.col("value").max()
    narrow = per_genre.group_by("participant").agg(
        narrow=(total >= _LEAST_TICKS) & (most >= _ONE_GENRE_SHARE * total)
    )
    return narrow.filter("narrow")["participant"].to_list()

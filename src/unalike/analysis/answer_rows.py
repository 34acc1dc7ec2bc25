"""Reads a survey in long or wide format into a table with one row for each answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from unalike.errors import UnalikeError, a_few, counted
from unalike.runtime.arrays import Array, as_list
from unalike.tables import TableSource
from unalike.tables.surveys import Survey

Names = str | Sequence[str]
_MOST_CONDITIONS = 50
# Numbers that surveys commonly use, with either sign, to mean "no answer".
_CODES = [9.0, 66.0, 77.0, 88.0, 97.0, 98.0, 99.0, 777.0, 888.0, 998.0, 999.0, 9999.0]


def numbered(labels: pl.Series) -> tuple[list[str], Array]:
    """The distinct labels in order of appearance, and each row's index into them."""
    text = labels.cast(pl.String)
    names = text.unique(maintain_order=True)
    return names.to_list(), text.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.intp)


@dataclass
class AnswerRows:
    """`frame` has a row for each answer. Its column `row` is the survey row that held it."""

    survey: Survey
    frame: pl.DataFrame

    def __post_init__(self) -> None:
        people, self.person = numbered(self.frame["participant"])
        self.n_people = len(people)

    def refuse_repeats(self, keys: list[str]) -> None:
        repeats = self.frame.filter(pl.struct("participant", *keys).is_duplicated())
        if len(repeats):
            first = repeats.row(0, named=True)
            people = repeats["participant"].unique(maintain_order=True)
            raise UnalikeError(
                f"{self.survey.table.where(first['row'])}: {counted(len(people), 'participant')} "
                f"answered one condition more than once, such as {first['condition']!r}: "
                f"{a_few(people, 10)}. Keep one answer each, or pick rows with `where`."
            )


def read_answers(
    source: TableSource,
    answer: Names,
    participant: str | None,
    condition: str | None,
    order: Sequence[str],
    missing: Sequence[str],
    where: Mapping[str, str] | None,
    page: str | None = None,
    wide: bool = True,
) -> AnswerRows:
    if len(set(order)) < len(order):
        raise UnalikeError("`order` names a label twice.")
    survey = open_survey(source, [*as_list(answer), participant, condition, page], where)
    columns = named_columns(survey, answer, "answer")
    wide = wide and condition is None
    if wide and len(columns) < 2:
        raise UnalikeError(
            "If each row is one answer, give `condition`. If each row is one participant, give "
            "an `answer` column for each condition."
        )
    if not wide and (len(columns) > 1 or participant is None):
        raise UnalikeError("With a row for each answer, give `participant` and one `answer`.")
    table = survey.table
    shared = pl.DataFrame({"participant": participant_ids(survey, participant)})
    shared = shared.with_row_index("row")
    shared = shared.with_columns(page=table.ids(survey.column(page, "page")) if page else 0)
    if condition:
        shared = shared.with_columns(condition=table.ids(survey.column(condition, "condition")))
    if not order:
        _refuse_stray_codes(survey, list(columns), missing)
    labels = columns if len(set(columns.values())) == len(columns) else table.headers
    parts = []
    for key in columns:
        part = shared.with_columns(answer=survey.answers(key, order, missing))
        if wide:
            part = part.with_columns(condition=pl.lit(labels[key]))
        parts.append(part)
    frame = pl.concat(parts).drop_nulls("answer")
    if frame.is_empty():
        raise UnalikeError(f"{table.name} has no answers in {a_few(columns.values())}.")
    return AnswerRows(survey, frame)


def _refuse_stray_codes(survey: Survey, keys: list[str], missing: Sequence[str]) -> None:
    """Raise an error for a code such as 99 or −9 that lies far outside a short integer scale."""
    columns = {key: survey.answers(key, missing=missing) for key in keys}
    values = pl.concat(columns.values()).drop_nulls().to_numpy()
    others = values[~np.isin(np.abs(values), _CODES)]
    if not len(others) or (others % 1).any() or np.ptp(others) > 10:
        return
    reach = max(np.ptp(others) - 1, 3)
    for key, column in columns.items():
        is_far = ~column.is_between(others.min() - reach, max(others.max() + reach, 10))
        if (stray := (is_far & column.abs().is_in(_CODES)).fill_null(False)).any():
            survey.table.refuse(
                key,
                stray,
                f"looks like a code for no answer, as the others run from {others.min():g} to "
                f"{others.max():g}. Name it with `missing`, or give the whole scale with `order`",
            )


def open_survey(
    source: TableSource, named: list[str | None], where: Mapping[str, str] | None
) -> Survey:
    survey = Survey(source, [name for name in named if name])
    survey.keep(where or {})
    return survey


def participant_ids(survey: Survey, name: str | None) -> pl.Series:
    if name is None:
        return pl.int_range(len(survey.table), eager=True)
    return survey.table.ids(survey.column(name, "participant"))


def named_columns(survey: Survey, names: Names, keyword: str) -> dict[str, str]:
    columns: dict[str, str] = {}
    for name in as_list(names):
        columns |= survey.columns(name, keyword)
    return columns


def numbered_conditions(labels: pl.Series) -> tuple[list[str], Array]:
    names, places = numbered(labels)
    if not 2 <= len(names) <= _MOST_CONDITIONS:
        raise UnalikeError(
            f"A comparison needs 2 to {_MOST_CONDITIONS} conditions, and there are "
            f"{len(names):,}: {a_few(names) or 'none'}."
        )
    folded = [" ".join(name.casefold().split()) for name in names]
    alike = [name for name, key in zip(names, folded, strict=True) if folded.count(key) > 1]
    if alike:
        raise UnalikeError(f"{a_few(alike)} differ only in case or spaces. Spell each one way.")
    return names, places

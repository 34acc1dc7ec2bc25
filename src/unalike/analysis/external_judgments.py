"""Judgments of lists that were collected elsewhere, from a file or a frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from unalike.analysis.answer_rows import (
    AnswerRows,
    Names,
    numbered,
    read_answers,
)
from unalike.analysis.bootstrap import LEAST_LISTS, RESAMPLES, Bootstrap
from unalike.analysis.judgments import Judgments, MetricsCompared, compare_metrics
from unalike.diversity.registry import METRICS
from unalike.errors import UnalikeError, a_few, counted
from unalike.runtime.arrays import Array, as_list
from unalike.runtime.progress import notices
from unalike.tables import TableSource
from unalike.tables.roles import spelling
from unalike.tables.surveys import Survey


def analyze_judgments(
    answers: TableSource,
    *,
    answer: Names,
    participant: str | None = None,
    metrics: Names = (),
    similarities: Names = (),
    condition: str | None = None,
    page: str | None = None,
    item_set: str | None = None,
    lists: TableSource = None,
    chosen: bool = False,
    order: Sequence[str] = (),
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    correlation_margin: float | None = None,
    concordance_margin: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> MetricsCompared:
    """Measure how well lists' metric values agree with people's judgments of their diversity.

    Args:
        answers: A file or frame with a row for each list that a person judged, in displayed order.
            With `lists`, it may instead have a row for each person.
        answer: The column of judgments, or one column for each list. Higher means more diverse.
        participant: The column that says who answered. By default each row is a person.
        metrics: The columns of lists' values that rise with diversity. By default they are the
            columns that are named as unalike's metrics are.
        similarities: The columns of lists' values that fall with diversity.
        condition: The column that names the list that was judged.
        page: The column that says which page a list was on. Only the lists on one page are
            compared. By default all of a participant's lists are compared.
        item_set: A column that has the same value for lists with the same items. It is in the
            same table as the metric values. By default, rows with equal values count as one list.
        lists: A separate table of the lists' metric values. Its first column holds each list's
            name, as it appears in `condition` or as the header of that list's `answer` column.
        chosen: Whether the answer only marks the chosen list with 1, and the others with 0. Those
            others are then not compared with each other.
        order: Text answers, from lowest to highest.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        correlation_margin: The largest difference between two correlations that is too small to
            matter. By default it is a tenth of the strongest correlation.
        concordance_margin: The same for concordances. By default it is a tenth of the largest
            distance from 0.5.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap.

    Returns:
        A frozen dataclass. `metrics.rows` has each value's correlations and concordance with the
        judgments, and the rest of `metrics` compares those. `majority_vote` has the concordance of
        the values' vote, for all pairs of lists and then by how many values agree. `lists` counts
        the distinct lists, and `ceiling` is people's agreement with the others' majority.
    """
    judgments, item_sets = read_judgments(
        answers,
        answer=answer,
        participant=participant,
        metrics=metrics,
        similarities=similarities,
        condition=condition,
        page=page,
        item_set=item_set,
        lists=lists,
        chosen=chosen,
        order=order,
        missing=missing,
        where=where,
    )
    return compare_metrics(
        judgments,
        Bootstrap(judgments.person.max() + 1, resamples, seed),
        item_sets,
        correlation_margin=correlation_margin,
        concordance_margin=concordance_margin,
    )


def read_judgments(
    answers: TableSource,
    *,
    answer: Names,
    participant: str | None,
    metrics: Names,
    similarities: Names,
    condition: str | None,
    page: str | None,
    item_set: str | None,
    lists: TableSource,
    chosen: bool,
    order: Sequence[str],
    missing: Sequence[str],
    where: Mapping[str, str] | None,
    covariates: Names = (),
) -> tuple[Judgments, Array]:
    """Read the table of `analyze_judgments` or `learn`, and number each row's item set.

    Similarities are negated, so that a higher value always means more diverse.
    """
    signs = dict.fromkeys(as_list(metrics), 1) | dict.fromkeys(as_list(similarities), -1)
    rows = read_answers(
        answers, answer, participant, condition, order, missing, where, page, wide=lists is not None
    )
    if "condition" in rows.frame:
        rows.refuse_repeats(["condition", "page"])
    if lists is None:
        list_values = rows.survey
        places = rows.frame["row"].to_numpy()
    else:
        list_values = Survey(lists, list(signs))
        places = _rows_named(list_values, rows.frame["condition"])
    headers = {spelling(header) for header in list_values.table.headers.values()}
    signs = signs or {name: 1 for name in METRICS if name in headers}
    if not signs:
        raise UnalikeError(
            "Name the columns of the lists' values with `metrics` or `similarities`."
        )
    signs |= dict.fromkeys(as_list(covariates), 1)
    keywords = dict.fromkeys(as_list(similarities), "similarities")
    keywords |= dict.fromkeys(as_list(covariates), "covariates")
    values = {}
    for name, sign in signs.items():
        column = list_values.column(name, keywords.get(name, "metrics"))
        values[name] = sign * list_values.answers(column).to_numpy()[places]
    pages = numbered(rows.frame["page"])[1]
    judgments = Judgments(rows.person, pages, rows.frame["answer"].to_numpy(), values, chosen)
    if item_set:
        labels = list_values.table.ids(list_values.column(item_set, "item_set"))
        sets = numbered(labels)[1][places]
    else:
        measured = [column for name, column in values.items() if name not in as_list(covariates)]
        sets = _same_values(measured)
    if "condition" not in rows.frame:
        _refuse_second_answers(rows, sets)
    return judgments, sets


def _refuse_second_answers(rows: AnswerRows, sets: Array) -> None:
    """Raise an error if some participants' rows look duplicated.

    A design may show the same items twice on purpose. So a participant is reported only if they
    have more answers than the median participant, and either answered about some list more often
    than the median participant or answered about every list more than once.
    """
    frame = rows.frame.with_columns(list=sets)
    frame = frame.with_columns(
        times=pl.len().over("participant", "page", "list"), answers=pl.len().over("participant")
    )
    usual_answers = frame.unique("participant")["answers"].quantile(0.5, "lower")
    times = pl.col("times")
    usual_times = times.filter(pl.col("participant").is_first_distinct()).quantile(0.5, "lower")
    is_repeat = (times > usual_times.over("list")) | (times.min().over("participant") > 1)
    repeats = frame.filter(is_repeat, pl.col("answers") > usual_answers)
    if len(repeats):
        people = repeats["participant"].unique(maintain_order=True)
        raise UnalikeError(
            f"{rows.survey.table.where(repeats['row'][0])}: {counted(len(people), 'participant')} "
            f"answered about one list more than once: {a_few(people, 10)}. Keep one answer each. "
            "If those lists differ, name a column that tells them apart with `condition`."
        )


def _same_values(columns: list[Array]) -> Array:
    """Give equal rows the same number. Six digits are compared, to ignore floating-point error."""
    rounded = pl.DataFrame(columns, orient="col").select(pl.all().cast(float).round_sig_figs(6))
    numbers = rounded.select(pl.struct(pl.all()).rank("dense")).to_series()
    if (count := numbers.n_unique()) < LEAST_LISTS:
        notices.info(
            "Rows with the same values are taken for one list, which makes %s. If lists with "
            "other items share their values, name a column that tells them apart with `item_set`.",
            counted(count, "list"),
        )
    return numbers.to_numpy()


def _rows_named(lists: Survey, conditions: pl.Series) -> Array:
    """For each answer, the row of `lists` whose first column names its condition."""
    names = lists.table.ids("0").cast(pl.String)
    if (repeated := names.is_duplicated()).any():
        lists.table.refuse("0", repeated, "is there twice")
    places = conditions.cast(pl.String).replace_strict(names, range(len(names)), default=None)
    if places.has_nulls():
        unknown = conditions.filter(places.is_null()).unique(maintain_order=True)
        raise UnalikeError(f"The first column of {lists.table.name} lacks {a_few(unknown)}.")
    return places.to_numpy()

"""The analyses for answers collected elsewhere, from a file or a frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from unalike.analysis.answer_rows import (
    Names,
    named_columns,
    numbered,
    numbered_conditions,
    open_survey,
    participant_ids,
    read_answers,
)
from unalike.analysis.bootstrap import RESAMPLES, Bootstrap
from unalike.analysis.choices import Choices, compare_choices
from unalike.analysis.judgments import Judgments, MetricsCompared, compare_metrics
from unalike.analysis.ratings import Ratings, compare_ratings
from unalike.diversity.registry import METRICS
from unalike.errors import UnalikeError, a_few
from unalike.runtime.arrays import Array, as_list
from unalike.runtime.progress import notices
from unalike.tables import TableSource
from unalike.tables.roles import spelling
from unalike.tables.surveys import NOT_ANSWERED, Survey


def analyze_ratings(
    answers: TableSource,
    *,
    answer: Names,
    participant: str | None = None,
    condition: str | None = None,
    order: Sequence[str] = (),
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    margin: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Ratings:
    """Compare conditions by their ratings.

    Args:
        answers: A file, such as an export of Qualtrics or Google Forms, or a pandas or polars
            frame. With `condition`, each row is one rating. Without it, each row is a person.
        answer: The column of ratings. Where each row is a person, give a column for each
            condition, or the name of a grid question.
        participant: The column that says who answered. By default each row is a person.
        condition: The column that says what was rated.
        order: Text answers, from lowest to highest.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        margin: The largest difference that counts as none. By default it is an eighth of the scale.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap.

    Returns:
        A frozen dataclass. `conditions` has each one's mean, median and counts. `omnibus` is the
        test that suits the design, and `friedman` is Friedman's test on the complete cases. `pairs`
        has each pair's test, effect size and verdict.
    """
    if margin is not None and not 0 < margin < np.inf:
        raise UnalikeError(f"`margin` must be a number above 0, not {margin}.")
    rows = read_answers(answers, answer, participant, condition, order, missing, where)
    rows.refuse_repeats(["condition"])
    names, columns = numbered_conditions(rows.frame["condition"])
    matrix = np.full((rows.n_people, len(names)), np.nan)
    matrix[rows.person, columns] = rows.frame["answer"].to_numpy()
    scale = {float(place): label for place, label in enumerate(order, start=1)}
    return compare_ratings(matrix, names, Bootstrap(rows.n_people, resamples, seed), scale, margin)


def analyze_choices(
    answers: TableSource,
    *,
    choice: Names,
    participant: str | None = None,
    options: Sequence[str] = (),
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Choices:
    """Compare how often options were chosen.

    Args:
        answers: A file, such as an export of Qualtrics or Google Forms, or a pandas or polars
            frame.
        choice: The column that names the chosen option, or one for each of a person's choices.
        participant: The column that says who answered. By default each row is a person.
        options: All that were offered, which matters if nobody chose one. By default they are
            those that were chosen.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap.

    Returns:
        A frozen dataclass. `options` has each one's count and share, `omnibus` tests whether all
        were chosen equally often, and `pairs` has each pair's test and verdict.
    """
    survey = open_survey(answers, [*as_list(choice), participant], where)
    table = survey.table
    ids = participant_ids(survey, participant)
    parts = []
    for key in named_columns(survey, choice, "choice"):
        chosen = table.texts(key).str.replace(r"^(\d+)\.0+$", "${1}")
        chosen = chosen.set(chosen.is_in(list(missing)).fill_null(False), None)
        if (coded := chosen.eq_missing(str(NOT_ANSWERED))).any():
            table.refuse(key, coded, "looks like a code for no answer. Name it with `missing`")
        if options and (unknown := (~chosen.is_in(list(options))).fill_null(False)).any():
            table.refuse(key, unknown, "is not among the options. Add it, or name it in `missing`")
        parts.append(pl.DataFrame({"participant": ids, "chosen": chosen}).drop_nulls())
    rows = pl.concat(parts)
    offered = pl.Series(options, dtype=pl.String)
    names, columns = numbered_conditions(pl.concat([offered, rows["chosen"]]))
    people, person = numbered(rows["participant"])
    repeating = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
    if len(repeating):
        notices.warning(
            f"{a_few(repeating)} chose in several rows, so each person's counts are ranked. If "
            "those rows are duplicates, remove them."
        )
    counts = np.zeros((len(people), len(names)))
    np.add.at(counts, (person, columns[len(options) :]), 1)
    return compare_choices(counts, names, Bootstrap(len(people), resamples, seed))


def analyze_judgments(
    answers: TableSource,
    *,
    answer: Names,
    participant: str | None = None,
    metrics: Names = (),
    similarities: Names = (),
    condition: str | None = None,
    page: str | None = None,
    lists: TableSource = None,
    chosen: bool = False,
    order: Sequence[str] = (),
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> MetricsCompared:
    """Set lists' metric values against how diverse people found the lists.

    Args:
        answers: A file or frame with a row for each list that a person judged, in displayed order.
            With `lists`, it may instead have a row for each person.
        answer: The column of judgments, or one column for each list. Higher means more diverse.
        participant: The column that says who answered. By default each row is a person.
        metrics: The columns of lists' values that rise with diversity. By default they are the
            columns that are named as unalike's metrics are.
        similarities: The columns of lists' values that fall with diversity.
        condition: The column that names the list that was judged.
        page: A column within whose values a person's lists are compared. By default all are.
        lists: A table that holds the lists' values. Its first column names each list as
            `condition`, or else the header of the list's answer, does.
        chosen: Whether the answer only marks the chosen list with 1, and the others with 0. Those
            others are then not compared with each other.
        order: Text answers, from lowest to highest.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap.

    Returns:
        A frozen dataclass. `metrics.rows` has each value's correlations and concordance with the
        judgments, and the rest of `metrics` compares those. `majority_vote` has the concordance of
        the values' vote, for all pairs of lists and then by how many values agree.
    """
    judgments = read_judgments(
        answers,
        answer=answer,
        participant=participant,
        metrics=metrics,
        similarities=similarities,
        condition=condition,
        page=page,
        lists=lists,
        chosen=chosen,
        order=order,
        missing=missing,
        where=where,
    )
    return compare_metrics(judgments, Bootstrap(judgments.person.max() + 1, resamples, seed))


def read_judgments(
    answers: TableSource,
    *,
    answer: Names,
    participant: str | None,
    metrics: Names,
    similarities: Names,
    condition: str | None,
    page: str | None,
    lists: TableSource,
    chosen: bool,
    order: Sequence[str],
    missing: Sequence[str],
    where: Mapping[str, str] | None,
    covariates: Names = (),
) -> Judgments:
    """The table that `analyze_judgments` and `learn` describe, with similarities negated."""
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
        places = _places(list_values, rows.frame["condition"])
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
    return Judgments(rows.person, pages, rows.frame["answer"].to_numpy(), values, chosen)


def _places(lists: Survey, conditions: pl.Series) -> Array:
    names = lists.table.ids("0").cast(pl.String)
    if (repeated := names.is_duplicated()).any():
        lists.table.refuse("0", repeated, "is there twice")
    places = conditions.cast(pl.String).replace_strict(names, range(len(names)), default=None)
    if places.has_nulls():
        unknown = conditions.filter(places.is_null()).unique(maintain_order=True)
        raise UnalikeError(f"The first column of {lists.table.name} lacks {a_few(unknown)}.")
    return places.to_numpy()

"""The analysis of choices that were collected elsewhere, from a file or a frame."""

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
)
from unalike.analysis.bootstrap import RESAMPLES, Bootstrap
from unalike.analysis.choices import Choices, compare_choices
from unalike.errors import UnalikeError, a_few
from unalike.runtime.arrays import as_list
from unalike.runtime.progress import notices
from unalike.tables import TableSource
from unalike.tables.surveys import NOT_ANSWERED, Survey


def analyze_choices(
    answers: TableSource,
    *,
    choice: Names,
    participant: str | None = None,
    options: Sequence[str] = (),
    offered: str | None = None,
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    margin: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Choices:
    """Compare how often options were chosen.

    Args:
        answers: A file, such as an export of Qualtrics or Google Forms, or a pandas or polars
            frame.
        choice: The column that names the chosen option, or one for each of a person's choices.
        participant: The column that says who answered. By default each row is a person.
        options: All the options that were offered. By default they are the options that somebody
            chose, so give this if there is one that nobody chose.
        offered: The column that lists the options of each row, joined by commas, semicolons or |.
            Two options are then compared only where both were offered. By default every row is
            taken to offer all options.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        margin: The equivalence margin, which is the largest difference in share that is too small
            to matter. By default it is a quarter of an option's share under chance.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap.

    Returns:
        A frozen dataclass. `options` has each one's count and share, `omnibus` tests whether all
        were chosen equally often, and `pairs` has each pair's test and verdict.
    """
    if margin is not None and not 0 < margin < 1:
        raise UnalikeError(f"`margin` must be a share above 0 and below 1, not {margin}.")
    survey = open_survey(answers, [*as_list(choice), participant, offered], where)
    table = survey.table
    ids = participant_ids(survey, participant)
    rows = pl.DataFrame({"participant": ids})
    if offered:
        rows = rows.with_columns(offered=_offers(survey, offered, options))
    parts = []
    for key in named_columns(survey, choice, "choice"):
        chosen = _chosen(survey, key, options, missing)
        part = rows.with_columns(chosen=chosen)
        if offered:
            was_offered = pl.col("chosen").is_in(pl.col("offered")).fill_null(False)
            unseen = part.select(~was_offered).to_series() & chosen.is_not_null()
            if unseen.any():
                table.refuse(key, unseen, f"is not among the row's options in {offered!r}")
        parts.append(part.drop_nulls("chosen"))
    rows = pl.concat(parts)
    listed = pl.Series(list(options), dtype=pl.String)
    if offered:
        listed = pl.concat([listed, rows["offered"].explode().drop_nulls()])
    names, columns = numbered_conditions(pl.concat([listed, rows["chosen"]]))
    people, person = numbered(rows["participant"])
    repeating = ids.filter(ids.is_duplicated()).unique(maintain_order=True)
    if len(repeating):
        notices.warning(
            f"{a_few(repeating)} chose in several rows, so each person's counts are ranked. If "
            "those rows are duplicates, remove them."
        )
    counts = np.eye(len(names))[columns[len(listed) :]]
    for place, name in enumerate(names if offered else ()):
        counts[~rows["offered"].list.contains(name).to_numpy(), place] = np.nan
    return compare_choices(counts, names, Bootstrap(len(people), resamples, seed), person, margin)


def _chosen(survey: Survey, key: str, options: Sequence[str], missing: Sequence[str]) -> pl.Series:
    """Each row's choice as text, or null if it has none."""
    table = survey.table
    chosen = table.texts(key).str.replace(r"^(\d+)\.0+$", "${1}")  # 2.0 is the option 2.
    chosen = chosen.set(chosen.is_in(list(missing)).fill_null(False), None)
    if (coded := chosen.eq_missing(str(NOT_ANSWERED))).any():
        table.refuse(key, coded, "looks like a code for no answer. Name it with `missing`")
    unknown = (~chosen.is_in(list(options))).fill_null(False)
    if options and unknown.any():
        table.refuse(key, unknown, "is not among the options. Add it, or name it in `missing`")
    return chosen


def _offers(survey: Survey, column: str, options: Sequence[str]) -> pl.Series:
    """Each row's list of options."""
    key = survey.column(column, "offered")
    labels = survey.table.texts(key).str.extract_all(r"[^,;|\s]([^,;|]*[^,;|\s])?")
    if options:
        unknown = labels.list.eval(~pl.element().is_in(list(options))).list.any().fill_null(False)
        if unknown.any():
            survey.table.refuse(key, unknown, "names one that is not among the options. Add it")
    return labels

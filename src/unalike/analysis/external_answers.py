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
from unalike.analysis.ratings import Ratings, compare_ratings
from unalike.errors import UnalikeError, a_few
from unalike.runtime.arrays import as_list
from unalike.runtime.progress import notices
from unalike.tables import TableSource
from unalike.tables.surveys import NOT_ANSWERED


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

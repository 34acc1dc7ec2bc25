"""The analysis of ratings that were collected elsewhere, from a file or a frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from unalike.analysis.answer_rows import (
    AnswerRows,
    Names,
    numbered_conditions,
    read_answers,
)
from unalike.analysis.bootstrap import RESAMPLES, Bootstrap
from unalike.analysis.contrasts import margin_for
from unalike.analysis.mixed_model import fit_mixed_model
from unalike.analysis.model_design import ITEM_SET
from unalike.analysis.ratings import Ratings, compare_ratings, observed_scale
from unalike.errors import UnalikeError, a_few
from unalike.runtime.arrays import as_list
from unalike.tables import TableSource


def analyze_ratings(
    answers: TableSource,
    *,
    answer: Names,
    participant: str | None = None,
    condition: str | None = None,
    between: Names = (),
    covariates: Names = (),
    item_set: str | None = None,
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
        between: The columns of factors, such as a group, whose effects and interactions are tested.
        covariates: The columns to control for, such as genre. A numeric column gets a slope, and
            a text column is treated as a factor.
        item_set: The column that identifies the list, if a condition has several lists.
        order: Text answers, from lowest to highest.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        margin: The equivalence margin, which is the largest difference that is too small to
            matter. By default it is an eighth of the scale's range.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap.

    Returns:
        A frozen dataclass. `conditions` has each one's mean, median and counts. `omnibus` is the
        test that suits the design, and `friedman` is Friedman's test on the complete cases. `pairs`
        has each pair's test, effect size and verdict. `model` is the mixed model, and `by_model`
        says whether `omnibus` and `pairs` come from it.
    """
    if margin is not None and not 0 < margin < np.inf:
        raise UnalikeError(f"`margin` must be a number above 0, not {margin}.")
    rows = read_answers(answers, answer, participant, condition, order, missing, where)
    further = _model_columns(rows, as_list(between), as_list(covariates), item_set)
    rows.frame = rows.frame.with_columns(**further)
    rows.refuse_repeats(["condition", ITEM_SET] if item_set else ["condition"])
    names, columns = numbered_conditions(rows.frame["condition"])
    matrix = np.full((rows.n_people, len(names)), np.nan)
    means = rows.frame.select(pl.mean("answer").over("participant", "condition"))
    matrix[rows.person, columns] = means["answer"].to_numpy()
    scale = {float(place): label for place, label in enumerate(order, start=1)}
    values = rows.frame["answer"].to_numpy()
    margin = margin or margin_for(values, scale or observed_scale(values))
    model = fit_mixed_model(
        rows.frame,
        condition="condition",
        factors=as_list(between),
        covariates=as_list(covariates),
        item_set=ITEM_SET if item_set else None,
        margin=margin,
    )
    bootstrap = Bootstrap(rows.n_people, resamples, seed)
    return compare_ratings(matrix, names, bootstrap, scale, margin, model)


def _model_columns(
    rows: AnswerRows, between: list[str], covariates: list[str], item_set: str | None
) -> dict[str, pl.Series]:
    """The factors, covariates and item set of each answer, by column name."""
    names = [*between, *covariates]
    taken = [*rows.frame.columns, ITEM_SET]
    if clashing := [name for name in names if name in taken or names.count(name) > 1]:
        raise UnalikeError(
            f"`between` and `covariates` cannot take {a_few(set(clashing))}: name each column "
            f"once, and rename any that is called {a_few(taken, 10)}."
        )
    survey = rows.survey
    columns = {name: survey.table.texts(survey.column(name, "between")) for name in between}
    for name in covariates:
        key = survey.column(name, "covariates")
        texts = survey.table.texts(key)
        is_text = texts.str.contains(r"\p{L}").any()
        columns[name] = texts if is_text else survey.answers(key)
    if item_set:
        columns[ITEM_SET] = survey.table.texts(survey.column(item_set, "item_set"))
    return {name: column[rows.frame["row"]] for name, column in columns.items()}

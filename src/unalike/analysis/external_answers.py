"""The analyses for answers collected elsewhere, from a file or a frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from unalike.analysis.answer_rows import (
    Names,
    numbered_conditions,
    read_answers,
)
from unalike.analysis.bootstrap import RESAMPLES, Bootstrap
from unalike.analysis.ratings import Ratings, compare_ratings
from unalike.errors import UnalikeError
from unalike.tables import TableSource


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

"""The analyses for answers collected elsewhere, from a file or a frame."""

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

    With a `condition` column, each row is one rating. Without, each row is a person, and `answer`
    names a column for each condition, or a grid question. `order` lists text labels from lowest
    to highest, and `missing` those that mean no answer.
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
    """Compare how often options were chosen. Each `choice` column names the option chosen.

    `options` lists all that were offered, which matters if nobody chose one.
    """
    survey = open_survey(answers, [*as_list(choice), participant], where)
    table, ids = survey.table, participant_ids(survey, participant)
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
    names, columns = numbered_conditions(
        pl.concat([pl.Series(options, dtype=pl.String), rows["chosen"]])
    )
    people, person = numbered(rows["participant"])
    if len(repeating := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        notices.warning(
            f"{a_few(repeating)} chose in several rows, so each person's counts are ranked. If "
            "those rows are duplicates, remove them."
        )
    counts = np.zeros((len(people), len(names)))
    np.add.at(counts, (person, columns[len(options) :]), 1)
    return compare_choices(counts, names, Bootstrap(len(people), resamples, seed))


def analyze_judgments(
    answers: TableSource, *, resamples: int = RESAMPLES, seed: int = 0, **columns: object
) -> MetricsCompared:
    """Set lists' metric values against people's judgments. See `read_judgments` for the rest."""
    judgments = read_judgments(answers, **columns)  # type: ignore[arg-type]
    return compare_metrics(judgments, Bootstrap(judgments.person.max() + 1, resamples, seed))


def read_judgments(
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
    further: Names = (),
    order: Sequence[str] = (),
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
) -> Judgments:
    """A row for each list that a person judged, in displayed order, or a column for each list.

    `metrics` name columns that rise with diversity, by default those named as ours are, and
    `similarities` those that fall. They may be in a table of `lists`, whose first column names each
    list as `condition`, or the header of its answer, does. Lists are compared within a person and
    `page`. If answers only mark the `chosen` list, the others are not compared with each other.
    """
    signs = dict.fromkeys(as_list(metrics), 1) | dict.fromkeys(as_list(similarities), -1)
    rows = read_answers(
        answers, answer, participant, condition, order, missing, where, page, wide=lists is not None
    )
    if "condition" in rows.frame:
        rows.refuse_repeats(["condition", "page"])
    holder, places = rows.survey, rows.frame["row"].to_numpy()
    if lists is not None:
        holder = Survey(lists, list(signs))
        places = _places(holder, rows.frame["condition"])
    headers = {spelling(header) for header in holder.table.headers.values()}
    if not (signs := signs or {name: 1 for name in METRICS if name in headers}):
        raise UnalikeError(
            "Name the columns of the lists' values with `metrics` or `similarities`."
        )
    signs |= dict.fromkeys(as_list(further), 1)
    values = {
        name: sign * holder.answers(holder.column(name, "metrics")).to_numpy()[places]
        for name, sign in signs.items()
    }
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

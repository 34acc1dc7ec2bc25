"""Tests whether groups of participants differ. Each participant contributes one value."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.analysis.choices import homogeneity
from unalike.analysis.judgments import credit
from unalike.analysis.ranks import Omnibus, kruskal_wallis
from unalike.runtime.arrays import Array
from unalike.study.forms.questions import Asked
from unalike.study.results.cohort import ANSWER, PERSON, Cohort
from unalike.study.steps.judgments import Chosen, Judgment, Positioned, Tallied

Groups = Mapping[str, Cohort]


class Compared(NamedTuple):
    measure: str
    test: Omnibus
    summary: str  # What `by_group` holds.
    by_group: dict[str, float]


def of_choices(judgment: Chosen, step: str, groups: Groups, whole: Cohort) -> Iterator[Compared]:
    """Compares each participant's first choice, among the options that everybody was offered.

    Participants whose first page had identical lists are left out.
    """
    pages = {}
    for label, group in groups.items():
        lists = group.judged(step, judgment.question, is_choice=True)
        first = lists.filter(pl.col("page") == pl.min("page").over(PERSON))
        pages[label] = first.filter(pl.col("tie").is_null().all().over(PERSON))
    offers = [
        set(offer)
        for lists in pages.values()
        for offer in lists.group_by(PERSON).agg("condition")["condition"]
    ]
    shared = [name for name in whole.conditions(step) if all(name in offer for offer in offers)]
    counts = {
        label: [lists.filter(condition=name)[ANSWER].sum() for name in shared]
        for label, lists in pages.items()
    }
    if len(shared) > 1:
        yield _of_counts("choices", shared, counts)


def of_positions(
    judgment: Positioned, step: str, groups: Groups, whole: Cohort
) -> Iterator[Compared]:
    def by_person(group: Cohort) -> Array:
        lists = group.judged(step, judgment.question)
        judged = group.judgments(lists)
        pairs = judged.pairs()
        alphas = pairs.difference(lists["alpha"].to_numpy())
        earned = credit(alphas, pairs.difference(judged.answer))
        rows = pl.DataFrame({"person": judged.person[pairs.first], "earned": earned})
        return rows.group_by("person").mean()["earned"].to_numpy()

    yield _of_values("concordance with alpha", {n: by_person(each) for n, each in groups.items()})


def of_questions(
    judgment: Judgment, step: str, groups: Groups, whole: Cohort
) -> Iterator[Compared]:
    """Compares the answers that are not about a list. Each checkbox gets a test of its own."""
    for asked in whole.questions(step, judgment).values():
        answers = {
            label: group.rows_of(group.answers, step=step, question=asked.id)
            .filter(pl.col("condition").is_null())
            .drop_nulls("value")
            for label, group in groups.items()
        }
        if sum(len(rows) > 0 for rows in answers.values()) > 1:
            yield from _of_question(asked, answers)


def _of_question(asked: Asked, answers: Mapping[str, pl.DataFrame]) -> Iterator[Compared]:
    if asked.is_on_scale:
        yield _of_values(asked.id, {label: _means(rows) for label, rows in answers.items()})
    elif asked.kind == "single" and asked.options:
        counts = {label: _ticks(asked, rows).sum(axis=0) for label, rows in answers.items()}
        yield _of_counts(asked.id, asked.options, counts)
    elif asked.kind == "multiple":
        ticks = {label: _ticks(asked, rows) for label, rows in answers.items()}
        for place, option in enumerate(asked.options):
            ticked = {label: each[:, place] for label, each in ticks.items()}
            counts = {label: [each.sum(), (1 - each).sum()] for label, each in ticked.items()}
            yield _of_counts(f"{asked.id}: {option}", [option, "not"], counts)


def _means(rows: pl.DataFrame) -> Array:
    """Each participant's mean answer."""
    return rows.group_by(PERSON).agg(pl.mean("value"))["value"].to_numpy()


def _ticks(asked: Asked, rows: pl.DataFrame) -> Array:
    """Participants × options, with 1 for each option chosen the first time that they were asked."""
    rows = rows.filter(pl.col("page") == pl.min("page").over(PERSON))
    people, person = np.unique(rows[PERSON].to_numpy(), return_inverse=True)
    given = np.zeros((len(people), len(asked.options)))
    given[person, rows["value"].cast(int).to_numpy() - 1] = 1
    return given


def _of_values(measure: str, values: Mapping[str, Array]) -> Compared:
    means = {label: float(group.mean()) for label, group in values.items() if len(group)}
    return Compared(measure, kruskal_wallis(list(values.values())), "mean", means)


def _of_counts(measure: str, options: Sequence[str], counts: Mapping[str, Any]) -> Compared:
    """A χ² test. Its summary is the share of the option on which the groups differ most."""
    totals = {label: np.array(row, float) for label, row in counts.items()}
    shares = {label: row / row.sum() for label, row in totals.items() if row.any()}
    spread = np.ptp(list(shares.values()), axis=0) if shares else np.zeros(1)
    place = int(spread.round(9).argmax())
    by_group = {label: float(row[place]) for label, row in shares.items()}
    test = homogeneity(np.array(list(totals.values())))
    return Compared(measure, test, f"share of “{options[place]}”", by_group)


# Ratings and picks have a mixed model instead.
COMPARISONS: dict[str, Callable[[Any, str, Groups, Cohort], Iterator[Compared]]] = {
    Chosen.kind: of_choices,
    Positioned.kind: of_positions,
    Tallied.kind: of_questions,
}

"""The findings, figures and tables for ratings of several conditions."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from unalike.analysis.contrasts import LEVEL
from unalike.analysis.ratings import Ratings
from unalike.errors import counted
from unalike.report import figures
from unalike.report.document import (
    Block,
    Document,
    Figure,
    Row,
    Section,
    Table,
    by_group,
    mapped,
    pooled,
    without_empty_tables,
)
from unalike.report.mixed_model import model_said, model_tables
from unalike.report.significance import (
    ABOVE,
    OMNIBUS_COLUMNS,
    contrast_table,
    omnibus_row,
    omnibus_said,
    pairs_said,
)
from unalike.report.statistical_notes import GROUPS, RATINGS, notes_section
from unalike.report.wording import capitalized, listed, quoted, uncapitalized, with_details, written

Questions = Mapping[str, Ratings]  # By the question's id.
Groups = Mapping[str, Questions]

_MOST_MEANS_SAID = 4
_BARS_IN_A_FIGURE = 28  # With titles counted as two bars each, these fill most of a page.
_EXACT_P = (
    "In small samples, p is exact or comes from permutations, and so may not match χ². Between "
    "groups, it also allows for unequal variances."
)


def ratings_report(file: str, name: str, ratings: Ratings, resamples: int, seed: int) -> Document:
    groups = {"": {name: ratings}}
    section = Section(
        "Ratings",
        [*descriptive_blocks(name, groups, {}), *inference_tables(name, groups)],
        [ratings_finding(name, ratings)],
    )
    return Document(
        f"Analysis of {file}", [section, notes_section(resamples, seed, RATINGS, GROUPS)]
    )


def ratings_finding(outcome: str, ratings: Ratings, above: str = ABOVE) -> str:
    if ratings.model and ratings.by_model:
        return outcome_finding(outcome, model_said(ratings.model, above))
    return outcome_finding(outcome, _rank_tests_said(ratings, above))


def outcome_finding(outcome: str, sentences: list[str]) -> str:
    """Put the outcome's name before the first sentence, and list the other sentences below."""
    first, *details = sentences
    name = capitalized(" ".join(outcome.replace("_", " ").split()))
    return with_details(f"{name}: {uncapitalized(first)}", *details)


def _rank_tests_said(ratings: Ratings, above: str) -> list[str]:
    test = ratings.omnibus
    if test.p is None:
        return [f"The {test.test} test cannot be computed. {test.note}"]
    differ = test.p < LEVEL
    verdict = "differ significantly" if differ else "do not differ significantly"
    said = [
        f"The conditions {verdict} ({omnibus_said(test)}).",
        _means_said(ratings),
        *pairs_said(ratings.pairs, differ, above),
    ]
    if left_out := ratings.participants - ratings.n:
        said.append(
            f"The test of all conditions excludes {left_out:,} of the "
            f"{counted(ratings.participants, 'participant')}."
        )
    return said


def _means_said(ratings: Ratings) -> str:
    means = [
        f"{written(each.mean.value)} for {quoted(each.name)}"
        for each in ratings.conditions
        if each.mean.value is not None
    ]
    return f"The mean is {listed(means)}." if 0 < len(means) <= _MOST_MEANS_SAID else ""


def descriptive_blocks(name: str, groups: Groups, wording: Mapping[str, str]) -> list[Block]:
    """Return the figures and the table that describe the answers, without any test."""

    def rows(questions: Questions) -> Iterable[Row]:
        for question, ratings in questions.items():
            for each in ratings.conditions:
                yield question, each.name, each.n, each.mean, each.median, each.mean_rank

    table = by_group(
        f"{name} means",
        "Means and medians by condition, with 95% confidence intervals.",
        ["Outcome", "Condition", "N", "Mean", "Median", "Mean rank"],
        groups,
        rows,
        note="Mean ranks use only the participants who answered in every condition.",
    )
    return without_empty_tables([*_figures(name, groups, wording), table])


def _figures(name: str, groups: Groups, wording: Mapping[str, str]) -> list[Figure]:
    overall = pooled(groups)
    on_scales = {
        wording.get(question, question): ratings
        for question, ratings in overall.items()
        if ratings.scale and all(sum(each.counts) == each.n for each in ratings.conditions)
    }
    if on_scales:
        caption = (
            "The percentage of participants who gave each answer. The bars are centred on the "
            "middle of the range of answers in the legend."
        )
        return [
            Figure(name, caption, partial(figures.likert, questions=questions))
            for questions in _in_pages(on_scales)
        ]
    if not overall:
        return []
    panels = {f"Mean {question}": means_panel(groups, question) for question in overall}
    caption = "Means by condition, with 95% confidence intervals."
    return [Figure(name, caption, partial(figures.intervals, parts=panels))]


def _in_pages(questions: Questions) -> list[Questions]:
    bars = 2 + max(len(ratings.conditions) for ratings in questions.values())
    size = max(1, _BARS_IN_A_FIGURE // bars)
    items = list(questions.items())
    return [dict(items[start : start + size]) for start in range(0, len(items), size)]


def means_panel(groups: Groups, question: str) -> figures.Panel:
    """Return the conditions' means in each group that was asked the question."""
    asked = mapped(groups, lambda questions: questions.get(question))
    return figures.Panel(
        mapped(asked, lambda own: {each.name: each.mean for each in own.conditions})
    )


def inference_tables(name: str, groups: Groups) -> list[Block]:
    """Return the tables of rank tests and of mixed models."""
    pairs = {
        label: {question: each.pairs for question, each in questions.items() if not each.by_model}
        for label, questions in groups.items()
    }
    tables: list[Block] = [
        _omnibus_table(name, groups),
        contrast_table(f"{name} pairs", "Pairwise comparisons of the conditions.", pairs),
    ]
    for by_model in (True, False):
        models = {
            f"{question} ({label})" if len(groups) > 1 else question: ratings.model
            for label, questions in groups.items()
            for question, ratings in questions.items()
            if ratings.model and ratings.by_model == by_model
        }
        tables += model_tables(name, models, as_check=not by_model)
    return without_empty_tables(tables)


def _omnibus_table(name: str, groups: Groups) -> Table:
    def rows(questions: Questions) -> Iterable[Row]:
        for question, ratings in questions.items():
            if not ratings.by_model:
                yield question, *omnibus_row(ratings.omnibus)
            if ratings.friedman and ratings.friedman != ratings.omnibus:
                yield question, *omnibus_row(replace(ratings.friedman, test="Original Friedman"))

    caption = "Tests of whether any of the conditions differ."
    columns = ["Outcome", *OMNIBUS_COLUMNS]
    return by_group(f"{name} tests", caption, columns, groups, rows, note=_EXACT_P)

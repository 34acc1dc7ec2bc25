"""The section on ratings."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.contrasts import LEVEL
from unalike.analysis.ratings import Ratings
from unalike.report import figures
from unalike.report.document import (
    Figure,
    Row,
    Section,
    Table,
    by_group,
    last,
)
from unalike.report.mixed_model import model_said, model_tables
from unalike.report.significance import (
    OMNIBUS_COLUMNS,
    contrast_table,
    omnibus_row,
    omnibus_said,
    pairs_said,
)

_OWN_P = (
    "Where few answers differ, p is exact or from permutations, and is not read from χ². Between "
    "groups, it also allows for unequal spread. No finding rests on the papers' test."
)


def ratings_section(
    name: str,
    groups: Mapping[str, Mapping[str, Ratings]],
    wording: Mapping[str, str] | None = None,
    above: str = "was rated higher than",
) -> Section:
    """Each group has the ratings for one or more questions."""
    overall = last(groups)
    section = Section("Ratings")
    if not any(groups.values()):
        section.blocks.append(
            "No question here is on a scale, so its answers are in the export only."
        )
        return section
    for question, ratings in overall.items():
        opening = f"{question[:1].upper()}{question[1:]}."
        if ratings.model and ratings.by_model:
            section.findings.append(f"{opening} {model_said(ratings.model, above)}")
            continue
        some_differ = ratings.omnibus.p is not None and ratings.omnibus.p < LEVEL
        said = pairs_said(ratings.pairs, some_differ, above)
        if left_out := ratings.participants - ratings.n:
            said += (
                f" The test of all conditions cannot use {left_out:,} of the "
                f"{ratings.participants:,} people."
            )
        section.findings.append(f"{opening} {said} {omnibus_said(ratings.omnibus)}")
    on_scales = {
        (wording or {}).get(question, question): ratings
        for question, ratings in overall.items()
        if ratings.scale and all(sum(each.counts) == each.n for each in ratings.conditions)
    }
    if on_scales:
        caption = "The share of people who gave each answer, in percent."
        section.blocks.append(Figure(name, caption, partial(figures.likert, questions=on_scales)))
    elif overall:
        means = {f"Mean {question}": (_means(groups, question), None) for question in overall}
        section.blocks.append(
            Figure(name, "Means with 95% intervals.", partial(figures.intervals, parts=means))
        )

    def summaries(questions: Mapping[str, Ratings]) -> Iterable[Row]:
        for question, ratings in questions.items():
            for each in ratings.conditions:
                yield question, each.name, each.n, each.mean, each.median, each.mean_rank

    def tests(questions: Mapping[str, Ratings]) -> Iterable[Row]:
        for question, ratings in questions.items():
            if not ratings.by_model:
                yield question, *omnibus_row(ratings.omnibus)
            if ratings.friedman and ratings.friedman != ratings.omnibus:
                yield question, *omnibus_row(replace(ratings.friedman, test="The papers' Friedman"))

    columns = ["Question", "Condition", "N", "Mean", "Median", "Mean rank"]
    note = "Mean ranks are over those who answered in every condition."
    pairs = {
        label: {question: each.pairs for question, each in questions.items() if not each.by_model}
        for label, questions in groups.items()
    }
    section.blocks += [
        by_group(f"{name} means", "Answers by condition.", columns, groups, summaries, note=note),
        by_group(
            f"{name} tests",
            "Whether any condition differs.",
            ["Question", *OMNIBUS_COLUMNS],
            groups,
            tests,
            note=_OWN_P,
            digits=3,
        ),
        contrast_table(f"{name} pairs", "Each pair of conditions.", pairs),
    ]
    for by_model in (True, False):
        models = {
            f"{question} ({label})" if len(groups) > 1 else question: ratings.model
            for label, questions in groups.items()
            for question, ratings in questions.items()
            if ratings.model and ratings.by_model == by_model
        }
        section.blocks += model_tables(name, models, as_check=not by_model)
    section.blocks = [each for each in section.blocks if not isinstance(each, Table) or each.rows]
    return section


def _means(
    groups: Mapping[str, Mapping[str, Ratings]], question: str
) -> dict[str, dict[str, Estimate]]:
    """By group and condition, for the groups that were asked the question."""
    return {
        label: {condition.name: condition.mean for condition in questions[question].conditions}
        for label, questions in groups.items()
        if question in questions
    }

"""The sections on ratings, and on recommendation rounds."""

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
    mapped,
    percent,
    written,
)
from unalike.report.mixed_model import model_said, model_tables
from unalike.report.significance import (
    OMNIBUS_COLUMNS,
    contrast_table,
    omnibus_row,
    omnibus_said,
    pairs_said,
)
from unalike.study.results.step_analyses import RatingAnalysis, RoundsAnalysis
from unalike.study.steps.rounds import OBJECTIVES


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


def rating_step_section(step: str, groups: Mapping[str, RatingAnalysis]) -> Section:
    overall = last(groups)
    section = ratings_section(step, mapped(groups, lambda each: each.questions), overall.wording)
    if overall.averaged:
        section.blocks.insert(
            0, "People rated several lists of one condition. Each person's mean is analysed."
        )

    def rows(analysis: RatingAnalysis) -> Iterable[Row]:
        for each in analysis.hypotheses:
            evidence = (
                f"{pair.higher} above {pair.b if pair.higher == pair.a else pair.a}"
                if pair.higher
                else f"{pair.a} and {pair.b} {pair.verdict}"
                for pair in each.evidence
            )
            yield f"{each.name}: {each.claim}", each.verdict, "; ".join(evidence)

    if overall.hypotheses:
        section.findings += [f"{h.name} is {h.verdict}: “{h.claim}.”" for h in overall.hypotheses]
        columns = ["Hypothesis", "Verdict", "Each block against dispersed"]
        note = (
            "H3 claims sameness, so only equivalence supports it. Equivalence counts "
            "against H1 and H2."
        )
        section.blocks.append(
            by_group("hypotheses", "The hypotheses of Ge et al.", columns, groups, rows, note=note)
        )
    return section


def rounds_section(step: str, groups: Mapping[str, RoundsAnalysis]) -> Section:
    picks = mapped(groups, lambda each: {"picks in a round": each.picks})
    section = ratings_section(f"{step} picks", picks, above="drew more picks than")
    section.title = "Recommendation rounds"

    def rows(analysis: RoundsAnalysis) -> Iterable[Row]:
        return ((use.condition, use.moved, *use.last.values()) for use in analysis.sliders)

    for use in last(groups).sliders:
        if use.moved.value is not None:
            weights = ", ".join(f"{name} {written(mean.value)}" for name, mean in use.last.items())
            section.findings.append(
                f"In “{use.condition}”, {percent(use.moved)} of people moved a slider. They left "
                f"them at {weights} on average."
            )
    if last(groups).sliders:
        columns = ["Condition", "Share who moved one", *(f"Last {name}" for name in OBJECTIVES)]
        section.blocks.append(
            by_group(f"{step} sliders", "The use of the sliders.", columns, groups, rows)
        )
    if any(each.questionnaire.questions for each in groups.values()):
        asked = rating_step_section(step, mapped(groups, lambda each: each.questionnaire))
        section.blocks += asked.blocks
        questions = last(groups).questionnaire.questions
        open_only = [
            key
            for key, ratings in questions.items()
            if not any(pair.higher for pair in ratings.pairs)
        ]
        said = zip(questions, asked.findings, strict=False)
        section.findings += [finding for key, finding in said if key not in open_only]
        if open_only:
            section.findings.append(
                f"No difference between the recommenders was shown on {', '.join(open_only)}. The "
                "tables say where they are equivalent."
            )
    return section

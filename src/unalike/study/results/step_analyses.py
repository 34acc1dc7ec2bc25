"""The analysis that each kind of judgment calls for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.analysis.bootstrap import Bootstrap, Estimate
from unalike.analysis.choices import Choices, compare_choices
from unalike.analysis.contrasts import Contrast, as_family, margin_for
from unalike.analysis.hypotheses import Hypothesis, judge_hypotheses
from unalike.analysis.judgments import MetricsCompared, compare_metrics
from unalike.analysis.magnitude import Magnitude, analyze_magnitude
from unalike.analysis.ratings import Ratings, compare_ratings, rank_tests
from unalike.runtime.arrays import Array
from unalike.study.results.cohort import ANSWER, PERSON, Cohort, item_sets
from unalike.study.results.margins import Margins, small_difference
from unalike.study.results.outcome_models import OutcomeModel, fit_outcome
from unalike.study.results.tallies import Tally, tally
from unalike.study.steps.judgments import Chosen, Judgment, Picked, Positioned, Rated, Tallied


@dataclass(frozen=True)
class ChoiceAnalysis:
    choices: Choices
    against_metrics: MetricsCompared
    relevance: dict[str, Estimate]
    relevance_pairs: list[Contrast]


@dataclass(frozen=True)
class RatingAnalysis:
    wording: dict[str, str]
    questions: dict[str, Ratings]
    hypotheses: list[Hypothesis]
    averaged: bool  # Whether a person rated several lists of one condition.
    tallies: list[Tally]  # For the questions whose answers are not on a scale.
    models: dict[str, OutcomeModel]  # For each of `questions`.
    score_items: list[str]  # Those of `questions` that are items of a score.


@dataclass(frozen=True)
class SliderUse:
    condition: str
    moved: Estimate  # The share of people who moved any slider.
    last: dict[str, Estimate]  # Each slider's mean final weight.


@dataclass(frozen=True)
class RoundsAnalysis:
    picks: Ratings  # Each person's mean in a round.
    sliders: list[SliderUse]
    questionnaire: RatingAnalysis
    picks_model: OutcomeModel


class StepData(NamedTuple):
    """One group's answers to one step, and the settings of their analysis."""

    cohort: Cohort
    step: str
    bootstrap: Bootstrap
    share: float  # The probability at which an alpha counts as noticed.
    margins: Margins
    factors: pl.DataFrame  # Each participant, with a column for each way that they are grouped.

    def answers(self, questions: Iterable[str], **matching: object) -> pl.DataFrame:
        is_wanted = pl.col("question").is_in(list(questions))
        return self.cohort.rows_of(self.cohort.answers, is_wanted, step=self.step, **matching)


def analyze_choice(judgment: Chosen, data: StepData) -> ChoiceAnalysis:
    cohort, step, bootstrap, _, margins, _ = data
    lists = cohort.judged(step, judgment.question, is_choice=True)
    names = cohort.conditions(step)
    counts, person = _by_page(lists, pl.sum(ANSWER), names)
    ties, _ = _by_page(lists, pl.min("tie"), names)
    relevances, _ = _by_page(lists, pl.mean("relevance"), names)
    columns = dict(zip(names, relevances.T, strict=True))
    margin = margins.relevance or small_difference(lists, "relevance")
    leads = {
        (a, b): bootstrap.mean(person, columns[a] - columns[b]) for a, b in combinations(names, 2)
    }
    pairs = [Contrast.of(a, b, lead, margin) for (a, b), lead in leads.items() if lead.people]
    return ChoiceAnalysis(
        compare_choices(counts, names, bootstrap, person, margins.choices, ties),
        compare_metrics(
            cohort.judgments(lists, is_choice=True),
            bootstrap,
            item_sets(lists),
            correlation_margin=margins.correlation,
            concordance_margin=margins.concordance,
        ),
        {name: bootstrap.mean(person, columns[name]).estimate(bounds=(0, 1)) for name in names},
        as_family(pairs),
    )


def _by_page(lists: pl.DataFrame, summary: pl.Expr, names: list[str]) -> tuple[Array, Array]:
    """Pages × conditions, with NaN where a page lacks one, and the person of each page."""
    lists = lists.drop_nulls("condition")
    cells = lists.group_by(PERSON, "page", "condition").agg(summary.alias("summary"))
    pages, row = np.unique(cells.select(PERSON, "page").to_numpy(), axis=0, return_inverse=True)
    places = cells["condition"].replace_strict(names, range(len(names)), return_dtype=pl.Int64)
    matrix = np.full((len(pages), len(names)), np.nan)
    matrix[row, places.to_numpy()] = cells["summary"].to_numpy()
    return matrix, pages[:, 0]


def analyze_positions(judgment: Positioned, data: StepData) -> Magnitude:
    cohort, step, bootstrap, share, margins, _ = data
    lists = cohort.judged(step, judgment.question)
    got_choice = np.full(len(lists), "")
    if (factor := f"{step}.got_choice") in cohort.people:
        got_choice = cohort.people[factor][lists[PERSON]].to_numpy()
    plotted = [name for name in (*cohort.metrics, "relevance") if lists[name].count()]
    return analyze_magnitude(
        cohort.judgments(lists),
        lists["alpha"].to_numpy(),
        lists["condition"].to_numpy(),
        got_choice,
        item_sets(lists),
        {name: lists[name].to_numpy() for name in plotted},
        bootstrap,
        share,
        correlation_margin=margins.correlation,
        concordance_margin=margins.concordance,
    )


def analyze_ratings(judgment: Judgment, data: StepData) -> RatingAnalysis:
    every = data.cohort.questions(data.step, judgment).values()
    answers = data.answers(asked.id for asked in every).drop_nulls("condition")
    on_scales = [asked for asked in every if asked.is_on_scale]
    scores = data.cohort.scores(data.step, judgment)
    questions, models = {}, {}
    for asked in on_scales:
        rows = answers.filter(question=asked.id)
        scale = {float(n): label or str(n) for n, label in enumerate(asked.options, start=1)}
        # A number question's bounds may lie far from any answer, so they do not set the margin.
        ends = asked.ends if scale or asked.id in scores else None
        values = rows["value"].drop_nulls().to_numpy()
        margin = data.margins.ratings or margin_for(values, ends or ())
        questions[asked.id], models[asked.id] = _compare_conditions(rows, scale, margin, data)
    rated = answers.filter(pl.col("question").is_in(list(questions)))
    averaged = rated.select("participant", "condition", "question").is_duplicated().any()
    wording = {asked.id: asked.wording for asked in on_scales}
    others = [asked for asked in every if not asked.is_on_scale]
    tallies = tally(others, answers, data.cohort.conditions(data.step))
    hypotheses = judge_hypotheses(questions)
    items = [name for name in questions if any(name in score.items for score in scores.values())]
    return RatingAnalysis(wording, questions, hypotheses, averaged, tallies, models, items)


def _compare_conditions(
    rows: pl.DataFrame, scale: Mapping[float, str], margin: float, data: StepData
) -> tuple[Ratings, OutcomeModel]:
    """The ratings' tests come from the mixed model if it decides, and else from rank tests."""
    names = data.cohort.conditions(data.step)
    # In a pooled report, other studies may have conditions in which this question was never asked.
    asked_in = set(rows["condition"].unique())
    names = [name for name in names if name in asked_in] or names
    means = data.cohort.by_condition(rows, pl.mean("value"), names)
    outcome = fit_outcome(rows, data.cohort, data.factors, names, margin)
    model = outcome.model
    ratings = compare_ratings(means, names, data.bootstrap, scale, margin, model, outcome.decides)
    unmodelled = ratings.pairs
    if ratings.by_model:
        _, unmodelled = rank_tests(means, names, data.bootstrap, margin)
    elif outcome.decides:  # The model has no term for the condition.
        ratings = replace(ratings, pairs=[])
    decides = outcome.decides or ratings.by_model
    return ratings, replace(outcome, decides=decides, unmodelled_pairs=unmodelled)


def analyze_picks(judgment: Picked, data: StepData) -> RoundsAnalysis:
    ticks = data.answers([judgment.question])
    rounds = ticks.group_by("participant", PERSON, "condition", "list_id", maintain_order=True)
    picks = rounds.agg(pl.sum("value"))
    margin = data.margins.picks or small_difference(picks, "value")
    ratings, model = _compare_conditions(picks, {}, margin, data)
    sliders = [_slider_use(name, starts, data) for name, starts in judgment.sliders.items()]
    return RoundsAnalysis(ratings, sliders, analyze_ratings(judgment, data), model)


def _slider_use(condition: str, starts: Mapping[str, float], data: StepData) -> SliderUse:
    def mean(rows: pl.DataFrame) -> Estimate:
        sampled = data.bootstrap.mean(rows[PERSON].to_numpy(), rows["value"].to_numpy())
        return sampled.estimate(bounds=(0, 1))

    # A slider moves in whole percents.
    start_of = {f"weight_{name}": round(start, 2) for name, start in starts.items()}
    settings = data.answers(start_of, condition=condition)
    start = pl.col("question").replace_strict(start_of, return_dtype=pl.Float64)
    moved = settings.group_by(PERSON).agg((pl.col("value") != start).any().cast(float))
    last = settings.group_by(PERSON, "question").last()
    weights = {name: mean(last.filter(question=f"weight_{name}")) for name in starts}
    return SliderUse(condition, mean(moved), weights)


def analyze_tallies(judgment: Tallied, data: StepData) -> list[Tally]:
    questions = data.cohort.questions(data.step, judgment)
    conditions = data.cohort.conditions(data.step)
    return tally(list(questions.values()), data.answers(questions), conditions)


ANALYSES: dict[str, Callable[[Any, StepData], Any]] = {
    Chosen.kind: analyze_choice,
    Positioned.kind: analyze_positions,
    Rated.kind: analyze_ratings,
    Picked.kind: analyze_picks,
    Tallied.kind: analyze_tallies,
}

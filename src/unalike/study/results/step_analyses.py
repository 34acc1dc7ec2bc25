"""The analysis that each kind of judgment calls for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.analysis.bootstrap import Bootstrap, Estimate
from unalike.analysis.choices import Choices, compare_choices, homogeneity
from unalike.analysis.contrasts import Contrast, compare_means
from unalike.analysis.hypotheses import Hypothesis, judge_hypotheses
from unalike.analysis.judgments import MetricsCompared, compare_metrics, credit
from unalike.analysis.magnitude import Magnitude, analyze_magnitude
from unalike.analysis.ranks import Omnibus, kruskal_wallis
from unalike.analysis.ratings import Ratings, compare_ratings
from unalike.runtime.arrays import Array
from unalike.study.results.cohort import ANSWER, PERSON, Cohort, item_sets
from unalike.study.steps.judgments import Chosen, Judgment, Picked, Positioned, Rated, Tallied

_PICKS_MARGIN = 0.25
_RELEVANCE_MARGIN = 0.01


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


@dataclass(frozen=True)
class SliderUse:
    condition: str
    moved: Estimate  # The share of people who moved any.
    last: dict[str, Estimate]  # Each weight as it was left.


@dataclass(frozen=True)
class RoundsAnalysis:
    picks: Ratings  # Each person's mean in a round.
    sliders: list[SliderUse]
    questionnaire: RatingAnalysis


@dataclass(frozen=True)
class Tally:
    question: str
    wording: str
    answered: int
    missing: int
    median: float | None
    counts: dict[str, int]


class StepData(NamedTuple):
    """One group's answers to one step, and the settings of their analysis."""

    cohort: Cohort
    step: str
    bootstrap: Bootstrap
    share: float  # Of people, who must notice a change of alpha.

    def answers(self, **matching: object) -> pl.DataFrame:
        return self.cohort.rows_of(self.cohort.answers, step=self.step, **matching)


def analyze_choice(judgment: Chosen, data: StepData) -> ChoiceAnalysis:
    cohort, step, bootstrap, _ = data
    lists = cohort.judged(step, judgment.question, is_choice=True)
    names = cohort.conditions(step)
    counts = np.nan_to_num(cohort.by_condition(lists, pl.sum(ANSWER), names))
    relevances = cohort.by_condition(lists, pl.mean("relevance"), names)
    people = np.arange(len(counts))
    relevance = {name: bootstrap.mean(people, relevances[:, n]) for n, name in enumerate(names)}
    return ChoiceAnalysis(
        compare_choices(counts, names, bootstrap),
        compare_metrics(cohort.judgments(lists, is_choice=True), bootstrap, item_sets(lists)),
        {name: mean.estimate(bounds=(0, 1)) for name, mean in relevance.items()},
        compare_means(relevance, _RELEVANCE_MARGIN),
    )


def choices_between_groups(
    judgment: Chosen, groups: Sequence[StepData], overall: ChoiceAnalysis
) -> dict[str, Omnibus]:
    options = [option.name for option in overall.choices.options]
    totals = []
    for group in groups:
        chosen = group.answers(question=judgment.question)["condition"].to_list()
        totals.append([chosen.count(option) for option in options])
    return {"choices": homogeneity(np.array(totals))}


def analyze_positions(judgment: Positioned, data: StepData) -> Magnitude:
    cohort, step, bootstrap, share = data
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
    )


def positions_between_groups(
    judgment: Positioned, groups: Sequence[StepData], overall: Magnitude
) -> dict[str, Omnibus]:
    concordances = [_concordance_by_person(judgment, group) for group in groups]
    return {"concordance with alpha": kruskal_wallis(concordances)}


def _concordance_by_person(judgment: Positioned, data: StepData) -> Array:
    lists = data.cohort.judged(data.step, judgment.question)
    judged = data.cohort.judgments(lists)
    pairs = judged.pairs()
    earned = credit(pairs.difference(lists["alpha"].to_numpy()), pairs.difference(judged.answer))
    rows = pl.DataFrame({"person": judged.person[pairs.first], "earned": earned})
    return rows.group_by("person").mean()["earned"].to_numpy()


def analyze_ratings(judgment: Judgment, data: StepData) -> RatingAnalysis:
    cohort, step, bootstrap, _ = data
    names = cohort.conditions(step)
    answers = data.answers().drop_nulls("condition")
    on_scales = [asked for asked in cohort.questions(step, judgment).values() if asked.is_on_scale]
    questions = {}
    for asked in on_scales:
        means = cohort.by_condition(answers.filter(question=asked.id), pl.mean("value"), names)
        scale = {float(n): label or str(n) for n, label in enumerate(asked.options, start=1)}
        questions[asked.id] = compare_ratings(means, names, bootstrap, scale)
    rated = answers.filter(pl.col("question").is_in(list(questions)))
    averaged = rated.select("participant", "condition", "question").is_duplicated().any()
    wording = {asked.id: asked.wording for asked in on_scales}
    return RatingAnalysis(wording, questions, judge_hypotheses(questions), averaged)


def ratings_between_groups(
    judgment: Judgment, groups: Sequence[StepData], overall: RatingAnalysis
) -> dict[str, Omnibus]:
    return {
        question: kruskal_wallis([_mean_by_person(question, group) for group in groups])
        for question in overall.questions
    }


def _mean_by_person(question: str, data: StepData) -> Array:
    means = data.answers(question=question).group_by(PERSON).agg(pl.mean("value"))
    return means["value"].drop_nulls().to_numpy()


def analyze_picks(judgment: Picked, data: StepData) -> RoundsAnalysis:
    cohort, step, bootstrap, _ = data
    names = cohort.conditions(step)
    ticks = data.answers(question=judgment.question)
    rounds = ticks.group_by(PERSON, "condition", "page").agg(pl.sum("value"))
    means = cohort.by_condition(rounds, pl.mean("value"), names)
    return RoundsAnalysis(
        compare_ratings(means, names, bootstrap, {}, _PICKS_MARGIN),
        [_slider_use(condition, starts, data) for condition, starts in judgment.sliders.items()],
        analyze_ratings(judgment, data),
    )


def picks_between_groups(
    judgment: Picked, groups: Sequence[StepData], overall: RoundsAnalysis
) -> dict[str, Omnibus]:
    return ratings_between_groups(judgment, groups, overall.questionnaire)


def _slider_use(condition: str, starts: Mapping[str, float], data: StepData) -> SliderUse:
    def mean(rows: pl.DataFrame) -> Estimate:
        sampled = data.bootstrap.mean(rows[PERSON].to_numpy(), rows["value"].to_numpy())
        return sampled.estimate(bounds=(0, 1))

    # A slider moves in whole percents.
    start_of = {f"weight_{name}": round(start, 2) for name, start in starts.items()}
    settings = data.answers(condition=condition).filter(pl.col("question").is_in(list(start_of)))
    start = pl.col("question").replace_strict(start_of, return_dtype=pl.Float64)
    moved = settings.group_by(PERSON).agg((pl.col("value") != start).any().cast(float))
    last = settings.group_by(PERSON, "question").last()
    weights = {name: mean(last.filter(question=f"weight_{name}")) for name in starts}
    return SliderUse(condition, mean(moved), weights)


def tally(judgment: Tallied, data: StepData) -> list[Tally]:
    answers = data.answers()
    tallies = []
    for asked in data.cohort.questions(data.step, judgment).values():
        rows = answers.filter(question=asked.id)
        values = rows["value"].drop_nulls().to_numpy()
        missing = rows["missing"].count()
        answered = rows["participant"].n_unique() - missing
        median = float(np.median(values)) if asked.is_on_scale and len(values) else None
        counts = {
            f"{number}. {label}".strip(". "): int(np.sum(values == number))
            for number, label in enumerate(asked.options, start=1)
        }
        tallies.append(Tally(asked.id, asked.wording, answered, missing, median, counts))
    return tallies


class Analysis(NamedTuple):
    of_group: Callable[[Any, StepData], Any]
    # Tests by one value for each person. It also gets the result for all the groups together.
    between_groups: Callable[[Any, Sequence[StepData], Any], dict[str, Omnibus]] | None = None


ANALYSES = {
    Chosen.kind: Analysis(analyze_choice, choices_between_groups),
    Positioned.kind: Analysis(analyze_positions, positions_between_groups),
    Rated.kind: Analysis(analyze_ratings, ratings_between_groups),
    Picked.kind: Analysis(analyze_picks, picks_between_groups),
    Tallied.kind: Analysis(tally),
}

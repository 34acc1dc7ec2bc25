"""The analysis that each type of step calls for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from unalike.analysis.bootstrap import Bootstrap, Estimate
from unalike.analysis.choices import Choices, compare_choices
from unalike.analysis.contrasts import Contrast, compare_means
from unalike.analysis.hypotheses import Hypothesis, judge_hypotheses
from unalike.analysis.judgments import MetricsCompared, compare_metrics
from unalike.analysis.magnitude import Magnitude, analyze_magnitude
from unalike.analysis.noticing import SHARE
from unalike.analysis.ratings import Ratings, compare_ratings
from unalike.study.results.cohort import Cohort, item_sets
from unalike.study.steps.choice import CHOSEN
from unalike.study.steps.magnitude import POSITION
from unalike.study.steps.rounds import OBJECTIVES, PICKED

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


def analyze_choice(cohort: Cohort, step: str, bootstrap: Bootstrap) -> ChoiceAnalysis:
    lists, names = cohort.judged(step, CHOSEN), cohort.conditions(step)
    counts = np.nan_to_num(cohort.by_condition(lists, " answer", names))
    columns = zip(names, cohort.by_condition(lists, "relevance", names).T, strict=True)
    relevance = {name: bootstrap.mean(np.arange(len(counts)), own) for name, own in columns}
    return ChoiceAnalysis(
        compare_choices(counts, names, bootstrap),
        compare_metrics(cohort.judgments(lists, is_choice=True), bootstrap, item_sets(lists)),
        {name: mean.estimate(bounds=(0, 1)) for name, mean in relevance.items()},
        compare_means(relevance, _RELEVANCE_MARGIN),
    )


def analyze_strip(
    cohort: Cohort, step: str, bootstrap: Bootstrap, share: float = SHARE
) -> Magnitude:
    lists = cohort.judged(step, POSITION)
    got_choice = cohort.people.get_column(f"{step}.got_choice", default=None)
    plotted = [name for name in (*cohort.metrics, "relevance") if lists[name].count()]
    return analyze_magnitude(
        cohort.judgments(lists),
        lists["alpha"].to_numpy(),
        lists["condition"].to_numpy(),
        np.full(len(lists), "") if got_choice is None else got_choice[lists[" person"]].to_numpy(),
        item_sets(lists),
        {name: lists[name].to_numpy() for name in plotted},
        bootstrap,
        share,
    )


def analyze_rating(cohort: Cohort, step: str, bootstrap: Bootstrap) -> RatingAnalysis:
    names, given = (
        cohort.conditions(step),
        cohort.own(cohort.answers, step=step).drop_nulls("condition"),
    )
    asked = {
        key: q
        for key, q in cohort.questions(step).items()
        if q.kind in ("likert", "grid", "number")
    }
    questions = {}
    for key, question in asked.items():
        answers = cohort.by_condition(given.filter(question=key), "value", names)
        scale = {float(n): label or str(n) for n, label in enumerate(question.options, start=1)}
        questions[key] = compare_ratings(answers, names, bootstrap, scale)
    rated = given.filter(pl.col("question").is_in(list(asked)))
    averaged = rated.select("participant", "condition", "question").is_duplicated().any()
    wording = {key: question.text for key, question in asked.items()}
    return RatingAnalysis(wording, questions, judge_hypotheses(questions), averaged)


def analyze_rounds(cohort: Cohort, step: str, bootstrap: Bootstrap) -> RoundsAnalysis:
    names, given = cohort.conditions(step), cohort.own(cohort.answers, step=step)
    rounds = (
        given.filter(question=PICKED).group_by(" person", "condition", "page").agg(pl.sum("value"))
    )
    sliders = []
    for name, algorithm in cohort.steps[step]["conditions"].items():
        if algorithm["sliders"]:
            starts = {f"weight_{key}": round(algorithm["weights"][key], 2) for key in OBJECTIVES}
            own = given.filter(pl.col("question").is_in(list(starts)), condition=name)
            start = pl.col("question").replace_strict(starts, return_dtype=pl.Float64)
            moved = own.group_by(" person").agg((pl.col("value") != start).any().cast(float))
            last = own.group_by(" person", "question").last()

            def mean(rows: pl.DataFrame) -> Estimate:
                people, values = rows[" person"].to_numpy(), rows["value"].to_numpy()
                return bootstrap.mean(people, values).estimate(bounds=(0, 1))

            weights = {key: mean(last.filter(question=f"weight_{key}")) for key in OBJECTIVES}
            sliders.append(SliderUse(name, mean(moved), weights))
    picks = compare_ratings(cohort.by_condition(rounds, "value", names), names, bootstrap, {}, 0.25)
    return RoundsAnalysis(picks, sliders, analyze_rating(cohort, step, bootstrap))


def analyze_questionnaire(cohort: Cohort, step: str, bootstrap: Bootstrap) -> list[Tally]:
    given, tallies = cohort.own(cohort.answers, step=step), []
    for key, (wording, kind, options) in cohort.questions(step).items():
        rows = given.filter(question=key)
        values, missing = rows["value"].drop_nulls().to_numpy(), rows["missing"].count()
        counts = {
            f"{n}. {label}".strip(". "): int(np.sum(values == n))
            for n, label in enumerate(options, 1)
        }
        median = (
            float(np.median(values)) if len(values) and kind not in ("single", "multiple") else None
        )
        tallies.append(
            Tally(key, wording, rows["participant"].n_unique() - missing, missing, median, counts)
        )
    return tallies


ANALYSES: dict[str, Callable[[Cohort, str, Bootstrap], Any]] = {
    "choice": analyze_choice,
    "magnitude": analyze_strip,
    "rating": analyze_rating,
    "rounds": analyze_rounds,
    "questionnaire": analyze_questionnaire,
}

"""Learns which of two lists looks more diverse, by pairwise logistic regression."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from unalike.analysis.answer_rows import Names
from unalike.analysis.bootstrap import RESAMPLES, Bootstrap, Estimate, Sampled
from unalike.analysis.contrasts import LEVEL, holm
from unalike.analysis.external_judgments import read_judgments
from unalike.analysis.judgments import Judgments, credit
from unalike.diversity.perception import PerceptionModel
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, as_list
from unalike.tables import TableSource

MODEL = "the model"
WITH_COVARIATES = "the model with its covariates"
VOTE = "the majority vote"
_L2 = 0.25
_FOLDS = 10
_LEAST_PEOPLE = 10


@dataclass(frozen=True)
class Learnt:
    n: int
    pairs: int
    weights: dict[str, float]  # In log-odds for one standard deviation of difference.
    accuracy: float  # On people whom the fit did not see. A tie counts half.
    intervals: dict[str, Estimate]  # Of the weights, and the covariates'.
    accuracies: dict[str, Estimate]  # The model's, beside each metric's and the majority vote's.
    best_metric: str
    lead: Estimate  # The model's accuracy less that metric's.
    recommended: str | None  # "model", a metric's name, or None where nothing beats chance.
    deviations: dict[str, float] = field(repr=False)
    simulated: bool = False
    pool_size: int | None = None

    def model(self) -> PerceptionModel:
        """The weights as a model, which works wherever a metric does and can be saved."""
        evidence = {name: getattr(self, name) for name in ("n", "pairs", "accuracy", "recommended")}
        model = PerceptionModel(self.weights, self.deviations, evidence=evidence)
        return replace(model, simulated=self.simulated, pool_size=self.pool_size)


def learn(
    answers: TableSource,
    *,
    answer: Names,
    participant: str | None = None,
    metrics: Names = (),
    similarities: Names = (),
    covariates: Names = (),
    condition: str | None = None,
    page: str | None = None,
    lists: TableSource = None,
    chosen: bool = False,
    order: Sequence[str] = (),
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Learnt:
    """Learn which mix of metrics predicts the lists that people find more diverse.

    It takes the tables that `analyze_judgments` takes, and needs 10 people who told lists apart.

    Args:
        answers: A file or frame with a row for each list that a person judged, in displayed order.
            With `lists`, it may instead have a row for each person.
        answer: The column of judgments, or one column for each list. Higher means more diverse.
        participant: The column that says who answered. By default each row is a person.
        metrics: The columns of lists' values that rise with diversity. By default they are the
            columns that are named as unalike's metrics are.
        similarities: The columns of lists' values that fall with diversity.
        covariates: Columns that the fit allows for, but that are no part of the model.
        condition: The column that names the list that was judged.
        page: A column within whose values a person's lists are compared. By default all are.
        lists: A table that holds the lists' values. Its first column names each list.
        chosen: Whether the answer only marks the chosen list with 1, and the others with 0.
        order: Text answers, from lowest to highest.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap and of the folds of cross-validation.

    Returns:
        A frozen dataclass. `weights` has each metric's weight, and `accuracy` the share of
        judgments predicted for people whom the fit did not see. `recommended` is "model", the name
        of a metric that is as good, or None. `model()` gives the `PerceptionModel`.
    """
    judgments = read_judgments(
        answers,
        answer=answer,
        participant=participant,
        metrics=metrics,
        similarities=similarities,
        covariates=covariates,
        condition=condition,
        page=page,
        lists=lists,
        chosen=chosen,
        order=order,
        missing=missing,
        where=where,
    )
    return learn_from([judgments], as_list(covariates), resamples=resamples, seed=seed)


def learn_from(
    parts: Sequence[Judgments],
    covariates: Collection[str],
    voters: Collection[str] = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Learnt:
    """The parts number their people alike. `voters` are covariates that join the majority vote."""
    person, judged, gaps = _pairs(parts)
    names = [name for name, differences in gaps.items() if differences.any()]
    metrics = [name for name in names if name not in covariates]
    deciding = len(np.unique(person[judged != 0]))
    if deciding < _LEAST_PEOPLE or not metrics:
        raise UnalikeError(
            f"Learning needs {_LEAST_PEOPLE} people who told two lists apart, and a metric that "
            f"varies. There are {deciding} and {len(metrics)}."
        )
    people, person = np.unique(person, return_inverse=True)
    bootstrap = Bootstrap(len(people), resamples, seed)
    # Which list comes first is arbitrary, so the differences are taken to have a mean of 0.
    deviations = {name: float(np.sqrt(np.mean(gaps[name] ** 2))) for name in names}
    features = np.column_stack([gaps[name] / deviations[name] for name in names])
    fitted = _fit_with_intervals(features, judged, person, bootstrap)
    intervals = dict(zip(names, fitted, strict=True))

    fold = np.random.default_rng(seed).permutation(len(people))[person] % _FOLDS
    unseen = _cross_validated_terms(features, judged, fold)
    predictions = {MODEL: unseen[:, np.isin(names, metrics)].sum(axis=1)}
    if len(names) > len(metrics):
        predictions[WITH_COVARIATES] = unseen.sum(axis=1)
    voting = [gaps[name] for name in names if name in metrics or name in voters]
    predictions[VOTE] = np.sign(voting).sum(axis=0)
    predictions |= {name: gaps[name] for name in metrics}
    scores = {
        name: bootstrap.mean(person, credit(predicted, judged))
        for name, predicted in predictions.items()
    }
    accuracies = {name: score.estimate(0.5, (0, 1)) for name, score in scores.items()}

    best = max(metrics, key=lambda name: scores[name].value)
    lead = scores[MODEL].minus(scores[best]).estimate(0)
    # The model is not tested against chance unless some metric bears on the answers: on noise,
    # cross-validated accuracy varies more than resampling its predictions shows.
    adjusted = dict(zip(metrics, holm([accuracies[name].p for name in metrics]), strict=True))
    telling = {name for name, p in adjusted.items() if p is not None and p < LEVEL}
    recommended = best if best in telling and scores[best].value > 0.5 else None
    if telling and (lead.low or 0) > 0 and (accuracies[MODEL].low or 0) > 0.5:
        recommended = "model"
    return Learnt(
        n=len(people),
        pairs=len(judged),
        weights={name: intervals[name].value or 0.0 for name in metrics},
        accuracy=scores[MODEL].value,
        intervals=intervals,
        accuracies=accuracies,
        best_metric=best,
        lead=lead,
        recommended=recommended,
        deviations={name: deviations[name] for name in metrics},
    )


def _pairs(parts: Sequence[Judgments]) -> tuple[Array, Array, dict[str, Array]]:
    """Each pair's person, the sign of their judgment, and each value's difference, 0 if unknown."""
    people = [np.zeros(0, np.intp)]
    judged = [np.zeros(0)]
    gaps = {name: [np.zeros(0)] for part in parts for name in part.metrics}
    for part in parts:
        pairs = part.pairs()
        people.append(part.person[pairs.first].astype(np.intp))
        judged.append(np.sign(pairs.difference(part.answer)))
        for name, pieces in gaps.items():
            values = part.metrics.get(name, np.zeros(len(part.answer)))
            pieces.append(np.nan_to_num(pairs.difference(values)))
    joined_gaps = {name: np.concatenate(pieces) for name, pieces in gaps.items()}
    return np.concatenate(people), np.concatenate(judged), joined_gaps


def _cross_validated_terms(features: Array, judged: Array, fold: Array) -> Array:
    """Each feature times its weight, as fitted without the pair's fold."""
    terms = np.empty_like(features)
    for number in range(_FOLDS):
        held_out = fold == number
        weights = _fit(features[~held_out], judged[~held_out])
        terms[held_out] = features[held_out] * weights
    return terms


def _fit(features: Array, judged: Array) -> Array:
    from sklearn.linear_model import LogisticRegression

    # Each pair also stands the other way round, so that there are always two classes.
    toward = (features * judged[:, np.newaxis])[judged != 0]
    model = LogisticRegression(C=0.5 / _L2, fit_intercept=False, solver="newton-cholesky", tol=1e-8)
    model.fit(np.vstack([toward, -toward]), np.repeat([1, 0], len(toward)))
    weights: Array = model.coef_[0]
    return weights


def _fit_with_intervals(
    features: Array, judged: Array, person: Array, bootstrap: Bootstrap
) -> list[Estimate]:
    """Each resample's fit is one Newton step from that of all the data."""
    weights = _fit(features, judged)
    toward = features * judged[:, np.newaxis]
    wrong = expit(-toward @ weights)
    curvature = (toward.T * wrong * (1 - wrong)) @ toward + _L2 * np.eye(len(weights))
    slopes = np.column_stack([np.bincount(person, column * wrong) for column in toward.T])
    steps = np.linalg.solve(curvature, ((bootstrap.weights - 1) @ slopes).T)
    resampled = weights[:, np.newaxis] + steps
    return [Sampled(draws, len(slopes), len(judged)).estimate(chance=0) for draws in resampled]

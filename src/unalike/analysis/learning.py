"""Learns which of two lists looks more diverse, by pairwise logistic regression."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.special import expit

from unalike.analysis.bootstrap import RESAMPLES, Bootstrap, Estimate, Sampled
from unalike.analysis.contrasts import LEVEL, holm
from unalike.analysis.external_answers import read_judgments
from unalike.analysis.judgments import Judgments, credit
from unalike.diversity.perception import PerceptionModel
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.tables import TableSource

MODEL, WITH_COVARIATES, VOTE = "the model", "the model with its covariates", "the majority vote"
_L2, _FOLDS, _LEAST_PEOPLE = 0.25, 10, 10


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
        evidence = {name: getattr(self, name) for name in ("n", "pairs", "accuracy", "recommended")}
        model = PerceptionModel(self.weights, self.deviations, evidence=evidence)
        return replace(model, simulated=self.simulated, pool_size=self.pool_size)


def learn(
    answers: TableSource,
    *,
    covariates: Sequence[str] = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
    **columns: Any,
) -> Learnt:
    """From judgments collected elsewhere, named as for `analyze_judgments`.

    The `covariates` columns are allowed for, but are no part of the model.
    """
    judgments = read_judgments(answers, further=covariates, **columns)
    return learn_from([judgments], covariates, resamples=resamples, seed=seed)


def learn_from(
    parts: Sequence[Judgments],
    covariates: Collection[str],
    voters: Collection[str] = (),
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Learnt:
    """The parts number their people alike. `voters` are covariates that join the majority vote."""
    person, judged, gaps = _pairs(parts)
    names = [name for name, own in gaps.items() if own.any()]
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
    intervals = dict(
        zip(names, _fit_with_intervals(features, judged, person, bootstrap), strict=True)
    )

    unseen = np.empty_like(features)
    fold = np.random.default_rng(seed).permutation(len(people))[person] % _FOLDS
    for held in range(_FOLDS):
        unseen[fold == held] = features[fold == held] * _fit(
            features[fold != held], judged[fold != held]
        )
    predictions = {MODEL: unseen[:, np.isin(names, metrics)].sum(axis=1)}
    if len(names) > len(metrics):
        predictions[WITH_COVARIATES] = unseen.sum(axis=1)
    predictions[VOTE] = np.sign([gaps[n] for n in names if n in metrics or n in voters]).sum(axis=0)
    predictions |= {name: gaps[name] for name in metrics}
    scores = {
        name: bootstrap.mean(person, credit(own, judged)) for name, own in predictions.items()
    }
    accuracies = {name: own.estimate(0.5, (0, 1)) for name, own in scores.items()}

    best = max(metrics, key=lambda name: scores[name].value)
    lead = scores[MODEL].minus(scores[best]).estimate(0)
    # The model is not tested against chance unless some metric bears on the answers: on noise,
    # cross-validated accuracy varies more than resampling its predictions shows.
    adjusted = dict(zip(metrics, holm([accuracies[name].p for name in metrics]), strict=True))
    telling = {name for name, p in adjusted.items() if p is not None and p < LEVEL}
    recommended = best if best in telling and scores[best].value > 0.5 else None
    if telling and (lead.low or 0) > 0 and (accuracies[MODEL].low or 0) > 0.5:
        recommended = "model"
    weights = {name: intervals[name].value or 0.0 for name in metrics}
    own = {name: deviations[name] for name in metrics}
    return Learnt(
        len(people),
        len(judged),
        weights,
        scores[MODEL].value,
        intervals,
        accuracies,
        best,
        lead,
        recommended,
        own,
    )


def _pairs(parts: Sequence[Judgments]) -> tuple[Array, Array, dict[str, Array]]:
    """Each pair's person, the sign of their judgment, and each value's difference, 0 if unknown."""
    paired = [(part, part.pairs()) for part in parts]

    def joined(values: Any) -> Array:
        return np.concatenate([np.zeros(0), *(values(part, pairs) for part, pairs in paired)])

    gaps = {
        name: np.nan_to_num(
            joined(
                lambda part, pairs, n=name: pairs.difference(part.metrics.get(n, 0 * part.answer))
            )
        )
        for name in dict.fromkeys(name for part in parts for name in part.metrics)
    }
    judged = np.sign(joined(lambda part, pairs: pairs.difference(part.answer)))
    return joined(lambda part, pairs: part.person[pairs.first]).astype(np.intp), judged, gaps


def _fit(features: Array, judged: Array) -> Array:
    from sklearn.linear_model import LogisticRegression

    # Each pair also stands the other way round, so that there are always two classes.
    toward = (features * judged[:, np.newaxis])[judged != 0]
    model = LogisticRegression(C=0.5 / _L2, fit_intercept=False, solver="newton-cholesky", tol=1e-8)
    weights: Array = model.fit(np.vstack([toward, -toward]), np.repeat([1, 0], len(toward))).coef_[
        0
    ]
    return weights


def _fit_with_intervals(
    features: Array, judged: Array, person: Array, bootstrap: Bootstrap
) -> list[Estimate]:
    """Each resample's fit is one Newton step from that of all the data."""
    weights, toward = _fit(features, judged), features * judged[:, np.newaxis]
    wrong = expit(-toward @ weights)
    curvature = (toward.T * wrong * (1 - wrong)) @ toward + _L2 * np.eye(len(weights))
    slopes = np.column_stack([np.bincount(person, column * wrong) for column in toward.T])
    steps = np.linalg.solve(curvature, ((bootstrap.weights - 1) @ slopes).T)
    return [
        Sampled(own, len(slopes), len(judged)).estimate(0) for own in weights[:, np.newaxis] + steps
    ]

"""Learns which of two lists looks more diverse, by pairwise logistic regression."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from unalike.analysis import logistic
from unalike.analysis.answer_rows import Names
from unalike.analysis.bootstrap import RESAMPLES, Bootstrap, Estimate
from unalike.analysis.contrasts import holm, is_significant
from unalike.analysis.external_judgments import read_judgments
from unalike.analysis.groupings import crossed
from unalike.analysis.judgments import Ceiling, Judgments, ceiling, credit
from unalike.analysis.pairs import ListCount, Pairs, Resampler
from unalike.diversity.perception import PerceptionModel
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, as_list
from unalike.tables import TableSource

MODEL = "the model"
WITH_COVARIATES = "the model with its covariates"
VOTE = "the majority vote"
LISTS_TO_LEARN = 20
_LEAST_PEOPLE = 10
# The model must beat the best metric by this much, since one metric works with more methods.
_LEAST_LEAD = 0.01
_PERSON_FOLDS = 5
_LIST_FOLDS = 8


class TooLittleToLearnError(UnalikeError):
    """There are too few people for a fit, or no metric varies."""


@dataclass(frozen=True)
class Learnt:
    n: int
    pairs: int
    lists: ListCount
    weights: dict[str, float]  # In log-odds for one standard deviation of difference.
    accuracy: float  # On people and lists that the fit did not see. A tie counts half.
    ceiling: Ceiling
    intervals: dict[str, Estimate]  # The weights of an unconstrained fit, covariates included.
    p_adjusted: dict[str, float | None]  # For each metric in that fit, with Holm's correction.
    accuracies: dict[str, Estimate]  # Of the model, of each metric and of the majority vote.
    best_metric: str
    lead: Estimate  # The model's accuracy less that metric's.
    recommended: str | None  # "model", a metric's name, or None.
    deviations: dict[str, float] = field(repr=False)
    simulated: bool = False
    pool_size: int | None = None

    def why_no_model(self) -> str | None:
        if self.lists.effective < LISTS_TO_LEARN:
            return f"learning needs {LISTS_TO_LEARN} distinct lists, judged about equally often"
        if self.recommended is None or not any(self.weights.values()):
            return "such a model would diversify by noise"
        return None

    def model(self) -> PerceptionModel:
        """The weights as a model, which works wherever a metric does and can be saved."""
        if reason := self.why_no_model():
            raise UnalikeError(f"These answers give no model, since {reason}.")
        evidence = {
            "n": self.n,
            "pairs": self.pairs,
            "accuracy": self.accuracy,
            "recommended": self.recommended,
            "lists": self.lists.distinct,
            "ceiling": self.ceiling.value,
        }
        return PerceptionModel(
            self.weights,
            self.deviations,
            simulated=self.simulated,
            pool_size=self.pool_size,
            evidence=evidence,
        )


class _Comparisons(NamedTuple):
    pairs: Pairs
    judged: Array  # The sign of each pair's difference in answers.
    gaps: dict[str, Array]  # Each value's difference, 0 if unknown.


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
    item_set: str | None = None,
    lists: TableSource = None,
    chosen: bool = False,
    order: Sequence[str] = (),
    missing: Sequence[str] = (),
    where: Mapping[str, str] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Learnt:
    """Learn which mix of metrics predicts the lists that people find more diverse.

    It takes the same tables as `analyze_judgments`. It needs 10 participants who judged one list
    more diverse than another, and it makes a recommendation only with at least 20 distinct lists.

    Args:
        answers: A file or frame with a row for each list that a person judged, in displayed order.
            With `lists`, it may instead have a row for each person.
        answer: The column of judgments, or one column for each list. Higher means more diverse.
        participant: The column that says who answered. By default each row is a person.
        metrics: The columns of lists' values that rise with diversity. By default they are the
            columns that are named as unalike's metrics are.
        similarities: The columns of lists' values that fall with diversity.
        covariates: Columns that the fit controls for, but that the saved model leaves out.
        condition: The column that names the list that was judged.
        page: The column that says which page a list was on. Only the lists on one page are
            compared. By default all of a participant's lists are compared.
        item_set: A column that has the same value for lists with the same items. It is in the
            same table as the metric values. By default, rows with equal values count as one list.
        lists: A table that holds the lists' values. Its first column names each list.
        chosen: Whether the answer only marks the chosen list with 1, and the others with 0.
        order: Text answers, from lowest to highest.
        missing: Values that mean no answer.
        where: Use only the rows that have these values, given by column.
        resamples: How often the bootstrap resamples the participants.
        seed: The seed of the bootstrap and of the folds of cross-validation.

    Returns:
        A frozen dataclass. `weights` has each metric's weight, and `accuracy` the share of
        judgments predicted for people and lists that the fit did not see. `lists` counts the
        distinct lists, and `ceiling` is people's agreement with the others' majority.
        `recommended` is "model", the name of a metric that is as good, or None. Unless it is None,
        `model()` gives the `PerceptionModel`.
    """
    judgments, item_sets = read_judgments(
        answers,
        answer=answer,
        participant=participant,
        metrics=metrics,
        similarities=similarities,
        covariates=covariates,
        condition=condition,
        page=page,
        item_set=item_set,
        lists=lists,
        chosen=chosen,
        order=order,
        missing=missing,
        where=where,
    )
    bootstrap = Bootstrap(judgments.person.max() + 1, resamples, seed)
    return learn_from([judgments], item_sets, bootstrap, as_list(covariates), seed=seed)


def learn_from(
    parts: Sequence[Judgments],
    item_sets: Array | None,
    bootstrap: Bootstrap,
    covariates: Collection[str] = (),
    voters: Collection[str] = (),
    seed: int = 0,
) -> Learnt:
    """Learn from several sets of judgments, such as those of a study's steps.

    A participant has the same number in all `parts`. `item_sets` has an entry for each row of the
    first part, then of the second, and so on. `voters` are covariates that join the majority vote.
    """
    resampler = Resampler(np.concatenate([part.person for part in parts]), item_sets, bootstrap)
    pairs, judged, gaps = _comparisons(parts)
    person = resampler.person[pairs.first]
    names = [name for name, differences in gaps.items() if differences.any()]
    metrics = [name for name in names if name not in covariates]
    deciding = len(np.unique(person[judged != 0]))
    if deciding < _LEAST_PEOPLE or not metrics:
        raise TooLittleToLearnError(
            f"Learning needs {_LEAST_PEOPLE} people who told two lists apart, and a metric that "
            f"varies. There are {deciding} and {len(metrics)}."
        )
    # Which list comes first is arbitrary, so the differences are taken to have a mean of 0.
    deviations = {name: float(np.sqrt(np.mean(gaps[name] ** 2))) for name in names}
    features = np.column_stack([gaps[name] / deviations[name] for name in names])
    toward = features * judged[:, np.newaxis]  # The preferred list's features minus the other's.

    intervals = dict(zip(names, _unbounded_weights(toward, pairs, resampler), strict=True))
    p_adjusted = _adjusted(intervals, metrics)
    negative = {name for name in _significant(p_adjusted) if (intervals[name].value or 0) < 0}
    bounded = np.array([name in metrics and name not in negative for name in names])
    [fitted] = logistic.fit(toward, np.ones((1, len(toward))), bounded)
    weights = dict(zip(names, fitted.tolist(), strict=True))

    used, fit_of_pair = _folds(pairs, resampler, seed)
    held_out_terms = features * logistic.fit(toward, used, bounded, fitted)[fit_of_pair]
    predictions = {MODEL: held_out_terms[:, np.isin(names, metrics)].sum(axis=1)}
    if len(names) > len(metrics):
        predictions[WITH_COVARIATES] = held_out_terms.sum(axis=1)
    voting = [gaps[name] for name in names if name in metrics or name in voters]
    predictions[VOTE] = np.sign(voting).sum(axis=0)
    predictions |= {name: gaps[name] for name in metrics}
    scores = {
        name: resampler.concordance(pairs, credit(predicted, judged))
        for name, predicted in predictions.items()
    }
    accuracies = {name: score.estimate(0.5, (0, 1)) for name, score in scores.items()}
    leads = {name: scores[MODEL].minus(scores[name]).estimate(0) for name in metrics}
    best = max(metrics, key=lambda name: scores[name].value)
    lists = resampler.count_lists(pairs)
    has_enough_lists = lists.effective >= LISTS_TO_LEARN
    return Learnt(
        n=len(np.unique(person)),
        pairs=len(judged),
        lists=lists,
        weights={name: weights[name] for name in metrics},
        accuracy=scores[MODEL].value,
        ceiling=ceiling(pairs, judged, resampler),
        intervals=intervals,
        p_adjusted=p_adjusted,
        accuracies=accuracies,
        best_metric=best,
        lead=leads[best],
        recommended=_recommended(accuracies, leads, best) if has_enough_lists else None,
        deviations={name: deviations[name] for name in metrics},
    )


def _recommended(
    accuracies: Mapping[str, Estimate], leads: Mapping[str, Estimate], best: str
) -> str | None:
    """`leads` holds, for each metric, the model's accuracy minus that metric's."""
    informative = _significant(_adjusted(accuracies, list(leads)))
    beats_all = all(map(_is_above, leads.values())) and (leads[best].value or 0) >= _LEAST_LEAD
    # Some single metric must differ from chance first. On pure noise, cross-validated accuracy
    # varies more than resampling its predictions suggests, so its own test rejects too often.
    if informative and _is_above(accuracies[MODEL], 0.5) and beats_all:
        return "model"
    return best if best in informative and _is_above(accuracies[best], 0.5) else None


def _is_above(estimate: Estimate, chance: float = 0) -> bool:
    return is_significant(estimate.p) and (estimate.value or 0) > chance


def _adjusted(estimates: Mapping[str, Estimate], names: list[str]) -> dict[str, float | None]:
    return dict(zip(names, holm([estimates[name].p for name in names]), strict=True))


def _significant(p_values: Mapping[str, float | None]) -> set[str]:
    return {name for name, p in p_values.items() if is_significant(p)}


def _comparisons(parts: Sequence[Judgments]) -> _Comparisons:
    rows = []
    judged = []
    gaps: dict[str, list[Array]] = {name: [] for part in parts for name in part.metrics}
    start = 0
    for part in parts:
        pairs = part.pairs()
        rows.append(start + np.array(pairs, np.intp))
        start += len(part.answer)
        judged.append(np.sign(pairs.difference(part.answer)))
        for name, pieces in gaps.items():
            values = part.metrics.get(name, np.zeros(len(part.answer)))
            pieces.append(np.nan_to_num(pairs.difference(values)))
    joined_gaps = {name: np.concatenate(pieces) for name, pieces in gaps.items()}
    return _Comparisons(Pairs(*np.hstack(rows)), np.concatenate(judged), joined_gaps)


def _unbounded_weights(toward: Array, pairs: Pairs, resampler: Resampler) -> list[Estimate]:
    """The weights of a fit without constraints, with intervals.

    Each resample's fit is approximated by one Newton step from the fit to all the data.
    """
    size = toward.shape[1]
    [weights] = logistic.fit(toward, np.ones((1, len(toward))), np.zeros(size, bool))
    influences = logistic.influences(toward, weights)
    # Residuals understate the error, since the fit adapts to its own participants and lists. This
    # is a small-sample correction for that.
    people = len(np.unique(resampler.person[pairs.first]))
    units = min(people, resampler.count_lists(pairs).effective)
    leverage = units / max(1, units - size)
    pseudo_values = weights + leverage * len(toward) * (influences - influences.mean(axis=0))
    return [resampler.mean(pairs, column).estimate(chance=0) for column in pseudo_values.T]


def _folds(pairs: Pairs, resampler: Resampler, seed: int) -> tuple[Array, Array]:
    """Plan the cross-validation over participants and lists.

    Returns a mask of fits × pairs that marks each fit's training pairs, and for each pair the fit
    that predicts it. That fit excludes the folds of the pair's participant and of both its lists.
    """
    random = np.random.default_rng(seed)

    def dealt(units: Array, folds: int) -> Array:
        distinct, unit = np.unique(units, return_inverse=True)
        return random.permutation(len(distinct))[unit] % folds

    person_fold = dealt(resampler.person[pairs.first], _PERSON_FOLDS)
    # A list that only one participant judged has no fold: it is held out with that participant.
    list_fold = np.full(len(resampler.person), -1)
    list_fold[resampler.is_shared] = dealt(resampler.item_set[resampler.is_shared], _LIST_FOLDS)
    keys = np.column_stack([person_fold, np.sort(list_fold[np.array(pairs).T], axis=1)])
    fit_of_pair = crossed(*(keys + 1).T)
    fits = keys[np.unique(fit_of_pair, return_index=True)[1]]
    used = fits[:, :1] != fits[:, 0]
    for held_out in (fits[:, 1:2], fits[:, 2:3]):
        used &= (held_out < 0) | ((held_out != fits[:, 1]) & (held_out != fits[:, 2]))
    return used[:, fit_of_pair], fit_of_pair

"""How well the items of each of a study's scores agree."""

from dataclasses import dataclass

import polars as pl

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.reliability import cronbach_alpha
from unalike.runtime.arrays import Array
from unalike.study.results.cohort import Cohort
from unalike.study.results.scores import OCCASION, keyed_items

_REPEATED = "Where people answered several times, each time is a row, and there is no interval."


@dataclass(frozen=True)
class Reliability:
    step: str
    score: str
    group: str
    wording: str
    n: int  # The number of complete responses.
    alpha: Estimate
    opposed: list[str]  # Items that fall as the others rise, as if wrongly keyed.


def reliabilities(group: str, cohort: Cohort) -> list[Reliability]:
    found = []
    for step, judgment in cohort.declared():
        questions = cohort.questions(step, judgment)
        for name, score in cohort.scores(step, judgment).items():
            items = keyed_items(cohort.rows_of(cohort.answers, step=step), score, questions[name])
            values = (
                pl.col("value").filter(question=item).first().alias(f" {item}")
                for item in score.items
            )
            rows = items.group_by(OCCASION).agg(values)
            rows = rows.select("participant", pl.exclude(OCCASION)).drop_nulls()
            answers = rows.drop("participant").to_numpy()
            alpha = cronbach_alpha(answers)
            if alpha.value is not None and rows["participant"].is_duplicated().any():
                alpha = Estimate(alpha.value, note=_REPEATED)
            opposed = [] if alpha.value is None else _opposed(answers, score.items)
            found.append(Reliability(step, name, group, score.wording, len(rows), alpha, opposed))
    return found


def _opposed(answers: Array, items: list[str]) -> list[str]:
    centred = answers - answers.mean(axis=0)
    others = centred.sum(axis=1, keepdims=True) - centred
    covariances = (centred * others).sum(axis=0)
    return [item for item, covariance in zip(items, covariances, strict=True) if covariance < -1e-9]

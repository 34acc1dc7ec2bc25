"""Learns a perception model from the judgments of diversity that studies' steps declare."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from unalike.analysis.bootstrap import RESAMPLES, Bootstrap
from unalike.analysis.judgments import Judgments
from unalike.analysis.learning import Learnt, learn_from
from unalike.errors import UnalikeError, check_choice
from unalike.reranking.options import PLACEMENTS
from unalike.runtime.progress import notices
from unalike.study.design.design import models_in
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.results.cohort import IRRELEVANCE, Cohort, item_sets
from unalike.study.results.tables import Results
from unalike.study.steps.judgments import Rated

PLACED = {f"placement {name}": name for name in PLACEMENTS[1:]}
COVARIATES = [IRRELEVANCE, *PLACED]


def learn_from_studies(
    studies: Mapping[str, Results],
    answer: str = DIVERSITY,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Learnt:
    """`answer` is the id of the question in which people rate a list's diversity."""
    cohort = Cohort.of(studies)
    _check_rating_question(cohort, answer)
    models = _models_used(cohort)
    parts: list[Judgments] = []
    shown = []
    for step, question, lists, judged in cohort.diversity_steps(answer):
        if (step, question) in cohort.unlike:
            notices.warning(
                f"{question!r} in {step!r} is left out: the designs ask it differently."
            )
            continue
        features = {name: values for name, values in judged.metrics.items() if name not in models}
        for label, placement in PLACED.items():
            features[label] = lists["placement"].eq_missing(placement).cast(float).to_numpy()
        parts.append(replace(judged, metrics=features))
        shown.append(lists.select("items"))
    if not parts:
        raise UnalikeError(
            "Learning needs people who judged the diversity of lists, as in a choice, magnitude "
            "or rating step. There are none."
        )
    bootstrap = Bootstrap(len(cohort.people), resamples, seed)
    sets = item_sets(pl.concat(shown))
    learnt = learn_from(parts, sets, bootstrap, COVARIATES, [IRRELEVANCE], seed)
    simulated = any(results.simulated for results in studies.values())
    pool_size = cohort.lists.select(pl.median("pool_size").cast(int)).item()
    return replace(learnt, simulated=simulated, pool_size=pool_size)


def _check_rating_question(cohort: Cohort, answer: str) -> None:
    """Raise an error if no rating question has the id `answer`.

    The default id may be absent, if the study has another kind of step that judges diversity.
    """
    is_judged = False
    rating_ids: list[str] = []
    for step, judgment in cohort.declared():
        is_judged |= judgment.diversity_question(answer) is not None
        if judgment.kind == Rated.kind:
            rating_ids += cohort.questions(step, judgment)
    if answer != DIVERSITY or (rating_ids and not is_judged):
        check_choice("rating question (`answer`)", answer, dict.fromkeys(rating_ids))


def _models_used(cohort: Cohort) -> set[str]:
    """The designs' earlier models. They are sums of the metrics, so they are not predictors."""
    return {model["name"] for design in cohort.designs.values() for model in models_in(design)}

"""Learns a perception model from studies' choices, strip positions and ratings."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from unalike.analysis.bootstrap import RESAMPLES
from unalike.analysis.judgments import Judgments
from unalike.analysis.learning import Learnt, learn_from
from unalike.errors import check_choice
from unalike.reranking.placement import PLACEMENTS
from unalike.study.design.design import models_in
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.results.cohort import IRRELEVANCE, Cohort
from unalike.study.results.tables import Results
from unalike.study.steps.choice import CHOSEN
from unalike.study.steps.magnitude import POSITION

# The question in which each type of step asks how diverse a list is.
JUDGED = {"choice": CHOSEN, "magnitude": POSITION, "rating": DIVERSITY}


def learn_from_studies(
    studies: Mapping[str, Results],
    question: str = DIVERSITY,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Learnt:
    """`question` is the id under which rating steps ask about diversity."""
    cohort, placed = Cohort.of(studies), {f"placement {name}": name for name in PLACEMENTS[1:]}
    models = _models_used(cohort)
    rated = (step for step, settings in cohort.steps.items() if settings["type"] == "rating")
    ids = dict.fromkeys(key for step in rated for key in cohort.questions(step))
    others = any(settings["type"] in ("choice", "magnitude") for settings in cohort.steps.values())
    if question != DIVERSITY or (ids and not others):
        check_choice("rating question (--answer)", question, ids)
    parts: list[Judgments] = []
    for step, settings in cohort.steps.items():
        asked = (JUDGED | {"rating": question}).get(settings["type"])
        if asked and (step, asked) not in cohort.unlike:
            lists = cohort.judged(step, asked)
            judgments = cohort.judgments(lists, is_choice=asked == CHOSEN)
            values = {name: own for name, own in judgments.metrics.items() if name not in models}
            for label, name in placed.items():
                values[label] = lists["placement"].eq_missing(name).cast(float).to_numpy()
            parts.append(replace(judgments, metrics=values))
    learnt = learn_from(parts, [IRRELEVANCE, *placed], [IRRELEVANCE], resamples, seed)
    pool_size = cohort.lists.select(pl.median("pool_size").cast(int)).item()
    return replace(
        learnt, simulated=any(own.simulated for own in studies.values()), pool_size=pool_size
    )


def _models_used(cohort: Cohort) -> set[str]:
    """Earlier models are sums of the metrics, and no features for a new one."""
    return {model["name"] for design in cohort.designs.values() for model in models_in(design)}

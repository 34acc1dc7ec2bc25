"""Wrong claims about simulated ratings."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.nulls import table
from unalike.analysis.mixed_model import fit_mixed_model
from unalike.analysis.ratings import omnibus_for


def simulated(random, people, lists=0.0, crossover=0.0):
    """Answers from 1 to 5 in three conditions of four lists each, by two unequal groups."""
    person, condition = np.indices((people, 3)).reshape(2, -1)
    item_set = 4 * condition + random.integers(4, size=len(person))
    group = (person % 3 == 0).astype(int)
    felt = random.normal(3.4, 0.7, people)[person] + random.normal(0, 0.8, len(person))
    felt += lists * random.normal(size=12)[item_set] + crossover * (group - 0.5) * (condition - 1)
    columns = {"participant": person, "condition": condition, "set": item_set, "group": group}
    return pl.DataFrame(columns | {"answer": felt.round().clip(1, 5)})


def model_claims(people, random):
    answers = simulated(random, people, lists=0.5).sample(fraction=0.85, seed=people)
    model = fit_mixed_model(answers, condition="condition", factors=["group"], item_set="set")
    return {"any term": any(term.is_shown for term in model.terms)}


def rank_claims(people, random):
    answers = simulated(random, people)["answer"].to_numpy().reshape(people, 3)
    return {"Friedman": (omnibus_for(answers).p or 1) < 0.05}


def run():
    trials = {"Groups, list effects and gaps": model_claims, "Complete": rank_claims}
    table((name, n, partial(trials[name], n)) for name in trials for n in (6, 30, 400))

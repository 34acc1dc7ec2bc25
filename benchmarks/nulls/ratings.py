"""Wrong claims about simulated ratings."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.nulls import table
from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.contrasts import is_significant
from unalike.analysis.mixed_model import fit_mixed_model
from unalike.analysis.ratings import compare_ratings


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


def compared(answers, margin=None):
    bootstrap = Bootstrap(len(answers), 200)
    return compare_ratings(answers, "abc"[: answers.shape[1]], bootstrap, margin=margin)


def differences(answers):
    result = compared(answers)
    return {
        "all conditions": is_significant(result.omnibus.p),
        "any pair": any(pair.higher for pair in result.pairs),
    }


def matrix(random, people):
    return simulated(random, people)["answer"].to_numpy().reshape(people, 3).copy()


def complete(people, random):
    return differences(matrix(random, people))


def incomplete(people, random):
    answers = matrix(random, people)
    answers[np.arange(people), np.arange(people) % 3] = np.nan
    return differences(answers)


def at_the_margin(people, random):
    """The second answer is a point higher for half of the population."""
    answers = matrix(random, people)[:, :2].clip(1, 4)
    answers[:, 1] += random.integers(2, size=people)
    [pair] = compared(answers, margin=0.5).pairs
    return {"within the margin": is_significant(pair.p_equivalent)}


def in_groups(random, people, groups, spread, times=1):
    """The first group has a fifth of the people, and `spread` times the others' deviation."""
    small = max(2, people // 5)
    group = np.append(np.zeros(small, int), 1 + np.arange(people - small) % (groups - 1))
    deviation = np.where(group == 0, 0.6 * spread, 0.6)[:, np.newaxis]
    felt = random.normal(size=(people, 1)) + random.normal(size=(people, times))
    return group, (3 + deviation * felt / np.sqrt(2)).round().clip(1, 5)


def between(people, random, groups=2, spread=1.0):
    group, answers = in_groups(random, people, groups, spread)
    return differences(np.where(group[:, np.newaxis] == np.arange(groups), answers, np.nan))


def between_by_model(people, random, groups=2, spread=1.0, times=1):
    """Each person answers in `times` conditions."""
    group, answers = in_groups(random, people, groups, spread, times)
    person, condition = np.indices(answers.shape).reshape(2, -1)
    columns = {"participant": person, "condition": condition, "group": group[person]}
    rows = pl.DataFrame(columns | {"answer": answers.ravel()})
    model = fit_mixed_model(rows, condition="condition", factors=["group"])
    return {"any term": any(term.is_shown for term in model.terms)}


def run():
    designs = [
        ("Model: groups, list effects and gaps", (5, 30, 400), model_claims),
        ("Complete", (5, 30, 400), complete),
        ("Incomplete: two conditions of three", (5, 30, 400), incomplete),
        ("A difference at the margin", (5, 30, 400), at_the_margin),
        ("Two groups", (5, 30, 400), between),
        ("Two groups, unequal spread", (5, 30, 400), partial(between, spread=2.5)),
        ("Three groups, unequal spread", (30, 400), partial(between, groups=3, spread=2.5)),
        ("Model: two groups, unequal spread", (5, 30, 400), partial(between_by_model, spread=2.5)),
        (
            "Model: three groups by two conditions, unequal spread",
            (30, 400),
            partial(between_by_model, groups=3, spread=2.5, times=2),
        ),
    ]
    table((name, n, partial(trial, n)) for name, sizes, trial in designs for n in sizes)

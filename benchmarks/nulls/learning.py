"""Metrics against judgments, and `learn`: wrong claims, and planted effects found"""

from dataclasses import replace
from functools import partial
from itertools import starmap

import numpy as np

from benchmarks.nulls import RUNS, rates, table
from benchmarks.timing import header, row
from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.contrasts import DIFFERENT, EQUIVALENT, is_significant
from unalike.analysis.judgments import Case, Judgments, agreements, credit
from unalike.analysis.learning import MODEL, learn_from
from unalike.analysis.pairs import Resampler

RESAMPLES = 300
OWN = None  # In place of a number of lists: everybody judges lists of their own.
AGREEMENT_SIZES = [(5, OWN), (5, 20), (20, OWN), (30, 14), (30, 100), (400, 12), (400, 40)]
LEARNING_SIZES = [(12, OWN), (30, 40), (400, 25), (400, OWN)]


def simulated(random, people, lists, weights):
    """Ratings from 1 to 5 of 2 to 4 lists each, with every row's item set.

    The metrics correlate at 0.3. Each list has an appeal that they do not explain, and some are
    shown twice as often as others. People differ in their mean rating and in each metric's weight.
    """
    counts = random.integers(2, 5, people)
    person = np.repeat(np.arange(people), counts)
    if lists is OWN:
        lists = len(person)
        item_set = np.arange(lists)
    else:
        keys = random.exponential(size=(people, lists)) / np.linspace(1, 2, lists)
        item_set = keys.argsort(axis=1)[:, :4][np.arange(4) < counts[:, np.newaxis]]
    shared = random.normal(size=(lists, 1))
    values = (0.3**0.5 * shared + 0.7**0.5 * random.normal(size=(lists, len(weights))))[item_set]
    leanings = random.normal(weights, 0.2, (people, len(weights)))[person]
    appeal = random.normal(0, 0.6, lists)[item_set]
    level = random.normal(3, 0.6, people)[person]
    felt = random.normal(level + appeal + (leanings * values).sum(axis=1), 0.7)
    metrics = {f"m{number}": column for number, column in enumerate(values.T)}
    return Judgments(person, 0 * person, felt.round().clip(1, 5), metrics), item_set


def bootstrap_of(random, people):
    return Bootstrap(people, RESAMPLES, int(random.integers(2**31)))


def claims_of(compared):
    """Whether any row differs from chance, and whether any two differ from each other."""

    def differ(contrasts):
        return any(pair.verdict == DIFFERENT for pair in contrasts)

    return {
        "not chance": any(is_significant(each.p_adjusted) for each in compared.rows),
        "concordances differ": differ(compared.concordance),
        "absolute r differ": differ(compared.absolute),
        "relative r differ": differ(compared.relative),
    }


def compared_metrics(random, judgments, item_sets, **margins):
    pairs = judgments.pairs()
    cases = {name: Case(values, pairs, slice(None)) for name, values in judgments.metrics.items()}
    bootstrap = bootstrap_of(random, judgments.person.max() + 1)
    return agreements(
        judgments, cases, Resampler(judgments.person, item_sets, bootstrap), **margins
    )


def metrics_trial(people, lists, weights, random):
    return claims_of(compared_metrics(random, *simulated(random, people, lists, weights)))


def choices_trial(people, lists, weights, random):
    """Each person only chooses the list that they would have rated highest."""
    judgments, item_sets = simulated(random, people, lists, weights)
    felt = judgments.answer + random.random(len(item_sets))
    best = np.zeros(people)
    np.maximum.at(best, judgments.person, felt)
    chosen = replace(judgments, answer=1.0 * (felt == best[judgments.person]), is_choice=True)
    return claims_of(compared_metrics(random, chosen, item_sets))


def conditions_trial(people, lists, weights, random):
    """One value, as alpha is, in two groups of a third and two thirds of the people."""
    judgments, item_sets = simulated(random, people, lists, weights)
    pairs = judgments.pairs()
    groups = {"few": judgments.person % 3 == 0, "many": judgments.person % 3 > 0}
    cases = {
        name: Case(judgments.metrics["m0"], pairs.where(rows[pairs.first]), rows)
        for name, rows in groups.items()
    }
    resampler = Resampler(judgments.person, item_sets, bootstrap_of(random, people))
    return claims_of(agreements(judgments, cases, resampler))


def equivalence_trial(people, lists, margins, random):
    compared = compared_metrics(random, *simulated(random, people, lists, [0.6, 0]), **margins)
    return {
        "concordances equivalent": compared.concordance[0].verdict == EQUIVALENT,
        "relative r equivalent": compared.relative[0].verdict == EQUIVALENT,
    }


def new_pairs(weights):
    """Each metric's differences, and those in the answers, of 20,000 people with new lists."""
    new, _ = simulated(np.random.default_rng(1), 20_000, OWN, weights)
    pairs = new.pairs()
    gaps = np.array([pairs.difference(values) for values in new.metrics.values()])
    return gaps, pairs.difference(new.answer)


def true_differences():
    """Between the two metrics of `equivalence_trial`."""
    gaps, judged = new_pairs([0.6, 0])
    return {
        "concordance_margin": np.subtract(*credit(gaps, judged).mean(axis=1)),
        "correlation_margin": np.subtract(*np.corrcoef(judged, gaps)[0, 1:]),
    }


def learnt_from(random, people, lists, weights):
    """None where too few people told lists apart."""
    judgments, item_sets = simulated(random, people, lists, weights)
    pairs = judgments.pairs()
    if len(set(judgments.person[pairs.first][pairs.difference(judgments.answer) != 0])) < 10:
        return None
    return learn_from([judgments], item_sets, bootstrap_of(random, people))


def learning_trial(people, lists, weights, random):
    learnt = learnt_from(random, people, lists, weights)
    recommended = learnt and learnt.recommended
    return {
        "any advice": recommended,
        "the model": recommended == "model",
        "a negative weight": learnt and min(learnt.weights.values()) < 0,
    }


def one_metric_trial(people, lists, random):
    """People go by the first metric alone, so no model is better."""
    learnt = learnt_from(random, people, lists, [0.6] + [0] * 5)
    return {
        "the model": learnt and learnt.recommended == "model",
        "another metric": learnt and learnt.recommended not in (None, "model", "m0"),
        "a negative weight": learnt and min(learnt.weights.values()) < 0,
    }


def stated_and_true(people, lists, weights, runs):
    """The mean accuracy that `learn` states, the true one, and how often the interval has it."""
    gaps, judged = new_pairs(weights)
    figures = []

    def trial(random):
        learnt = learnt_from(random, people, lists, weights)
        coefficients = [learnt.weights[name] / learnt.deviations[name] for name in learnt.weights]
        true = credit(coefficients @ gaps, judged).mean()
        figures.append((learnt.accuracy, true))
        return {"held": learnt.accuracies[MODEL].low <= true <= learnt.accuracies[MODEL].high}

    held = rates(trial, runs)["held"]
    return *np.mean(figures, axis=0), held


def cases(name, trial, sizes, *arguments):
    def case(people, lists):
        shown = "own lists" if lists is OWN else f"{lists} lists"
        return f"{name}, {shown}", people, partial(trial, people, lists, *arguments)

    return list(starmap(case, sizes))


def run(runs=RUNS):
    margins = true_differences()
    table(
        cases("Three random metrics", metrics_trial, AGREEMENT_SIZES, [0] * 3)
        + cases("The same, on choices", choices_trial, [(20, OWN), (200, 20)], [0] * 3)
        + cases("Unequal groups", conditions_trial, [(15, OWN), (60, 20), (400, OWN)], [0])
        + cases("A difference at the margin", equivalence_trial, [(12, OWN), (100, 20)], margins)
        + cases("`learn`, six random metrics", learning_trial, LEARNING_SIZES, [0] * 6)
        + cases("`learn`, one true metric", one_metric_trial, [(30, OWN), (100, 25), (200, 100)]),
        runs,
    )
    print()
    mixture = [0.4, 0.4, 0.4, 0, 0, 0]
    table(
        cases("One true metric of three", metrics_trial, [(100, 60)], [0.6, 0, 0])
        + cases("`learn`, three true metrics", learning_trial, [(100, 25), (200, OWN)], mixture)
        + cases("`learn`, one negative", learning_trial, [(200, 100)], [0.8, -0.4, 0, 0, 0, 0]),
        runs // 10,
        planted=True,
    )
    print()
    header("Lists", "People", "Runs", "Stated accuracy", "On new lists", "Within the interval")
    for people, lists in [(100, 25), (200, 100), (200, OWN)]:
        figures = stated_and_true(people, lists, mixture, runs // 10)
        row(lists or "own", people, runs // 10, *(f"{figure:.1%}" for figure in figures))

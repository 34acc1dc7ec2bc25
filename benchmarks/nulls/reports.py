"""Choices, groups of people and whole study reports, on simulated answers"""

from functools import partial

import numpy as np

from benchmarks.nulls import RUNS, table
from benchmarks.simulated_study import likert, questionnaire_page, rating_page, results_from, step
from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.choices import compare_choices, homogeneity
from unalike.analysis.contrasts import is_significant
from unalike.analysis.ranks import kruskal_wallis
from unalike.study.results.analyses import analyze_studies

RESAMPLES = 100  # No claim of a difference that is counted here rests on resampling.
CONDITIONS = ["a", "b"]
GENRES = ["w", "x", "y", "z"]


def on_scale(values):
    return np.clip(np.round(3 + values), 1, 5)


def in_small_group(people):
    """A quarter of them, and at least two."""
    return np.arange(people) < max(2, people // 4)


def choices(people, random, times=1, lead=0.0):
    """Two studies offer three of four options. People have favourites, and `lead` favours one."""
    tastes = random.dirichlet([0.5] * 4, people) + np.array([lead, 0, 0, 0])
    unseen = np.where(in_small_group(people), 2, 3)
    tastes[np.arange(people), unseen] = 0
    counts = random.multinomial(times, tastes / tastes.sum(axis=1, keepdims=True)).astype(float)
    counts[np.arange(people), unseen] = np.nan
    result = compare_choices(counts, "abcd", Bootstrap(people, RESAMPLES))
    return {
        "any pair": any(pair.higher for pair in result.pairs),
        "χ²": is_significant(result.omnibus.p),
    }


def tied_choices(people, random, on_a_tie, times=1):
    """Two of three lists are the same on half of the pages, where the chances are `on_a_tie`."""
    person = np.repeat(np.arange(people), times)
    is_tied = random.random((len(person), 1)) < 0.5
    counts = random.multinomial(1, np.where(is_tied, on_a_tie, 1 / 3)).astype(float)
    ties = np.where(is_tied, [1, 1, np.nan], np.nan)
    result = compare_choices(counts, "abc", Bootstrap(people, RESAMPLES), person, ties=ties)
    return {
        "any pair": any(pair.higher for pair in result.pairs),
        "χ²": is_significant(result.omnibus.p),
    }


def groups(people, random, shift=0.0):
    """A five-point item, and a single choice with a rare option, in two unequal groups."""
    small = in_small_group(people)
    answers = on_scale(random.normal(0.8 - shift * small))
    options = np.digitize(random.normal(shift * small), [0.3, 1.5])
    totals = np.array([np.bincount(options[rows], minlength=3) for rows in (small, ~small)])
    return {
        "ordered item": is_significant(kruskal_wallis([answers[small], answers[~small]]).p),
        "single choice": is_significant(homogeneity(totals).p),
    }


def two_groups(people, random, crossover=0.0):
    """Each person rates a personal list in each condition, and then answers two questions."""
    small = in_small_group(people)
    side = np.where(small, 1, -1)
    looks = random.normal(0, 0.7, (people, 1)) + random.normal(0, 0.8, (people, 2))
    ratings = on_scale(looks + crossover / 2 * np.outer(side, [1, -1]))
    asked = on_scale(random.normal(0, 0.8, (people, 2)) + crossover * side[:, np.newaxis])
    steps = [
        step("rating", CONDITIONS, questions=[likert("diversity")], between=["length"]),
        step("questionnaire", questions=[likert("liked"), likert("easy")]),
    ]
    answers = [
        (
            {"length": "short" if is_small else "long"},
            [rating_page(CONDITIONS, diversity=rated), questionnaire_page(liked=a, easy=b)],
        )
        for is_small, rated, (a, b) in zip(small, ratings, asked, strict=True)
    ]
    return results_from(steps, answers, between={"length": ["short", "long"]})


def fixed_lists(people, random, effect=0.0):
    """Each genre has a list for each condition. Assignment is unbalanced, and genres differ."""
    lists = random.normal(0, 0.3, (len(GENRES), 2)) + np.array([[1.0], [0.3], [-0.3], [-1]])
    answers = []
    for is_small in in_small_group(people):
        met = np.array([1, 1, 0, 0] if is_small else [0, 0, 1, 1])
        looks = (
            lists[range(4), met] + effect * met + random.normal(0, 0.7) + random.normal(0, 0.8, 4)
        )
        conditions = [CONDITIONS[place] for place in met]
        sets = list(zip(GENRES, conditions, strict=True))
        answers.append(({}, [rating_page(conditions, sets, GENRES, diversity=on_scale(looks))]))
    return results_from([step("rating", CONDITIONS, questions=[likert("diversity")])], answers)


def report(simulate, people, random, **effects):
    """What the report's own analysis claims."""
    analysis = analyze_studies({"s": simulate(people, random, **effects)}, resamples=RESAMPLES)
    rated = analysis.steps["rating"].groups["Overall"]
    terms = rated.models["diversity"].model.terms
    claims = {
        "any term": any(term.is_shown for term in terms),
        "any pair": any(pair.higher for pair in rated.questions["diversity"].pairs),
    }
    if analysis.group_differences:
        differences = analysis.group_differences
        claims["interaction"] = any(term.is_shown and len(term.factors) > 1 for term in terms)
        claims["questionnaire"] = any(is_significant(each.p_adjusted) for each in differences)
    return claims


def cases(design, sizes, trial, **options):
    return [(design, people, partial(trial, people, **options)) for people in sizes]


def single_tests():
    sizes = (5, 12, 40, 400)
    rows = [
        *cases("One choice, unequal offers", sizes, choices),
        *cases("Six choices, unequal offers", sizes, choices, times=6),
        *cases("Two unequal groups", sizes, groups),
    ]
    table(rows)


def ties():
    as_two = partial(tied_choices, on_a_tie=[1 / 3] * 3)
    as_one = partial(tied_choices, on_a_tie=[1 / 2, 0, 1 / 2])
    rows = [
        *cases("Twin lists taken for two", (40, 400), as_two),
        *cases("Twin lists taken for one", (40, 400), as_one),
        *cases("Twin lists taken for one, three choices", (40, 400), as_one, times=3),
    ]
    table(rows)


def whole_reports():
    sizes = (5, 40, 400)
    rows = [
        *cases("Report: two groups", sizes, partial(report, two_groups)),
        *cases("Report: fixed lists by genre", sizes, partial(report, fixed_lists)),
    ]
    table(rows)


def planted_effects():
    rows = [
        *cases("One option favoured", [100], choices, lead=0.5),
        *cases("Groups one deviation apart", [100], groups, shift=1),
        *cases("Report: a crossover of a point", [40], partial(report, two_groups), crossover=1),
        *cases("Report: fixed lists 1.5 apart", [40], partial(report, fixed_lists), effect=1.5),
    ]
    table(rows, RUNS // 10, planted=True)


def run():
    single_tests()
    print()
    ties()
    print()
    whole_reports()
    print()
    planted_effects()

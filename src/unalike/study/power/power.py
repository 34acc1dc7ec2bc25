"""How many people a study needs, by simulating its own design and analysis."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.stats import binomtest

from unalike.analysis.bootstrap import Bootstrap, Estimate
from unalike.analysis.pairs import ListCount
from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task
from unalike.study.bots.observer import Observer, perceived
from unalike.study.folder import Study
from unalike.study.power.groups import group_questions, group_rejections
from unalike.study.power.learning import Lesson, lesson_of
from unalike.study.power.noise import noise_for, noise_of_pilot
from unalike.study.power.rejections import rejections
from unalike.study.power.simulated_lists import SimulatedLists, simulate_lists
from unalike.study.results.tables import Results
from unalike.study.steps.judgments import Rated

# Dokoupil et al.: of 268 people, 29 left and 23 failed the checks; 62% of pairs agreed with alpha.
DROPOUT = 29 / 268
FAILED_CHECKS = 23 / 239
CONCORDANCE = 0.62
_MOST_PEOPLE = 20_000
_RESAMPLES = 500  # Their error averages out over the studies.
_MOST_LEARNT = 100  # Learning takes longer than all the report's tests together.


@dataclass(frozen=True)
class LearningPower:
    """What `study learn` does with one number of recruits."""

    studies: int
    lists: ListCount  # In the median study.
    recommends: Estimate  # The share of studies in which it recommends a metric or the model.
    recommends_model: Estimate


@dataclass(frozen=True)
class Power:
    title: str
    studies: int
    observer: dict[str, float]
    shifts: dict[str, float]
    noise: float
    noise_from: str
    kept: float  # The share of those recruited who are analysed.
    participants: list[int]
    power: dict[str, dict[str, list[Estimate]]]  # By step and test, for each number recruited.
    learning: list[LearningPower]  # For each number recruited, if anybody judges diversity.
    rating_steps: list[str]  # Their power is that of tests of the conditions alone.
    group_steps: list[str]  # Questionnaires that are compared between groups of people.
    simulated: bool = True


def simulate_power(
    study: Study,
    participants: Sequence[int] = (50, 100, 200),
    *,
    studies: int = 500,
    observer: Mapping[str, float] | None = None,
    shifts: Mapping[str, float] | None = None,
    noise: float | None = None,
    concordance: float = CONCORDANCE,
    pilot: Results | None = None,
    dropout: float = DROPOUT,
    failed_checks: float = FAILED_CHECKS,
    seed: int = 0,
) -> Power:
    """`shifts` add to how diverse a condition looks, in standard deviations of the answers.

    One for a `factor.level` adds to all of those people's answers on a scale.
    """
    check_whole("`studies`", studies, 10)
    check_whole("`seed`", seed, 0)
    for recruited in participants:
        check_whole("`participants`", recruited, 1)
    check_share("`dropout`", dropout)
    check_share("`failed_checks`", failed_checks)
    check_share("`concordance`", concordance)
    if max(participants) > _MOST_PEOPLE:
        raise UnalikeError(f"`participants` takes up to {_MOST_PEOPLE:,}.")

    judge = Observer(study.maker, observer, noise or 0)
    simulated = simulate_lists(study.design, judge, seed)
    questions = group_questions(study.design)
    if not simulated and not questions:
        raise UnalikeError(
            "Power needs a step in which people judge diversity (choice, magnitude, or a rating "
            'with a question of id = "diversity"), or a questionnaire after a factor has acted.'
        )
    shifts = dict(shifts or {})
    conditions = dict.fromkeys(name for lists in simulated for name in lists.conditions)
    for name in shifts:
        check_choice("condition", name, [*conditions, *study.design.level_names()])
    if noise is not None or not simulated:
        noise, noise_from = noise or 0, "as given"
    elif pilot:
        noise, noise_from = noise_of_pilot(pilot, judge)
    else:
        noise, noise_from = noise_for(concordance, simulated, judge)

    sizes = sorted(set(participants))
    kept = (1 - dropout) * (1 - failed_checks)
    random = np.random.default_rng(seed)
    # Sorting the studies by size lets one serve many.
    bootstrap_of = lru_cache(1 + len(simulated))(Bootstrap)
    power: dict[str, dict[str, list[Estimate]]] = {}
    learning = []
    stride = math.ceil(studies / _MOST_LEARNT)
    with task("Simulating studies", studies * len(sizes)) as advance:
        for recruited in sizes:
            found = Counter[tuple[str, str]]()
            lessons = []
            for number, size in enumerate(np.sort(random.binomial(recruited, kept, studies))):
                bootstrap = bootstrap_of(int(size), _RESAMPLES)
                steps = list(_one_study(simulated, size, noise, shifts, random))
                for lists, looks in steps:
                    takers = bootstrap_of(len(looks), _RESAMPLES)
                    for test, rejected in rejections(lists, looks, takers):
                        found[lists.name, test] += rejected
                for step, test, rejected in group_rejections(
                    questions, study.design, size, shifts, random
                ):
                    found[step, test] += rejected
                if steps and number % stride == 0:
                    lessons.append(lesson_of(steps, bootstrap))
                advance(1)
            for (step, test), count in found.items():
                tests = power.setdefault(step, {})
                tests.setdefault(test, []).append(_share(count, studies))
            if lessons:
                learning.append(_learning_power(lessons))
    title = study.design.title
    rated = [lists.name for lists in simulated if lists.judgment.kind == Rated.kind]
    return Power(
        title,
        studies,
        judge.weights,
        shifts,
        noise,
        noise_from,
        kept,
        sizes,
        power,
        learning,
        rated,
        list(dict.fromkeys(question.name for question in questions)),
    )


def _one_study(
    simulated: Sequence[SimulatedLists],
    size: int,
    noise: float,
    shifts: Mapping[str, float],
    random: np.random.Generator,
) -> Iterator[tuple[SimulatedLists, Array]]:
    """For each step, the lists of `size` people, and how diverse each looks."""
    if not simulated:
        return
    people = random.integers(len(simulated[0].row), size=size)
    for everybodys in simulated:
        lists = everybodys.of_people(people)
        shift = np.array([shifts.get(name, 0) for name in lists.conditions])
        looks = perceived(lists.signal, noise, random) + shift[lists.condition]
        for factor, levels in lists.levels.items():
            looks += np.reshape([shifts.get(f"{factor}.{level}", 0) for level in levels], (-1, 1))
        yield lists, looks


def _learning_power(lessons: Sequence[Lesson]) -> LearningPower:
    counts = sorted((lesson.lists for lesson in lessons), key=lambda count: count.effective)
    advice = [lesson.recommended for lesson in lessons]
    return LearningPower(
        studies=len(lessons),
        lists=counts[len(counts) // 2],
        recommends=_share(len(advice) - advice.count(None), len(advice)),
        recommends_model=_share(advice.count("model"), len(advice)),
    )


def _share(count: int, total: int) -> Estimate:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return Estimate(count / total, float(low), float(high))

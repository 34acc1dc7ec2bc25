"""How many people a study needs, by simulating its own design and analysis."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from unalike.study.design.design import Design
from unalike.study.folder import Study
from unalike.study.power.groups import GroupQuestion, group_questions, group_rejections
from unalike.study.power.learning import LearningOutcome, simulate_learning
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
_RESAMPLES = 500  # Fewer than in a report, since the resampling error averages out over studies.
_MOST_LEARNT = 100  # Only this many studies run `learn`, which takes longer than all other tests.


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
    """Estimate each test's power, for each number of recruits in `participants`.

    `shifts` are effects in standard deviations of the answers. A shift for a condition makes its
    lists look more diverse. A shift for a `factor.level` raises all of that group's scale answers.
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
    simulation = _Simulation(study.design, simulated, questions, noise, shifts, random)
    power: dict[str, dict[str, list[Estimate]]] = {}
    learning = []
    with task("Simulating studies", studies * len(sizes)) as advance:
        for recruited in sizes:
            found, outcomes = simulation.run(random.binomial(recruited, kept, studies), advance)
            for (step, test), count in found.items():
                tests = power.setdefault(step, {})
                tests.setdefault(test, []).append(_share(count, studies))
            if outcomes:
                learning.append(_learning_power(outcomes))
    return Power(
        title=study.design.title,
        studies=studies,
        observer=judge.weights,
        shifts=shifts,
        noise=noise,
        noise_from=noise_from,
        kept=kept,
        participants=sizes,
        power=power,
        learning=learning,
        rating_steps=[lists.name for lists in simulated if lists.judgment.kind == Rated.kind],
        group_steps=list(dict.fromkeys(question.name for question in questions)),
    )


@dataclass(frozen=True)
class _Simulation:
    design: Design
    lists: Sequence[SimulatedLists]
    questions: Sequence[GroupQuestion]
    noise: float
    shifts: Mapping[str, float]
    random: np.random.Generator

    def run(
        self, sizes: Array, advance: Callable[[int], None]
    ) -> tuple[Counter[tuple[str, str]], list[LearningOutcome]]:
        """Simulate a study of each size.

        Returns how often each (step, test) was significant, and the outcomes of `learn`.
        """
        found = Counter[tuple[str, str]]()
        outcomes = []
        stride = math.ceil(len(sizes) / _MOST_LEARNT)
        # The sizes are sorted, so that consecutive studies of one size share their resamples.
        bootstrap_of = lru_cache(1 + len(self.lists))(Bootstrap)
        for number, size in enumerate(sorted(sizes.tolist())):
            steps = list(self._judged_lists(size))
            for lists, looks in steps:
                bootstrap = bootstrap_of(len(looks), _RESAMPLES)
                for test, is_significant in rejections(lists, looks, bootstrap):
                    found[lists.name, test] += is_significant
            groups = group_rejections(self.questions, self.design, size, self.shifts, self.random)
            for step, test, is_significant in groups:
                found[step, test] += is_significant
            if steps and number % stride == 0:
                outcomes.append(simulate_learning(steps, bootstrap_of(size, _RESAMPLES)))
            advance(1)
        return found, outcomes

    def _judged_lists(self, size: int) -> Iterator[tuple[SimulatedLists, Array]]:
        """For each step, the lists of `size` random people, and how diverse each list looks."""
        if not self.lists:
            return
        people = self.random.integers(len(self.lists[0].row), size=size)
        for all_lists in self.lists:
            lists = all_lists.of_people(people)
            by_condition = np.array([self.shifts.get(name, 0) for name in lists.conditions])
            looks = perceived(lists.signal, self.noise, self.random) + by_condition[lists.condition]
            for factor, levels in lists.levels.items():
                by_person = [self.shifts.get(f"{factor}.{level}", 0) for level in levels]
                looks += np.reshape(by_person, (-1, 1))
            yield lists, looks


def _learning_power(outcomes: Sequence[LearningOutcome]) -> LearningPower:
    counts = sorted((outcome.lists for outcome in outcomes), key=lambda count: count.effective)
    advice = [outcome.recommended for outcome in outcomes]
    return LearningPower(
        studies=len(outcomes),
        lists=counts[len(counts) // 2],
        recommends=_share(len(advice) - advice.count(None), len(advice)),
        recommends_model=_share(advice.count("model"), len(advice)),
    )


def _share(count: int, total: int) -> Estimate:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return Estimate(count / total, float(low), float(high))

"""How many people a study needs, by simulating its own design and analysis."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.stats import binomtest

from unalike.analysis.bootstrap import Bootstrap, Estimate
from unalike.analysis.choices import compare_choices
from unalike.analysis.contrasts import LEVEL, Contrast, compare_means
from unalike.analysis.judgments import credit
from unalike.analysis.ratings import compare_ratings
from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task
from unalike.study.bots.bot import Bot
from unalike.study.bots.observer import Observer, perceived
from unalike.study.folder import Study
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.power.noise import noise_for, noise_of_pilot
from unalike.study.power.simulated_lists import Shelf, fill_bank
from unalike.study.results.tables import Results

Outcomes = Iterator[tuple[str, bool]]

# Dokoupil et al.: of 268 people, 29 left and 23 failed the checks; 62% of pairs agreed with alpha.
DROPOUT, FAILED_CHECKS, CONCORDANCE = 29 / 268, 23 / 239, 0.62
_MOST_PEOPLE = 20_000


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
    """`shifts` add to how diverse a condition looks, in standard deviations of the answers."""
    for option, number, least in [
        ("--studies", studies, 10),
        ("seed", seed, 0),
        *(("--participants", n, 1) for n in participants),
    ]:
        check_whole(option, number, least)
    for option, share in {
        "--dropout": dropout,
        "--failed-checks": failed_checks,
        "--concordance": concordance,
    }.items():
        check_share(option, share)
    if max(participants) > _MOST_PEOPLE:
        raise UnalikeError(f"--participants takes up to {_MOST_PEOPLE:,}.")
    judge, shifts, sizes = (
        Observer(study.maker, observer, noise or 0),
        dict(shifts or {}),
        sorted(set(participants)),
    )
    bank, source = fill_bank(study.design, judge, seed), "as given"
    for name in shifts:
        check_choice(
            "condition", name, dict.fromkeys(name for shelf in bank for name in shelf.names)
        )
    if noise is None:
        noise, source = (
            noise_of_pilot(pilot, judge) if pilot else noise_for(concordance, bank, judge)
        )
    kept, random, bootstrap = (
        (1 - dropout) * (1 - failed_checks),
        np.random.default_rng(seed),
        lru_cache(1)(Bootstrap),
    )
    bot, power = Bot(judge, random), dict[str, dict[str, list[Estimate]]]()
    with task("Simulating studies", studies * len(sizes)) as advance:
        for recruited in sizes:
            found = Counter[tuple[str, str]]()
            for n in np.sort(random.binomial(recruited, kept, studies)).tolist():
                people = random.integers(len(bank[0].signal), size=n)
                for whole in bank:
                    shelf = Shelf(whole.step, whole.names, *(own[people] for own in whole[2:]))
                    added = np.array([shifts.get(name, 0) for name in shelf.names])[shelf.condition]
                    looks = perceived(shelf.signal, noise, random) + added
                    for test, rejected in _TESTS[shelf.step.type](shelf, looks, bot, bootstrap(n)):
                        found[shelf.step.id, test] += rejected
                advance(1)
            for (step, test), count in found.items():
                low, high = binomtest(count, studies).proportion_ci(method="wilson")
                power.setdefault(step, {}).setdefault(test, []).append(
                    Estimate(count / studies, float(low), float(high))
                )
    return Power(
        study.design.title, studies, judge.weights, shifts, noise, source, kept, sizes, power
    )


def _choice_tests(shelf: Shelf, looks: Array, bot: Bot, bootstrap: Bootstrap) -> Outcomes:
    chosen = np.take_along_axis(shelf.condition, looks.argmax(axis=1, keepdims=True), 1)
    result = compare_choices((chosen == np.arange(len(shelf.names))) * 1.0, shelf.names, bootstrap)
    yield "any condition differs", _rejects(result.omnibus.p)
    yield from _pair_tests(result.pairs)


def _magnitude_tests(shelf: Shelf, looks: Array, bot: Bot, bootstrap: Bootstrap) -> Outcomes:
    judgments = shelf.judgments(looks)
    pairs = judgments.pairs()
    earned = credit(pairs.difference(shelf.alpha.ravel()), pairs.difference(judgments.answer))
    who, condition = judgments.person[pairs.first], shelf.condition.ravel()[pairs.first]
    yield "people follow alpha", _rejects(bootstrap.mean(who, earned).estimate(0.5).p)
    means = {
        name: bootstrap.mean(who[condition == n], earned[condition == n])
        for n, name in enumerate(shelf.names)
    }
    yield from _pair_tests(compare_means(means, 0.05))


def _rating_tests(shelf: Shelf, looks: Array, bot: Bot, bootstrap: Bootstrap) -> Outcomes:
    [asked] = (part for own in shelf.step.questions for part in own.parts() if part.id == DIVERSITY)  # type: ignore[attr-defined]
    given = np.array([asked.bot(bot, look) for look in looks.ravel().tolist()], float).reshape(
        looks.shape
    )
    belongs = shelf.condition[..., np.newaxis] == np.arange(len(shelf.names))
    counts = belongs.sum(axis=1)
    answers = (belongs * given[..., np.newaxis]).sum(axis=1) / np.where(counts > 0, counts, np.nan)
    result = compare_ratings(answers, shelf.names, bootstrap)
    yield "any condition differs", _rejects(result.omnibus.p)
    yield from _pair_tests(result.pairs)


_TESTS: dict[str, Callable[[Shelf, Array, Bot, Bootstrap], Outcomes]] = {
    "choice": _choice_tests,
    "magnitude": _magnitude_tests,
    "rating": _rating_tests,
}


def _pair_tests(pairs: list[Contrast]) -> Outcomes:
    return ((f"{pair.a} against {pair.b}", _rejects(pair.p_adjusted)) for pair in pairs)


def _rejects(p: float | None) -> bool:
    return p is not None and p < LEVEL

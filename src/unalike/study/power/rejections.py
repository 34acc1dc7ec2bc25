"""Runs the report's tests on one simulated study, for each kind of judgment."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import ndtr

from unalike.analysis.agreement_contrasts import default_margin
from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.choices import compare_choices
from unalike.analysis.contrasts import Contrast, compare_means, is_significant
from unalike.analysis.judgments import credit
from unalike.analysis.pairs import Resampler
from unalike.analysis.ranks import kruskal_wallis
from unalike.analysis.ratings import compare_ratings
from unalike.runtime.arrays import Array
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.forms.questions import Asked
from unalike.study.power.simulated_lists import SimulatedLists
from unalike.study.steps.judgments import Chosen, Positioned, Rated

Rejections = Iterator[tuple[str, bool]]  # Each test's name, and whether it is significant.


def rejections(lists: SimulatedLists, looks: Array, bootstrap: Bootstrap) -> Rejections:
    """`looks` says how diverse each of the lists looks to its person."""
    return _TESTS[lists.judgment.kind](lists, looks, bootstrap)


def answers_to(lists: SimulatedLists, looks: Array) -> Array:
    """What each person says of each list. In a choice, that is 1 for the chosen one."""
    if lists.judgment.is_choice:
        on_one_page = lists.page[:, :, np.newaxis] == lists.page[:, np.newaxis]
        best = np.where(on_one_page, looks[:, np.newaxis], -np.inf).max(axis=2)
        return np.asarray(looks == best, float)
    for asked in lists.judgment.asked():
        if asked.id == DIVERSITY:
            return on_scale_of(asked, looks)
    return looks


def _choice_tests(lists: SimulatedLists, looks: Array, bootstrap: Bootstrap) -> Rejections:
    person = np.indices(looks.shape)[0].ravel()
    pages = lists.page.max(initial=0) + 1
    screens, row = np.unique(person * pages + lists.page.ravel(), return_inverse=True)
    cells = (row, lists.condition.ravel())
    counts = np.full((len(screens), len(lists.conditions)), np.nan)  # NaN where not offered.
    counts[cells] = 0
    np.add.at(counts, cells, answers_to(lists, looks).ravel())
    ties = np.full(counts.shape, np.nan)
    ties[cells] = lists.tie.ravel()
    result = compare_choices(counts, lists.conditions, bootstrap, screens // pages, ties=ties)
    yield "any condition differs", is_significant(result.omnibus.p)
    yield from _pair_tests(result.pairs)


def _position_tests(lists: SimulatedLists, looks: Array, bootstrap: Bootstrap) -> Rejections:
    judged = lists.judgments(looks)
    pairs = judged.pairs()
    earned = credit(pairs.difference(lists.alpha.ravel()), pairs.difference(judged.answer))
    resampler = Resampler(judged.person, lists.item_sets(), bootstrap)
    overall = resampler.concordance(pairs, earned).estimate(0.5)
    yield "people follow alpha", is_significant(overall.p) and (overall.value or 0) > 0.5
    condition = lists.condition.ravel()[pairs.first]
    means = {
        name: resampler.concordance(pairs.where(condition == place), earned[condition == place])
        for place, name in enumerate(lists.conditions)
    }
    yield from _pair_tests(compare_means(means, default_margin(means, 0.5)))


def _rating_tests(lists: SimulatedLists, looks: Array, bootstrap: Bootstrap) -> Rejections:
    """Tests the conditions alone. A full mixed model for every study would take too long."""
    ratings = answers_to(lists, looks)
    belongs = lists.condition[..., np.newaxis] == np.arange(len(lists.conditions))
    counts = belongs.sum(axis=1)
    totals = (belongs * ratings[..., np.newaxis]).sum(axis=1)
    means = totals / np.where(counts > 0, counts, np.nan)
    result = compare_ratings(means, lists.conditions, bootstrap)
    yield "any condition differs", is_significant(result.omnibus.p)
    yield from _pair_tests(result.pairs)
    for factor, levels in lists.levels.items():
        groups = [ratings[levels == level].mean(axis=1) for level in np.unique(levels)]
        yield f"the levels of {factor} differ", is_significant(kruskal_wallis(groups).p)


def on_scale_of(asked: Asked, looks: Array) -> Array:
    """Turn standard normal values into answers that are spread evenly over the question's scale."""
    quantiles = ndtr(looks)
    ends = (1, len(asked.options)) if asked.options else asked.bounds
    if ends is None:
        return looks
    low, high = ends
    return np.asarray(np.minimum(high, low + np.floor(quantiles * (high - low + 1))))


_TESTS: dict[str, Callable[[SimulatedLists, Array, Bootstrap], Rejections]] = {
    Chosen.kind: _choice_tests,
    Positioned.kind: _position_tests,
    Rated.kind: _rating_tests,
}


def _pair_tests(pairs: list[Contrast]) -> Rejections:
    for pair in pairs:
        yield f"{pair.a} against {pair.b}", is_significant(pair.p_adjusted)

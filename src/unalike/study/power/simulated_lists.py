"""Simulated people's lists, made once, for any number of simulated studies to draw on."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np

from unalike.analysis.judgments import Judgments
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task
from unalike.study.bots.bot import Bot
from unalike.study.bots.observer import Observer
from unalike.study.design.design import Design, models_in
from unalike.study.design.routes import Routes
from unalike.study.forms.question_form import DIVERSITY
from unalike.study.rehearsal.dry_run import dry_run
from unalike.study.results.cohort import IRRELEVANCE
from unalike.study.results.learning import PLACED
from unalike.study.steps.base import Step, named_judgments
from unalike.study.steps.judgments import Judgment
from unalike.study.visit.assignment import Cell
from unalike.study.visit.records import NOT_ASKED, Page, ShownList
from unalike.study.visit.ties import tied_slots
from unalike.study.visit.visit import Visit

_BALANCED_BLOCK = 144  # A multiple of 2², 3² and 4², so such designs are balanced after this many.
_PEOPLE = 4 * _BALANCED_BLOCK


@dataclass(frozen=True)
class SimulatedLists:
    """The lists behind one judgment of diversity. Each array is people × lists, as displayed."""

    name: str  # As in the report.
    judgment: Judgment
    conditions: list[str]
    condition: Array  # Places in `conditions`.
    page: Array
    tie: Array  # The first slot on its page that has the same items, or NaN if it is in no tie.
    alpha: Array
    signal: Array  # How diverse the list looks to the observer, before noise is added.
    item_set: Array  # The same number, in every step, for the same items.
    is_personal: Array  # Whether no other simulated person got those items.
    features: dict[str, Array]  # What `learn` works from.
    row: Array  # For each simulated person, their row, or -1 if they skip the step.
    levels: dict[str, Array]  # Each row's level of each factor that varies among them.

    def of_people(self, people: Array) -> Self:
        """The rows of these simulated people, except those who skip the step."""
        people = self.row[people]
        people = people[people >= 0]
        return replace(
            self,
            levels={factor: levels[people] for factor, levels in self.levels.items()},
            condition=self.condition[people],
            page=self.page[people],
            tie=self.tie[people],
            alpha=self.alpha[people],
            signal=self.signal[people],
            item_set=self.item_set[people],
            is_personal=self.is_personal[people],
            features={name: values[people] for name, values in self.features.items()},
        )

    def judgments(self, answers: Array) -> Judgments:
        person = np.indices(answers.shape)[0]
        features = {name: values.ravel() for name, values in self.features.items()}
        is_choice = self.judgment.is_choice
        return Judgments(person.ravel(), self.page.ravel(), answers.ravel(), features, is_choice)

    def item_sets(self) -> Array:
        """Each list's item set.

        A simulated person who is drawn twice stands for two participants, so their personal lists
        must count as different. The row number in the high bits keeps them apart.
        """
        owner = 1 + np.indices(self.item_set.shape)[0]
        labels: Array = self.item_set + ((owner * self.is_personal) << 32)
        return labels.ravel()


def simulate_lists(design: Design, observer: Observer, seed: int) -> list[SimulatedLists]:
    judged = [
        (step, name, judgment)
        for step in design.steps
        for name, judgment in named_judgments(step)
        if judgment.diversity_question(DIVERSITY)
    ]
    if not judged:
        return []
    last_step = judged[-1][0]
    needed = design.steps[: design.steps.index(last_step) + 1]
    shortened = Design.model_construct(None, **dict(design) | {"steps": needed})
    visits = _simulate_visits(shortened, observer, seed)
    sets = _ItemSets(visits)
    models = {model["name"] for model in models_in(design.model_dump(mode="json"))}
    return [_tabulate(*each, visits, observer, sets, models, design.between) for each in judged]


class _ItemSets:
    """Numbers the distinct item sets, and counts the simulated people who saw each."""

    def __init__(self, visits: Sequence[Visit]) -> None:
        self.viewers = Counter(
            items
            for visit in visits
            for items in {frozenset(shown.items) for page in visit.pages for shown in page.lists}
        )
        self.numbers = {items: number for number, items in enumerate(self.viewers)}


def _simulate_visits(design: Design, observer: Observer, seed: int) -> list[Visit]:
    taken: list[Cell] = []
    visits = []
    routes = Routes(design)
    with task("Making simulated people's lists", _PEOPLE) as advance:
        for person in range(_PEOPLE):
            bot = Bot(observer, np.random.default_rng([seed, person]))
            bot.script = routes.screener_script(bot.random)
            visits.append(dry_run(design, bot, taken))
            if len(taken) == _BALANCED_BLOCK:  # Assignment slows down as this list grows.
                taken.clear()
            advance(1)
    return visits


def _tabulate(
    step: Step,
    name: str,
    judgment: Judgment,
    visits: Sequence[Visit],
    observer: Observer,
    sets: _ItemSets,
    models: Collection[str],
    factors: Collection[str],
) -> SimulatedLists:
    takes_it = np.array([_judges_any(visit.pages_of(step.id), judgment) for visit in visits])
    visits = list(compress(visits, takes_it))
    if not visits:
        raise UnalikeError(f"No simulated person judged a list in the step {step.id!r}.")
    levels = {name: [visit.conditions.get(name, "") for visit in visits] for name in factors}
    pages = []
    ties = []
    lists: list[ShownList] = []
    counts = set()
    for visit in visits:
        before = len(lists)
        for page in visit.pages_of(step.id):
            judged = _judged_lists(page, judgment)
            lists += judged
            pages += [page.number] * len(judged)
            ties += [min(slots, default=np.nan) for slots in tied_slots(judged)]
        counts.add(len(lists) - before)
    if len(counts) > 1:
        raise UnalikeError(
            f"Power needs everybody to judge the same number of lists in the step {step.id!r}, "
            f"but they judge from {min(counts)} to {max(counts)}."
        )
    conditions, places = np.unique([str(shown.condition) for shown in lists], return_inverse=True)
    alphas = [shown.options.get("alpha") for shown in lists]
    values = [[shown.metrics[metric] for metric in observer.weights] for shown in lists]
    items = [frozenset(shown.items) for shown in lists]
    shape = (len(visits), -1)
    return SimulatedLists(
        name,
        judgment,
        conditions.tolist(),
        condition=places.reshape(shape),
        page=np.reshape(pages, shape),
        tie=np.array(ties, float).reshape(shape),
        alpha=np.array(alphas, float).reshape(shape),
        signal=observer.signal(np.array(values, float)).reshape(shape),
        item_set=np.reshape([sets.numbers[each] for each in items], shape),
        is_personal=np.reshape([sets.viewers[each] == 1 for each in items], shape),
        features={name: values.reshape(shape) for name, values in _features(lists, models).items()},
        row=np.where(takes_it, takes_it.cumsum() - 1, -1),
        levels={name: np.array(each) for name, each in levels.items() if len(set(each)) > 1},
    )


def _features(lists: Sequence[ShownList], models: Collection[str]) -> dict[str, Array]:
    metrics = [name for name in lists[0].metrics if name not in models]
    features = {name: np.array([shown.metrics[name] for shown in lists], float) for name in metrics}
    features[IRRELEVANCE] = 1 - np.array([shown.relevance for shown in lists], float)
    if len({shown.options.get("recommender") for shown in lists}) > 1:
        features[IRRELEVANCE][:] = np.nan  # As in the export.
    for label, placement in PLACED.items():
        placed = [shown.options.get("placement") == placement for shown in lists]
        features[label] = np.array(placed, float)
    return features


def _judges_any(pages: Sequence[Page], judgment: Judgment) -> bool:
    return any(_judged_lists(page, judgment) for page in pages)


def _judged_lists(page: Page, judgment: Judgment) -> list[ShownList]:
    """The page's lists that were judged for diversity. In a choice, all of them are."""
    question = judgment.diversity_question(DIVERSITY)
    asked = (answer for answer in page.answers if answer.missing != NOT_ASKED)
    slots = {answer.slot for answer in asked if answer.question == question}
    if judgment.is_choice and slots:
        return page.lists
    return [shown for slot, shown in enumerate(page.lists) if slot in slots]

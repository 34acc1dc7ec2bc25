"""A simulated participant."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from unalike.study.bots.observer import Observer

# How closely an item follows its score's opinion. The squares add up to 1, so it stays a z-score.
_LOADING = 0.8
_ITEM_NOISE = 0.6

Fields = dict[str, Any]  # A form to send: a value, or a list of them, for each name.


@dataclass
class Seen:
    """What a bot can see of a page, which is no more than a browser can.

    Args:
        number: The page's place within its step, from 0.
        lists: Each list's item ids.
        act: Runs one of the step's actions with some fields, and returns item ids.
    """

    number: int
    lists: list[list[str]]
    act: Callable[[str, Fields], list[str]]


@dataclass
class Bot:
    """A simulated participant.

    Args:
        observer: Decides how diverse a list looks.
        random: Its random number generator.
        attentive: If False, it judges lists and answers attention checks at random.
        script: For a step's id, form fields that override those from the step's `bot` method.
        shifts: For each `factor.level`, how many standard deviations higher it answers on scales.
        levels: Its level of each factor that has been assigned so far.
        scores: The study's multi-item scores, whose items it answers consistently. Each maps its
            items' ids to 1, or to -1 for a reversed item.
    """

    observer: Observer
    random: np.random.Generator
    attentive: bool = True
    script: Mapping[str, Fields] = field(default_factory=dict)
    shifts: Mapping[str, float] = field(default_factory=dict)
    levels: Mapping[str, str] = field(default_factory=dict)
    scores: Sequence[Mapping[str, int]] = ()

    @property
    def shift(self) -> float:
        """How many standard deviations higher its levels make it answer on rating scales."""
        return shift_of(self.levels, self.shifts)

    def shift_on(self, question: str) -> float:
        """Return its shift for one question. A reversed item goes down, so that its score rises."""
        sign = next((signs[question] for signs in self.scores if question in signs), 1)
        return sign * self.shift

    def judge(self, lists: Sequence[Sequence[str]]) -> list[float]:
        """Return how diverse each of the `lists` of ids looks, as a z-score."""
        if not self.attentive:
            return list(self.random.normal(size=len(lists)))
        return list(self.observer.judge(lists, self.random))

    def leanings(self, questions: Collection[str], known: Mapping[str, float]) -> dict[str, float]:
        """Return z-scores for the `known` questions, and for each score's items among `questions`.

        A score's items share one opinion, plus noise. The opinion is that of the score's `known`
        item if it has one, and otherwise random.
        """
        leanings = {}
        for signs in self.scores if self.attentive else ():
            if not signs.keys() <= set(questions):
                continue
            opinions = [sign * known[item] for item, sign in signs.items() if item in known]
            opinion = opinions[0] if opinions else self.random.normal()
            for item, sign in signs.items():
                leanings[item] = self.random.normal(sign * _LOADING * opinion, _ITEM_NOISE)
        return leanings | dict(known)

    def favourites(self, ids: Sequence[str], count: int) -> list[str]:
        """Return `count` of the item `ids` at random, favouring popular items."""
        maker = self.observer.maker
        appeal = np.log1p(maker.catalog.popularity[maker.positions(ids)])
        noise = self.random.gumbel(size=len(ids))
        best_first = np.argsort(-appeal - noise)
        return [ids[place] for place in best_first[:count]]


def shift_of(levels: Mapping[str, str], shifts: Mapping[str, float]) -> float:
    return sum(shifts.get(f"{factor}.{level}", 0) for factor, level in levels.items())

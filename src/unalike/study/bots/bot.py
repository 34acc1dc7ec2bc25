"""A simulated participant."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from unalike.study.bots.observer import Observer

Fields = dict[str, Any]  # A form to send: a value, or a list of them, for each name.


@dataclass
class Seen:
    """A page as anybody could read it.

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
        random: The source of all its chance.
        attentive: If False, it judges lists and answers attention checks at random.
        script: By a step's id, fields that it sends whatever the step's `bot` says.
        shifts: By `factor.level`, how many standard deviations higher it answers on every scale.
        levels: Its level of each factor, as far as it has been told.
    """

    observer: Observer
    random: np.random.Generator
    attentive: bool = True
    script: Mapping[str, Fields] = field(default_factory=dict)
    shifts: Mapping[str, float] = field(default_factory=dict)
    levels: Mapping[str, str] = field(default_factory=dict)

    @property
    def shift(self) -> float:
        """How many standard deviations higher it answers on a scale, for the levels that it has."""
        return shift_of(self.levels, self.shifts)

    def judge(self, lists: Sequence[Sequence[str]]) -> list[float]:
        """Return how diverse each of the `lists` of ids looks, as a z-score."""
        if not self.attentive:
            return list(self.random.normal(size=len(lists)))
        return list(self.observer.judge(lists, self.random))

    def favourites(self, ids: Sequence[str], count: int) -> list[str]:
        """Return `count` of the item `ids`, with a leaning to the better known."""
        maker = self.observer.maker
        appeal = np.log1p(maker.catalog.popularity[maker.positions(ids)])
        whim = self.random.gumbel(size=len(ids))
        best_first = np.argsort(-appeal - whim)
        return [ids[place] for place in best_first[:count]]


def shift_of(levels: Mapping[str, str], shifts: Mapping[str, float]) -> float:
    return sum(shifts.get(f"{factor}.{level}", 0) for factor, level in levels.items())

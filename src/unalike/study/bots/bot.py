"""A simulated participant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from unalike.study.bots.observer import Observer

Fields = dict[str, Any]  # A form to send: a value, or a list of them, for each name.


@dataclass
class Seen:
    """A page as anybody could read it: its number in the step, and each list's item ids."""

    number: int
    lists: list[list[str]]
    act: Callable[[str, Fields], list[str]]  # Runs one of the step's actions, giving item ids.


@dataclass
class Bot:
    observer: Observer
    random: np.random.Generator
    attentive: bool = True

    def judge(self, lists: Sequence[Sequence[str]]) -> list[float]:
        """How diverse each list looks, in standard deviations from a usual one."""
        if not self.attentive:
            return list(self.random.normal(size=len(lists)))
        return list(self.observer.judge(lists, self.random))

    def favourites(self, ids: Sequence[str], count: int) -> list[str]:
        """Some of the items, with a leaning to the better known."""
        maker = self.observer.maker
        appeal = np.log1p(maker.catalog.popularity[maker.positions(ids)])
        return [ids[n] for n in np.argsort(-appeal - self.random.gumbel(size=len(ids)))[:count]]

"""One participant's way through a study so far, as a step sees it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unalike.study.visit.assignment import Cell, crossed
from unalike.study.visit.list_spec import Between, ListSpec
from unalike.study.visit.lists import ListMaker, Profile
from unalike.study.visit.records import LIKED, Answer, Page


@dataclass
class Visit:
    """One participant's way through the study so far. The server makes it, and a step gets it.

    Args:
        maker: Makes and describes lists from the study's catalog.
        seed: The person's seed.
        pages: The pages that they have answered, in order.
        conditions: Their level of each factor that is assigned so far.
        between: The list options of each level of each `between` factor.
        take_place: Assigns them to one of the given cells, and records that.
    """

    maker: ListMaker
    seed: int
    pages: Sequence[Page]
    conditions: Cell
    between: Between
    take_place: Callable[[list[Cell], np.random.Generator], Cell]

    def seed_for(self, *purpose: object) -> int:
        """Return a seed that is the same for the same person and `purpose`, such as a step's id."""
        key = ":".join(map(str, (self.seed, *purpose)))
        # Four bytes, so that a spreadsheet keeps every digit.
        return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=4).digest())

    def random(self, *purpose: object) -> np.random.Generator:
        """Return a generator that is seeded by `seed_for(*purpose)`."""
        return np.random.default_rng(self.seed_for(*purpose))

    def assign(self, cells: list[Cell]) -> Cell:
        """Return which of `cells` is this person's: the one they have, or else the least filled.

        A cell is a level for each of some factors.
        """
        if not cells[0].keys() <= self.conditions.keys():
            fitting = list(filter(self._fits, cells))
            self.conditions |= self.take_place(fitting or cells, self.random(*cells[0]))
        return {factor: self.conditions[factor] for factor in cells[0]}

    def _fits(self, cell: Cell) -> bool:
        """Whether it agrees with the levels that the person has already."""
        return all(self.conditions.get(factor, level) == level for factor, level in cell.items())

    def between_specs(self, factors: Sequence[str]) -> list[ListSpec]:
        """Return the list options of this person's level of each of the `between` `factors`."""
        if not factors:
            return []
        cell = self.assign(crossed({name: list(levels) for name, levels in self.between.items()}))
        return [self.between[factor][cell[factor]] for factor in factors]

    def pages_of(self, step: str) -> list[Page]:
        """Return the answered pages of the `step` with this id."""
        return [page for page in self.pages if page.step == step]

    def answers(self, question: str, step: str | None = None) -> list[Answer]:
        """Return the answers to `question` in the `step` with this id, or by default in all."""
        pages = self.pages if step is None else self.pages_of(step)
        return [answer for page in pages for answer in page.answers if answer.question == question]

    def profile(self, also: Sequence[str] = ()) -> Profile:
        """Return the person's taste: the items that they liked so far, and the ids in `also`."""
        liked = [answer.item for answer in self.answers(LIKED) if answer.item and answer.value]
        return Profile(self.maker, [*liked, *also])

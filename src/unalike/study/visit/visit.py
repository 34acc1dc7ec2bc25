"""One participant's way through a study so far, as a step sees it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unalike.study.visit.assignment import Cell, crossed
from unalike.study.visit.lists import Between, ListMaker, ListSpec, Profile
from unalike.study.visit.records import LIKED, Answer, Page


@dataclass
class Visit:
    maker: ListMaker
    seed: int
    pages: Sequence[Page]  # Those answered, in order.
    conditions: Cell
    between: Between
    take_place: Callable[[list[Cell], np.random.Generator], Cell]  # Picks a cell and records it.

    def seed_for(self, *purpose: object) -> int:
        """The same for the same person and purpose, and small enough for a spreadsheet."""
        key = ":".join(map(str, (self.seed, *purpose)))
        return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=4).digest())

    def random(self, *purpose: object) -> np.random.Generator:
        return np.random.default_rng(self.seed_for(*purpose))

    def assign(self, cells: list[Cell]) -> Cell:
        """This person's cell: the one they have, or else the least filled."""
        if not cells[0].keys() <= self.conditions.keys():
            fitting = [c for c in cells if all(self.conditions.get(f, c[f]) == c[f] for f in c)]
            self.conditions |= self.take_place(fitting or cells, self.random(*cells[0]))
        return {factor: self.conditions[factor] for factor in cells[0]}

    def between_specs(self, factors: Sequence[str]) -> list[ListSpec]:
        if not factors:
            return []
        cell = self.assign(crossed({name: list(levels) for name, levels in self.between.items()}))
        return [self.between[factor][cell[factor]] for factor in factors]

    def pages_of(self, step: str) -> list[Page]:
        return [page for page in self.pages if page.step == step]

    def answers(self, question: str, step: str | None = None) -> list[Answer]:
        pages = self.pages if step is None else self.pages_of(step)
        return [answer for page in pages for answer in page.answers if answer.question == question]

    def profile(self, also: Sequence[str] = ()) -> Profile:
        liked = [answer.item for answer in self.answers(LIKED) if answer.item and answer.value]
        return Profile(self.maker, [*liked, *also])

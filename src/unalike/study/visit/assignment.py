"""Assigns participants to the cells of a design in balanced numbers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np

Cell = dict[str, str]  # A level for each of some factors.


def crossed(factors: Mapping[str, Sequence[str]]) -> list[Cell]:
    return [dict(zip(factors, levels, strict=True)) for levels in product(*factors.values())]


def least_filled(
    cells: Sequence[Cell], taken: Iterable[tuple[Cell, int]], random: np.random.Generator
) -> Cell:
    """Return the cell that best balances the first factor, then the others and their combinations.

    `taken` holds pairs of a cell and the number of participants in it.
    """
    first, *others = factors = list(cells[0])
    joint = Counter[tuple[str | None, ...]]()
    single = {factor: Counter[str | None]() for factor in factors}
    for cell, count in taken:
        joint[tuple(map(cell.get, factors))] += count
        for factor in factors:
            single[factor][cell.get(factor)] += count

    def crowding(cell: Cell) -> tuple[int, int, float]:
        rest = sum(single[factor][cell[factor]] for factor in others)
        return single[first][cell[first]], rest + 2 * joint[tuple(cell.values())], random.random()

    return min(cells, key=crowding)


def balanced_orders(names: Sequence[str]) -> list[list[str]]:
    """Return a Williams design: each name is in each place, and after each other, equally often."""
    size = len(names)
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    rows = [[names[(index + shift) % size] for index in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def labelled_orders(names: Sequence[str]) -> dict[str, list[str]]:
    return {" > ".join(order): order for order in balanced_orders(names)}

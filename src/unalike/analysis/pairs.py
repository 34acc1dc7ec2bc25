"""Pairs of judged lists, and statistics on them that generalise over people and over lists.

The pairs of one person are not independent, and nor are the answers about one list. So a variance
has two parts: a bootstrap over people, and a jackknife over the lists that several people judged.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from unalike.analysis.bootstrap import Bootstrap, LeftOut, Sampled, moments, pearson
from unalike.analysis.groupings import crossed
from unalike.runtime.arrays import Array


class Pairs(NamedTuple):
    """The row numbers of pairs of lists. In each pair, `first` was displayed before `second`."""

    first: Array
    second: Array

    @classmethod
    def within(cls, group: Array) -> "Pairs":
        """Every two rows of one group, in the order of the rows."""
        order = np.argsort(group, kind="stable")
        place = np.argsort(order)
        later = np.searchsorted(group[order], group, side="right") - place - 1
        first = np.repeat(np.arange(len(group)), later)
        nth = np.arange(len(first)) - np.repeat(later.cumsum() - later, later)
        return cls(first, order[place[first] + 1 + nth])

    def where(self, mask: Array) -> "Pairs":
        return Pairs(self.first[mask], self.second[mask])

    def difference(self, values: Array) -> Array:
        """The second list's value minus the first's. Floating-point error is rounded to 0."""
        gaps = values[self.second] - values[self.first]
        return np.where(np.abs(gaps) <= 1e-9 * np.abs(values[self.first]), 0, gaps)


@dataclass(frozen=True)
class ListCount:
    distinct: int
    effective: int  # Kish's effective number, which is lower if a few lists get most answers.


class Resampler:
    """Computes statistics on pairs of lists, with their variance over people and over lists.

    `person` is each row's participant, numbered from 0. `item_sets` has the same number for rows
    whose lists have the same items. If it is None, every row is a different list.
    """

    def __init__(self, person: Array, item_sets: Array | None, bootstrap: Bootstrap) -> None:
        self.person = person.astype(np.intp)
        self.bootstrap = bootstrap
        labels = np.arange(len(person)) if item_sets is None else item_sets
        self.item_set = np.unique(labels, return_inverse=True)[1]
        self._viewing = crossed(self.item_set, self.person)
        _, first_rows = np.unique(self._viewing, return_index=True)
        viewers = np.bincount(self.item_set[first_rows])
        self.is_shared = viewers[self.item_set] > 1  # Whether somebody else judged a row's list.

    def mean(self, pairs: Pairs, values: Array) -> Sampled:
        sampled = self.bootstrap.mean(self.person[pairs.first], values)
        return sampled._replace(lists=self._left_out(pairs, itemgetter(0), [values]))

    def concordance(self, pairs: Pairs, earned: Array) -> Sampled:
        """The mean of the pairs' `credit`, which comes in halves and so has an exact test."""
        who = self.person[pairs.first]
        size = self.bootstrap.n_people
        totals = np.array([np.bincount(who, minlength=size), np.bincount(who, earned, size)])
        return self.mean(pairs, earned)._replace(totals=totals)

    def correlation(self, pairs: Pairs, first: Array, second: Array) -> Sampled:
        """Pearson's r over pairs. To correlate over single lists, pair each row with itself."""
        known = ~np.isnan(first + second)
        pairs, first, second = pairs.where(known), first[known], second[known]
        sampled = self.bootstrap.correlation(self.person[pairs.first], first, second)
        columns = moments(first, second)
        return sampled._replace(
            lists=self._left_out(pairs, pearson, columns),
            jackknife=pearson(_means_without_each(self.person, pairs, columns)),
        )

    def count_lists(self, pairs: Pairs) -> ListCount:
        uses = _sums(self.item_set, pairs, np.ones(len(pairs.first)))
        effective = uses.sum() ** 2 / max(1, (uses**2).sum())
        return ListCount(int(np.count_nonzero(uses)), round(effective))

    def _left_out(
        self, pairs: Pairs, statistic: Callable[[Array], Array], columns: list[Array]
    ) -> LeftOut | None:
        """The jackknife over lists, for a `statistic` that is a function of the columns' means.

        If no list is shared, resampling participants already resamples their lists.
        """
        if not self.is_shared.any():
            return None
        return LeftOut(
            statistic(_means_without_each(self.item_set, pairs, columns)),
            statistic(_means_without_each(self._viewing, pairs, columns)),
            self.count_lists(pairs).effective,
        )


def _means_without_each(unit: Array, pairs: Pairs, columns: list[Array]) -> Array:
    """The columns' means with each unit, such as a list or a participant, left out in turn."""
    terms = [np.ones(len(pairs.first)), *columns]
    rest = np.array([term.sum() - _sums(unit, pairs, term) for term in terms])
    means: Array = rest[1:] / np.where(rest[0] > 0, rest[0], np.nan)
    return means


def _sums(unit: Array, pairs: Pairs, values: Array) -> Array:
    """For each unit, the sum of `values` over the pairs that include it."""
    first, second = unit[pairs.first], unit[pairs.second]
    size = unit.max(initial=0) + 1
    return np.bincount(first, values, size) + np.bincount(second, values * (first != second), size)

"""A plan: checked options, with the metric, rules and pins that they name, ready to run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from unalike.errors import UnalikeError
from unalike.reranking.kernel.draft import ListShape
from unalike.reranking.kernel.pins import NOTHING_SETTLED, Pins, Settled, settle
from unalike.reranking.kernel.placement import place_diverse
from unalike.reranking.kernel.selection import N_FIELDS, Picks, select
from unalike.reranking.methods import DEFAULT_ECDF_ALPHA, METHODS, method_class
from unalike.reranking.options import ListOptions
from unalike.reranking.rules.breaches import Breach, breach_of
from unalike.reranking.rules.ledger import N_EVENTS
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import interpreted

if TYPE_CHECKING:
    from unalike.diversity.metric import Metric
    from unalike.reranking.rules.rulebook import Rulebook

_LONGEST_LIST = 10_000


@dataclass(slots=True)
class Plan:
    """Threads share a plan, so it must not be modified once in use. `changed` makes a copy."""

    options: ListOptions  # As `completed` gives them.
    metric: Metric
    rulebook: Rulebook | None = None
    pins: Pins | None = None
    # Whether methods that add a gain to the score first scale the scores to 0–1.
    scale_scores: bool = True
    # Whether `ecdf` uses the scores as F_r directly, without ranking them.
    scores_are_ecdf: bool = False
    # Maps items that are numbered for one call to stable numbers, which seed a random placement.
    identify: Callable[[Array], Array] | None = None

    def __str__(self) -> str:
        options = self.options
        if options["max_loss"] is not None:
            strength = f"a loss of at most {100 * options['max_loss']:g}%"
        elif options["alpha"] is None:
            strength = f"alpha {DEFAULT_ECDF_ALPHA}"
        else:
            strength = f"alpha {options['alpha']:g}"
        parts = [f"metric {self.metric.name}", strength, f"method {options['method']}"]
        if options["diverse_items"] is not None:
            parts.append(f"{options['diverse_items']} of {options['k']} items diverse")
        return ", ".join([*parts, f"placement {options['placement']}"])

    @property
    def k(self) -> int:
        return self.options["k"]

    @property
    def method(self) -> str:
        return str(self.options["method"])

    def changed(self, **options: Any) -> Plan:
        """A copy with other values for options that need nothing from a catalog, such as alpha."""
        merged: Any = self.options | options
        return replace(self, options=merged)

    def record(self, candidates: int) -> dict[str, Any]:
        """The settings that a study stores with a list. Alpha needs the pool size beside it."""
        from unalike.reranking.methods.ecdf import default_alpha

        alpha = self.options["alpha"]
        if alpha is None and self.method == "ecdf":
            alpha = default_alpha(candidates)
        budget = {"max_loss": self.options["max_loss"]} if alpha is None else {}
        return {
            "k": self.k,
            "alpha": None if alpha is None else float(alpha),
            **budget,
            "metric": self.metric.name,
            "method": self.method,
            "placement": self.options["placement"],
            "pool_size": candidates,
        }

    def breach(self, picks: Picks, number: int = 0) -> Breach | None:
        """How one of the lists breaks the rules, or None if it satisfies them."""
        if self.rulebook is None or picks.outcomes is None:
            return None
        return breach_of(self.rulebook.rules, picks.outcomes[number])

    def breaches(self, picks: Picks) -> dict[int, Breach]:
        """The breach of each list that has one, by the list's index."""
        if picks.outcomes is None:
            return {}
        numbers = np.flatnonzero(picks.outcomes.any(axis=1))
        # Many lists share an outcome, so each distinct outcome is converted once.
        _, firsts, alike = np.unique(
            picks.outcomes[numbers], axis=0, return_index=True, return_inverse=True
        )
        distinct: list[Any] = [self.breach(picks, number) for number in numbers[firsts]]
        pairs = zip(numbers.tolist(), alike.ravel().tolist(), strict=True)
        return {number: distinct[kind] for number, kind in pairs}

    def run(
        self,
        offsets: Array,
        items: Array,
        scores: Array,
        histories: Any = None,
        settled: Settled | None = None,
    ) -> Picks:
        """Make a batch of lists. List i has the candidates from `offsets[i]` to `offsets[i + 1]`.

        If `settled` is given, it must include the plan's own pins.
        """
        n_lists = len(offsets) - 1
        self._check_sizes(offsets, len(items))
        if settled is None and self.pins is not None:
            settled = settle(n_lists, pins=self.pins)
        most_settled = 0 if settled is None else int(np.diff(settled.offsets).max(initial=0))
        k = min(self.k, len(items) + most_settled)

        most_entries = min(n_lists * k, len(items) + n_lists * most_settled)
        entries = np.empty((N_FIELDS, most_entries), np.int64)
        rules = outcomes = None
        if self.rulebook is not None:
            rules = self.rulebook.table
            outcomes = np.empty((n_lists, len(rules.rules) + N_EVENTS), np.bool_)
        written = (select if self.metric.compiled else interpreted(select))(
            method_class(self.method).of(self.metric.scorer(histories), self),
            frozen(offsets, np.int64),
            frozen(items, np.int32),
            frozen(scores, np.float64),
            _shape(k, self.options["diverse_items"]),
            rules,
            settled or NOTHING_SETTLED,
            entries,
            outcomes,
        )
        picks = Picks(entries[:, :written], outcomes)
        if self.options["placement"] != "none":
            placement = str(self.options["placement"])
            identify = self.identify if placement == "random" else None
            identities = identify(picks.items) if identify else picks.items
            place_diverse(picks, identities, placement, self.options["seed"], rules)
        return picks

    def _check_sizes(self, offsets: Array, candidates: int) -> None:
        most = METHODS[self.method].most_candidates
        # Comparing the total first spares a request the cost of `np.diff`.
        if most and candidates > most and np.diff(offsets).max() > most:
            raise UnalikeError(
                f"{self.method} compares all pairs of a list's candidates, and takes at most "
                f"{most:,}. Keep the most relevant, or use another method."
            )
        if self.k > _LONGEST_LIST and np.diff(offsets).max(initial=0) > _LONGEST_LIST:
            raise UnalikeError(f"A list may have at most {_LONGEST_LIST:,} items. Lower `k`.")


@lru_cache(256)
def _shape(k: int, diverse_items: int | None) -> ListShape:
    return ListShape(int(k), diverse_items is not None, int(min(diverse_items or 0, k)))

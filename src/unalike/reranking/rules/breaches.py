"""Reports lists that break a rule, or that `strict` shortened."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from unalike.errors import counted
from unalike.reranking.rules.ledger import PIN_LEFT_OUT, SHORTENED, UNPROVEN
from unalike.reranking.rules.table import Rule
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices

_WARNINGS_A_MINUTE = 10
_ADVICE = "Loosen the rules, or give more candidates."


class Breach(NamedTuple):
    """Describes a list that could not satisfy the rules. `str(breach)` gives a readable message.

    An `on_broken` callback receives one for each such list.

    Args:
        rules: The rules that were broken, each written as a keyword, such as "max_per={'brand':
            2}".
        shortened: Whether `strict` made the list shorter than it would be without the rules.
        pin_left_out: Whether `strict` dropped a pin that would have broken a cap.
        proven: False if the search reached its limit on steps, so that a better list may exist.
        user_id: In a batch, the user whose list it is.
    """

    rules: tuple[str, ...]
    shortened: bool
    pin_left_out: bool
    proven: bool
    user_id: Any = None

    def __str__(self) -> str:
        doubt = "" if self.proven else " The search reached its bound, so a better list may exist."
        return f"The rules could not all be met: {'; '.join(self.events())}.{doubt}"

    def events(self) -> list[str]:
        events = [f"`{rule}` gave way" for rule in self.rules]
        if self.pin_left_out:
            events.append("`strict` left out a pin")
        if self.shortened:
            events.append("`strict` gave fewer items")
        return events


OnBroken = Callable[[Breach], object]


def breach_of(rules: Sequence[Rule], outcome: Array) -> Breach | None:
    """Read one list's row of flags from `write_outcome`. Returns None if no flag is set."""
    flags = outcome.tolist()
    if True not in flags:
        return None
    broken = tuple(str(rule) for rule, flag in zip(rules, flags, strict=False) if flag)
    return Breach(broken, flags[SHORTENED], flags[PIN_LEFT_OUT], not flags[UNPROVEN])


def summary(counts: Mapping[Breach, int]) -> str:
    """One warning for a whole batch, given the number of lists that had each breach."""
    events: Counter[str] = Counter()
    for breach, n_lists in counts.items():
        events.update(dict.fromkeys(breach.events(), n_lists))
    listed = "; ".join(f"{event} in {n_lists:,}" for event, n_lists in events.most_common())
    text = f"The rules could not all be met in {counted(sum(counts.values()), 'list')}: {listed}."
    if n_unproven := sum(n_lists for breach, n_lists in counts.items() if not breach.proven):
        text += f" In {n_unproven:,} the search reached its bound, so a better list may exist."
    return f"{text} {_ADVICE}"


class RequestLog:
    """Logs breaches with a rate limit: a few warnings a minute for each, and the rest at DEBUG."""

    def __init__(self) -> None:
        self._minute_began = time.monotonic()
        self._this_minute: Counter[Breach] = Counter()
        self._n_held_back = 0

    def __call__(self, breach: Breach) -> None:
        # No lock, which a fork could leave held: a race between threads only miscounts.
        level, ending = self._count(breach)
        notices.log(level, "%s %s", breach, ending)

    def _count(self, breach: Breach) -> tuple[int, str]:
        if time.monotonic() - self._minute_began >= 60:
            self._minute_began = time.monotonic()
            self._this_minute = Counter()
        self._this_minute[breach] += 1
        if self._this_minute[breach] > _WARNINGS_A_MINUTE:
            self._n_held_back += 1
            return logging.DEBUG, _ADVICE
        n_held_back, self._n_held_back = self._n_held_back, 0
        if n_held_back:
            since = f"Since the last warning, {counted(n_held_back, 'other list')} fell short too."
            return logging.WARNING, f"{_ADVICE} {since}"
        return logging.WARNING, _ADVICE

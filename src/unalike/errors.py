"""The error type for bad input, and helpers for wording its messages.

A message names a keyword of the called function in backticks, as `max_per` or `model=False`. It
names another function's keyword as `prepare(ratings=...)`. The command line turns both into its
flags, but leaves quoted text alone. So insert a user's text with `!r`, `a_few` or `verbatim`.
"""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import SupportsInt


class UnalikeError(ValueError):
    """Bad input. The message names the cause, and any keyword that puts it right.

    It is a `ValueError`. The command line prints it with no traceback.
    """


class RecommenderError(UnalikeError):
    """A study's own recommender failed or hung. The message is for the researcher."""


def a_few(values: Iterable[object], shown: int = 5) -> str:
    """Quote the first few values, and count the rest."""
    everything = list(values)
    listed = ", ".join(repr(str(value)[:60]) for value in everything[:shown])
    hidden = len(everything) - shown
    return f"{listed} and {hidden:,} more" if hidden > 0 else listed


def verbatim(text: str) -> str:
    """Return a user's text as it is, or quoted if it has a backtick and so looks like a keyword."""
    return repr(text) if "`" in text else text


def counted(number: SupportsInt, noun: str) -> str:
    return f"{int(number):,} {noun if int(number) == 1 else plural(noun)}"


def plural(noun: str) -> str:
    if noun.endswith(("ss", "sh", "ch", "x")):
        return noun + "es"
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + "s"


def check_choice(option: str, value: object, choices: Collection[str]) -> None:
    if isinstance(value, str) and value in choices:
        return
    close = get_close_matches(str(value).lower(), list(choices), n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    raise UnalikeError(f"Unknown {option} {value!r}.{guess} Choose from: {', '.join(choices)}.")


def check_whole(option: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise UnalikeError(f"{option} must be a whole number, {least} or more, not {value!r}.")


def check_share(option: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise UnalikeError(f"{option} must be a number from 0 to 1, not {value!r}.")

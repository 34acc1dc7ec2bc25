"""Parses a number that a participant typed. questions.js must parse it in the same way.

The field is plain text, because a browser would parse type="number" by its own language and not by
the study's.
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol

# Apostrophes and the Arabic thousands separator become spaces. The Arabic decimal separator becomes
# "·", which is never a thousands separator.
_PLAIN_MARKS = str.maketrans("'’٬٫−", "   ·-")
_EITHER_WAY = re.compile(r"[+-]?(?!0)\d{1,3}([.,])(\d{3})")
_GROUPED = re.compile(r"([+-]?(?!0)\d{1,3}(?=([., ]))(?:\2\d{2,3})*\2\d{3})(?:(?!\2)[.,·](\d+))?")
_UNGROUPED = re.compile(r"[+-]?(\d+[.,·]?\d*|[.,·]\d+)")


class UnclearNumberError(ValueError):
    """The number's separator could be either a thousands separator or a decimal mark."""


class Marks(NamedTuple):
    decimal: str = ""
    thousands: str = ""


@cache
def marks_of(language: str) -> Marks:
    """Return the language's separators, which are empty for an unknown language."""
    tag = language.replace("_", "-")
    for name in (tag, tag.partition("-")[0]):
        try:
            locale = Locale.parse(name, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        return Marks(get_decimal_symbol(locale), get_group_symbol(locale))
    return Marks()


def read_number(typed: str, marks: Marks) -> float:
    """Parse a typed number, or raise ValueError.

    A phone's keypad offers one decimal mark, which may not be that of the study's language. So the
    language decides only where the digits are ambiguous, as in 1.500.
    """
    text = unicodedata.normalize("NFKC", typed).translate(_PLAIN_MARKS)
    if either_way := _EITHER_WAY.fullmatch(text):
        mark, digits = either_way.groups()
        if mark == marks.thousands:
            return float(text.replace(mark, ""))
        # "12.000" is more likely a foreign twelve thousand than twelve, so ask again.
        if mark != marks.decimal or not int(digits):
            raise UnclearNumberError(typed)
    elif grouped := _GROUPED.fullmatch(text):
        whole, mark, decimals = grouped.groups("0")
        return float(f"{whole.replace(mark, '')}.{decimals}")
    if not _UNGROUPED.fullmatch(text):
        raise ValueError(typed)
    return float(re.sub("[,·]", ".", text))


def write_number(number: float, marks: Marks) -> str:
    return f"{number:.15g}".replace(".", marks.decimal or ".")

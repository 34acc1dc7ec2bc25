"""Reads a number as a person typed it. The page's script, questions.js, reads it the same way.

The field is plain text: with type="number", a browser would read it by its own language.
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_decimal_symbol, get_group_symbol

# Apostrophes and the Arabic separator group digits as a space does. "·" is surely a decimal mark.
_PLAIN_MARKS = str.maketrans("'’٬٫−", "   ·-")
_EITHER_WAY = re.compile(r"[+-]?(?!0)\d{1,3}([.,])(\d{3})")
_GROUPED = re.compile(r"([+-]?(?!0)\d{1,3}(?=([., ]))(?:\2\d{2,3})*\2\d{3})(?:(?!\2)[.,·](\d+))?")
_UNGROUPED = re.compile(r"[+-]?(\d+[.,·]?\d*|[.,·]\d+)")


class UnclearNumberError(ValueError):
    """Its mark could be one of thousands, or of decimals."""


class Marks(NamedTuple):
    decimal: str = ""
    thousands: str = ""


@cache
def marks_of(language: str) -> Marks:
    """There are none for a language that is not known."""
    tag = language.replace("_", "-")
    for name in (tag, tag.partition("-")[0]):
        try:
            locale = Locale.parse(name, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        return Marks(get_decimal_symbol(locale), get_group_symbol(locale))
    return Marks()


def read_number(typed: str, marks: Marks) -> float:
    """Raise ValueError if it is no number.

    A phone's keypad has one mark, which need not be the study's. So the language decides only
    where the digits leave it open, as in 1.500.
    """
    text = unicodedata.normalize("NFKC", typed).translate(_PLAIN_MARKS)
    if either_way := _EITHER_WAY.fullmatch(text):
        mark, digits = either_way.groups()
        if mark == marks.thousands:
            return float(text.replace(mark, ""))
        # Three zeros are more often another language's thousands than anybody's decimals.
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

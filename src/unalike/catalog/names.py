"""Tells the comma in "Austen, Jane" from the one in "Neil Gaiman, Terry Pratchett"."""

import re
from collections.abc import Iterable
from functools import lru_cache

_INITIALS = re.compile(r"([^\W\d]\.[ -]*)+")
_AFTER_A_NAME = re.compile(r"(?i:jr|sr|ph\.? ?d|m\.?d|esq|inc|ltd|eds?)\.?|II|III|IV|\d{3,4}\b.*")
_CONJUNCTION = re.compile(r",? (?:and|&) ")
_HAN_OR_HANGUL = re.compile("[\u3400-\u9fff\uac00-\ud7a3]")


def surname_share(cells: Iterable[str]) -> float:
    """Of the cells that show an order of names, the share that seem to have the surname first."""
    orders = [order for order in map(_has_surname_first, cells) if order is not None]
    return 10 * sum(orders) // max(1, len(orders)) / 10  # In tenths, so that it can key a cache.


@lru_cache(4096)
def _has_surname_first(cell: str) -> bool | None:
    parts = _parts(cell)
    if parts and all(map(_is_full_name, parts)):
        return False
    return True if len(parts) == 2 else None


def names_in(cell: str, share: float, last_occurs_alone: bool = False) -> list[str]:
    """Split a cell at the commas that separate people.

    `share` is the column's `surname_share`. `last_occurs_alone` says that the text after the last
    comma is a whole cell elsewhere in the column, so it is a person and not a forename.
    """
    if "," not in cell:
        return [cell]
    joined = _CONJUNCTION.split(cell)
    if len(joined) > 1 and all("," in each for each in joined):  # As in BibTeX and APA.
        return [name for each in joined for name in names_in(each, 1)]
    parts = _parts(cell)
    if last_occurs_alone or len(parts) % 2 or (len(parts) > 2 and share <= 2 / 3):
        return list(parts)
    pairs = list(zip(parts[::2], parts[1::2], strict=True))
    if all(_is_one_name(*pair, share) for pair in pairs):
        return [", ".join(pair) for pair in pairs]
    return list(parts)


@lru_cache(4096)
def _parts(cell: str) -> tuple[str, ...]:
    """Split at commas. Initials, "Jr." and years of life stay with their name."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, cell.split(","))):
        if parts and (_INITIALS.fullmatch(part) or _AFTER_A_NAME.fullmatch(part)):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return tuple(parts)


@lru_cache(4096)
def _is_full_name(part: str) -> bool:
    words = part.partition(",")[0].split()
    if _HAN_OR_HANGUL.match(part):
        return True
    return len(words) > 1 and not _INITIALS.fullmatch(words[-1])


def _is_one_name(surname: str, forename: str, share: float) -> bool:
    if len(surname) == 1 or "," in surname or _HAN_OR_HANGUL.match(surname):
        return False
    if _INITIALS.fullmatch(forename.rpartition(" ")[2]):
        return True
    # The more the parts look like two full names, the more of the column must be surname-first.
    full_names = _is_full_name(surname) + _is_full_name(forename)
    return share >= (0, 0.5, 0.7)[full_names]

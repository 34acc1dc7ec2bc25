"""Gives each label one of the colours that explorer-colours.css defines."""

from collections.abc import Iterable
from itertools import chain, cycle

from unalike.tables.roles import spelling

# The genres that each colour suggests. Other labels take the free colours in this order, which
# starts with those that differ the most.
_GENRES_BY_COLOUR = {
    "blue": ["drama", "fiction"],
    "yellow": ["comedy", "humorandcomedy", "humor"],
    "red": ["action"],
    "green": ["family", "children", "childrens"],
    "pink": ["romance"],
    "cyan": ["scifi", "sciencefiction"],
    "orange": ["adventure"],
    "violet": ["fantasy"],
    "lime": ["animation", "comics", "graphicnovels"],
    "teal": ["thriller"],
    "brown": ["western"],
    "white": ["documentary", "nonfiction"],
    "magenta": ["musical", "music"],
    "indigo": ["mystery"],
    "olive": ["war"],
    "slate": ["crime"],
    "crimson": ["horror"],
    "sand": ["history", "historicalfiction"],
    "mint": ["youngadult"],
    "plum": ["paranormal"],
    "peach": ["biography"],
    "sky": ["contemporary"],
    "forest": ["classics"],
    "charcoal": ["filmnoir"],
    "navy": ["business"],
    "rust": ["cooking"],
    "lilac": ["poetry"],
    "gold": ["religion"],
    "rose": ["chicklit"],
    "sage": ["travel"],
    "petrol": ["science"],
    "cream": ["selfhelp"],
}
N_COLOURS = len(_GENRES_BY_COLOUR)


def colours_of(labels: Iterable[str]) -> dict[str, str]:
    """Colour the labels, which come with the most important first.

    Colours repeat only after all of them are in use.
    """
    distinct = list(dict.fromkeys(labels))
    by_spelling = {spelling(label): label for label in reversed(distinct)}
    colours = {}
    free = []
    for colour, genres in _GENRES_BY_COLOUR.items():
        if suggested := [by_spelling[genre] for genre in genres if genre in by_spelling]:
            colours[suggested[0]] = colour
        else:
            free.append(colour)
    others = [label for label in distinct if label not in colours]
    supply = chain(free, cycle(reversed(_GENRES_BY_COLOUR)))
    return colours | dict(zip(others, supply, strict=False))

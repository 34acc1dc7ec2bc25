"""The genre names that participants see."""

from collections.abc import Mapping

# A mapping renames some of the catalog's genres, and the name "" hides one. True keeps all of the
# catalog's names, and False hides all genres.
GenreNames = Mapping[str, str] | bool


def genre_name(genre: str, names: GenreNames) -> str:
    if isinstance(names, bool):
        return genre if names else ""
    return names.get(genre, genre)

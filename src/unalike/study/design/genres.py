"""What participants see genres called."""

from collections.abc import Mapping

# A name for some of the catalog's genres, where "" hides one. True shows all as they are, and False
# hides all.
GenreNames = Mapping[str, str] | bool


def genre_name(genre: str, names: GenreNames) -> str:
    if isinstance(names, bool):
        return genre if names else ""
    return names.get(genre, genre)

"""Which column holds what, however its header is spelt."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from unalike.errors import UnalikeError, a_few, check_choice
from unalike.runtime.progress import notices

_THINGS = ("item", "movie", "film", "book", "product", "article", "track", "song", "game", "doc")
COUNT_SPELLINGS = ("plays", "playcount", "listens", "count", "clicks", "views", "quantity")

# For each role, groups of spellings from the surest to the vaguest.
ROLES: dict[str, Sequence[Sequence[str]]] = {
    "user_id": [["userid"], ["user", "uid", "customerid", "customer", "memberid", "queryid"]],
    "item_id": [["itemid"], [f"{thing}id" for thing in _THINGS], ["id", "iid", "sku", *_THINGS]],
    "rating": [
        ["rating"],
        ["ratings", "stars", "bookrating", *COUNT_SPELLINGS],
        ["score", "weight"],
    ],
    "timestamp": [["timestamp"], ["time", "datetime", "date", "ratedat"]],
    "score": [["score"], ["prediction", "pred", "predicted", "relevance", "scores"], ["rating"]],
    "rank": [["rank"], ["position"]],
    "title": [["title"], [f"{thing}title" for thing in _THINGS], ["name"]],
    "year": [["year"], ["releaseyear", "publicationyear", "originalpublicationyear"]],
    "author": [["author"]],
    "genres": [["genres"], ["genre"], ["categories", "category"]],
    "tags": [["tags"], ["tag", "keywords", "shelves"]],
    "text": [["text"], ["plot"], ["description"], ["overview", "synopsis", "summary", "abstract"]],
    "image": [["image"], ["imageurl", "imagepath", "imagefile"], ["poster", "posterurl", "cover"]],
}


def spelling(header: object) -> str:
    """A header without its case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(header)).casefold())


class Columns:
    """The user's own word on which header has which role, for any number of tables."""

    def __init__(self, headers_by_role: Mapping[str, str | Sequence[str]] | None = None) -> None:
        self._named: dict[str, list[str]] = {}
        for role, headers in (headers_by_role or {}).items():
            check_choice("column role", role, ROLES)
            self._named[role] = (
                list(map(str, headers)) if isinstance(headers, list | tuple) else [str(headers)]
            )
        self._used: set[tuple[str, str]] = set()
        self._has_warned = False  # A large file comes in batches.

    def spellings(self, role: str) -> set[str]:
        usual = (name for group in ROLES[role] for name in group)
        return {*usual, *map(spelling, self._named.get(role, ()))}

    def header_test(self, required: Iterable[str]) -> Callable[[Sequence[object]], bool]:
        """Whether a row of cells names every required role."""
        wanted = [self.spellings(role) for role in required]
        return lambda cells: all(spellings & set(map(spelling, cells)) for spellings in wanted)

    def assign(self, headers: Sequence[str], roles: Iterable[str], table: str) -> dict[str, int]:
        """The position of each role's column, for the roles that the table has."""
        spelt = [spelling(header) for header in headers]
        found: dict[str, int] = {}

        def take(role: str, places: list[int]) -> None:
            if len(places) > 1:
                names = [headers[place] for place in places]
                fix = "Rename one"
                if len(set(names)) > 1:
                    fix = f"Choose with `columns={{{role!r}: HEADER}}`"
                raise UnalikeError(
                    f"{table}: the columns {a_few(names)} could each be {role}. {fix}."
                )
            if places:
                found[role] = places[0]

        roles = list(roles)
        for role in roles:
            for wanted in self._named.get(role, ()):
                exact = [place for place, header in enumerate(headers) if header == wanted]
                plain = spelling(wanted)
                alike = [place for place, name in enumerate(spelt) if name and name == plain]
                if exact or alike:
                    self._used.add((role, wanted))
                    if role not in found:
                        take(role, exact or alike)
        for role in roles:
            for group in ROLES[role]:
                if role not in found:
                    free = set(range(len(headers))) - set(found.values())
                    take(role, sorted(place for place in free if spelt[place] in group))
        return found

    def assign_all(
        self, headers: Sequence[str], required: Sequence[str], optional: Sequence[str], table: str
    ) -> dict[str, int]:
        places = self.assign(headers, [*required, *optional], table)
        if lacking := [role for role in required if role not in places]:
            entries = ", ".join(f"{role!r}: HEADER" for role in lacking)
            raise UnalikeError(
                f"{table} has no {' or '.join(lacking)} column. Its headers are "
                f"{a_few(headers, 12) or 'missing'}. Name the right one with "
                f"`columns={{{entries}}}`."
            )
        guessed = "score" in places and spelling(headers[places["score"]]) == "rating"
        unsure = guessed and len(headers) > len(places) and "score" not in self._named
        if unsure and not self._has_warned:
            self._has_warned = True
            notices.warning(
                f"{table}: scores come from 'rating'. `columns={{'score': ...}}` names others."
            )
        return places

    def check_used(self) -> None:
        for role, headers in self._named.items():
            for header in headers:
                if (role, header) not in self._used:
                    raise UnalikeError(
                        f"`columns={{{role!r}: {header!r}}}`: no table that takes {role} has such "
                        "a header."
                    )

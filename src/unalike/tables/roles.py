"""Matches a table's headers to roles such as user_id and score."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from unalike.errors import UnalikeError, a_few, check_choice
from unalike.tables.grid import Header, has_number
from unalike.tables.numerals import DECIMAL_MARKS

_THINGS = ("item", "movie", "film", "book", "product", "article", "track", "song", "game", "doc")
COUNT_SPELLINGS = ("plays", "playcount", "listens", "count", "clicks", "views", "quantity")
VERDICT_SPELLINGS = (
    *("liked", "like", "isliked", "feedback", "vote", "thumb", "thumbs", "thumbsup", "votedup"),
    *("recommended", "isrecommended"),
)
OPINION_SPELLINGS = (*VERDICT_SPELLINGS, "grade")
_PREDICTIONS = (
    *("prediction", "predictions", "pred", "predicted", "est", "estimate", "yhat", "ypred"),
    *("predictedrating", "predrating", "ratingpred", "estimatedrating"),
    *("predictedscore", "predscore", "modelscore"),
)
_NO_COLUMN = "None"  # The text of None, which is also what the command line passes.
_MAY_BE_OFF = ("rating", "query_id")
_ID_HEADER = re.compile(
    r"(?i:.+[\W_](id|uuid|key)|.*(isbn|asin)[\W_]*\d*|ean|upc|gtin)|.*[a-z]I[dD]"
)
_RUN_TOGETHER_ID = re.compile(r"[a-z]{3,}(?<!pa|al|br|qu|ap|ro|am|ac)id")  # Not "prepaid".
# In a table of items, these ids clearly identify something other than the item.
_OWNERS = re.compile(
    "(category|genre|brand|seller|shop|store|vendor|supplier|author|artist|album|publisher|"
    "parent|group|series|owner|user|creator|channel|language|country|type)id"
)

# For each role, groups of spellings from the surest to the vaguest.
ROLES: dict[str, Sequence[Sequence[str]]] = {
    "user_id": [["userid"], ["user", "uid", "customerid", "customer", "memberid"], ["queryid"]],
    "query_id": [
        ["queryid"],
        ["qid", "requestid", "searchid", "listid", "slateid"],
        ["query", "searchquery", "searchterm"],
        ["sessionid"],
    ],
    "item_id": [["itemid"], [f"{thing}id" for thing in _THINGS], ["id", "iid", "sku", *_THINGS]],
    "rating": [
        ["rating"],
        ["ratings", "stars", "bookrating", *COUNT_SPELLINGS],
        ["score", "weight"],
        OPINION_SPELLINGS,
    ],
    "timestamp": [["timestamp"], ["time", "datetime", "date", "ratedat"]],
    "score": [["score"], [*_PREDICTIONS, "relevance", "scores"], ["rating"]],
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
    """A header without its case, spaces or punctuation, or a type such as RecBole's :token."""
    folded = unicodedata.normalize("NFKC", str(header)).casefold()
    return re.sub(r":(token|float)(_seq)?\W*$|[\W_]", "", folded)


def _roles_with(noun: str) -> dict[str, Sequence[Sequence[str]]]:
    return ROLES | {
        "item_id": [*ROLES["item_id"], [f"{noun}id"]],
        "title": [*ROLES["title"], [f"{noun}title"], [f"{noun}name"]],
    }


def _is_id(header: str) -> bool:
    return bool(_ID_HEADER.fullmatch(header) or _RUN_TOGETHER_ID.fullmatch(header.lower()))


def _choice_hint(role: str, *headers: str) -> str:
    options = (f"`columns={{{role!r}: {header!r}}}`" for header in headers)
    return f"Choose with {' or '.join(options)}."


ColumnRoles = Mapping[str, str | Sequence[str] | None]


class Columns:
    """The headers that the user has named for roles. One instance serves all of a call's tables.

    `decimal` is the user's decimal mark or "auto". It is None if the caller has no such option, so
    that error messages do not suggest one. `noun` is the user's word for an item: with "recipe",
    the headers "Recipe ID" and "Recipe name" are recognised too.
    """

    def __init__(
        self,
        headers_by_role: ColumnRoles | None = None,
        decimal: str | None = None,
        noun: str | None = None,
    ) -> None:
        if decimal is not None and decimal not in DECIMAL_MARKS:
            raise UnalikeError(f"`decimal` must be '.' or ',', not {decimal!r}.")
        self.decimal = decimal
        self._usual = _roles_with(spelling(noun)) if noun else ROLES
        self.warned_about: set[str] = set()  # Headers, so that a file read in batches warns once.
        self._named: dict[str, list[str]] = {}
        for role, headers in (headers_by_role or {}).items():
            check_choice("column role", role, ROLES)
            self._named[role] = (
                list(map(str, headers)) if isinstance(headers, list | tuple) else [str(headers)]
            )
        self._used: set[tuple[str, str]] = set()
        self._off = {role for role in _MAY_BE_OFF if self._named.get(role) == [_NO_COLUMN]}
        self._used.update((role, _NO_COLUMN) for role in self._off)

    def is_off(self, role: str) -> bool:
        return role in self._off

    def spellings(self, role: str) -> set[str]:
        usual = (name for group in self._usual[role] for name in group)
        return {*usual, *map(spelling, self._named.get(role, ()))}

    def header(self, required: Sequence[str]) -> Header:
        """A header is a row of cells that names every required role."""
        wanted = [self.spellings(role) for role in required]
        numbered = {role for role, names in self._named.items() if any(map(str.isdecimal, names))}
        by_position = bool(required) and numbered.issuperset(required)
        from_zero = any("0" in names for names in self._named.values())

        def test(cells: Sequence[object]) -> bool:
            spelt = list(map(spelling, cells))
            if by_position and has_number(cells):
                # A row with numbers holds values, unless it is pandas' header 0, 1, 2, ...
                numbers = spelt if from_zero and spelt[0] else spelt[1:]
                is_counting = numbers == list(map(str, range(len(numbers))))
                words = {cell for cell in spelt if not cell.isdecimal()}
                is_named = all(names & words for names in wanted)
                is_pandas = is_counting and (from_zero or not spelt[0])
                return is_pandas or (is_named and len(required) > 1)
            return all(spellings & set(spelt) for spellings in wanted)

        return Header(test, by_position and not from_zero)

    def _names_for(self, role: str, roles: Sequence[str]) -> list[str]:
        """List the names given for a role. Positions that another role also claims come last.

        Such a position was probably meant for another table.
        """
        others = {name for other in roles if other != role for name in self._named.get(other, ())}
        names = self._named.get(role, ())
        return sorted(names, key=lambda name: name.isdecimal() and name in others)

    def assign(self, headers: Sequence[str], roles: Iterable[str], table: str) -> dict[str, int]:
        """Find the index of each role's column. Roles that the table lacks are left out."""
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

        roles = [role for role in roles if role not in self._off]
        for role in roles:
            for wanted in self._names_for(role, roles):
                exact = [place for place, header in enumerate(headers) if header == wanted]
                plain = spelling(wanted)
                alike = [place for place, name in enumerate(spelt) if name and name == plain]
                if exact or alike:
                    self._used.add((role, wanted))
                    if role not in found:
                        take(role, exact or alike)
        for place in found.values():
            sharing = [role for role in found if found[role] == place]
            if len(sharing) > 1 and headers[place].isdecimal():
                raise UnalikeError(
                    f"{table}: column {headers[place]} is named as {' and '.join(sharing)}. Give "
                    "each its own position in `columns`, or add a header to the file."
                )
        for role in roles:
            for group in self._usual[role]:
                if role not in found:
                    free = set(range(len(headers))) - set(found.values())
                    take(role, sorted(place for place in free if spelt[place] in group))
        may_share = "title" in roles and "title" not in found and "item_id" in found
        if may_share and spelt[found["item_id"]] in self.spellings("title"):
            found["title"] = found["item_id"]  # The titles serve as ids.
        return found

    def assign_all(
        self, headers: Sequence[str], required: Sequence[str], optional: Sequence[str], table: str
    ) -> dict[str, int]:
        """Like `assign`, but raise an error if a required role is missing or in doubt."""
        places = self.assign(headers, [*required, *optional], table)
        if lacking := [role for role in required if role not in places]:
            entries = ", ".join(f"{role!r}: HEADER" for role in lacking)
            problem = (
                f"{table} has no {' or '.join(lacking)} column. Its headers are "
                f"{a_few(headers, 12) or 'missing'}. Name the right one with "
                f"`columns={{{entries}}}`."
            )
            if "title" in optional:
                problem += " If the items have no ids, name the column of their titles."
            raise UnalikeError(problem)
        if "item_id" in places:
            self._check_item(headers, places, table)
        return places

    def _check_item(self, headers: Sequence[str], places: dict[str, int], table: str) -> None:
        """Refuse a column named `id` beside another id column, since it may number the rows."""
        header = headers[places["item_id"]]
        if spelling(header) != "id" or self.is_named("item_id", header):
            return
        of_lists = self.spellings("user_id") | self.spellings("query_id")
        free = [name for place, name in enumerate(headers) if place not in places.values()]
        rivals = [name for name in free if _is_id(name) and spelling(name) not in of_lists]
        if "user_id" not in places:
            rivals = [name for name in rivals if not _OWNERS.fullmatch(spelling(name))]
        if rivals:
            raise UnalikeError(
                f"{table}: the columns {a_few([header, *rivals])} could each be item_id. "
                + _choice_hint("item_id", rivals[0], header)
            )

    def check_score(
        self, header: str, further: Iterable[str], is_numeric: Callable[[str], bool], table: str
    ) -> None:
        """Refuse to take `rating` for the score if an unknown numeric column could be the score.

        Spark calls its predictions `rating`, but other tools use that name for the true rating.
        """
        if spelling(header) != "rating" or self.is_named("score", header):
            return
        known = set().union(*map(self.spellings, ROLES.keys() - {"rating"}), ["index"])
        unknown = [name for name in further if spelling(name) not in known and not _is_id(name)]
        if rivals := list(filter(is_numeric, unknown)):
            raise UnalikeError(
                f"{table}: {header!r} may be the true rating, and {a_few(rivals)} the score. "
                + _choice_hint("score", rivals[0], header)
            )

    def is_named(self, role: str, header: str) -> bool:
        """Whether the user named this column for the role, by its header or by position."""
        named = self._named.get(role, ())
        return any(spelling(each) == spelling(header) or each.isdecimal() for each in named)

    def check_used(self) -> None:
        for role, headers in self._named.items():
            for header in headers:
                if (role, header) not in self._used:
                    raise UnalikeError(
                        f"`columns={{{role!r}: {header!r}}}`: no table that takes {role} has such "
                        "a header."
                    )

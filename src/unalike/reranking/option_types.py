"""The kinds of list option. Each knows how to check a value, and how to read and write it as text.

The command line imports this file for its help, so it must not import NumPy or anything as slow.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import count
from typing import Any, ClassVar

from unalike.errors import UnalikeError, check_choice, check_share, check_whole

EVERY_OTHER = "*"  # In a rule, this key stands for all the values that are not named.


@dataclass(frozen=True)
class Option:
    help: str
    _: KW_ONLY
    default: Any = None
    default_text: str = ""  # The default in words, where it depends on other things.
    metavar: str = "NAME"

    plain_type: ClassVar[Any] = str  # The value's type in a settings file.
    repeats: ClassVar[bool] = False  # Whether its flag may be given several times.

    def check(self, name: str, value: Any) -> None:
        """Raise `UnalikeError` if the value is invalid. The value is never None."""

    def parse(self, name: str, words: list[str]) -> Any:
        """Convert the text from a command line or a form, one word for each use of the flag."""
        try:
            return self.plain_type(words[-1])
        except ValueError:
            return words[-1]  # `check` will raise the error.

    def words(self, value: Any) -> list[str]:
        """Convert a value to text. This is the inverse of `parse`."""
        return [str(value)]

    @property
    def shown_default(self) -> str:
        return self.default_text or ("" if self.default is None else str(self.default))


@dataclass(frozen=True, kw_only=True)
class Whole(Option):
    least: int = 0
    metavar: str = "N"
    plain_type = int

    def check(self, name: str, value: Any) -> None:
        check_whole(f"`{name}`", value, self.least)


@dataclass(frozen=True, kw_only=True)
class Share(Option):
    metavar: str = "SHARE"
    plain_type = float

    def check(self, name: str, value: Any) -> None:
        check_share(f"`{name}`", value)


@dataclass(frozen=True, kw_only=True)
class Flag(Option):
    """A boolean that is off by default. On a command line it takes no value."""

    default: Any = False
    metavar: str = ""
    plain_type = bool

    def check(self, name: str, value: Any) -> None:
        if not isinstance(value, bool):
            raise UnalikeError(f"`{name}` must be True or False, not {value!r}.")

    @property
    def shown_default(self) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    choices: Collection[str]

    def check(self, name: str, value: Any) -> None:
        check_choice(name, value, self.choices)


@dataclass(frozen=True, kw_only=True)
class Limits(Option):
    """A rule's limits by column, such as {"brand": 2} or {"kind": {"ad": 1}}.

    Whether the columns and values exist is checked later, against the items.
    """

    least: int = 1  # The lowest limit for a named value. For a whole column it is always 1.
    needs_values: bool = False
    metavar: str = "COLUMN[:VALUE]=N"
    plain_type = dict[str, int | dict[str, int]]
    repeats = True

    def check(self, name: str, value: Any) -> None:
        if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
            raise UnalikeError(f"`{name}` names a number for each column, {self._example(name)}.")
        for column, limits in value.items():
            what = f"`{name}` of {column!r}" if column else f"`{name}`"
            by_value = isinstance(limits, Mapping)
            if self.needs_values and (not by_value or EVERY_OTHER in limits):
                example = self._example(name) if column else "such as {'shoes': 1}"
                raise UnalikeError(f"{what} must name each value, {example}.")
            if not by_value:
                check_whole(what, limits, 1)
            for key, limit in limits.items() if by_value else ():
                check_whole(f"{what} for {key!r}", limit, self.least)

    def parse(self, name: str, words: list[str]) -> Any:
        columns: dict[str, dict[str, Any]] = {}
        for word in words:
            subject, _, limit = (part.strip() for part in word.rpartition("="))
            column, _, value = (part.strip() for part in subject.partition(":"))
            if not column or not limit:
                example = "genres:Drama=2" if self.needs_values else "genres=2"
                raise UnalikeError(
                    f"`{name}` {word}: write it as {self.metavar}, such as {example}."
                )
            number = int(limit) if limit.isdecimal() else limit
            columns.setdefault(column, {})[value or EVERY_OTHER] = number
        return {
            column: limits[EVERY_OTHER] if list(limits) == [EVERY_OTHER] else limits
            for column, limits in columns.items()
        }

    def words(self, value: Any) -> list[str]:
        words = []
        for column, limits in value.items():
            if isinstance(limits, Mapping):
                words += [f"{column}:{key}={limit}" for key, limit in limits.items()]
            else:
                words.append(f"{column}={limits}")
        return words

    def _example(self, name: str) -> str:
        limit = {"Drama": 2} if self.needs_values else 2
        return f"such as `{name}={ {'genres': limit} }`"


@dataclass(frozen=True, kw_only=True)
class Ranks(Option):
    """A list of ids for the first ranks, or a rank for each id. `make_pins` checks them later."""

    metavar: str = "ID[=RANK]"
    plain_type = list[str | int] | dict[str, int]
    repeats = True

    def parse(self, name: str, words: list[str]) -> Any:
        ranks: dict[str, int | None] = {}
        for word in words:
            if ranked := re.fullmatch(r"(.+)=(\d+)", word):
                ranks[ranked[1]] = int(ranked[2])
            else:
                ranks[word] = None
        free_ranks = (rank for rank in count(1) if rank not in ranks.values())
        return {item: next(free_ranks) if rank is None else rank for item, rank in ranks.items()}

    def words(self, value: Any) -> list[str]:
        return [f"{item}={rank}" for item, rank in value.items()]


def declared_in(keywords: type) -> dict[str, Option]:
    """The options of a `TypedDict` whose keys are annotated with them."""
    return {name: hint.__metadata__[0] for name, hint in keywords.__annotations__.items()}

"""The kinds of list option. Each knows how to check a value, and how to read and write it as text.

The command line imports this file for its help, so it must not import NumPy or anything as slow.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from itertools import count
from typing import Any, ClassVar

from unalike.errors import UnalikeError, check_choice, check_share, check_whole


@dataclass(frozen=True)
class Option:
    help: str
    _: KW_ONLY
    default: Any = None
    default_text: str = ""  # The default in words, where it depends on other things.
    metavar: str = "NAME"

    plain_type: ClassVar[Any] = str  # How a settings file holds it.
    repeats: ClassVar[bool] = False  # Whether its text form is several words.

    def check(self, name: str, value: Any) -> None:
        """Raise `UnalikeError` unless the value, which is never None, is of use."""

    def parse(self, name: str, words: list[str]) -> Any:
        """The value that a command line or a form means by these words."""
        try:
            return self.plain_type(words[-1])
        except ValueError:
            return words[-1]  # `check` says what is wrong with it.

    def words(self, value: Any) -> list[str]:
        """The opposite of `parse`."""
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
    """Off unless it is turned on. On a command line it takes no value."""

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
    """A whole number for each of some columns. The columns are checked once there are items."""

    metavar: str = "COLUMN=N"
    plain_type = dict[str, int]
    repeats = True

    def check(self, name: str, value: Any) -> None:
        if not isinstance(value, Mapping):
            raise UnalikeError(f'`{name}` names a number for each column, such as {{"genres": 2}}.')
        for column, limit in value.items():
            check_whole(f"`{name}` of {column!r}", limit, 1)

    def parse(self, name: str, words: list[str]) -> Any:
        limits = {}
        for word in words:
            column, _, limit = (part.strip() for part in word.partition("="))
            if not limit:
                raise UnalikeError(f"`{name}` {word}: write it as COLUMN=N, such as genres=2.")
            limits[column] = int(limit) if limit.isdecimal() else limit
        return limits

    def words(self, value: Any) -> list[str]:
        return [f"{column}={limit}" for column, limit in value.items()]


@dataclass(frozen=True, kw_only=True)
class Ranks(Option):
    """Ids for the first ranks, or a rank for each id. They are checked once there are items."""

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

"""The command and the Python call that give the list on the page.

Paths are absolute, so that both work from any folder.
"""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from unalike.reranking.options import as_arguments, flag_of
from unalike.web.explorer.launch import Launch


class Call(NamedTuple):
    """A call of the library before its list options are added."""

    words: list[str]
    function: str
    arguments: list[str]

    def command(self, options: Mapping[str, Any]) -> str:
        return shlex.join([*self.words, *as_arguments(options)])

    def python(self, options: Mapping[str, Any]) -> str:
        keywords = [f"{name}={value!r}" for name, value in options.items()]
        return f"unalike.{self.function}({', '.join([*self.arguments, *keywords])})"


def recommend_call(launch: Launch, liked: list[str]) -> Call:
    catalog = absolute(launch.catalog)
    words = [*launch.program, "recommend", catalog]
    words += [f"{flag_of('liked')}={reference}" for reference in liked]
    return Call(words, "recommend", [repr(catalog), repr(liked)])


def diversify_call(launch: Launch) -> Call:
    candidates = absolute(launch.candidates)
    words = [*launch.program, "diversify", candidates]
    arguments = [repr(candidates)]
    if launch.catalog:
        words += [flag_of("catalog"), absolute(launch.catalog)]
        arguments.append(repr(absolute(launch.catalog)))
    for role, headers in launch.columns.items():
        words += [f"{flag_of('column')}={role}={header}" for header in headers]
    if launch.columns:
        arguments.append(f"columns={launch.columns!r}")
    if launch.decimal != "auto":
        words += [flag_of("decimal"), launch.decimal]
        arguments.append(f"decimal={launch.decimal!r}")
    return Call(words, "diversify", arguments)


def absolute(path: Path | str | None) -> str:
    return str(Path(path or "").absolute())

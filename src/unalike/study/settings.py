"""The base class of every table in study.toml, and readable errors for mistakes in that file."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from unalike.errors import UnalikeError, check_choice
from unalike.tables.decoding import decode
from unalike.tables.unpacking import read_settings

Name = Annotated[str, Field(pattern=r"^\w[\w-]{0,59}$")]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=1000)]
Value = TypeVar("Value")

_FIXES = {
    "missing": "This key is missing. Add it.",
    "string_pattern_mismatch": "Use up to 60 letters, digits, _ and -.",
    "string_type": "This must be text. Put it in quotes.",
    "model_type": "This must be a table of keys, such as { key = value }.",
    "dict_type": "This must be a table of keys, such as { key = value }.",
    "list_type": "This must be a list, such as [1, 2].",
}
_SLIPS = {
    r"\\": "Write paths with /, not \\.",
    r'= *"[^"]*"\w[^"]*".*"': 'Within a text, write quotes as “ ” or as \\".',
    r"= *\d+,\d": "Write numbers with a decimal point.",
    r"= *[^\s\d\"'\[{]": 'Put text in straight quotes, "like this". '
    "Write true and false in lower case.",
}


def added(default: Value) -> Value:
    """Declare the default of a key that was added after format 1 was released.

    A design's id is a hash of its JSON. The key is left out of that JSON while it has its default,
    so that stored designs keep their ids.
    """
    return Field(default, exclude_if=lambda value: value == default)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            check_choice("key", key, cls.model_fields)
        return table


def of_type(kinds: dict[str, Any], table: Any, context: Any) -> Any:
    """Validate a table as the class that its `type` key names."""
    if not isinstance(table, dict):
        return table
    if "type" not in table:
        raise ValueError(f"Add the key `type`, with one of: {', '.join(kinds)}.")
    check_choice("type", table["type"], kinds)
    return kinds[table["type"]].model_validate(table, context=context)


def check_distinct(what: str, names: Iterable[object]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"The {what} {name!r} is used twice. Give each its own.")


def read_toml(path: Path) -> dict[str, Any]:
    text = decode(read_settings(path), str(path))
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise UnalikeError(f"{path} nests its brackets too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        hint = next((hint for slip, hint in _SLIPS.items() if re.search(slip, line)), "")
        raise UnalikeError(
            f"{path} is not valid TOML: {error}.\n  {line[:100]}\n{hint}".strip()
        ) from error


def explain(error: ValidationError, table: Any, source: object) -> UnalikeError:
    """Turn pydantic's error into one that names each faulty key and says how to fix it."""
    lines = []
    for problem in error.errors():
        fix = _FIXES.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("missing", "value_error"):
            fix = f"{fix.rstrip('.')}. It is {str(problem['input'])[:60]!r} now."
        key = _key_path(problem["loc"], table)
        place = f"{source}, {key}" if key else source
        lines.append(f"{place}: {fix}")
    return UnalikeError("\n".join(lines))


def _key_path(location: Iterable[int | str], value: Any) -> str:
    """Return a key's path, such as `steps[4 "choice"].lists.alpha`. Positions count from 1."""
    path = ""
    for key in location:
        try:
            value = value[key]
        except (KeyError, IndexError, TypeError):
            value = None
        if isinstance(key, int):
            name = value.get("id", value.get("type")) if isinstance(value, dict) else None
            path += f'[{key + 1} "{name}"]' if name else f"[{key + 1}]"
        else:
            path += f".{key}"
    return path.removeprefix(".")

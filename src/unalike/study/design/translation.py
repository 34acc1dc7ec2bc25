"""Finds the texts of a translated study that are still ours. Few show on a click-through."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from unalike.study.design.design import Design

_ALIKE_IN_OTHER_LANGUAGES = ("Optional", "Instructions")


def untranslated(design: Design) -> Iterator[str]:
    """Each such key, after its step's id."""
    parts: dict[str, BaseModel] = {step.id: step for step in design.steps}
    parts["words"] = design.words
    for name, part in parts.items():
        for key, value in part:
            if _is_ours(value, type(part).model_fields[key].default):
                yield f"{name}.{key}"


def _is_ours(value: object, default: object = None) -> bool:
    if isinstance(value, BaseModel):
        return any(_is_ours(part) for _, part in value)
    if isinstance(value, list):
        return any(map(_is_ours, value))
    if not isinstance(value, str) or value in _ALIKE_IN_OTHER_LANGUAGES:
        return False
    is_default_text = value == default and value[:1].isupper()
    return is_default_text or any(phrase in value for phrase in _phrases())


@cache
def _phrases() -> set[str]:
    """The templates' runs of three words or more."""
    files = (Path(__file__).parents[1] / "templates").glob("*.toml")
    source = re.sub("#.*", "", "\n".join(file.read_text("utf-8") for file in files))
    return set(re.findall(r"(?<![$\w])[A-Za-z]+(?: [A-Za-z]+){2,}", source))

"""The levels of a between-participants factor, and the texts that they put into steps.

A blank is a name in braces, such as {source}, that is replaced before a text is shown.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field

from unalike.study.forms.ui_text import fill
from unalike.study.settings import Name, added
from unalike.study.visit.list_spec import ListSpec

# The blanks that steps and [words] fill in by themselves.
OWN_BLANKS = {"number", "count", "min", "max", "width", "height", "genre"}
OWN_BLANKS |= {"block", "blocks", "round", "rounds"}


class Level(ListSpec):
    """A level's list options, and its text for each blank."""

    texts: dict[Annotated[str, Field(pattern=r"^\w{1,60}$")], str] = added({})

    def said(self) -> str:
        texts = (f"{{{name}}} = “{' '.join(text.split())}”" for name, text in self.texts.items())
        return ", ".join(filter(None, [super().said(), *texts]))


def _fill_the_same_blanks(levels: Mapping[str, Level]) -> Mapping[str, Level]:
    blanks = blanks_of(levels)
    if taken := blanks & OWN_BLANKS:
        raise ValueError(f"Steps fill in {{{min(taken)}}} themselves. Rename your text.")
    for name, level in levels.items():
        if lacking := blanks - level.texts.keys():
            raise ValueError(
                f'The level {name!r} lacks texts.{min(lacking)}. Add it. It may be "".'
            )
    return levels


Levels = Annotated[Mapping[Name, Level], Field(min_length=2), AfterValidator(_fill_the_same_blanks)]


def blanks_of(levels: Mapping[str, Level]) -> set[str]:
    return {name for level in levels.values() for name in level.texts}


def blanks_in(text: str) -> set[str]:
    return set(re.findall(r"{(\w+)}", text))


def filled(value: Any, texts: Mapping[str, str]) -> Any:
    """Return a copy of some settings, with each blank replaced by its text."""
    if isinstance(value, str):
        return fill(value, **texts)
    if isinstance(value, list):
        return [filled(part, texts) for part in value]
    if isinstance(value, dict):
        return {key: filled(part, texts) for key, part in value.items()}
    if isinstance(value, BaseModel) and not isinstance(value, ListSpec):
        fields = {name: filled(getattr(value, name), texts) for name in type(value).model_fields}
        return value.model_construct(**fields)
    return value

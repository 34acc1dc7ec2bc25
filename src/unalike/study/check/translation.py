"""Finds the texts of a translated study that are still in English.

Clicking through the study would miss many of them, such as the error messages.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from unalike.study.design.design import Design

# Keys whose values no participant reads.
_NO_TEXT = {"type", "id", "of", "between", "balance_with", "show_if", "screen_out_if", "lists"}
_NO_TEXT |= {"conditions", "samplers", "placements", "lists_file", "scenarios", "anchored_options"}
# A text with two of these words counts as English. Few of them exist in other languages.
_COMMON_WORDS = {"the", "and", "you", "your", "which", "these", "this", "that", "with", "please"}
_COMMON_WORDS |= {"are", "have", "what", "how", "would", "each", "they", "were", "from", "about"}


def untranslated(design: Design, kept: Collection[str] = ()) -> dict[str, list[str]]:
    """Return the keys with English text in each section of study.toml, except texts in `kept`."""
    scales = list(design.scales.values())

    def english(key: str, value: Any, default: Any = None) -> Iterator[str]:
        if isinstance(value, BaseModel):
            for name, field in type(value).model_fields.items():
                part = getattr(value, name)
                if name not in _NO_TEXT and part not in scales:
                    yield from english(f"{key}.{name}", part, field.default)
        elif isinstance(value, Mapping):
            for name, part in value.items():
                yield from english(f"{key}.{name}", part)
        elif isinstance(value, list):
            defaults = default if isinstance(default, list) else []
            for part in value:
                place = f"{key}.{part.id}" if hasattr(part, "id") else key
                yield from english(place, part, part if part in defaults else None)
        elif isinstance(value, str) and value not in kept and _is_english(value, default):
            yield key.removeprefix(".")

    places: dict[str, Any] = {"the top level": {"title": design.title}, "[scales]": design.scales}
    for factor, levels in design.between.items():
        places[f"[between.{factor}]"] = {name: level.texts for name, level in levels.items()}
    places |= {f"the step {step.id!r}": step for step in design.steps}
    places["[words]"] = design.words
    found = {place: list(dict.fromkeys(english("", value))) for place, value in places.items()}
    return {place: keys for place, keys in found.items() if keys}


def _is_english(text: str, default: object) -> bool:
    words = set(re.findall(r"\w+", re.sub(r"{\w+}", "", text).lower()))
    if text == default and words and not _is_setting(text):
        return True
    return len(words & _COMMON_WORDS) > 1 or bool(_of_the_templates().search(text))


def _is_setting(text: str) -> bool:
    """Whether it looks like an id or a metric's name, and not like a text to translate."""
    return text.islower() and " " not in text


@cache
def _of_the_templates() -> re.Pattern[str]:
    """Return a pattern for any whole text of the templates, or any run of three words or more."""
    files = (Path(__file__).parents[1] / "templates").glob("*.toml")
    source = re.sub("#.*", "", "\n".join(file.read_text("utf-8") for file in files))
    patterns = set(re.findall(r"(?<![$\w])[A-Za-z]+(?: [A-Za-z]+){2,}", source))
    for text in re.findall(r'"([^"\n]*)"', source):
        pieces = re.split(r"\$\w+", text)
        if re.search("[A-Za-z]", "".join(pieces)) and not _is_setting(text):
            patterns.add(f"^{'.+'.join(map(re.escape, pieces))}$")
    return re.compile("|".join(sorted(patterns)))

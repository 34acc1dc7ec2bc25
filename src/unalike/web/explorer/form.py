"""The explorer's form, which has a field for each list option."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from unalike.errors import UnalikeError, check_choice
from unalike.reranking.methods import DEFAULT_MAX_LOSS
from unalike.reranking.option_types import Choice, Flag, Limits, Ranks, Share, Whole
from unalike.reranking.options import OPTIONS, RULES, completed, method_of
from unalike.study.visit.records import Form

_LONGEST_LIST = 100
_ALWAYS_NAMED = ("k", "method", "metric")
# What these fields hold at first, and what they mean when they are left empty.
_AT_FIRST = {"k": "10", "method": "swap", "alpha": "0.5", "max_loss": str(DEFAULT_MAX_LOSS)}
# An option that is not listed here goes into the group "more".
_GROUPS = {
    "lead": ["max_loss", "alpha"],
    "main": ["method", "metric", "k"],
    "rules": [*RULES, "pinned"],
}
# The other labels are the options' names.
_LABELS = {
    "k": "Length",
    "max_per": "Maximum per value",
    "min_per": "Minimum per value",
    "apart": "Keep apart",
    "strict": "Strict rules",
    "pinned": "Pinned items",
}
_SLIDER_ENDS = {"max_loss": 0.5}  # Useful losses are small. The text box takes any.


class Example(NamedTuple):
    """Words from the data, for the placeholders of the rules."""

    column: str = "genres"
    value: str = "Comedy"


class Field(NamedTuple):
    name: str
    label: str
    help: str
    group: str
    method: str | None  # The only method that has this option.
    widget: str = "text"
    value: str = ""
    placeholder: str = ""
    choices: Collection[str] = ()
    slider_end: float = 1


def form_fields(
    methods: Collection[str], form: Form | None = None, example: Example | None = None
) -> list[Field]:
    """A field for each list option, filled in from the form."""
    leading = [name for names in _GROUPS.values() for name in names]
    names = dict.fromkeys([*leading, *OPTIONS])
    return [_field(name, methods, form or Form({}), example or Example()) for name in names]


def read_options(form: Form, metrics: Mapping[str, list[str]]) -> dict[str, Any]:
    """The options that a call needs in order to give what the form says.

    `metrics` has those on offer for each method, with the default first.
    """
    method = form.one("method") or _AT_FIRST["method"]
    check_choice("method", method, metrics)
    defaults = {"k": _AT_FIRST["k"], "method": method, "metric": metrics[method][0]}
    if method_of("max_loss") != method:
        defaults["alpha"] = _AT_FIRST["alpha"]
    options = {}
    for name, option in OPTIONS.items():
        if words := _words(form, name) or defaults.get(name, "").splitlines():
            options[name] = option.parse(name, words)
    # Any other name could be a file on this machine.
    check_choice("metric", options["metric"], metrics[method])
    if completed(options)["k"] > _LONGEST_LIST:
        raise UnalikeError(f"The explorer shows lists of up to {_LONGEST_LIST} items.")
    return _without_defaults(options)


def with_labels(message: str) -> str:
    """A message of the library, with each keyword in backticks replaced by its field's label."""

    def replace(match: re.Match[str]) -> str:
        return f"“{_label(match[1])}”" if match[1] in OPTIONS else match[1]

    return re.sub(r"`([^`]+)`", replace, message)


def _words(form: Form, name: str) -> list[str]:
    """A rule or a pin takes a line of its own, since a value may hold a comma."""
    lines = (line.strip() for text in form.many(name) for line in text.splitlines())
    return [line for line in lines if line]


def _without_defaults(options: dict[str, Any]) -> dict[str, Any]:
    for name in [name for name in options if name not in _ALWAYS_NAMED]:
        without = {other: value for other, value in options.items() if other != name}
        if completed(without) == completed(options):
            options = without
    return options


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def _field(name: str, methods: Collection[str], form: Form, example: Example) -> Field:
    option = OPTIONS[name]
    group = next((group for group, names in _GROUPS.items() if name in names), "more")
    value = "\n".join(_words(form, name)) or _AT_FIRST.get(name, "")
    default = _AT_FIRST.get(name) or option.shown_default or "none"
    field = Field(name, _label(name), option.help, group, method_of(name), "text", value, default)
    if name == "method":
        return field._replace(widget="select", choices=methods)
    if name == "metric":  # The page's script fills in the metrics that the method takes.
        return field._replace(widget="select")
    match option:
        case Choice():
            return field._replace(widget="select", choices=["", *option.choices])
        case Flag():
            return field._replace(widget="checkbox")
        case Share():
            return field._replace(widget="slider", slider_end=_SLIDER_ENDS.get(name, 1))
        case Whole():
            return field._replace(widget="number")
        case Limits():
            subject = f"{example.column}:{example.value}" if option.needs_values else example.column
            return field._replace(widget="lines", placeholder=f"e.g. {subject}=2")
        case Ranks():
            return field._replace(widget="lines", placeholder="e.g. 42, or 42=3 for rank 3")
    return field

"""The explorer's form, which has a field for each list option."""

from collections.abc import Collection
from typing import Any, NamedTuple

from unalike.errors import UnalikeError
from unalike.reranking.option_types import Choice, Flag, Share, Whole
from unalike.reranking.options import OPTIONS, completed, method_of
from unalike.study.visit.records import Form

_LONGEST_LIST = 30
_ALWAYS_NAMED = {"k": 10, "method": "swap"}
_AT_FIRST = _ALWAYS_NAMED | {"alpha": 0.25, "max_loss": 0.05}
_WIDGETS = ["slider", "select", "number", "text", "checkbox"]
_LABELS = {"k": "Length"}


class Field(NamedTuple):
    name: str
    label: str
    help: str
    method: str | None  # The only one that has this option.
    widget: str
    value: Any = ""
    placeholder: str = ""
    choices: Collection[str] = ()
    least: int = 0


def form_fields(methods: Collection[str]) -> list[Field]:
    """Sliders come first, since they are what people came to move."""
    fields = [_field(name, methods) for name in OPTIONS]
    fields.sort(key=lambda field: field.name not in _AT_FIRST)
    return sorted(fields, key=lambda field: _WIDGETS.index(field.widget))


def read_options(form: Form) -> dict[str, Any]:
    """The options that a call needs in order to give what the form says."""
    options = dict(_ALWAYS_NAMED)
    for name, option in OPTIONS.items():
        if text := form.one(name):
            words = [word.strip() for word in text.split(",")] if option.repeats else [text]
            options[name] = option.parse(name, words)
    if completed(options)["k"] > _LONGEST_LIST:
        raise UnalikeError(f"The explorer shows lists of up to {_LONGEST_LIST} items.")
    for name in [name for name in options if name not in _ALWAYS_NAMED]:
        without = {other: value for other, value in options.items() if other != name}
        if completed(without) == completed(options):
            options = without
    return options


def _field(name: str, methods: Collection[str]) -> Field:
    option = OPTIONS[name]
    label = _LABELS.get(name, name.replace("_", " ").capitalize())
    value = _AT_FIRST.get(name, "" if option.default is None else option.default)
    field = Field(name, label, option.help, method_of(name), "text", value, option.metavar)
    if name in ("method", "metric"):  # The page's script offers the metrics that the method takes.
        return field._replace(widget="select", choices=methods if name == "method" else ())
    if isinstance(option, Choice):
        return field._replace(widget="select", choices=option.choices)
    if isinstance(option, Flag):
        return field._replace(widget="checkbox")
    if isinstance(option, Share):
        return field._replace(widget="slider")
    if isinstance(option, Whole):
        placeholder = option.default_text or "any"
        return field._replace(widget="number", least=option.least, placeholder=placeholder)
    return field

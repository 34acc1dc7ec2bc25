"""Gives a command the list options as flags, from their one declaration."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from unalike.errors import UnalikeError
from unalike.reranking.options import OPTIONS, flag_of

Command = Callable[..., None]

Pins = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="A table of each user's pins: user_id, item_id and optionally rank."
    ),
]
Shown = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="The lists shown on earlier pages. Their items are excluded, but count towards "
        "diversity.",
    ),
]


def with_list_options(*names: str) -> Callable[[Command], Command]:
    """Replace a command's parameter `options` with flags for the named list options, or for all.

    The command receives the flags that the user typed as a dict of the library's keywords.
    """
    offered = names or tuple(OPTIONS)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            typed = {name: arguments.pop(name) for name in offered}
            options = {
                name: OPTIONS[name].parse(name, value) if OPTIONS[name].repeats else value
                for name, value in typed.items()
                if value is not None
            }
            command(**arguments, options=options)

        parameters: list[inspect.Parameter] = []
        for parameter in inspect.signature(command).parameters.values():
            parameters += map(_flag, offered) if parameter.name == "options" else [parameter]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def with_pin_table(options: dict[str, Any], pins: Path | None) -> dict[str, Any]:
    if pins is not None and "pinned" in options:
        raise UnalikeError("Give --pin or --pins, not both.")
    return options if pins is None else options | {"pinned": pins}


def _flag(name: str) -> inspect.Parameter:
    option = OPTIONS[name]
    text = f"{option.help} It may repeat." if option.repeats else option.help
    if option.shown_default:
        text += f" [default: {option.shown_default}]"
    spellings = ["-k", "--k"] if name == "k" else [flag_of(name)]
    kind = list[str] if option.repeats else option.plain_type
    flag = Option(*spellings, metavar=option.metavar or None, help=text)
    annotation = Annotated[kind | None, flag]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )

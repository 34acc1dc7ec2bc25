"""Turns the Python keywords in the library's messages into the command line's flags.

    `max_per`                    --max-per
    `model=False`                --no-model
    `columns={'score': 'p'}`     --column score=p
    `prepare(ratings=...)`       `unalike prepare --ratings`

Anything else in backticks stays as it is, and so does the user's text.
"""

import ast
import re
import shlex
import sys
from collections.abc import Iterator
from typing import Any

import typer.main

# A keyword usually has its command parameter's name, or the plural of it. These are the exceptions.
_OTHER_NAMES = {"pinned": ["pins"], "top": ["pool_top"], "random": ["pool_random"]}
_QUOTED = r"""(?<![\w`])(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|“[^”\n]*”)"""
_QUOTED_OR_CODE = re.compile(rf"{_QUOTED}|`(?P<code>(?:{_QUOTED}|[^`\n])++)`")
_ABOUT_A_SETTINGS_FILE = re.compile(r"\.toml[:, ]")

Command = Any  # Click's, which typer does not export.


def with_flags(message: str) -> str:
    """Rewrite the keywords in a message as flags of the command that is running."""
    if "`" not in message:
        return message
    from unalike.cli import app

    commands = dict(_commands(typer.main.get_command(app)))
    typed = sys.argv[1:]
    running = commands.get(tuple(typed[:1])) or commands.get(tuple(typed[:2]))
    if _ABOUT_A_SETTINGS_FILE.search(message):  # Its keys may share their names with options.
        running = None

    def rewrite(match: re.Match[str]) -> str:
        is_users_text = match["code"] is None or any(match[0] in word for word in typed)
        if is_users_text:
            return match[0]
        return _translated(match["code"], running, commands) or match[0]

    return _QUOTED_OR_CODE.sub(rewrite, message)


def _commands(command: Command, words: tuple[str, ...] = ()) -> Iterator[tuple[Any, Command]]:
    """Each command, with the words that run it."""
    if not hasattr(command, "commands"):
        yield words, command
        return
    for word, subcommand in command.commands.items():
        yield from _commands(subcommand, (*words, word))


def _translated(code: str, running: Command, commands: dict[Any, Command]) -> str | None:
    call = _parsed_call(code)
    if call is None:
        call = _parsed_call(f"running({code})" if "=" in code else f"running({code}=...)")
        return _flags(call, running) if call and running else None
    function = ast.unparse(call.func).removeprefix("unalike.")
    for words, command in commands.items():
        if function in ("_".join(words), words[-1]):
            flags = _flags(call, command)
            if flags is not None:
                return "`" + " ".join(["unalike", *words, flags]).strip() + "`"
    return None


def _parsed_call(code: str) -> ast.Call | None:
    try:
        expression = ast.parse(code, mode="eval").body
    except (SyntaxError, ValueError):
        return None
    return expression if isinstance(expression, ast.Call) and not expression.args else None


def _flags(call: ast.Call, command: Command) -> str | None:
    """The call's keywords as flags, or None if the command has no flag for one of them."""
    words = []
    for keyword in call.keywords:
        parameter = _parameter(command, keyword.arg or "")
        if parameter is None:
            return None
        words += _usage(parameter, keyword.value)
    return " ".join(words)


def _parameter(command: Command, keyword: str) -> Any:
    """Find a keyword's parameter. If several fit, such as --pin and --pins, take the one typed."""
    by_name = {parameter.name: parameter for parameter in command.params}
    names = [keyword, keyword.removesuffix("s"), *_OTHER_NAMES.get(keyword, ())]
    fitting = [by_name[name] for name in names if name in by_name]
    typed = {word.partition("=")[0] for word in sys.argv}
    used = [parameter for parameter in fitting if typed.intersection(parameter.opts)]
    return next(iter(used or fitting), None)


def _usage(parameter: Any, value: ast.expr) -> list[str]:
    if parameter.param_type_name == "argument":
        return [(parameter.metavar or parameter.name.upper()).strip("[]")]
    flag = parameter.opts[0]
    match value:
        case ast.Constant(value=False):
            return parameter.secondary_opts[:1] or [f"no {flag}"]
        case ast.Constant(value=constant) if constant is True or constant is Ellipsis:
            return [flag]
        case ast.Dict(keys=keys, values=values):
            pairs = zip(keys, values, strict=True)
            return [f"{flag} {word}" for key, entry in pairs if key for word in _pairs(key, entry)]
        case ast.List(elts=entries):
            return [f"{flag} {_word(entry)}" for entry in entries]
    return [f"{flag} {_word(value)}"]


def _pairs(key: ast.expr, entry: ast.expr) -> list[str]:
    """Write one entry of a dict as KEY=VALUE, or a rule's named values as COLUMN:VALUE=N."""
    if not isinstance(entry, ast.Dict):
        return [f"{_word(key)}={_word(entry)}"]
    limits = zip(entry.keys, entry.values, strict=True)
    return [f"{_word(key)}:{_word(value)}={_word(limit)}" for value, limit in limits if value]


def _word(value: ast.expr) -> str:
    if isinstance(value, ast.Constant) and isinstance(value.value, str):
        return shlex.quote(value.value)
    return ast.unparse(value)

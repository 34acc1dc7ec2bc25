"""Prints commands.md from the command line's own help. `make docs` runs it."""

import re
from collections.abc import Iterator
from typing import Any

import typer.main

from unalike.cli import app


def described(command: Any, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, subcommand in command.commands.items():
            yield from described(subcommand, f"{name} {word}")
        return
    arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
    summary = " ".join(command.help.partition("\n\n")[0].split())
    yield f"\n## `{' '.join([name, *arguments])}`\n\n{summary}"
    options = [each for each in command.params if each.param_type_name == "option"]
    if options:
        yield "\n| Option | Default | Meaning |\n| --- | --- | --- |"
    for option in options:
        meaning, default = re.fullmatch(r"(.*?)(?: \[default: (.*)\])?", option.help).groups()
        if option.default not in (None, "") and not option.is_flag:
            default = option.default
        usage = " ".join(
            filter(None, ["/".join([option.opts[0], *option.secondary_opts]), option.metavar])
        )
        shown = "required" if option.required else "" if default is None else default
        yield f"| `{usage}` | {shown} | {meaning} |"


def page() -> str:
    lead = "# Commands\n\nRun any command with `--help` to see its options and some examples."
    return "\n".join([lead, *described(typer.main.get_command(app), "unalike"), ""])


if __name__ == "__main__":
    print(page(), end="")

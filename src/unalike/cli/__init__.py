"""The command line. Commands import what they need when run, which keeps `--help` quick."""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer

from unalike import __version__
from unalike.cli import (
    analyses,
    catalogs,
    choices,
    compiling,
    demo,
    findings,
    lists,
    offline,
    perception,
    studies,
)
from unalike.cli.flags import with_flags
from unalike.errors import UnalikeError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    demo.demo,
    catalogs.prepare,
    catalogs.info,
    lists.recommend,
    lists.diversify,
    lists.measure,
    offline.sweep,
    offline.explore,
    offline.prestudy,
):
    app.command()(command)
app.command("compile")(compiling.compile_ahead)
for finding in (findings.report, perception.learn, perception.power, findings.plan):
    studies.app.command()(finding)
analyses.app.command()(choices.choices)
analyses.app.command()(perception.judgments)
app.add_typer(studies.app, name="study")
app.add_typer(analyses.app, name="analyze")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"unalike {__version__}")
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version)
    ] = False,
) -> None:
    """Make recommendation lists that people see as diverse. Start with `unalike demo`."""
    from unalike.cli.terminal import reporting

    context.with_resource(reporting())


def main() -> None:
    # Imports and compilation make many objects and little garbage, so collect it less often.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # SIGTERM unwinds the stack, as Ctrl-C does, so that half-written files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="unalike")
    except (UnalikeError, OSError, MemoryError) as error:
        from unalike.cli.terminal import printable

        message = str(error)
        if isinstance(error, UnalikeError):
            message = with_flags(message)
        elif isinstance(error, MemoryError):
            message = f"Out of memory. {message}"
        lines = map(printable, message.split("\n"))
        sys.exit("Error: " + "\n".join(lines))

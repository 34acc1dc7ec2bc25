"""The `unalike study` commands."""

import typer

from unalike.cli.studies import making, running, stored

app = typer.Typer(no_args_is_help=True, help="Make, run and analyse a user study.")

for command in (
    making.new,
    making.check,
    making.covers,
    running.serve,
    running.rehearse,
    stored.export,
    stored.backup,
    stored.erase,
):
    app.command()(command)

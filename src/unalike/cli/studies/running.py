"""The commands that run a study, for participants or for bots."""

import json
import sys
from contextlib import ExitStack
from typing import Annotated, Any

import typer
from typer import Option

from unalike.cli.options import Host, ObserverWeights, Port, named_numbers
from unalike.cli.reports import AsJson
from unalike.cli.studies.arguments import Folder
from unalike.errors import counted


def serve(
    folder: Folder,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    public_url: Annotated[
        str,
        Option(metavar="URL", help="The address that participants open, if a proxy is in front."),
    ] = "",
    workers: Annotated[
        int | None,
        Option(metavar="N", help="Server processes. [default: 2, or 1 on a single core]"),
    ] = None,
    new_catalog: Annotated[
        bool,
        Option(
            "--new-catalog",
            help="Start with a changed catalog, even if participants who are under way then cannot "
            "finish.",
        ),
    ] = False,
) -> None:
    """Serve the study until Ctrl-C. Set UNALIKE_DATABASE_URL to store answers in PostgreSQL."""
    from unalike.study.folder import Study
    from unalike.web.hosting import server

    study = Study(folder)

    def announce(local_url: str) -> None:
        url = public_url.rstrip("/") + "/" if public_url else local_url
        # Keep the password out of a service's log.
        password = (
            study.secret("password") if sys.stdout.isatty() else f"in {folder / 'data/password'}"
        )
        print(
            f"Participants: {url}\nDashboard:    {url}researcher/\nPassword:     {password}",
            flush=True,
        )

    server.serve(study, host, port, public_url, new_catalog, workers, announce)


def rehearse(
    folder: Folder,
    participants: Annotated[
        int, Option("--participants", "-n", metavar="N", help="How many bots take part.")
    ] = 20,
    concurrency: Annotated[int, Option(metavar="N", help="How many bots take part at once.")] = 4,
    url: Annotated[
        str | None,
        Option("--url", metavar="URL", help="The link of a running server. [default: start one]"),
    ] = None,
    think_time: Annotated[
        float, Option(metavar="SECONDS", help="A bot's mean wait on a page and after a search.")
    ] = 0,
    dropout: Annotated[
        float, Option(metavar="SHARE", help="The share of bots that leave midway.")
    ] = 0,
    inattention: Annotated[
        float, Option(metavar="SHARE", help="The share of bots that answer at random.")
    ] = 0,
    screened_out: Annotated[
        float, Option(metavar="SHARE", help="The share of bots that fail a screener.")
    ] = 0,
    replace: Annotated[
        bool,
        Option("--replace", help="Add a bot for each that leaves, is screened out or is excluded."),
    ] = False,
    observer: ObserverWeights = None,
    shift: Annotated[
        list[str] | None,
        Option(
            metavar="FACTOR.LEVEL=SD",
            help="Make the bots in this level answer SD standard deviations higher on rating "
            "scales. You can give it several times.",
        ),
    ] = None,
    noise: Annotated[
        float, Option(metavar="SD", help="The noise in the bots' judgments of diversity.")
    ] = 0.5,
    seed: Annotated[int, Option(metavar="N", help="The seed of the bots' tastes and answers.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Let bots take the study over HTTP. Their answers are stored apart from real ones."""
    from unalike.study.bots.observer import Observer
    from unalike.study.folder import Study
    from unalike.study.rehearsal.crowd import Plan, Rehearsal
    from unalike.web.hosting.server import served

    study = Study(folder)
    plan = Plan(
        participants=participants,
        concurrency=concurrency,
        think_time=think_time,
        dropout=dropout,
        inattention=inattention,
        replace=replace,
        seed=seed,
        screened_out=screened_out,
        shifts=named_numbers("--shift", shift) or {},
    )
    plan.check_fits(study.design)  # Before the server starts, which takes a while.
    judge = Observer(study.maker, named_numbers("--observer", observer), noise)
    with ExitStack() as stack:
        url = url or stack.enter_context(served(study, workers=None)).url
        outcome = Rehearsal(study, url, plan, judge).run()
    if as_json:
        print(json.dumps(outcome, indent=2))
    else:
        _print_outcome(outcome)
        print(f"Their report: unalike study report {folder} --rehearsal --out simulated.html")
    if outcome["gave_up"]:
        raise typer.Exit(1)


def _print_outcome(outcome: dict[str, Any]) -> None:
    endings = [f"{outcome['finished']:,} finished"]
    for name in ("excluded", "screened_out", "dropped_out", "turned_away", "gave_up"):
        if outcome[name]:
            endings.append(f"{outcome[name]:,} {name.replace('_', ' ')}")
    print(f"{counted(outcome['started'], 'simulated participant')}: {', '.join(endings)}.")
    print(
        f"{outcome['requests']:,} requests in {outcome['seconds']} s, "
        f"{counted(outcome['errors'], 'error')}; median {outcome['p50_ms']} ms, p95 "
        f"{outcome['p95_ms']} ms."
    )
    for error, times in outcome["error_messages"].items():
        print(f"  {times} × {error}")

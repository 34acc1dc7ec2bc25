"""The commands that make, run and export a user study."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from unalike.cli.options import Host, ObserverWeights, Port, UseRehearsal, named_numbers
from unalike.cli.reports import AsJson
from unalike.errors import UnalikeError, a_few, counted

app = typer.Typer(no_args_is_help=True, help="Make, run and analyse a user study.")

Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]


@app.command()
def new(
    folder: Folder,
    catalog: Annotated[Path, Option(metavar="FOLDER", help="Made by `unalike prepare`.")],
    template: Annotated[
        str,
        Option(
            metavar="NAME",
            help="perception (Dokoupil et al.), placement (Ge et al.) or comparison (of two "
            "recommenders).",
        ),
    ] = "perception",
) -> None:
    """Write a study folder from a template, adapted to a catalog."""
    from unalike.study.scaffold import new_study

    new_study(folder, template, catalog)
    print(f"Wrote {folder / 'study.toml'}. Replace each CHANGE-ME in it, then:")
    for command, purpose in [
        ("check", "find what is amiss"),
        ("rehearse", "let bots take it"),
        ("serve", "take it yourself"),
    ]:
        print(f"  unalike study {command:<8} {folder}    # {purpose}")


@app.command()
def check(folder: Folder) -> None:
    """Find what would fail mid-study or spoil it. The exit code is 1 if anything would."""
    from unalike.cli.terminal import printable
    from unalike.study.folder import Study
    from unalike.web.hosting import server

    study = Study(folder)
    findings = server.check(study)
    for heading, found in zip(
        ("The study would fail:", "Before you recruit:"), findings, strict=True
    ):
        if found:
            print(heading, *(f"  - {printable(line)}" for line in found), sep="\n")
    if any(findings):
        raise typer.Exit(1)
    print(
        f"Nothing is amiss: {counted(len(study.design.pages), 'page')}, and a trial run "
        "went through."
    )


@app.command()
def covers(
    folder: Folder,
    contact: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Your email or web address, sent in the user agent."),
    ] = None,
) -> None:
    """Fetch and resize the catalog's images, once, so that pages can serve them locally."""
    from unalike.runtime.progress import notices
    from unalike.study.covers import cover_files, make_covers
    from unalike.study.folder import Study

    study = Study(folder)
    failures = make_covers(study, fetch=True, contact=contact)
    print(
        f"{len(cover_files(study)):,} of {counted(len(study.catalog), study.catalog.info.noun)} "
        "have a cover."
    )
    for failure in failures[:5]:
        notices.warning(failure)
    if failures:
        raise UnalikeError(
            f"{counted(len(failures), 'image')} failed. Retry by running this again, or replace "
            "them and prepare the catalog anew."
        )


@app.command()
def serve(
    folder: Folder,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    public_url: Annotated[
        str, Option(metavar="URL", help="The address that participants use, behind an HTTPS proxy.")
    ] = "",
    workers: Annotated[
        int | None, Option(metavar="N", help="Server processes. [default: 2, on several cores]")
    ] = None,
    new_catalog: Annotated[
        bool,
        Option(
            "--new-catalog", help="Serve a changed catalog, though people are under way on the old."
        ),
    ] = False,
) -> None:
    """Serve the study until Ctrl-C. UNALIKE_DATABASE_URL puts its answers in PostgreSQL."""
    from unalike.study.folder import Study
    from unalike.web.hosting import server

    study = Study(folder)

    def announce(local_url: str) -> None:
        url = public_url.rstrip("/") + "/" if public_url else local_url
        # A service's log is no place for a password.
        password = (
            study.secret("password") if sys.stdout.isatty() else f"in {folder / 'data/password'}"
        )
        print(
            f"Participants: {url}\nDashboard:    {url}researcher/\nPassword:     {password}",
            flush=True,
        )

    server.serve(study, host, port, public_url, new_catalog, workers, announce)


@app.command()
def rehearse(
    folder: Folder,
    participants: Annotated[
        int, Option("--participants", "-n", metavar="N", help="How many bots.")
    ] = 20,
    concurrency: Annotated[int, Option(metavar="N", help="How many take part at once.")] = 4,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="A running server. [default: start one]")
    ] = None,
    think_time: Annotated[
        float, Option(metavar="SECONDS", help="The mean wait on a page, and after a search.")
    ] = 0,
    dropout: Annotated[float, Option(metavar="SHARE", help="The share who leave midway.")] = 0,
    inattention: Annotated[
        float, Option(metavar="SHARE", help="The share who answer at random.")
    ] = 0,
    screened_out: Annotated[
        float, Option(metavar="SHARE", help="The share who answer so as to be screened out.")
    ] = 0,
    replace: Annotated[
        bool, Option("--replace", help="Recruit another for each that leaves or is excluded.")
    ] = False,
    observer: ObserverWeights = None,
    shift: Annotated[
        list[str] | None,
        Option(metavar="FACTOR.LEVEL=SD", help="Make a level answer higher. It may repeat."),
    ] = None,
    noise: Annotated[float, Option(metavar="SD", help="The noise in their judgments.")] = 0.5,
    seed: Annotated[int, Option(metavar="N", help="For the bots' tastes and answers.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Let bots take the real study over HTTP. Their data is kept apart."""
    from unalike.study.bots.observer import Observer
    from unalike.study.folder import Study
    from unalike.study.rehearsal.crowd import Plan, Rehearsal
    from unalike.web.hosting.server import served

    study = Study(folder)
    shifts = named_numbers("--shift", shift) or {}
    plan = Plan(
        participants,
        concurrency,
        think_time,
        dropout,
        inattention,
        replace,
        seed,
        screened_out,
        shifts,
    )
    judge = Observer(study.maker, named_numbers("--observer", observer), noise)
    with ExitStack() as stack:
        url = url or stack.enter_context(served(study, workers=None)).url
        outcome = Rehearsal(study, url, plan, judge).run()
    if as_json:
        print(json.dumps(outcome, indent=2))
    else:
        others = ("excluded", "screened_out", "dropped_out", "turned_away", "gave_up")
        rest = "".join(
            f", {outcome[name]:,} {name.replace('_', ' ')}" for name in others if outcome[name]
        )
        print(
            f"{counted(outcome['started'], 'simulated participant')}: {outcome['finished']:,} "
            f"finished{rest}."
        )
        print(
            f"{outcome['requests']:,} requests in {outcome['seconds']} s, "
            f"{counted(outcome['errors'], 'error')}; median {outcome['p50_ms']} ms, p95 "
            f"{outcome['p95_ms']} ms."
        )
        for error, times in outcome["error_messages"].items():
            print(f"  {times} × {error}")
        print(f"Their report: unalike study report {folder} --rehearsal --out simulated.html")
    if outcome["gave_up"]:
        raise typer.Exit(1)


@app.command()
def export(
    folder: Folder,
    out: Annotated[Path, Option("--out", "-o", metavar="FOLDER", help="Where the tables go.")],
    file_format: Annotated[str, Option("--format", metavar="NAME", help="csv or parquet.")] = "csv",
    approvals: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Also write the recruitment ids of valid finishers, one a line."
        ),
    ] = None,
    rehearsal: UseRehearsal = False,
) -> None:
    """Write tidy tables and a codebook. They hold no recruitment id."""
    from unalike.runtime.files import staged
    from unalike.runtime.progress import notices
    from unalike.study.folder import Study
    from unalike.study.results.export import approval_list, check_approvals, write_export
    from unalike.web.storage.database import open_database

    study = Study(folder)
    if approvals and approvals.suffix.lower() != ".txt":
        raise UnalikeError(f"--approvals {approvals}: end the name in .txt.")
    open_database(study)
    from unalike.web.storage.records import (
        approved_ids,
        cohort_for,
        left_off_approvals,
        read_for_export,
    )

    ids = approved_ids(cohort_for(rehearsal))
    if approvals:
        check_approvals(approvals, ids, rehearsal)
    results = read_for_export(study, rehearsal)
    names = write_export(results, out, file_format)
    who = counted(
        len(results.participants), "simulated participant" if rehearsal else "participant"
    )
    print(f"Wrote {who} to {out}: {', '.join(names)}.")
    if results.participants.is_empty():
        notices.warning(
            "No rehearsal has run yet."
            if rehearsal
            else "Nobody has taken part yet. For the bots' data, add --rehearsal."
        )
    if len(results.designs) > 1:
        notices.warning(
            f"They took different designs: {a_few(results.designs)}. See the design column."
        )
    if approvals:
        with staged(approvals) as draft:
            draft.write_bytes(approval_list(ids))
        print(
            f"Wrote {counted(len(ids), 'recruitment id')} to {approvals}. Keep it apart "
            "from the data."
        )
        if notice := left_off_approvals(cohort_for(rehearsal)):
            notices.warning(notice)


@app.command()
def backup(
    folder: Folder,
    out: Annotated[Path, Option("--out", "-o", metavar="FOLDER", help="The copy to make.")],
) -> None:
    """Copy the study and its answers, even while it is served. To restore, serve the copy."""
    from unalike.study.folder import Study
    from unalike.web.storage.backup import back_up

    back_up(Study(folder), out)
    print(f"Copied {folder} to {out}. It holds recruitment ids and the password, but no catalog.")


@app.command()
def erase(
    folder: Folder,
    person: Annotated[str, Argument(metavar="ID", help="A recruitment id or a participant id.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask in a terminal.")] = False,
    rehearsal: UseRehearsal = False,
) -> None:
    """Remove one person and all their answers, for good."""
    from unalike.study.folder import Study
    from unalike.web.storage.database import open_database

    open_database(Study(folder))
    from unalike.web.storage import records

    found = records.find_person(person, rehearsal)
    who = f"{found.id} ({found.status}, {counted(found.position, 'page')} answered)"
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Erase {who}?", abort=True)
    records.erase(found)
    print(f"Erased {who}. Exports and backups that you made earlier still hold their data.")

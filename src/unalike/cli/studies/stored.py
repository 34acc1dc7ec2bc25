"""The commands that export, back up and erase a study's stored answers."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from unalike.cli.options import UseRehearsal
from unalike.cli.studies.arguments import Folder
from unalike.errors import UnalikeError, a_few, counted


def export(
    folder: Folder,
    out: Annotated[Path, Option("--out", "-o", metavar="FOLDER", help="The folder to write to.")],
    file_format: Annotated[str, Option("--format", metavar="NAME", help="csv or parquet.")] = "csv",
    approvals: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Also write the recruitment ids of valid finishers, one per line."
        ),
    ] = None,
    rehearsal: UseRehearsal = False,
) -> None:
    """Write the answers as tidy tables with a codebook. They contain no recruitment ids."""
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
            f"The participants had different designs: {a_few(results.designs)}. The column "
            "`design` says who had which."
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


def backup(
    folder: Folder,
    out: Annotated[
        Path, Option("--out", "-o", metavar="FOLDER", help="A new folder for the copy.")
    ],
) -> None:
    """Copy the study and its answers, even while it is served. To restore, serve the copy."""
    from unalike.study.folder import Study
    from unalike.web.storage.backup import back_up

    back_up(Study(folder), out)
    print(f"Copied {folder} to {out}. It holds recruitment ids and the password, but no catalog.")


def erase(
    folder: Folder,
    person: Annotated[str, Argument(metavar="ID", help="A recruitment id or a participant id.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")] = False,
    rehearsal: UseRehearsal = False,
) -> None:
    """Permanently remove one participant and all their answers."""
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

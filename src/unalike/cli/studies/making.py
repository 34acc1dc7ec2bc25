"""The commands that write a study, check it and fetch its images."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from unalike.cli.studies.arguments import Folder
from unalike.errors import UnalikeError, counted


def new(
    folder: Folder,
    catalog: Annotated[Path, Option(metavar="FOLDER", help="The catalog, from `unalike prepare`.")],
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
        ("check", "look for problems"),
        ("rehearse", "let bots take it"),
        ("serve", "take it yourself"),
    ]:
        print(f"  unalike study {command:<8} {folder}    # {purpose}")


def check(folder: Folder) -> None:
    """Look for problems that would break the study or spoil its results. Exits with 1 if any."""
    from unalike.cli.terminal import printable
    from unalike.study.folder import Study
    from unalike.web.hosting import server

    study = Study(folder)
    findings = server.check(study)
    sections = {"The study would fail:": findings.errors, "Before you recruit:": findings.warnings}
    for heading, problems in sections.items():
        if problems:
            print(heading)
        for problem in problems:
            print(f"  - {printable(problem)}")
    if any(findings):
        raise typer.Exit(1)
    print(
        f"No problems found: {counted(len(study.design.pages), 'page')}, and a trial run "
        "went through."
    )


def covers(
    folder: Folder,
    contact: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Your email or web address, sent in the user agent."),
    ] = None,
) -> None:
    """Download and resize the catalog's images, so that the study can serve them itself."""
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

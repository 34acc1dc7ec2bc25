"""The commands that draw conclusions from a study."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.options import Seed, UseRehearsal
from unalike.cli.reports import AsJson, Delivery, Files, Html, Resamples
from unalike.errors import UnalikeError

Folders = Annotated[list[Path], Argument(metavar="DIR...", help="One or more studies' folders.")]


def report(
    folders: Folders,
    out: Html = None,
    files: Files = None,
    split: Annotated[
        str | None,
        Option(metavar="ID", help="Also analyse people apart by this question or factor."),
    ] = None,
    exclude_one_genre: Annotated[
        bool, Option("--exclude-one-genre", help="Leave out those with 3 of 4 ticks in one genre.")
    ] = False,
    share: Annotated[
        float, Option(metavar="P", help="Find the alpha that this share notices.")
    ] = 0.7,
    resamples: Resamples = 2000,
    seed: Seed = 0,
    rehearsal: UseRehearsal = False,
    as_json: AsJson = False,
) -> None:
    """Write the findings, with both papers' tables and figures.

    \b
      unalike study report my-study --out report.html
      unalike study report films books --split diversity_meaning --out report.html --files paper
    """
    deliver = Delivery(out, files, as_json)
    from unalike.report.study import study_report
    from unalike.study.results.analyses import analyze_studies

    studies = study_results(folders, rehearsal)
    deliver(
        analyze_studies(studies, split, exclude_one_genre, resamples, seed, share), study_report
    )


def study_results(folders: list[Path], rehearsal: bool) -> dict[str, Any]:
    from unalike.runtime.progress import notices
    from unalike.study.folder import Study
    from unalike.web.storage.database import open_database

    studies = [Study(folder) for folder in folders]
    if len({study.folder for study in studies}) < len(studies):
        raise UnalikeError("A study is named twice.")
    named_alike = len({study.folder.name for study in studies}) < len(studies)
    results = {}
    for study in studies:
        open_database(study)
        from unalike.web.storage.records import read_results

        answered = read_results(study, rehearsal, with_items=False)
        results[str(study.label) if named_alike else study.folder.name] = answered
        if answered.participants.is_empty() and not rehearsal:
            notices.warning(f"Nobody has taken {study.label}. For the bots' data, add --rehearsal.")
    return results

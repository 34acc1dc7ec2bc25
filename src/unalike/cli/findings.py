"""The commands that draw conclusions from a study."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.options import ObserverWeights, Seed, UseRehearsal, named_numbers
from unalike.cli.reports import AsJson, Delivery, Files, Html, Resamples
from unalike.errors import UnalikeError

Folders = Annotated[list[Path], Argument(metavar="DIR...", help="One or more studies' folders.")]
Margins = Annotated[
    list[str] | None,
    Option(
        "--margin",
        metavar="NAME=NUMBER",
        help="The largest difference that counts as none, for ratings, choices, picks, "
        "relevance, correlation or concordance. It may repeat. [default: from each scale]",
    ),
]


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
    margins: Margins = None,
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

    given = named_numbers("--margin", margins)
    studies = study_results(folders, rehearsal)
    deliver(
        analyze_studies(studies, split, exclude_one_genre, resamples, seed, share, given),
        study_report,
    )


def plan(
    folder: Annotated[Path, Argument(metavar="DIR", help="The study's folder.")],
    participants: Annotated[
        int | None,
        Option(
            "--participants",
            "-n",
            metavar="N",
            help="How many you will recruit. [default: enough for the study's target]",
        ),
    ] = None,
    out: Html = None,
    files: Files = None,
    margins: Margins = None,
    dropout: Annotated[float, Option(metavar="SHARE", help="Who leave midway.")] = 0.108,
    failed_checks: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Of the rest, who are excluded. [default: 0.096, if there are attention checks]",
        ),
    ] = None,
    studies: Annotated[int, Option(metavar="N", help="Simulated studies for each number.")] = 500,
    observer: ObserverWeights = None,
    shift: Annotated[
        list[str] | None,
        Option(metavar="CONDITION=SD", help="An effect to assume, as in `unalike study power`."),
    ] = None,
    concordance: Annotated[
        float, Option(metavar="SHARE", help="How often people are assumed to agree with alpha.")
    ] = 0.62,
    noise: Annotated[float | None, Option(metavar="SD", help="Set the noise yourself.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write a pre-registration: sample, exclusions, conditions, tests and power.

    \b
      unalike study plan my-study --participants 200 --out plan.html
    """
    deliver = Delivery(out, files, as_json)
    from unalike.report.plan import plan_report
    from unalike.study.folder import Study
    from unalike.study.plan import plan_study

    planned = plan_study(
        Study(folder),
        participants,
        margins=named_numbers("--margin", margins),
        dropout=dropout,
        failed_checks=failed_checks,
        studies=studies,
        observer=named_numbers("--observer", observer),
        shifts=named_numbers("--shift", shift),
        concordance=concordance,
        noise=noise,
        seed=seed,
    )
    deliver(planned, plan_report)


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

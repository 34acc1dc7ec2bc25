"""The commands `study report` and `study plan`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.options import ObserverWeights, Seed, UseRehearsal, named_numbers
from unalike.cli.reports import AsJson, Delivery, Files, Html, Resamples
from unalike.errors import UnalikeError

Folders = Annotated[list[Path], Argument(metavar="DIR...", help="One or more studies' folders.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]
Margins = Annotated[
    list[str] | None,
    Option(
        "--margin",
        metavar="NAME=NUMBER",
        help="An equivalence margin: the largest difference that is negligible. NAME is ratings, "
        "choices, picks, relevance, correlation or concordance. It may repeat. "
        "[default: derived from each scale]",
    ),
]

# The assumptions of a power simulation, for `study plan` and `study power`.
Studies = Annotated[
    int, Option(metavar="N", help="How many studies to simulate for each sample size.")
]
Shifts = Annotated[
    list[str] | None,
    Option(
        metavar="CONDITION=SD",
        help="Assume that a condition, or a FACTOR.LEVEL, looks more diverse by this many "
        "standard deviations. It may repeat.",
    ),
]
Concordance = Annotated[
    float,
    Option(
        metavar="SHARE",
        help="The share of pairs in which participants find the list with the higher alpha more "
        "diverse. It determines the noise.",
    ),
]
Noise = Annotated[
    float | None,
    Option(metavar="SD", help="The noise in participants' judgments, instead of --concordance."),
]
Dropout = Annotated[float, Option(metavar="SHARE", help="The share of recruits who do not finish.")]


def report(
    folders: Folders,
    out: Html = None,
    files: Files = None,
    split: Annotated[
        str | None,
        Option(metavar="ID", help="Also analyse the groups that this question or factor defines."),
    ] = None,
    exclude_one_genre: Annotated[
        bool,
        Option(
            "--exclude-one-genre",
            help="Exclude participants who ticked at least 4 items, with at least three quarters "
            "of them in one genre.",
        ),
    ] = False,
    share: Annotated[
        float,
        Option(
            metavar="P", help="Find the smallest alpha that is noticed in this share of judgments."
        ),
    ] = 0.7,
    margins: Margins = None,
    resamples: Resamples = 2000,
    seed: Seed = 0,
    rehearsal: UseRehearsal = False,
    as_json: AsJson = False,
) -> None:
    """Analyse a study's answers, and report the findings with tables and figures.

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
    folder: Folder,
    participants: Annotated[
        int | None,
        Option(
            "--participants",
            "-n",
            metavar="N",
            help="How many participants to recruit. [default: enough for the study's target]",
        ),
    ] = None,
    out: Html = None,
    files: Files = None,
    margins: Margins = None,
    dropout: Dropout = 0.108,
    failed_checks: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="The share of finishers who fail the attention checks. "
            "[default: 0.096, if the study has checks]",
        ),
    ] = None,
    studies: Studies = 500,
    observer: ObserverWeights = None,
    shift: Shifts = None,
    concordance: Concordance = 0.62,
    noise: Noise = None,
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
    """Read each study's results, by the study's name."""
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
        # Django's models can be imported only after it is set up, which opening a database does.
        from unalike.web.storage.records import read_results

        answered = read_results(study, rehearsal, with_items=False)
        results[str(study.label) if named_alike else study.folder.name] = answered
        if answered.participants.is_empty() and not rehearsal:
            notices.warning(f"Nobody has taken {study.label}. For the bots' data, add --rehearsal.")
    return results

"""The commands `analyze judgments`, `study learn` and `study power`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.analyses import (
    Answer,
    Answers,
    Condition,
    Missing,
    Order,
    Participant,
    Where,
    library_options,
)
from unalike.cli.findings import Concordance, Dropout, Folder, Noise, Shifts, Studies, study_results
from unalike.cli.options import ObserverWeights, Seed, UseRehearsal, named_numbers, numbers
from unalike.cli.reports import AsJson, Delivery, Files, Html, Resamples
from unalike.errors import UnalikeError

Metrics = Annotated[
    list[str] | None,
    Option(
        "--metric",
        metavar="COL",
        help="A column whose value is higher for a more diverse list. It may repeat.",
    ),
]
Similarities = Annotated[
    list[str] | None,
    Option(
        "--similarity",
        metavar="COL",
        help="A column whose value is lower for a more diverse list. It may repeat.",
    ),
]
Page = Annotated[
    str | None,
    Option(
        metavar="COL",
        help="Compare a participant's lists only if they have the same value in this column.",
    ),
]
ItemSet = Annotated[
    str | None,
    Option(
        metavar="COL",
        help="The column of list ids. [default: rows with equal metric values are one list]",
    ),
]
Lists = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="A table of the lists' values, whose first column names each list."
    ),
]
Chosen = Annotated[bool, Option("--chosen", help="The answer is 1 for the chosen list, else 0.")]


def judgments(
    answers: Answers,
    answer: Answer,
    participant: Participant = None,
    metrics: Metrics = None,
    similarities: Similarities = None,
    condition: Condition = None,
    page: Page = None,
    item_set: ItemSet = None,
    lists: Lists = None,
    chosen: Chosen = False,
    order: Order = None,
    missing: Missing = None,
    where: Where = None,
    correlation_margin: Annotated[
        float | None,
        Option(
            metavar="R",
            help="The equivalence margin for two correlations. [default: a tenth of the strongest]",
        ),
    ] = None,
    concordance_margin: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="The equivalence margin for two concordances. "
            "[default: a tenth of the largest distance from 0.5]",
        ),
    ] = None,
    resamples: Resamples = 2000,
    seed: Seed = 0,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Test how well metrics predict which lists participants found more diverse.

    \b
      unalike analyze judgments answers.tsv --participant id --answer diversity --similarity ILS
    """
    keywords = library_options(locals())
    deliver = Delivery(out, files, as_json)
    from unalike.analysis.external_judgments import analyze_judgments

    def report(numbers: Any) -> Any:
        from unalike.report.agreement import judgments_report

        return judgments_report(answers.name, ", ".join(answer), numbers, resamples, seed)

    deliver(analyze_judgments(**keywords), report)


def learn(
    folders: Annotated[
        list[Path], Argument(metavar="DIR...", help="Studies' folders, or one table of judgments.")
    ],
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="The model to write, as .json.")
    ] = None,
    html: Annotated[
        Path | None, Option("--report", metavar="FILE", help="The HTML report to write.")
    ] = None,
    files: Files = None,
    answer: Annotated[
        list[str] | None,
        Option(
            metavar="ID_OR_COL",
            help="The question, or the table's column, that rates diversity. [default: diversity]",
        ),
    ] = None,
    participant: Participant = None,
    metrics: Metrics = None,
    similarities: Similarities = None,
    covariates: Annotated[
        list[str] | None,
        Option("--covariate", metavar="COL", help="A column to adjust for. It may repeat."),
    ] = None,
    condition: Condition = None,
    page: Page = None,
    item_set: ItemSet = None,
    lists: Lists = None,
    chosen: Chosen = False,
    order: Order = None,
    missing: Missing = None,
    where: Where = None,
    resamples: Resamples = 2000,
    seed: Seed = 0,
    rehearsal: UseRehearsal = False,
    as_json: AsJson = False,
) -> None:
    """Learn what people perceive as diverse, as a model that works wherever a metric does.

    The options from --participant to --where are for a table, as in `unalike analyze judgments`.

    \b
      unalike study learn my-study --out perceived.json
      unalike diversify scores.parquet --catalog books.catalog --metric perceived.json
    """
    arguments = dict(locals())
    for name in ("folders", "html", "answer", "rehearsal", "resamples", "seed"):
        del arguments[name]
    of_table = library_options({name: value or None for name, value in arguments.items()})
    deliver = Delivery(html, files, as_json, out_flag="--report")
    answer = answer or ["diversity"]
    if out and (out.suffix.lower() != ".json" or out.resolve() in map(Path.resolve, folders)):
        raise UnalikeError(f"--out {out}: name a new file that ends in .json.")
    import unalike
    from unalike.report.learning import learning_report
    from unalike.runtime.progress import notices
    from unalike.study.results.learning import learn_from_studies

    if len(folders) == 1 and folders[0].is_file():
        learnt = unalike.learn(
            folders[0], answer=answer, resamples=resamples, seed=seed, **of_table
        )
    elif of_table:
        raise UnalikeError(f"`{min(of_table)}` applies only to a table, not to a study's folder.")
    else:
        learnt = learn_from_studies(study_results(folders, rehearsal), answer[0], resamples, seed)
    if out and out.exists() and learnt.simulated:
        _check_not_from_people(out)
    deliver(learnt, learning_report)
    if out and (reason := learnt.why_no_model()):
        notices.warning(f"{out} is not written, since {reason}.")
    elif out:
        learnt.model().save(out)
        notices.info("Wrote %s.", out)


def _check_not_from_people(model_file: Path) -> None:
    import unalike

    if not unalike.PerceptionModel.load(model_file).simulated:
        raise UnalikeError(
            f"{model_file} was learnt from people, and would be lost. Choose another name."
        )


def power(
    folder: Folder,
    participants: Annotated[
        list[str] | None,
        Option(
            "--participants",
            "-n",
            metavar="N,N",
            help="The numbers of recruits to try. [default: 50,100,200]",
        ),
    ] = None,
    studies: Studies = 500,
    observer: ObserverWeights = None,
    shift: Shifts = None,
    concordance: Concordance = 0.62,
    pilot: Annotated[
        bool, Option("--pilot", help="Estimate the noise from this study's answers so far.")
    ] = False,
    noise: Noise = None,
    dropout: Dropout = 0.108,
    failed_checks: Annotated[
        float, Option(metavar="SHARE", help="The share of finishers who fail the attention checks.")
    ] = 0.096,
    seed: Seed = 0,
    rehearsal: UseRehearsal = False,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Find how many people to recruit, by simulating the study and its analysis.

    The default losses and concordance are those of Dokoupil et al. (2024), who analysed 216 of
    268 participants.
    """
    deliver = Delivery(out, files, as_json)
    from unalike.report.power import power_report
    from unalike.study.folder import Study
    from unalike.study.power.power import simulate_power

    sizes: list[Any] = [
        int(n) if n % 1 == 0 else n
        for n in numbers("--participants", participants or ["50,100,200"])
    ]
    result = simulate_power(
        Study(folder),
        sizes,
        studies=studies,
        observer=named_numbers("--observer", observer),
        shifts=named_numbers("--shift", shift),
        noise=noise,
        concordance=concordance,
        pilot=study_results([folder], rehearsal).popitem()[1] if pilot or rehearsal else None,
        dropout=dropout,
        failed_checks=failed_checks,
        seed=seed,
    )
    deliver(result, power_report)

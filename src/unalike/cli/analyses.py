"""The commands that analyse answers collected elsewhere."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from unalike.cli.options import Seed, assignments
from unalike.cli.reports import AsJson, Delivery, Files, Html, Resamples

app = typer.Typer(no_args_is_help=True, help="Analyse answers collected elsewhere.")

Answers = Annotated[
    Path, Argument(metavar="FILE", help="A table, such as an export of Qualtrics or Google Forms.")
]
Participant = Annotated[
    str | None,
    Option(
        metavar="COL", help="The column of participant ids. [default: each row is one participant]"
    ),
]
Condition = Annotated[
    str | None,
    Option(metavar="COL", help="The column that names what was rated, if each row is one answer."),
]
Answer = Annotated[
    list[str],
    Option(
        metavar="COL",
        help="The column of answers. If each row is one participant, repeat this option for each "
        "condition's column, or name a grid question.",
    ),
]
Order = Annotated[
    list[str] | None,
    Option(
        metavar="LABELS",
        help="Text answers from lowest to highest. Separate them by commas, or repeat the option.",
    ),
]
Missing = Annotated[
    list[str] | None,
    Option(metavar="LABEL", help="A value that marks a missing answer. It may repeat."),
]
Where = Annotated[
    list[str] | None,
    Option(metavar="COL=VALUE", help="Use only the rows with this value. It may repeat."),
]


@app.command()
def ratings(
    answers: Answers,
    answer: Answer,
    participant: Participant = None,
    condition: Condition = None,
    between: Annotated[
        list[str] | None,
        Option(
            metavar="COL",
            help="A between-subjects factor to test, with its interactions. It may repeat.",
        ),
    ] = None,
    covariates: Annotated[
        list[str] | None,
        Option("--covariate", metavar="COL", help="A column to adjust for. It may repeat."),
    ] = None,
    item_set: Annotated[
        str | None,
        Option(
            metavar="COL",
            help="The column of list ids, if a condition has several different lists.",
        ),
    ] = None,
    order: Order = None,
    missing: Missing = None,
    where: Where = None,
    margin: Annotated[
        float | None,
        Option(
            metavar="POINTS",
            help="The equivalence margin: the largest difference that is negligible. "
            "[default: an eighth of the scale]",
        ),
    ] = None,
    resamples: Resamples = 2000,
    seed: Seed = 0,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Compare conditions by their ratings: rank tests, a mixed model and equivalence tests.

    \b
      unalike analyze ratings long.tsv --participant id --condition treatment --answer diversity
      unalike analyze ratings forms.csv --answer "How diverse?" --order "Not,Somewhat,Very"
    """
    keywords = library_options(locals())
    deliver = Delivery(out, files, as_json)
    from unalike.analysis.external_answers import analyze_ratings

    def report(numbers: Any) -> Any:
        from unalike.report.ratings import ratings_report

        name = answer[0] if len(answer) == 1 else "ratings"
        return ratings_report(answers.name, name, numbers, resamples, seed)

    deliver(analyze_ratings(**keywords), report)


def library_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """Turn a command's arguments into keywords for the library's function."""
    delivery = ("out", "files", "as_json")
    keywords = {
        name: value
        for name, value in arguments.items()
        if value is not None and name not in delivery
    }
    for name in keywords.keys() & {"order", "options"}:
        if len(keywords[name]) == 1:
            keywords[name] = [label.strip() for label in keywords[name][0].split(",")]
    if "where" in keywords:
        keywords["where"] = dict(assignments("--where", keywords["where"], "COL=VALUE"))
    return keywords

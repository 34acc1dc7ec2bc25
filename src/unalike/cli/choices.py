"""The command that analyses choices collected elsewhere."""

from typing import Annotated, Any

from typer import Option

from unalike.cli.analyses import Answers, Missing, Participant, Where, library_options
from unalike.cli.options import Seed
from unalike.cli.reports import AsJson, Delivery, Files, Html, Resamples


def choices(
    answers: Answers,
    choice: Annotated[
        list[str],
        Option(metavar="COL", help="The column of choices. Repeat it if each person made several."),
    ],
    participant: Participant = None,
    options: Annotated[
        list[str] | None,
        Option(
            metavar="LABELS", help="The options on offer. Join them by commas, or repeat the flag."
        ),
    ] = None,
    offered: Annotated[
        str | None,
        Option(
            metavar="COL",
            help="If people were offered different options, the column that lists them, joined by "
            "commas.",
        ),
    ] = None,
    missing: Missing = None,
    where: Where = None,
    margin: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="The equivalence margin: the largest difference in shares that counts as none. "
            "[default: a quarter of the share expected by chance]",
        ),
    ] = None,
    resamples: Resamples = 2000,
    seed: Seed = 0,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Compare how often options were chosen: χ², then exact binomial tests.

    \b
      unalike analyze choices choices.csv --participant id --choice most_diverse
    """
    keywords = library_options(locals())
    deliver = Delivery(out, files, as_json)
    from unalike.analysis.external_choices import analyze_choices

    def report(numbers: Any) -> Any:
        from unalike.report.choices import choices_report

        return choices_report(answers.name, ", ".join(choice), numbers, resamples, seed)

    deliver(analyze_choices(**keywords), report)

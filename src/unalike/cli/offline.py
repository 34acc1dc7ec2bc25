"""The commands that evaluate metrics and methods without people."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unalike.cli.options import Seed
from unalike.cli.reports import AsJson, Delivery, Files, Html

CatalogArgument = Annotated[Path, Argument(metavar="CATALOG", help="Made by `unalike prepare`.")]


def prestudy(
    catalog: CatalogArgument,
    item: Annotated[
        list[str] | None,
        Option(
            metavar="TITLE_OR_ID",
            help="Show its neighbours. It may repeat. [default: three popular items]",
        ),
    ] = None,
    users: Annotated[int, Option(metavar="N", help="How many users' top 10 to measure.")] = 1000,
    seed: Seed = 0,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Choose metrics before recruiting: how far they agree, and what each takes to be alike."""
    deliver = Delivery(out, files, as_json)
    import unalike
    from unalike.report.prestudy import prestudy_report

    deliver(unalike.prestudy(catalog, item or (), users, seed), prestudy_report)

"""The commands that evaluate metrics and methods without people."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.flags import with_flags
from unalike.cli.list_options import with_list_options
from unalike.cli.options import Column, Decimal, Host, Port, Seed, Test, column_roles, numbers
from unalike.cli.reports import AsJson, Delivery, Files, Html
from unalike.errors import UnalikeError
from unalike.reranking.options import RULES

CatalogArgument = Annotated[Path, Argument(metavar="CATALOG", help="Made by `unalike prepare`.")]
OptionalCatalog = Annotated[
    Path | None,
    Argument(
        metavar="CATALOG", help="Made by `unalike prepare`. It is optional with --candidates."
    ),
]


def prestudy(
    catalog: CatalogArgument,
    item: Annotated[
        list[str] | None,
        Option(
            metavar="TITLE_OR_ID",
            help="An item whose nearest neighbours to show. It may repeat. "
            "[default: three popular items]",
        ),
    ] = None,
    users: Annotated[int, Option(metavar="N", help="How many users' top 10 to measure.")] = 1000,
    seed: Seed = 0,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Compare metrics before a study: how well they agree, and which items each finds similar."""
    deliver = Delivery(out, files, as_json)
    import unalike
    from unalike.report.prestudy import prestudy_report

    deliver(unalike.prestudy(catalog, item or (), users, seed), prestudy_report)


@with_list_options(*RULES)
def sweep(
    catalog: OptionalCatalog = None,
    candidates: Annotated[
        Path | None, Option(metavar="FILE", help="Your recommender's scores. [default: from EASE]")
    ] = None,
    test: Test = None,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A method to try. It may repeat. [default: all that can use the metrics]",
        ),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=(
                "A metric or column to diversify and measure by. It may repeat. The first one "
                "decides which setting is recommended. [default: binomial, ratings, text]"
            ),
        ),
    ] = None,
    alpha: Annotated[
        list[str] | None,
        Option(
            metavar="A,A",
            help="The only alphas to try. [default: a search up to the allowed loss]",
        ),
    ] = None,
    k: Annotated[int, Option("-k", "--k", metavar="N", help="How many items a list has.")] = 10,
    *,
    options: dict[str, Any],
    max_loss: Annotated[
        float, Option(metavar="SHARE", help="The share of accuracy that you are willing to lose.")
    ] = 0.05,
    holdout: Annotated[
        float,
        Option(
            metavar="SHARE",
            help="The share of each user's likes to hold out, if there is no --test.",
        ),
    ] = 0.2,
    users: Annotated[
        int, Option(metavar="N", help="The maximum number of users to evaluate.")
    ] = 20_000,
    column: Column = None,
    decimal: Decimal = "auto",
    seed: Seed = 0,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Try every method, and recommend the most diverse setting within the allowed loss.

    \b
      unalike sweep movies.catalog --out report.html
      unalike sweep movies.catalog --candidates scores.parquet --test test.csv --max-loss 0.02
    """
    deliver = Delivery(out, files, as_json)
    import unalike
    from unalike.report.sweep import sweep_report

    options |= {"k": k, "max_loss": max_loss, "holdout": holdout, "users": users, "seed": seed}
    if method:
        options["methods"] = ",".join(method).split(",")
    if metric:
        options["metrics"] = ",".join(metric).split(",")
    if alpha:
        options["alphas"] = numbers("--alpha", alpha)
    result = unalike.sweep(
        catalog, candidates, test, columns=column_roles(column), decimal=decimal, **options
    )
    deliver(replace(result, warnings=list(map(with_flags, result.warnings))), sweep_report)


def explore(
    catalog: OptionalCatalog = None,
    candidates: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help=(
                "Your recommender's scores, to step through user by user. [default: the catalog's "
                "model recommends from titles that you pick]"
            ),
        ),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A perception model to offer as a metric. It may repeat."),
    ] = None,
    column: Column = None,
    decimal: Decimal = "auto",
    host: Host = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """See in a browser how each list option changes a list. Ctrl-C stops the server.

    \b
      unalike explore movies.catalog
      unalike explore movies.catalog --candidates scores.parquet
      unalike explore --candidates offers.csv
    """
    if catalog is None and candidates is None:
        raise UnalikeError("Give a CATALOG, --candidates, or both.")
    from unalike.cli.terminal import program_words, stop_on_hangup
    from unalike.web.explorer.app import serve
    from unalike.web.explorer.launch import Launch

    stop_on_hangup()
    roles = column_roles(column)
    launch = Launch(program_words(), catalog, candidates, metric or [], roles, decimal)
    serve(launch, host, port, lambda url: print(f"Explore at {url}", flush=True))

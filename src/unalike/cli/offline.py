"""The commands that evaluate metrics and methods without people."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.flags import with_flags
from unalike.cli.list_options import with_list_options
from unalike.cli.options import Column, Decimal, Host, Port, Seed, Test, column_roles, numbers
from unalike.cli.reports import AsJson, Delivery, Files, Html
from unalike.reranking.options import RULES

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


@with_list_options(*RULES)
def sweep(
    catalog: Annotated[
        Path | None,
        Argument(metavar="CATALOG", help="Made by `unalike prepare`. --candidates may do without."),
    ] = None,
    candidates: Annotated[
        Path | None, Option(metavar="FILE", help="Your recommender's scores. [default: EASE's]")
    ] = None,
    test: Test = None,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="It may repeat. [default: all that can use the metrics]"),
    ] = None,
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=(
                "A metric or column to diversify and measure by. It may repeat, and the "
                "recommendation goes by the first. [default: binomial, ratings, text]"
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
        float, Option(metavar="SHARE", help="How much accuracy you can spare.")
    ] = 0.05,
    holdout: Annotated[
        float, Option(metavar="SHARE", help="Of each user's likes, without --test.")
    ] = 0.2,
    users: Annotated[int, Option(metavar="N", help="The most users to try it on.")] = 20_000,
    column: Column = None,
    decimal: Decimal = "auto",
    seed: Seed = 0,
    out: Html = None,
    files: Files = None,
    as_json: AsJson = False,
) -> None:
    """Search every method, and recommend the most diverse setting that you can afford.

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
    catalog: CatalogArgument,
    metric: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A perception model to offer too. It may repeat."),
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
) -> None:
    """Try every method, metric and placement in a browser, until Ctrl-C."""
    from unalike.web.explorer.app import serve

    serve(
        catalog, tuple(metric or ()), host, port, lambda url: print(f"Explore at {url}", flush=True)
    )

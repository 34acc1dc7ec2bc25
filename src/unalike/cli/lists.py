"""The commands that make and measure lists."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.list_options import Pins, Shown, with_list_options, with_pin_table
from unalike.cli.options import Column, Decimal, Test, column_roles

CatalogFolder = Annotated[
    Path | None,
    Option(
        metavar="FOLDER",
        help="A catalog made by `unalike prepare`. Without one, only the table's columns are used.",
    ),
]
Out = Annotated[
    Path | None,
    Option(
        "--out",
        "-o",
        metavar="FILE",
        help="Write to this .csv, .tsv, .parquet or .jsonl file. Without it, the result is printed "
        "as a table in a terminal, and as CSV in a pipe.",
    ),
]


@with_list_options()
def recommend(
    catalog: Annotated[Path, Argument(metavar="CATALOG", help="Made by `unalike prepare`.")],
    liked: Annotated[
        list[str] | None,
        Option(metavar="TITLE_OR_ID", help="Recommend for a person who liked this. It may repeat."),
    ] = None,
    user: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Recommend for this user of the catalog. It may repeat."),
    ] = None,
    *,
    options: dict[str, Any],
    pins: Pins = None,
    shown: Shown = None,
    pool_top: Annotated[
        int, Option(metavar="N", help="How many of the highest-scoring items become candidates.")
    ] = 250,
    pool_random: Annotated[
        int, Option(metavar="N", help="How many further candidates are drawn at random.")
    ] = 250,
    min_interactions: Annotated[
        int,
        Option(
            metavar="N", help="Exclude items with fewer interactions, unless too few would remain."
        ),
    ] = 10,
    out: Out = None,
) -> None:
    """Recommend from a few liked titles, or for every user.

    \b
      unalike recommend movies.catalog --liked "Toy Story" --liked "The Matrix"
      unalike recommend movies.catalog --metric binomial --alpha 0.25 --out lists.csv
    """
    options = with_pin_table(options, pins)
    import unalike
    from unalike.cli.output import deliver, show_lists

    opened = _open(catalog, out, shown, pins)
    pool = unalike.Pool(pool_top, pool_random, min_interactions)
    lists = unalike.recommend(opened, liked, users=user, pool=pool, shown=shown, **options)
    if not deliver(lists, out):
        show_lists(lists, opened)


@with_list_options()
def diversify(
    candidates: Annotated[
        Path,
        Argument(metavar="CANDIDATES", help="A table of user_id, item_id, score and any others."),
    ],
    catalog: CatalogFolder = None,
    *,
    options: dict[str, Any],
    pins: Pins = None,
    shown: Shown = None,
    history: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help=(
                "A table of the user_id and item_id that users interacted with, for xquad, "
                "calibrated and --personal-weight. [default: the catalog's ratings]"
            ),
        ),
    ] = None,
    column: Column = None,
    decimal: Decimal = "auto",
    out: Out = None,
) -> None:
    """Make diverse lists from your own recommender's scores.

    \b
      unalike diversify scores.parquet --catalog movies.catalog --metric ratings --out lists.csv
      unalike diversify offers.csv --metric price --max-per seller=2
    """
    options = with_pin_table(options, pins)
    import unalike
    from unalike.cli.output import deliver, show_lists

    opened = _open(catalog, out, candidates, shown, pins, history)
    options |= {"columns": column_roles(column), "decimal": decimal}
    lists = unalike.diversify(candidates, opened, shown=shown, history=history, **options)
    if not deliver(lists, out):
        show_lists(lists, opened)


@with_list_options("personal_weight")
def measure(
    lists: Annotated[Path, Argument(metavar="LISTS", help="A table of user_id and item_id.")],
    catalog: CatalogFolder = None,
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=(
                "What to measure. A diversity metric: ratings, latent, tags, genres, binomial, "
                "text, the name of the catalog's own vectors, any column, or a perception model's "
                ".json file. Another measure: genre_coverage, miscalibration, novelty, or a "
                "rank-discounted metric such as genres_discounted. With --test: ndcg, recall, "
                "serendipity, alpha_ndcg or subtopic_recall. It may repeat. "
                "[default: the catalog's metrics]"
            ),
        ),
    ] = None,
    test: Test = None,
    k: Annotated[
        int | None,
        Option("-k", "--k", metavar="N", help="Measure only the first N items of each list."),
    ] = None,
    summary: Annotated[
        bool,
        Option(
            "--summary",
            help="Report means over all users, and add coverage, gini, entropy and inter_user.",
        ),
    ] = False,
    *,
    options: dict[str, Any],
    column: Column = None,
    decimal: Decimal = "auto",
    out: Out = None,
) -> None:
    """Measure how diverse each user's list is.

    \b
      unalike measure lists.csv --catalog movies.catalog
    """
    import polars as pl

    import unalike
    from unalike.cli.output import deliver, show_measures

    opened = _open(catalog, out, lists, test)
    options |= {"test": test, "k": k, "columns": column_roles(column), "decimal": decimal}
    if summary:
        values = unalike.summarize(lists, opened, metric, **options)
        measures = pl.DataFrame({"measure": values.keys(), "value": values.values()}, strict=False)
    else:
        measures = unalike.measure(lists, opened, metric, **options)
    if not deliver(measures, out):
        show_measures(measures)


def _open(catalog: Path | None, out: Path | None, *inputs: Path | None) -> Any:
    from unalike.catalog import Catalog
    from unalike.tables import check_output

    if out is not None:
        check_output(out, filter(None, [catalog, *inputs]))
    return catalog and Catalog.load(catalog)

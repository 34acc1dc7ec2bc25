"""The commands that make and measure lists."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.options import Column, Seed, column_roles

_METRICS = "ratings, latent, tags, genres, binomial, text, or the catalog's own vectors"

CatalogFolder = Annotated[Path, Option(metavar="FOLDER", help="Made by `unalike prepare`.")]
Out = Annotated[
    Path | None,
    Option(
        "--out",
        "-o",
        metavar="FILE",
        help="A .csv, .tsv, .parquet or .jsonl. Without it, a terminal gets a table, a pipe CSV.",
    ),
]
K = Annotated[int, Option("-k", "--k", metavar="N", help="Items in each list.")]
Metric = Annotated[
    str | None,
    Option(metavar="NAME", help=f"{_METRICS}. [default: binomial, if the catalog has genres]"),
]
Alpha = Annotated[
    float | None,
    Option(
        metavar="A",
        help="0 is relevance only, 1 diversity only. [default: 55/(55 + candidates), 0.1 for 500]",
    ),
]
Method = Annotated[str, Option(metavar="NAME", help="How to re-rank: ecdf is Greedy_Div.")]
Placement = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Where diverse items go: none, top, middle, bottom, dispersed or random. "
        "[default: none]",
    ),
]
DiverseItems = Annotated[
    int | None,
    Option(
        metavar="M",
        help="Keep the k - M most relevant, and pick M from outside the top k. The defaults become "
        "genres, alpha 0.5 and dispersed.",
    ),
]
PersonalWeight = Annotated[
    float,
    Option(metavar="W", help="For binomial: how much a user's own genre shares count, 0 to 1."),
]


def recommend(
    catalog: Annotated[Path, Argument(metavar="CATALOG", help="Made by `unalike prepare`.")],
    liked: Annotated[
        list[str] | None,
        Option(metavar="TITLE_OR_ID", help="Something that one person liked. It may repeat."),
    ] = None,
    user: Annotated[
        list[str] | None, Option(metavar="ID", help="A user of the catalog. It may repeat.")
    ] = None,
    k: K = 8,
    metric: Metric = None,
    alpha: Alpha = None,
    method: Method = "ecdf",
    placement: Placement = None,
    diverse_items: DiverseItems = None,
    personal_weight: PersonalWeight = 0,
    seed: Seed = 0,
    pool_top: Annotated[int, Option(metavar="N", help="Candidates taken by relevance.")] = 250,
    pool_random: Annotated[int, Option(metavar="N", help="Candidates drawn at random.")] = 250,
    min_interactions: Annotated[
        int, Option(metavar="N", help="Leave out items with fewer, while enough others remain.")
    ] = 10,
    out: Out = None,
) -> None:
    """Recommend from a few liked titles, or for every user.

    \b
      unalike recommend movies.catalog --liked "Toy Story" --liked "The Matrix"
      unalike recommend movies.catalog --metric binomial --alpha 0.25 --out lists.csv
    """
    options = _list_options(locals())
    import unalike
    from unalike.cli.output import deliver, show_lists

    opened = _open(catalog, out)
    pool = unalike.Pool(pool_top, pool_random, min_interactions)
    lists = unalike.recommend(opened, liked, users=user, pool=pool, **options)
    if not deliver(lists, out):
        show_lists(lists, opened)


def diversify(
    candidates: Annotated[
        Path, Argument(metavar="CANDIDATES", help="A table of user_id, item_id and score.")
    ],
    catalog: CatalogFolder,
    k: K = 8,
    metric: Metric = None,
    alpha: Alpha = None,
    method: Method = "ecdf",
    placement: Placement = None,
    diverse_items: DiverseItems = None,
    personal_weight: PersonalWeight = 0,
    seed: Seed = 0,
    column: Column = None,
    out: Out = None,
) -> None:
    """Make diverse lists from your own recommender's scores.

    \b
      unalike diversify scores.parquet --catalog movies.catalog --metric ratings --out lists.csv
    """
    options = _list_options(locals())
    import unalike
    from unalike.cli.output import deliver, show_lists

    opened = _open(catalog, out, candidates)
    lists = unalike.diversify(candidates, opened, columns=column_roles(column), **options)
    if not deliver(lists, out):
        show_lists(lists, opened)


def measure(
    lists: Annotated[Path, Argument(metavar="LISTS", help="A table of user_id and item_id.")],
    catalog: CatalogFolder,
    metric: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"{_METRICS}. It may repeat. [default: all there are]"),
    ] = None,
    personal_weight: PersonalWeight = 0,
    column: Column = None,
    out: Out = None,
) -> None:
    """Measure how diverse each user's list is.

    \b
      unalike measure lists.csv --catalog movies.catalog
    """
    import unalike
    from unalike.cli.output import deliver, show_measures

    opened, roles = _open(catalog, out, lists), column_roles(column)
    measures = unalike.measure(
        lists, opened, metric, personal_weight=personal_weight, columns=roles
    )
    if not deliver(measures, out):
        show_measures(measures)


def _list_options(arguments: dict[str, Any]) -> Any:
    from unalike.reranking.recipe import ListOptions

    return {name: arguments[name] for name in ListOptions.__annotations__}


def _open(catalog: Path, out: Path | None, *inputs: Path) -> Any:
    from unalike.catalog import Catalog
    from unalike.tables import check_output

    if out is not None:
        check_output(out, [catalog, *inputs])
    return Catalog.load(catalog)

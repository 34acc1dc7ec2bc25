"""The commands that make and measure lists."""

import re
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from unalike.cli.options import Column, Seed, Test, assignments, column_roles
from unalike.errors import UnalikeError

_METRICS = (
    "ratings, latent, tags, genres, binomial, text, the catalog's own vectors, or a "
    "model's .json file"
)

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
        help=(
            "0 is relevance only, 1 diversity only. [default: for ecdf 55/(55 + candidates), which "
            "is 0.1 for 500; else 0.5]"
        ),
    ),
]
Method = Annotated[
    str,
    Option(
        metavar="NAME", help="ecdf (Greedy_Div), mmr, msd, dpp, ssd, cover, xquad or calibrated."
    ),
]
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

Window = Annotated[
    int | None,
    Option(metavar="N", help="For ssd: how many of the latest picks count. [default: all]"),
]
MaxPer = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN=N",
        help="At most N items of one genre, author or other value. It may repeat.",
    ),
]
Pin = Annotated[
    list[str] | None,
    Option(
        metavar="ID[=RANK]",
        help="An item for every list, at that rank or else the top. It may repeat.",
    ),
]
Pins = Annotated[
    Path | None,
    Option(metavar="FILE", help="Each user's own pins: user_id, item_id, and perhaps rank."),
]
Shown = Annotated[
    Path | None,
    Option(metavar="FILE", help="The earlier pages' lists. This page goes on from them."),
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
    window: Window = None,
    max_per: MaxPer = None,
    pin: Pin = None,
    pins: Pins = None,
    shown: Shown = None,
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

    opened = _open(catalog, out, shown, pins)
    pool = unalike.Pool(pool_top, pool_random, min_interactions)
    lists = unalike.recommend(opened, liked, users=user, pool=pool, shown=shown, **options)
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
    window: Window = None,
    max_per: MaxPer = None,
    pin: Pin = None,
    pins: Pins = None,
    shown: Shown = None,
    history: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help=(
                "user_id and item_id, for xquad, calibrated or a personal weight. [default: "
                "the catalog's]"
            ),
        ),
    ] = None,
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

    opened = _open(catalog, out, candidates, shown, pins, history)
    lists = unalike.diversify(
        candidates, opened, shown=shown, history=history, columns=column_roles(column), **options
    )
    if not deliver(lists, out):
        show_lists(lists, opened)


def measure(
    lists: Annotated[Path, Argument(metavar="LISTS", help="A table of user_id and item_id.")],
    catalog: CatalogFolder,
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=(
                f"{_METRICS}; an ILD as genres_discounted; genre_coverage, miscalibration, "
                "novelty; with --test, ndcg, recall, serendipity, alpha_ndcg, subtopic_recall. It "
                "may repeat. [default: the catalog's metrics]"
            ),
        ),
    ] = None,
    test: Test = None,
    summary: Annotated[
        bool,
        Option("--summary", help="Give the means, and coverage, gini, entropy and inter_user."),
    ] = False,
    personal_weight: PersonalWeight = 0,
    column: Column = None,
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
    options: Any = {
        "test": test,
        "personal_weight": personal_weight,
        "columns": column_roles(column),
    }
    if summary:
        values = unalike.summarize(lists, opened, metric, **options)
        measures = pl.DataFrame({"measure": values.keys(), "value": values.values()}, strict=False)
    else:
        measures = unalike.measure(lists, opened, metric, **options)
    if not deliver(measures, out):
        show_measures(measures)


def _list_options(arguments: dict[str, Any]) -> Any:
    from unalike.reranking.recipe import ListOptions

    if arguments["pin"] and arguments["pins"]:
        raise UnalikeError("Give --pin or --pins, not both.")
    limits = assignments("--max-per", arguments["max_per"], "COLUMN=N, such as genres=2")
    own = {
        "max_per": {name: int(n) if n.isdecimal() else n for name, n in limits},
        "pinned": arguments["pins"] or _ranks(arguments["pin"] or []),
    }
    return {name: (arguments | own)[name] for name in ListOptions.__annotations__}


def _ranks(pins: list[str]) -> dict[str, int] | None:
    """Those with no rank take the first that are free."""
    parsed = [
        (own[1], int(own[2])) if (own := re.fullmatch(r"(.+)=(\d+)", pin)) else (pin, None)
        for pin in pins
    ]
    free = (rank for rank in count(1) if rank not in dict(parsed).values())
    return {item: next(free) if rank is None else rank for item, rank in parsed} or None


def _open(catalog: Path, out: Path | None, *inputs: Path | None) -> Any:
    from unalike.catalog import Catalog
    from unalike.tables import check_output

    if out is not None:
        check_output(out, [catalog, *filter(None, inputs)])
    return Catalog.load(catalog)

"""The options of the commands that make lists."""

import re
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from unalike.cli.options import assignments
from unalike.errors import UnalikeError

METRIC_NAMES = (
    "ratings, latent, tags, genres, binomial, text, the catalog's own vectors, or a "
    "model's .json file"
)
K = Annotated[int, Option("-k", "--k", metavar="N", help="Items in each list.")]
Metric = Annotated[
    str | None,
    Option(metavar="NAME", help=f"{METRIC_NAMES}. [default: binomial, if the catalog has genres]"),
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


def list_options(arguments: dict[str, Any]) -> Any:
    from unalike.reranking.recipe import ListOptions

    if arguments["pin"] and arguments["pins"]:
        raise UnalikeError("Give --pin or --pins, not both.")
    own = {
        "max_per": caps(arguments["max_per"]),
        "pinned": arguments["pins"] or _ranks(arguments["pin"] or []),
    }
    return {name: (arguments | own)[name] for name in ListOptions.__annotations__}


def caps(options: list[str] | None) -> dict[str, Any]:
    limits = assignments("--max-per", options, "COLUMN=N, such as genres=2")
    return {name: int(n) if n.isdecimal() else n for name, n in limits}


def _ranks(pins: list[str]) -> dict[str, int] | None:
    """Those with no rank take the first that are free."""
    parsed = [
        (own[1], int(own[2])) if (own := re.fullmatch(r"(.+)=(\d+)", pin)) else (pin, None)
        for pin in pins
    ]
    free = (rank for rank in count(1) if rank not in dict(parsed).values())
    return {item: next(free) if rank is None else rank for item, rank in parsed} or None

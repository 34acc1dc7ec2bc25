"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from unalike.errors import UnalikeError

Column = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=HEADER",
        help="Say which column has a role, as in item_id=sku. The roles are user_id, query_id, "
        "item_id, score, rating, timestamp, title, year, genres, tags, text and image. Common "
        "headers are recognised without this. It may repeat.",
    ),
]
Decimal = Annotated[
    str,
    Option(
        metavar="MARK",
        help="The decimal mark in text files: a point or a comma. The other character may separate "
        "thousands.",
    ),
]
Seed = Annotated[int, Option(metavar="N", help="The random seed.")]
Test = Annotated[
    Path | None,
    Option(metavar="FILE", help="A held-out table of user_id, item_id and optionally rating."),
]
Host = Annotated[
    str, Option(metavar="ADDRESS", help="The address to listen on. 0.0.0.0 allows other machines.")
]
Port = Annotated[int, Option(metavar="N", help="The port to listen on. 0 picks a free port.")]
ObserverWeights = Annotated[
    list[str] | None,
    Option(
        metavar="METRIC=WEIGHT",
        help="The weight that simulated participants give a metric when they judge diversity. "
        "It may repeat. [default: equal weights]",
    ),
]
UseRehearsal = Annotated[
    bool, Option("--rehearsal", help="Use the latest rehearsal's simulated answers, not real ones.")
]


def assignments(option: str, texts: list[str] | None, form: str) -> list[tuple[str, str]]:
    pairs = []
    for text in texts or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not value:
            raise UnalikeError(f"{option} {text}: write it as {form}.")
        pairs.append((name, value))
    return pairs


def column_roles(options: list[str] | None) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for role, header in assignments("--column", options, "ROLE=HEADER, such as item_id=isbn"):
        roles.setdefault(role, []).append(header)
    return roles


def numbers(option: str, texts: list[str]) -> list[float]:
    """Parse an option that may be repeated, and may hold several numbers joined by commas."""
    try:
        return [float(part) for text in texts for part in text.split(",")]
    except ValueError:
        raise UnalikeError(f"{option} {' '.join(texts)}: give numbers, joined by commas.") from None


def named_numbers(option: str, texts: list[str] | None) -> dict[str, float]:
    parts = [part for text in texts or () for part in text.split(",")]
    pairs = assignments(option, parts, "NAME=NUMBER, such as genres=1")
    return {name: numbers(option, [value])[0] for name, value in pairs}

"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from unalike.errors import UnalikeError

Column = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=HEADER",
        help="Which header is user_id, query_id, item_id, score, rating, timestamp, title, year, "
        "genres, tags, text or image. It may repeat. Usual spellings need none.",
    ),
]
Decimal = Annotated[
    str,
    Option(
        metavar="MARK",
        help="The decimal mark in text files: a point or a comma. The other may part thousands.",
    ),
]
Seed = Annotated[int, Option(metavar="N", help="For whatever is random.")]
Test = Annotated[
    Path | None, Option(metavar="FILE", help="Held-out user_id, item_id, and perhaps rating.")
]
Host = Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")]
Port = Annotated[int, Option(metavar="N", help="0 takes any that is free.")]
ObserverWeights = Annotated[
    list[str] | None,
    Option(
        metavar="METRIC=WEIGHT",
        help="What the bots judge diversity by. It may repeat. [default: every metric alike]",
    ),
]
UseRehearsal = Annotated[
    bool, Option("--rehearsal", help="Use the latest rehearsal's simulated data, not the real.")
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
    """From an option that may repeat, or hold several joined by commas."""
    try:
        return [float(part) for text in texts for part in text.split(",")]
    except ValueError:
        raise UnalikeError(f"{option} {' '.join(texts)}: give numbers, joined by commas.") from None


def named_numbers(option: str, texts: list[str] | None) -> dict[str, float]:
    parts = [part for text in texts or () for part in text.split(",")]
    pairs = assignments(option, parts, "NAME=NUMBER, such as genres=1")
    return {name: numbers(option, [value])[0] for name, value in pairs}

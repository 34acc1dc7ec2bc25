"""Options that several commands share."""

from typing import Annotated

from typer import Option

from unalike.errors import UnalikeError

Column = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE=HEADER",
        help="Which header is user_id, item_id, score, rating, timestamp, title, year, genres, "
        "tags, text or image. It may repeat. Usual spellings need none.",
    ),
]
Seed = Annotated[int, Option(metavar="N", help="For whatever is random.")]
UseRehearsal = Annotated[
    bool, Option("--rehearsal", help="Use the latest rehearsal's simulated data, not the real.")
]


def assignments(option: str, given: list[str] | None, form: str) -> list[tuple[str, str]]:
    pairs = []
    for text in given or ():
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


def observer_weights(options: list[str] | None) -> dict[str, float]:
    weights = {}
    for option in (part for given in options or () for part in given.split(",")):
        name, _, weight = option.partition("=")
        try:
            weights[name.strip()] = float(weight)
        except ValueError:
            raise UnalikeError(
                f"--observer {option}: write it as METRIC=WEIGHT, such as genres=1."
            ) from None
    return weights

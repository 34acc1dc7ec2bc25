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


def column_roles(options: list[str] | None) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for option in options or ():
        role, _, header = (part.strip() for part in option.partition("="))
        if not header:
            raise UnalikeError(f"--column {option}: write it as ROLE=HEADER, such as item_id=isbn.")
        roles.setdefault(role, []).append(header)
    return roles

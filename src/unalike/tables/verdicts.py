"""Ratings in words: likes and dislikes, and letter grades."""

import polars as pl

from unalike.tables.roles import VERDICT_SPELLINGS, spelling

LIKE = 1.0
_LIKES = "true t yes y like liked up upvote thumbsup positive pos good love loved recommended 👍"
_DISLIKES = (
    "false f no n dislike disliked notliked down downvote thumbsdown negative neg bad hate hated "
    "notrecommended 👎"
)
VERDICTS = {
    **dict.fromkeys(_LIKES.split(), LIKE),
    **dict.fromkeys(_DISLIKES.split(), 0.0),
    "neutral": 0.5,
}
_GRADES = {
    letter + sign: points + step
    for letter, points in {"a": 4, "b": 3, "c": 2, "d": 1, "e": 0, "f": 0}.items()
    for sign, step in {"+": 0.3, "": 0.0, "-": -0.3}.items()
}


def as_verdicts(cells: pl.Series, header: str) -> pl.Series | None:
    """Read likes as `LIKE` and other verdicts as less. Return None for anything else."""
    if cells.dtype == pl.Boolean:
        return cells.cast(pl.Float64)
    if spelling(header) in VERDICT_SPELLINGS and not cells.dtype.is_nested():
        numbers = cells.cast(pl.String).cast(pl.Float64, strict=False)
        if numbers.count() == cells.count() and numbers.is_in([-1.0, 0.0, 1.0]).all():
            return numbers
    return _looked_up(cells, VERDICTS, r"[\s_-]")


def as_grade_points(cells: pl.Series) -> pl.Series | None:
    """Read letter grades, from 4 for an A to 0 for an F. Return None for anything else."""
    return _looked_up(cells, _GRADES, r"\s")


def _looked_up(cells: pl.Series, values: dict[str, float], ignored: str) -> pl.Series | None:
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum) or not cells.count():
        return None
    for part in (cells.head(100), cells):
        words = part.cast(pl.String).str.to_lowercase().str.replace_all(ignored, "")
        found = words.replace_strict(values, default=None, return_dtype=pl.Float64)
        if found.count() < part.count():
            return None
    return found

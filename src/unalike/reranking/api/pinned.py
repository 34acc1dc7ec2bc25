"""Reads a pandas Series given as `pinned`, which may hold ids, or ranks under an index of ids."""

from numbers import Real
from typing import Any

from unalike.errors import UnalikeError
from unalike.runtime.progress import notices

_WAYS_OUT = "Pass its .to_list() if it holds ids, or its .to_dict() if it holds a rank for each id."


def plain_pins(pinned: Any, k: int) -> Any:
    """Convert a pandas Series to a list of ids or a dict of ranks. Leave anything else alone."""
    # Ask the type, because a pandas Series exposes each label of its index as an attribute.
    if not hasattr(type(pinned), "iloc") or hasattr(type(pinned), "columns"):
        return pinned
    values = pinned.to_list()
    if not _holds_ranks(pinned, values, k):
        return values
    if not pinned.index.is_unique:
        raise UnalikeError("Pin each item once, and each to a rank of its own.")
    ranks = [int(value) if _is_whole(value) else value for value in values]
    return dict(zip(pinned.index.to_list(), ranks, strict=True))


def _holds_ranks(series: Any, values: list[Any], k: int) -> bool:
    """Whether a Series holds ranks rather than ids. It raises an error if that is ambiguous."""
    index = series.index
    if index.nlevels > 1 or _names(index.name, "user_id"):
        raise UnalikeError("For each user's own pins, give `pinned` as a table: .reset_index().")
    if not values or _names(series.name, "item_id"):
        return False
    is_called_rank = str(series.name).lower() in ("rank", "ranks")
    if index.name is None and type(index).__name__ == "RangeIndex" and index[0] == 0:
        if is_called_rank:
            raise UnalikeError(f"`pinned` is a Series of ranks with no index of ids. {_WAYS_OUT}")
        return False
    if not all(isinstance(value, Real) for value in values):
        return False
    is_unnamed = series.name is None
    by_text = index.name is None and index.inferred_type == "string"
    if is_called_rank or _names(index.name, "item_id") or (is_unnamed and by_text):
        return True
    if all(_is_whole(value) and 1 <= value <= k for value in values):
        raise UnalikeError(f"`pinned` is a Series that could hold ids or ranks. {_WAYS_OUT}")
    if is_unnamed:
        notices.warning(f"`pinned` was read as ids, since not all fit ranks 1 to {k}. {_WAYS_OUT}")
    return False


def _names(name: Any, role: str) -> bool:
    """Whether `name` is a usual header for this role."""
    from unalike.tables.roles import Columns, spelling  # `rerank` starts sooner without polars.

    return name is not None and spelling(name) in Columns().spellings(role)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and float(value).is_integer()

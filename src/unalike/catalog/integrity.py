"""Checks a catalog's arrays against each other, since compiled code trusts every index."""

from collections.abc import Iterator, Mapping
from typing import Any

from unalike.catalog.folder import POPULAR_DISTANCES, Info
from unalike.runtime.arrays import Array

_INDICES = {"rows", "starts", "axes", "width", "items", "users"}
_MATRICES = {"vectors", "distances", POPULAR_DISTANCES, "weights", "factor", "mixed"}


def faulty_parts(group: str, parts: Mapping[str, Array], info: Info) -> list[str]:
    """Name the arrays that are missing, have the wrong type or shape, or hold a bad index."""
    if not parts:
        return []
    try:
        checks = [(name, _has_its_type(name, array)) for name, array in parts.items()]
        if all(is_sound for _, is_sound in checks):
            checks = list(_checks(group, parts, info))
    except KeyError as missing:
        return [missing.args[0]]
    return [name for name, is_sound in checks if not is_sound]


def _has_its_type(name: str, array: Array) -> bool:
    kinds = "iu" if name in _INDICES else "f"
    is_matrix = name in _MATRICES
    return array.dtype.kind in kinds and array.dtype.isnative and array.ndim == 1 + is_matrix


def _checks(group: str, parts: Mapping[str, Array], info: Info) -> Iterator[tuple[str, Any]]:
    if group == "history":
        yield from _sparse(parts, "items", "ratings", info.n_users, info.n_items)
    elif group == "ease":
        size = len(parts["items"])
        yield "items", _lies_in(parts["items"], 0, info.n_items)
        if "weights" in parts:
            yield "weights", parts["weights"].shape == (size, size)
        else:
            yield "factor", len(parts["factor"]) == len(parts["diagonal"]) == size
            yield from _sparse(parts, "users", "values", size, parts["factor"].shape[1])
    else:
        yield from _space(parts, info.spaces.get(group), info)
        widths = {"genres": len(info.genres), "ratings": info.n_users}
        if group in widths and "width" in parts:
            yield "width", parts["width"].tolist() == [widths[group]]


def _space(parts: Mapping[str, Array], kind: str | None, info: Info) -> Iterator[tuple[str, Any]]:
    size = len(parts["scale"])
    yield "rows", len(parts["rows"]) == info.n_items and _lies_in(parts["rows"], -1, size)
    if "distances" in parts:
        yield "distances", parts["distances"].shape == (size, size)
    if POPULAR_DISTANCES in parts:
        yield POPULAR_DISTANCES, parts[POPULAR_DISTANCES].shape[1] == size
    if kind == "dense":
        yield "vectors", len(parts["vectors"]) == size
    elif kind == "sparse":
        yield "width", len(parts["width"]) == 1 and _lies_in(parts["width"], 0, 2**31)
        yield from _sparse(parts, "axes", "values", size, parts["width"].sum())
    else:
        factor = parts["factor"]
        yield "factor", len(factor) == len(parts["own"]) == size
        yield "mixed", parts["mixed"].shape == factor.shape
        yield from _sparse(parts, "axes", "values", size, factor.shape[1])


def _sparse(
    parts: Mapping[str, Array], columns: str, values: str, n_rows: int, n_columns: int
) -> Iterator[tuple[str, Any]]:
    starts = parts["starts"]
    size = len(parts[columns])
    has_its_ends = len(starts) == n_rows + 1 and starts[0] == 0 and starts[-1] == size
    yield "starts", has_its_ends and (starts[1:] >= starts[:-1]).all()
    yield columns, _lies_in(parts[columns], 0, n_columns)
    yield values, len(parts[values]) == size


def _lies_in(indices: Array, least: int, stop: int) -> bool:
    return len(indices) == 0 or bool(least <= indices.min() and indices.max() < stop)

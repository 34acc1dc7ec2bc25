"""Moves columns between polars and the user's own kind of frame."""

from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from unalike.errors import UnalikeError

_COLLECTIONS = (list, tuple, set, np.ndarray)


def as_frame(native: Any, name: str) -> nw.DataFrame[Any]:
    if hasattr(type(native), "to_df"):  # LensKit's lists.
        native = native.to_df()
    try:
        frame = nw.from_native(native)
    except (TypeError, ValueError) as error:
        raise UnalikeError(
            f"{name} must be a file, or a pandas or polars frame with unique column names, "
            f"not this {type(native).__name__}."
        ) from error
    eager: nw.DataFrame[Any] = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    if eager.implementation.is_pandas():
        levels = [level for level in native.index.names if level and level not in native.columns]
        if levels:  # Ids are often kept in the index.
            eager = nw.from_native(native.reset_index(levels), eager_only=True)
    return eager


def from_matrices(*parts: Any) -> pl.DataFrame:
    """Candidates from ([user ids,] ids, scores). Without user ids, users are numbered from 0."""
    wrong_shape = UnalikeError(
        "A tuple of candidates is ([user ids,] ids, scores), with a row for each user."
    )
    if len(parts) not in (2, 3):
        raise wrong_shape
    ids = np.asarray(parts[-2])
    scores = np.asarray(parts[-1])
    if ids.ndim != 2 or scores.shape != ids.shape:
        raise wrong_shape
    users = np.asarray(parts[0]) if len(parts) == 3 else np.arange(len(ids))
    if users.shape != (len(ids),):
        raise wrong_shape
    arrays = {
        "user_id": users.repeat(ids.shape[1]),
        "item_id": ids.ravel(),
        "score": scores.ravel(),
    }
    columns = {
        name: array.tolist() if array.dtype == object else array for name, array in arrays.items()
    }
    return pl.DataFrame(columns, strict=False)


def to_polars(column: nw.Series[Any]) -> pl.Series:
    native = column.to_native()
    if not column.implementation.is_pandas():
        return column.to_polars()
    if isinstance(native.dtype, np.dtype) and native.dtype.kind == "M":
        return pl.Series(native.to_numpy().astype("datetime64[us]"))
    if isinstance(native.dtype, np.dtype) and native.dtype.kind in "iufb":
        return pl.Series(native.to_numpy(), nan_to_null=True)
    if getattr(native.dtype, "storage", None) == "pyarrow":
        return pl.Series(native)
    if column.dtype == nw.Categorical or isinstance(column.dtype, nw.Enum):
        codes = pl.Series(native.cat.codes.to_numpy()).replace(-1, None)
        return pl.Series(native.cat.categories.tolist(), strict=False).gather(codes)
    cells = native.to_numpy(dtype=object, na_value=None).tolist()
    if any(issubclass(kind, _COLLECTIONS) for kind in set(map(type, cells))):
        cells = [_as_list(cell) for cell in cells]
    series = pl.Series(cells, strict=False)
    return series.cast(pl.String) if series.dtype == pl.Int128 else series


def _as_list(cell: Any) -> list[Any] | None:
    if cell is None:
        return None
    return list(cell) if isinstance(cell, _COLLECTIONS) else [cell]


def like(original: nw.DataFrame[Any], result: pl.DataFrame, types: dict[str, Any]) -> Any:
    """`result` as the original's kind of frame. `types` has the native type of columns from it."""
    if not original.implementation.is_pandas():
        return result.to_arrow() if original.implementation.is_pyarrow() else result
    pandas = original.implementation.to_native_namespace()
    frame = pandas.DataFrame({column.name: column.to_numpy() for column in result})
    return frame.astype({name: kind for name, kind in types.items() if name in frame})

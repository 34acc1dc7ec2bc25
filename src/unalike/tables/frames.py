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
    """Build candidates from ([user ids,] ids, scores). By default users are numbered from 0."""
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
    if column.dtype.is_integer():  # A nullable integer. Its width decides which ids fit.
        return pl.Series(cells, dtype=getattr(pl, type(column.dtype).__name__))
    if any(issubclass(kind, _COLLECTIONS) for kind in set(map(type, cells))):
        cells = [_as_list(cell) for cell in cells]
    series = pl.Series(cells, strict=False)
    return series.cast(pl.String) if series.dtype == pl.Int128 else series


def to_coded(column: nw.Series[Any]) -> pl.Series:
    """Like `to_polars`, but pandas' text ids become an Enum, so each is converted only once."""
    native = column.to_native()
    if not column.implementation.is_pandas() or len(native) == 0:
        return to_polars(column)
    if column.dtype == nw.Categorical or isinstance(column.dtype, nw.Enum):
        codes, distinct = native.cat.codes.to_numpy(), native.cat.categories
    elif column.dtype == nw.String:
        pandas = column.implementation.to_native_namespace()
        codes, distinct = _factorized(pandas, native)
    else:
        return to_polars(column)
    texts = distinct.tolist()
    if codes.min() < 0 or set(map(type, texts)) != {str}:
        return to_polars(column)
    return pl.Series(texts, dtype=pl.Enum(texts)).gather(codes)


def _factorized(pandas: Any, column: Any) -> Any:
    """Call `pandas.factorize`, by way of the strings' addresses where many are the same object.

    Addresses are several times faster to hash than strings.
    """
    if column.dtype != object:
        return pandas.factorize(column)
    objects = np.ascontiguousarray(column.to_numpy())
    addresses = np.frombuffer(objects.data, np.intp)
    sample = addresses[:50_000]
    if 2 * len(np.unique(sample)) > len(sample):
        return pandas.factorize(objects)
    codes, distinct = pandas.factorize(addresses)
    rows = np.empty(len(distinct), np.intp)
    rows[codes] = np.arange(len(codes))
    by_text, texts = pandas.factorize(objects[rows])
    return (codes if len(texts) == len(rows) else by_text.take(codes)), texts


def _as_list(cell: Any) -> list[Any] | None:
    if cell is None:
        return None
    return list(cell) if isinstance(cell, _COLLECTIONS) else [cell]


def _for_pandas(column: pl.Series, pandas: Any) -> Any:
    """Convert a column for pandas, and restore the time zone that NumPy drops."""
    values = column.to_numpy()
    zone = getattr(column.dtype, "time_zone", None)
    return values if zone is None else pandas.to_datetime(values, utc=True).tz_convert(zone)


def like(
    original: nw.DataFrame[Any],
    result: pl.DataFrame,
    types: dict[str, Any],
    further: dict[str, Any],
) -> Any:
    """Convert `result` to the same kind of frame as `original`, and append the `further` columns.

    `types` gives the pandas dtype to restore for each column that came from `original`.
    """
    if not original.implementation.is_pandas():
        result = result.with_columns(column.alias(name) for name, column in further.items())
        if not original.implementation.is_pyarrow():
            return result
        table = result.to_arrow()
        own = {field.name: field for field in original.to_native().schema if field.name in further}
        arrow = original.implementation.to_native_namespace()
        return table.cast(arrow.schema([own.get(field.name, field) for field in table.schema]))
    pandas = original.implementation.to_native_namespace()
    frame = pandas.DataFrame(
        {column.name: _for_pandas(column, pandas) for column in result} | further
    )
    return frame.astype({name: kind for name, kind in types.items() if name in result})

"""Finds ids' positions. Ids are opaque, but the integer 1 and the text "1" are the same id."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl

from unalike.runtime.arrays import Array

PADDING = -1  # The implicit library pads short rows of recommendations with this id.


class Ids:
    def __init__(self, series: pl.Series) -> None:
        self.series = series

    @classmethod
    def none(cls) -> "Ids":
        """Make an empty set of ids without calling polars, which is unsafe after a fork."""
        ids = cls.__new__(cls)
        vars(ids).update(values=np.zeros(0, np.int64), _direct=np.full(1, -1, np.int32))
        vars(ids).update(_by_value={})
        return ids

    def detached(self) -> "Ids":
        """Make a copy that needs no polars. It supports only `values` and `find`."""
        ids = Ids.none()
        vars(ids).update({name: getattr(self, name) for name in vars(ids)})
        return ids

    def __len__(self) -> int:
        return len(self.series if hasattr(self, "series") else self.values)

    @cached_property
    def values(self) -> Array:
        return self.series.to_numpy()

    def find_column(self, ids: pl.Series) -> Array:
        """The position of each id in a column of any length, or −1."""
        if len(self) == 0:
            return np.full(len(ids), -1, np.int32)
        if isinstance(ids.dtype, pl.Enum):
            return self.find_column(ids.dtype.categories).take(ids.to_physical().to_numpy())
        if ids.dtype.is_integer() and ids.dtype != pl.Int128 and self._direct is not None:
            return self.find(ids.to_numpy())
        if isinstance(ids.dtype, pl.Categorical) or ids.dtype.is_integer():
            distinct = ids.unique()
            found = self.find_column(distinct.cast(pl.String))
            return ids.to_physical().replace_strict(distinct.to_physical(), found).to_numpy()
        wanted = ids.cast(pl.String).to_frame("id")
        joined = wanted.join(self._as_text, on="id", how="left", maintain_order="left")
        return joined["position"].fill_null(-1).to_numpy()

    def find(self, ids: Sequence[Any] | Array) -> Array:
        """The position of each id of one request, or −1. Once warm, it is safe after a fork."""
        if isinstance(ids, np.ndarray):
            if ids.dtype.kind in "iu" and (direct := self._direct) is not None:
                # Clipping sends an id beyond either end to a −1.
                return direct.take(ids.astype(np.int64, copy=False) + 1, mode="clip")
            ids = ids.tolist()
        return np.fromiter(map(self._by_value.get, ids, repeat(-1)), np.int32, len(ids))

    def warm(self) -> None:
        """Build now what `find` would build on first use."""
        self.find([])
        self.values.view()
        self.find(np.zeros(0, np.int64))

    @cached_property
    def _as_text(self) -> pl.DataFrame:
        positions = np.arange(len(self), dtype=np.int32)
        return pl.DataFrame({"id": self.series.cast(pl.String), "position": positions})

    @cached_property
    def _as_integers(self) -> tuple[Array, Array]:
        """The ids that are plain integers, such as 7 but not 007, and their positions."""
        number = pl.col("id").cast(pl.Int64, strict=False)
        plain = self._as_text.filter(number.cast(pl.String) == pl.col("id")).with_columns(number)
        return plain["id"].to_numpy(), plain["position"].to_numpy()

    @cached_property
    def _direct(self) -> Array | None:
        """A lookup table with each id's position at index id + 1. None if the ids are too large."""
        ids, positions = self._as_integers
        if ids.min(initial=0) < 0 or ids.max(initial=0) > 4 * len(self) + 2**22:
            return None
        table = np.full(ids.max(initial=0) + 3, -1, np.int32)
        table[ids + 1] = positions
        return table

    @cached_property
    def _by_value(self) -> dict[Any, int]:
        ids, positions = self._as_integers
        lookup: dict[Any, int] = dict(self._as_text.iter_rows())
        lookup.update(zip(ids.tolist(), positions.tolist(), strict=True))
        if self.series.dtype == pl.UInt64:
            lookup.update((value, position) for position, value in enumerate(self.series))
        return lookup


def lost_zeros(unknown: pl.Series, known: pl.Series) -> str:
    """Return a hint if most unknown ids match known ones except for leading zeros, or else ""."""
    if unknown.is_empty():
        return ""

    def with_bare(ids: pl.Series) -> pl.DataFrame:
        frame = ids.cast(pl.String).to_frame("id")
        return frame.with_columns(bare=pl.col("id").str.strip_chars_start("0"))

    pairs = with_bare(unknown).join(with_bare(known), on="bare", maintain_order="left")
    if 2 * len(pairs) <= len(unknown):
        return ""
    return (
        f"Were leading zeros lost? {pairs['id'][0]!r} is not {pairs['id_right'][0]!r}. Keep ids as "
        "text wherever you read or save them."
    )

"""Reads a column of timestamps."""

import polars as pl

from unalike.tables.table import Table

_EARLIEST = 1e8  # In seconds since 1970: the year 1973.
_LATEST = 1e11  # The year 5138.
_ISO = (
    r"^(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d+)?)?)?"
    r" ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$"
)


def read_times(table: Table, role: str) -> pl.Series:
    """Read times in UTC, from dates with the year first or from Unix timestamps."""
    cells = table.frame[role]
    if cells.dtype.is_temporal():
        return cells.cast(pl.Datetime("us"))
    text = table.texts(role)
    counts = text.cast(pl.Float64, strict=False)
    if counts.null_count() == text.null_count() < len(text):
        for per_second in (1, 1e3, 1e6, 1e9):
            if _EARLIEST <= counts.to_frame().median().item() / per_second < _LATEST:
                micros = (counts * (1e6 / per_second)).cast(pl.Int64, strict=False)
                return micros.cast(pl.Datetime("us"))
    parts = text.str.extract_groups(_ISO).struct.unnest()
    date = pl.nth(0, 1, 2)
    clock = [pl.nth(3, 4, 5).fill_null("00"), pl.nth(6).fill_null(".0")]
    zone = [pl.nth(7).fill_null("+00"), pl.nth(8).fill_null("00")]
    stamp = pl.concat_str(date, *clock, *zone)
    times = parts.select(stamp.str.to_datetime("%Y%m%d%H%M%S%.f%z", strict=False)).to_series()
    times = times.dt.replace_time_zone(None)
    if (wrong := times.is_null() & text.is_not_null()).any():
        table.refuse(
            role, wrong, "is neither a time such as 2016-12-31 23:59 nor seconds since 1970"
        )
    return times

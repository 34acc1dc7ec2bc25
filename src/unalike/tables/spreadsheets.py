"""CSV that is safe to open in a spreadsheet."""

import codecs
from collections.abc import Iterable, Iterator

import polars as pl

# What a spreadsheet would run, unless it is a plain number.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"
_ROWS_AT_ONCE = 20_000


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    text = pl.col(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return frame.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep())


def spreadsheet_csv(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """One file's bytes, in parts, from frames with the same columns."""
    yield codecs.BOM_UTF8  # Without it, Excel reads the file in the computer's own code page.
    is_first = True
    for frame in frames:
        headers = spreadsheet_safe(pl.DataFrame({"": frame.columns})).to_series().to_list()
        for start in range(0, max(1, len(frame)), _ROWS_AT_ONCE):
            safe = spreadsheet_safe(frame.slice(start, _ROWS_AT_ONCE))
            safe.columns = headers
            # Quoted, so that a spreadsheet that splits at semicolons cannot find a formula within.
            yield safe.write_csv(
                include_header=is_first, quote_style="non_numeric", datetime_format="%FT%T%.3fZ"
            ).encode()
            is_first = False

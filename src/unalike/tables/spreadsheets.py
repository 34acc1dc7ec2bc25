"""CSV that is safe to open in a spreadsheet."""

import polars as pl

# What a spreadsheet would run, unless it is a plain number.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    text = pl.col(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return frame.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep())


def spreadsheet_csv(frame: pl.DataFrame) -> bytes:
    safe = spreadsheet_safe(frame)
    safe.columns = spreadsheet_safe(pl.DataFrame({"": frame.columns})).to_series().to_list()
    # Quoted, so that a spreadsheet that splits at semicolons cannot find a formula within.
    return safe.write_csv(quote_style="non_numeric", datetime_format="%FT%T%.3fZ").encode()

"""Writes a study's results as files."""

import io
import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from unalike.errors import UnalikeError, check_choice
from unalike.runtime.files import staged
from unalike.study.results import Results

FORMATS = ("csv", "parquet")
# What a spreadsheet would run, unless it is a plain number.
_FORMULA, _NUMBER = r"^\s*[=+\-@＝＋－＠]|^[\t\r]", r"^[+-]?\d+(\.\d+)?$"


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    text = pl.col(pl.String)
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return frame.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep())


def export_files(results: Results, file_format: str = "csv") -> dict[str, bytes]:
    check_choice("format", file_format, FORMATS)
    files = {}
    for name, table in results.tables().items():
        buffer = io.BytesIO()
        if file_format == "parquet" and name != "codebook":
            table.write_parquet(buffer)
            files[f"{name}.parquet"] = buffer.getvalue()
        else:
            # Quoted, so that a spreadsheet that splits at semicolons cannot find a formula within.
            spreadsheet_safe(table).write_csv(
                buffer, quote_style="non_numeric", datetime_format="%FT%T%.3fZ"
            )
            files[f"{name}.csv"] = buffer.getvalue()
    designs = {
        name: {key: frozen[key] for key in ("catalog", "design")}
        for name, frozen in results.designs.items()
    }
    files["designs.json"] = json.dumps(designs, indent=2, ensure_ascii=False).encode()
    return files


def write_export(results: Results, folder: Path, file_format: str = "csv") -> list[str]:
    """Replace the export's own files together, and leave any others in the folder alone."""
    if folder.is_file():
        raise UnalikeError(f"--out {folder} is a file. Name a folder.")
    files = export_files(results, file_format)
    with ExitStack() as drafts:
        for name, content in files.items():
            drafts.enter_context(staged(folder / name)).write_bytes(content)
    return list(files)


def approval_list(ids: Iterable[str]) -> bytes:
    """One id a line, as bulk approval takes them."""
    safe = spreadsheet_safe(pl.DataFrame({"id": list(ids)}, {"id": pl.String}))
    return "".join(f"{line}\n" for line in safe["id"]).encode()

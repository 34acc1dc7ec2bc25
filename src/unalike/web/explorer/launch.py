"""What `unalike explore` was started with."""

from pathlib import Path
from typing import NamedTuple


class Launch(NamedTuple):
    """The server's worker process gets a copy, and builds the explorer from it."""

    program: list[str]  # The words that run unalike in any terminal.
    catalog: Path | None
    candidates: Path | None
    models: list[str]  # The files of perception models.
    columns: dict[str, list[str]]
    decimal: str

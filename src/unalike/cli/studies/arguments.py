"""The argument that the study commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument

Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]

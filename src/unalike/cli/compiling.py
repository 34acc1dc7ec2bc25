"""The command that compiles ahead of time."""

from pathlib import Path
from typing import Annotated

from typer import Option


def compile_ahead(
    method: Annotated[
        list[str] | None,
        Option(help="Compile only this method. Repeat it for more.", show_default="all"),
    ] = None,
    catalog: Annotated[Path | None, Option(help="The catalog to use with --metric.")] = None,
    metric: Annotated[
        list[str] | None,
        Option(help="Also compile for this perception model's file. Repeat it for more."),
    ] = None,
    processor: Annotated[
        str | None,
        Option(
            help="The oldest processor to support: x86-64-v3 (AVX2), x86-64-v2 or generic.",
            show_default="the first of these that this machine can run",
        ),
    ] = None,
) -> None:
    """Compile every method now, so that no later process has to. It takes a few minutes.

    Run it in your Dockerfile. The code is stored in the Python environment, or in
    UNALIKE_CACHE_DIR if that is set. It also works in a read-only image on another processor.
    """
    from unalike.precompile import precompile

    folder = precompile(method or [], processor, catalog, metric or [])
    files = list(folder.iterdir())
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"{len(files)} kernels ({megabytes:.0f} MB) are in {folder}.")

"""The demo: one list before and after, then three studies and the explorer on sample data."""

import shlex
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Option

from unalike.extras import MissingExtraError

if TYPE_CHECKING:
    from unalike.catalog import Catalog

_LIKED = ["The Matrix", "Die Hard", "Aliens"]
_K = 12
_DIVERSE_ITEMS = 4


def demo(
    serve: Annotated[
        bool,
        Option(help="In a terminal, also serve three user studies and the explorer until Ctrl-C."),
    ] = True,
) -> None:
    """Diversify one list from a built-in sample of films, then try the studies and the explorer."""
    from unalike.cli.terminal import stop_on_hangup

    catalog = _show_lists()
    if serve and sys.stdout.isatty():
        stop_on_hangup()
        try:
            with TemporaryDirectory(prefix="unalike-demo-") as scratch, suppress(KeyboardInterrupt):
                _serve(catalog, Path(scratch))
        except MissingExtraError as error:
            print(f"\nThe demo would go on to three studies and the explorer.\n{error}")


def _serve(catalog: "Catalog", scratch: Path) -> None:
    from unalike.study.folder import Study
    from unalike.study.scaffold import TEMPLATES, new_study
    from unalike.web.hosting.process import spawned
    from unalike.web.hosting.server import served

    catalog.save(scratch / "films.catalog")
    print()
    with ExitStack() as running:
        for template in TEMPLATES:
            new_study(scratch / template, template, scratch / "films.catalog", demo=True)
            study = Study(scratch / template)
            url, process = running.enter_context(served(study))
            print(f"Take the {template} study:  {url}")
            print(f"  Its dashboard: {url}researcher/  Password: {study.secret('password')}")
        url, process = running.enter_context(spawned(["explore", str(scratch / "films.catalog")]))
        print(f"Explore the methods:  {url}")
        print("Ctrl-C stops the demo and deletes its answers.", flush=True)
        process.wait()


def _show_lists() -> "Catalog":
    import polars as pl
    from rich.console import Console
    from rich.text import Text

    import unalike
    from unalike.cli.output import figure, item_cells, make_table
    from unalike.cli.terminal import program_words
    from unalike.diversity.metric import uncompiled
    from unalike.runtime.progress import notices, task

    notices.setLevel("ERROR")
    console = Console(highlight=False)
    with task("Preparing the sample"), uncompiled():
        catalog = unalike.sample_catalog()
        before = unalike.recommend(catalog, _LIKED, k=_K, metric="genres", alpha=0)
        after = unalike.recommend(catalog, _LIKED, k=_K, diverse_items=_DIVERSE_ITEMS)
        both = [
            before.with_columns(user_id=pl.lit("Before")),
            after.with_columns(user_id=pl.lit("After")),
        ]
        measures = unalike.measure(pl.concat(both), catalog)

    console.print(f"[bold]Someone liked {', '.join(_LIKED[:-1])} and {_LIKED[-1]}.[/]")
    console.print(Text(catalog.info.credit, "dim"))
    for heading, lists in [
        (f"Before: the {_K} most relevant", before),
        (f"After: {_DIVERSE_ITEMS} diverse (◆), dispersed", after),
    ]:
        rows = [(rank, *cells) for rank, cells in enumerate(item_cells(catalog, lists), start=1)]
        console.print("", make_table(["#", f"  {heading}", "Genres"], rows, right=[0]))
    figures = [(name, *map(figure, values)) for name, *values in measures.rows()]
    console.print(
        "",
        make_table(["Diversity", *measures.columns[1:]], figures, right=range(1, measures.width)),
    )
    console.print(
        "\nPlacement decides where the diverse films go: top, middle, bottom, dispersed or random."
        "\n\n[bold]Now with real ratings[/] (a download of 1 MB):"
    )
    program = shlex.join(program_words())
    print(f"  {program} prepare ml-latest-small --out movies.catalog")
    print(f'  {program} recommend movies.catalog --liked "Toy Story" --liked "The Matrix"')
    return catalog

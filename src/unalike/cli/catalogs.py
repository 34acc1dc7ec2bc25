"""The commands that build and describe a catalog."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unalike.cli.flags import with_flags
from unalike.cli.options import Column, Decimal, assignments, column_roles
from unalike.errors import UnalikeError, counted, plural


def prepare(
    out: Annotated[Path, Option("--out", "-o", metavar="CATALOG", help="The folder to write.")],
    source: Annotated[
        str | None,
        Argument(
            metavar="[SOURCE]",
            help="A folder or zip of MovieLens, Tag Genome 2021 or Goodbooks-10k, or a name to "
            "download: ml-latest-small, ml-100k, ml-1m, ml-25m, tag-genome-2021, goodbooks-10k.",
        ),
    ] = None,
    ratings: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE", help="A table of user_id, item_id, and optionally rating and timestamp."
        ),
    ] = None,
    items: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="A table of item_id, and any of title, year, genres, tags, text and image.",
        ),
    ] = None,
    join: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="A table of further item columns or tags, matched by item_id. It may repeat.",
        ),
    ] = None,
    vectors: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]FILE",
            help="Item vectors for the metric NAME (text, if unnamed): a table with item_id, a "
            ".npz with `ids` and `vectors`, or a .npy in the order of the items. It may repeat.",
        ),
    ] = None,
    column: Column = None,
    decimal: Decimal = "auto",
    separator: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN=MARK",
            help="The separator of a column's labels, such as genres=/. MARK may also be space, "
            "tab, or none to keep each cell whole. It may repeat. "
            "[default: detected for genres, tags and authors]",
        ),
    ] = None,
    images: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help="The folder of the image files. [default: their table's folder]"
        ),
    ] = None,
    preset: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The filters of Dokoupil et al.: paper-movies or paper-books. The five options "
            "below override it.",
        ),
    ] = None,
    require: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Drop items without this field, such as text. It may repeat."),
    ] = None,
    min_year: Annotated[
        int | None, Option(metavar="YEAR", help="Drop items from before YEAR, or with no year.")
    ] = None,
    active_since: Annotated[
        int | None, Option(metavar="YEAR", help="Drop users whose last rating is before YEAR.")
    ] = None,
    min_item_ratings: Annotated[
        int | None, Option(metavar="N", help="Drop items with fewer than N ratings.")
    ] = None,
    top_genres: Annotated[
        int | None, Option(metavar="N", help="Keep only each item's first N genres.")
    ] = None,
    min_rating: Annotated[
        float | None,
        Option(
            metavar="R",
            help="The lowest rating that counts as liked. [default: the middle of the scale]",
        ),
    ] = None,
    missing: Annotated[
        list[str] | None,
        Option(
            metavar="CODE",
            help="Drop rows with this code for no rating, such as 99. It may repeat.",
        ),
    ] = None,
    model: Annotated[
        bool, Option(help="Fit EASE, which `recommend` and the latent metric need.")
    ] = True,
    l2: Annotated[
        float, Option("--l2", metavar="L", help="The strength of EASE's regularisation.")
    ] = 500,
    text_model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="A sentence-transformers or CLIP model for the text vectors. It needs the `text` "
            "extra. [default: TF-IDF with SVD]",
        ),
    ] = None,
    distances_gb: Annotated[
        float | None,
        Option(
            metavar="GB",
            help="The most disk to spend on stored distances, which make lists faster. "
            "[default: up to 5, for the metrics that are slow without them]",
        ),
    ] = None,
    noun: Annotated[
        str | None,
        Option(metavar="WORD", help="The English word for an item, such as film or book."),
    ] = None,
    credit: Annotated[
        str | None, Option(metavar="TEXT", help="Where the data is from, kept with the catalog.")
    ] = None,
) -> None:
    """Build a catalog from a published data set or your own tables.

    Nothing is dropped unless you set a filter.

    \b
      unalike prepare ml-latest-small --out movies.catalog
      unalike prepare --ratings ratings.csv --items items.xlsx --out my.catalog
    """
    options = dict(locals())
    import unalike

    for name, files in {"ratings": ratings, "items": items}.items():
        if files and len(files) > 1:
            raise UnalikeError(f"--{name} takes one file. Put the rows together first.")
        options[name] = files[0] if files else None
    options |= {"join": join or [], "vectors": _named_files(vectors or [])}
    marks = assignments("--separator", options.pop("separator"), "COLUMN=MARK, such as genres=/")
    options["separators"] = dict(marks)
    unalike.prepare(columns=column_roles(options.pop("column")), **options)
    info(out)


def info(catalog: Annotated[Path, Argument(metavar="CATALOG")]) -> None:
    """Show what a catalog holds, and which metrics it supports."""
    from rich.console import Console

    from unalike.catalog import Catalog
    from unalike.catalog.folder import POPULAR_DISTANCES
    from unalike.cli.output import make_table
    from unalike.cli.terminal import printable
    from unalike.diversity.registry import METRICS, supported_metrics
    from unalike.runtime.memory import readable_size

    opened = Catalog.load(catalog)
    for line in filter(None, [opened.info.credit, *map(with_flags, opened.info.report)]):
        print(printable(line))
    rows = []
    for name in dict.fromkeys([*METRICS, *supported_metrics(opened)]):
        arrays = opened.arrays_of(METRICS[name].features if name in METRICS else name)
        if not arrays:
            rows.append((name, "no", with_flags(f"needs {METRICS[name].needs}")))
            continue
        covered = int((arrays["rows"] >= 0).sum())
        detail = f"{covered:,} ({covered * 100 // len(opened)}%)"
        if "distances" in arrays and name != "binomial":
            detail += f", distances stored in {readable_size(arrays['distances'].nbytes)}"
        elif (popular := arrays.get(POPULAR_DISTANCES)) is not None:
            detail += f", distances of {len(popular):,} stored in {readable_size(popular.nbytes)}"
        rows.append((name, "yes", detail))
    print()
    headers = ["Metric", "Supported", f"{plural(opened.info.noun).title()} with data"]
    Console().print(make_table(headers, rows))
    size = readable_size(sum(file.stat().st_size for file in catalog.rglob("*")))
    items = counted(len(opened), opened.info.noun)
    users = counted(opened.info.n_users, "user")
    print(f"\n{catalog}: {items}, {users}, {size}.")


def _named_files(options: list[str]) -> dict[str, Path]:
    named = {}
    for option in options:
        match = None if Path(option).exists() else re.fullmatch(r"(\w+)=(.+)", option)
        name, file = match.groups() if match else ("text", option)
        if name in named:
            raise UnalikeError(f"--vectors gives {name!r} twice. Name each: --vectors NAME=FILE.")
        named[name] = Path(file)
    return named

"""Shows results: as a file, as CSV in a pipe, or as a table in a terminal."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from unalike.catalog import Catalog
from unalike.cli.terminal import printable
from unalike.errors import counted
from unalike.runtime.progress import notices
from unalike.tables import write_table
from unalike.tables.writing import flattened

DIVERSE_STYLE = "bold cyan"
_OWNERS = ("user_id", "query_id")
_SHOWN_LISTS = 5
_SHOWN_ROWS = 20
_SHOWN_COLUMNS = 3
_CELL_WIDTH = 20


def deliver(frame: pl.DataFrame, out: Path | None) -> bool:
    """Write to `out`, or as CSV to a pipe. Return False if the caller should show a table."""
    if out is not None:
        write_table(frame, out)
        users = f" for {counted(frame['user_id'].n_unique(), 'user')}" if "user_id" in frame else ""
        notices.info("Wrote %s%s to %s.", counted(len(frame), "row"), users, out)
    elif not sys.stdout.isatty():
        for part, rows in enumerate(frame.iter_slices(100_000) if len(frame) else [frame]):
            sys.stdout.buffer.write(flattened(rows).write_csv(include_header=part == 0).encode())
        sys.stdout.flush()
    return out is not None or not sys.stdout.isatty()


def make_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()
) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, title_justify="left")
    aligned = set(right)
    for place, header in enumerate(headers):
        table.add_column(Text(printable(header)), justify="right" if place in aligned else "left")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else Text(printable(cell)) for cell in row))
    return table


def item_cells(catalog: Catalog | None, lists: pl.DataFrame) -> list[tuple[Text, Text]]:
    """Return each row's title and genres. A diverse item is marked; an unknown one shows its id."""
    cells = []
    for item_id, diverse in lists.select("item_id", "diverse").rows():
        label, genres = str(item_id), []
        if catalog and (item := int(catalog.item_ids.find([item_id])[0])) >= 0:
            label, genres = catalog.titles.label(item), catalog.items["genres"][item]
        label = printable(label)
        title = Text(f"◆ {label}", DIVERSE_STYLE) if diverse else Text(f"  {label}")
        cells.append((title, Text(printable(", ".join(genres)), "dim")))
    return cells


def show_lists(lists: pl.DataFrame, catalog: Catalog | None) -> None:
    console = Console()
    ids = [name for name in _OWNERS if name in lists]
    owners = lists.select(ids).unique(maintain_order=True)
    for owner in owners.head(_SHOWN_LISTS).iter_slices(1):
        user, *query = owner.row(0)
        user_list = lists.join(owner, ids, "semi", maintain_order="left")
        titles, genres = zip(*item_cells(catalog, user_list), strict=True)
        scores = ["pinned" if score is None else f"{score:.4g}" for score in user_list["score"]]
        heading = "  For you" if user == "you" else f"  For user {user}"
        heading += "".join(f", query {each}" for each in query)
        columns: dict[str, Iterable[object]] = {"#": user_list["rank"], heading: titles}
        if catalog:
            columns |= {"Genres": genres, "Score": scores, "Id": user_list["item_id"]}
        else:
            own = (
                flattened(user_list.drop(ids)[:, 4 : 4 + _SHOWN_COLUMNS])
                .cast(pl.String)
                .fill_null("")
            )
            columns |= {column.name: map(_cut, column) for column in own} | {"Score": scores}
        right = [place for place, name in enumerate(columns) if name in ("#", "Score", "Id")]
        rows = zip(*columns.values(), strict=True)
        console.print("", make_table(list(columns), rows, right))
    if lists["diverse"].any():
        console.print(Text("\n◆ diverse: not among the k most relevant", "dim"))
    _say_more(console, len(owners), _SHOWN_LISTS, lists)


def _cut(text: str) -> str:
    return text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 1] + "…"


def show_measures(measures: pl.DataFrame) -> None:
    console = Console()
    shown = measures.head(_SHOWN_ROWS).rows()
    n_ids = 2 if "query_id" in measures else 1
    if len(measures) > 1 and "user_id" in measures:
        label = [Text(f"mean of {len(measures):,}", "bold"), ""][:n_ids]
        shown.append((*label, *measures[:, n_ids:].mean().row(0)))
    rows = [(*row[:n_ids], *map(figure, row[n_ids:])) for row in shown]
    console.print(make_table(measures.columns, rows, right=range(n_ids, measures.width)))
    _say_more(console, len(measures), _SHOWN_ROWS, measures)


def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _say_more(console: Console, count: int, shown: int, frame: pl.DataFrame) -> None:
    if count > shown:
        what = "lists" if "query_id" in frame else "users"
        console.print(
            Text(f"The first {shown} of {count:,} {what}. For all, use --out FILE.", "dim")
        )

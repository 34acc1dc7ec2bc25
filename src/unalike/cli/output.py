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
_SHOWN_LISTS = 5
_SHOWN_ROWS = 20
_SHOWN_COLUMNS = 3
_CELL_WIDTH = 20


def deliver(frame: pl.DataFrame, out: Path | None) -> bool:
    """Write to the file or the pipe. False means that a person is waiting for a table."""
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
    """Each row's title or else its id, marked if it is diverse, and its genres."""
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
    users = lists["user_id"].unique(maintain_order=True)
    for user in users.head(_SHOWN_LISTS):
        user_list = lists.filter(pl.col("user_id") == user)
        titles, genres = zip(*item_cells(catalog, user_list), strict=True)
        scores = ["pinned" if score is None else f"{score:.4g}" for score in user_list["score"]]
        heading = "  For you" if user == "you" else f"  For user {user}"
        columns: dict[str, Iterable[object]] = {"#": user_list["rank"], heading: titles}
        if catalog:
            columns |= {"Genres": genres, "Score": scores, "Id": user_list["item_id"]}
        else:
            own = flattened(user_list[:, 5 : 5 + _SHOWN_COLUMNS]).cast(pl.String).fill_null("")
            columns |= {column.name: map(_cut, column) for column in own} | {"Score": scores}
        right = [place for place, name in enumerate(columns) if name in ("#", "Score", "Id")]
        rows = zip(*columns.values(), strict=True)
        console.print("", make_table(list(columns), rows, right))
    if lists["diverse"].any():
        console.print(Text("\n◆ diverse: not among the k most relevant", "dim"))
    _say_more(console, len(users), _SHOWN_LISTS)


def _cut(text: str) -> str:
    return text if len(text) <= _CELL_WIDTH else text[: _CELL_WIDTH - 1] + "…"


def show_measures(measures: pl.DataFrame) -> None:
    console = Console()
    shown = measures.head(_SHOWN_ROWS).rows()
    if len(measures) > 1 and "user_id" in measures:
        means = measures.drop("user_id").mean().row(0)
        shown.append((Text(f"mean of {len(measures):,}", "bold"), *means))
    rows = [(user, *map(figure, values)) for user, *values in shown]
    console.print(make_table(measures.columns, rows, right=range(1, measures.width)))
    _say_more(console, len(measures), _SHOWN_ROWS)


def figure(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def _say_more(console: Console, users: int, shown: int) -> None:
    if users > shown:
        console.print(
            Text(f"The first {shown} of {users:,} users. For all, use --out FILE.", "dim")
        )

"""Writes a report as one HTML file, and its tables and figures as files for a paper."""

import html
import io
import re
import warnings
from base64 import b64encode
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import polars as pl

from unalike import __version__
from unalike.analysis.bootstrap import Estimate
from unalike.report import layout
from unalike.report.document import Document, Figure, Table
from unalike.report.overwriting import UNREAL_NOTE
from unalike.tables.spreadsheets import spreadsheet_csv

_STYLE: Any = {
    "font.size": 8.5,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": "#555",
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in a title does not start a formula.
    "svg.fonttype": "none",
    "svg.hashsalt": "unalike",
    "pdf.fonttype": 42,
}
_LATEX = {sign: rf"\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "\n": " ",
    "\r": " ",
    "<": "$<$",
    ">": "$>$",
    "−": "$-$",
    "±": r"$\pm$",
    "²": "$^2$",
    "χ": r"$\chi$",
    "ε": r"$\varepsilon$",
    "Δ": r"$\Delta$",
}
_drawing = Lock()  # matplotlib's settings are global.


def as_html(document: Document) -> str:
    rendered: dict[int, dict[str, Any]] = {}  # By the id of each table and figure.
    notes = layout.notes_by_table(document)
    for number, stem, table in document.numbered(Table):
        links = {name: b64encode(file).decode() for name, file in _files_of(table, stem).items()}
        rendered[id(table)] = {"number": number, "notes": notes[number], "links": links}
    for number, _, figure in document.numbered(Figure):
        rendered[id(figure)] = {"number": number, "svg": _inline_svg(figure)}
    page: str = _template().render(
        document=document,
        layout=layout,
        look_up=lambda block: rendered.get(id(block)),
        version=__version__,
    )
    return page


def _inline_svg(figure: Figure) -> str:
    after_tag_name = drawn(figure, "svg").decode().partition("<svg ")[2]
    return f'<svg role="img" aria-label="{html.escape(figure.caption)}" {after_tag_name}'


def _files_of(table: Table, stem: str) -> dict[str, bytes]:
    return {f"{stem}.csv": as_csv(table), f"{stem}.tex": as_latex(table).encode()}


def paper_files(document: Document) -> dict[str, bytes]:
    files = {f"{stem}.pdf": drawn(figure, "pdf") for _, stem, figure in document.numbered(Figure)}
    for _, stem, table in document.numbered(Table):
        files |= _files_of(table, stem)
    if document.banner:
        files[UNREAL_NOTE] = f"{document.banner}\n".encode()
    return files


def as_csv(table: Table) -> bytes:
    """Write numbers at full precision, shares as proportions, and intervals as two columns."""
    columns: dict[str, list[Any]] = {}
    for place, header in enumerate(table.columns):
        cells = [row[place] for row in table.rows]
        while header in columns:
            header += "_"
        if any(isinstance(cell, Estimate) for cell in cells):
            for part, suffix in {"value": "", "low": " low", "high": " high"}.items():
                columns[header + suffix] = [getattr(cell, part, None) for cell in cells]
        else:
            columns[header] = cells
    return b"".join(spreadsheet_csv([pl.DataFrame(columns, strict=False)]))


def as_latex(table: Table) -> str:
    """Write a `table*` environment, which needs the LaTeX package booktabs."""

    def text(value: str) -> str:
        return re.sub("(?s).", lambda sign: _LATEX.get(sign[0], sign[0]), value)

    header, *rows = (
        " & ".join(map(text, row)) + r" \\" for row in [table.columns, *table.written()]
    )
    alignment = "".join("r" if numeric else "l" for numeric in table.numeric())
    caption = text(" ".join([table.caption, *table.notes()]))
    opening = [r"\begin{table*}", r"\centering\small", rf"\caption{{{caption}}}"]
    body = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
    return "\n".join([*opening, *body, r"\bottomrule", r"\end{tabular}", r"\end{table*}", ""])


def drawn(figure: Figure, file_format: str) -> bytes:
    """Return the figure as a file. It has no date, so the same results give the same bytes."""
    import matplotlib
    import matplotlib.figure

    undated = ["CreationDate"] if file_format == "pdf" else ["Date", "Creator", "Format", "Type"]
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        if file_format == "svg":  # The browser supplies any glyphs that this font lacks.
            warnings.filterwarnings("ignore", "Glyph")
        canvas = matplotlib.figure.Figure(layout="constrained")
        figure.draw(canvas)
        file = io.BytesIO()
        canvas.savefig(file, format=file_format, metadata=dict.fromkeys(undated))
    return file.getvalue()


@cache
def _template() -> Any:
    from jinja2 import Environment

    source = Path(__file__).with_name("page.html").read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)

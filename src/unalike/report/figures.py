"""The kinds of chart. Each draws on an empty matplotlib figure, at the width of a printed page."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.ratings import Ratings
from unalike.report.wording import Share, written
from unalike.runtime.arrays import Array

Series = Mapping[str, Sequence[tuple[float, Estimate]]]

WIDTH = 7.0  # In inches.
# Okabe and Ito's colours. The markers keep series distinct when printed in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#999933")
_MARKERS = "osD^vPX"
_LEGEND_LETTERS = 110  # This many letters fit across a figure.
_KEY_LETTERS = 9  # A legend's key and its gaps are as wide as this many letters.


class Panel(NamedTuple):
    """One panel of a forest plot."""

    groups: Mapping[str, Mapping[str, Estimate]]  # By group, then by the row's name.
    chance: float | None = None  # Where to draw a dashed line.


def styles() -> Iterable[dict[str, Any]]:
    for colour, marker in zip(cycle(COLOURS), cycle(_MARKERS)):
        yield {"color": colour, "marker": marker, "markersize": 3.5, "linewidth": 1.1}


def wrapped(text: str, width: int = 28) -> str:
    return textwrap.fill(text, width, max_lines=3, placeholder="…")


def ends(estimates: Iterable[Estimate]) -> Array:
    """Return three rows: the values, lower ends and upper ends, with NaN where one is missing."""
    triples = [(estimate.value, estimate.low, estimate.high) for estimate in estimates]
    return np.array(triples, float).reshape(-1, 3).T


def panels(figure: Any, count: int, columns: int, height: float, extra: float = 0.3) -> list[Any]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure.set_size_inches(WIDTH, rows * height + extra)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def legend(figure: Any, handles: Mapping[str, Any], columns: int = 5) -> None:
    labels = [wrapped(label, 22) for label in handles]
    widths = [_KEY_LETTERS + max(map(len, label.split("\n"))) for label in labels]
    if sum(widths) > _LEGEND_LETTERS:
        columns = min(columns, _LEGEND_LETTERS // max(widths))
    figure.legend(list(handles.values()), labels, loc="outside lower center", ncols=columns)


def in_percent(axis: Any) -> None:
    """Label an axis of proportions as percentages."""
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):zg}%".replace("-", "−"))


def intervals(figure: Any, parts: Mapping[str, Panel]) -> None:
    """Draw a forest plot for each panel. The keys of `parts` label the x axes."""
    most_names = max(len(_names_in(part.groups)) for part in parts.values())
    most_groups = max(len(part.groups) for part in parts.values())
    height = 0.6 + most_names * (0.17 + 0.06 * most_groups)
    grid = panels(figure, len(parts), 2, height, extra=0.15 + 0.15 * most_groups)
    handles = {}
    for axes, (label, (groups, chance)) in zip(grid, parts.items(), strict=True):
        names = _names_in(groups)
        for place, (group, style) in enumerate(zip(groups, styles(), strict=False)):
            value, low, high = ends(groups[group].get(name, Estimate()) for name in names)
            y = np.arange(len(names)) + 0.7 * ((place + 0.5) / len(groups) - 0.5)
            axes.hlines(y, low, high, color=style["color"], linewidth=1.2)
            [handles[group]] = axes.plot(value, y, linestyle="", **style)
        if chance is not None:
            axes.axvline(chance, color="#777", linestyle="--", linewidth=0.8)
        axes.set_yticks(range(len(names)), list(map(wrapped, names)))
        axes.set(xlabel=label, ylim=(max(1, len(names)) - 0.5, -0.5))
        axes.grid(axis="x")
        if any(isinstance(each.value, Share) for own in groups.values() for each in own.values()):
            in_percent(axes.xaxis)
    if len(handles) > 1:
        legend(figure, handles, 3)


def _names_in(groups: Mapping[str, Mapping[str, object]]) -> list[str]:
    return list(dict.fromkeys(name for group in groups.values() for name in group))


def likert(figure: Any, questions: Mapping[str, Ratings]) -> None:
    """Draw diverging stacked bars for each question, with the middle of its scale at 0."""
    from matplotlib import colormaps

    names = [
        [wrapped(condition.name, 34) for condition in ratings.conditions]
        for ratings in questions.values()
    ]
    most_lines = max(name.count("\n") + 1 for own in names for name in own)
    height = 0.45 + (0.13 + 0.12 * most_lines) * max(map(len, names))
    one_scale = len({tuple(ratings.scale) for ratings in questions.values()}) == 1
    grid = panels(figure, len(questions), 1, height, 0.6)
    for axes, labels, (title, ratings) in zip(grid, names, questions.items(), strict=True):
        counts = np.array([condition.counts for condition in ratings.conditions])
        shares = 100 * counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
        size = counts.shape[1]
        centre = shares[:, : size // 2].sum(axis=1)
        if size % 2:  # The neutral answer straddles the centre.
            centre += shares[:, size // 2] / 2
        lefts = shares.cumsum(axis=1) - shares - centre[:, np.newaxis]
        handles = {}
        for level, label in enumerate(ratings.scale):
            tone = (level + 0.5) / size
            colour = "#d9d9d9" if tone == 0.5 else colormaps["RdBu"](tone)
            bars = axes.barh(
                range(len(shares)), shares[:, level], 0.75, lefts[:, level], color=colour
            )
            texts = [f"{share:.0f}" if share >= 6 else "" for share in shares[:, level]]
            ink = "white" if abs(tone - 0.5) > 0.3 else "black"
            axes.bar_label(bars, texts, label_type="center", color=ink, fontsize=7)
            handles[label if one_scale else str(level + 1)] = bars
        axes.set_yticks(range(len(shares)), labels)
        ticks = range(-100, 101, 50)
        axes.set_xticks(ticks, [f"{abs(tick)}%" for tick in ticks])
        axes.axvline(0, color="#555", linewidth=0.6, zorder=0)
        axes.invert_yaxis()
        scale = "" if one_scale else f" (1 = {ratings.scale[0]}, {size} = {ratings.scale[-1]})"
        axes.set_title(wrapped(title + scale, 105), loc="left", fontsize=8.5)
    legend(figure, handles, 7)


def curves(
    figure: Any,
    parts: Mapping[str, Series],
    x_label: str,
    evenly: bool = False,
    level: float | None = None,
) -> None:
    """Draw a panel for each title in `parts`, with a line and a band for each of its series.

    `evenly` spaces the x values equally, whatever their distances. With `level`, the y values are
    proportions, and a dashed line marks that level.
    """
    columns = 3 if len(parts) > 4 else min(len(parts), 2)
    grid = panels(figure, len(parts), columns, 2.9 - 0.4 * columns)
    handles = {}
    names = _names_in(parts)
    looks = dict(zip(names, styles(), strict=False))
    for axes, (title, series) in zip(grid, parts.items(), strict=True):
        ticks = sorted({x for points in series.values() for x, _ in points})
        for name, points in series.items():
            x = [ticks.index(at) if evenly else at for at, _ in points]
            value, low, high = ends(estimate for _, estimate in points)
            axes.fill_between(x, low, high, color=looks[name]["color"], alpha=0.15, linewidth=0)
            [handles[name]] = axes.plot(x, value, **looks[name])
        if evenly:
            labels = [f"{tick:g}".replace("0.", ".") for tick in ticks]
            axes.set_xticks(range(len(ticks)), labels, fontsize=8.5 - columns / 2 - (columns > 2))
        if level is not None:
            axes.axhline(level, color="#777", linestyle="--", linewidth=0.8)
            axes.set_ylim(0.45 if evenly else -0.03, 1.03)
            in_percent(axes.yaxis)
        axes.set(title=wrapped(title, 100 // columns), xlabel=x_label)
        axes.locator_params(axis="y", nbins=4)
        axes.grid(axis="y")
    legend(figure, handles, 3 if max(map(len, handles), default=0) > 14 else 5)


def heat_map(figure: Any, values: Mapping[str, Mapping[str, float | None]]) -> None:
    from matplotlib import colormaps

    names = list(values)
    matrix = np.array([list(row.values()) for row in values.values()], float)
    [axes] = panels(figure, 1, 1, 0.4 * len(names) + 0.5)
    mesh = axes.pcolormesh(matrix, cmap=colormaps["RdBu"], vmin=-1, vmax=1, edgecolor="white")
    for (row, column), r in np.ndenumerate(matrix):
        text = "–" if np.isnan(r) else written(float(r))
        ink = "white" if abs(r) > 0.6 else "black"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink)
    middles = np.arange(len(names)) + 0.5
    axes.set(xticks=middles, yticks=middles, xticklabels=names, yticklabels=names)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    figure.colorbar(mesh, label="Pearson's r", ticks=[-1, 0, 1]).solids.set_rasterized(False)

"""The README's picture: diversity gained against held-out nDCG lost, beside pyversity itself

Each curve is the mean over the three real sets and the four recommenders. In each of those, a
method runs at several settings around the one that loses 5%, and the curve joins the results.
"""

import os
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from benchmarks.frontier import PEERS, Cell, gain_by_scaling, search_to_the_loss
from benchmarks.recommenders import RECOMMENDERS, SETS
from benchmarks.timing import header, row
from unalike.evaluation.search import shifted

PICTURE = Path(__file__).parents[1] / "docs/frontier.svg"
LOSSES = np.arange(11) / 100
STEPS = (-2.5, -1.5, -0.75, 0, 0.5, 1, 2, 4)  # Away from the setting that loses 5%, in logits.
PANELS = {
    "binomial": "Genre coverage without repeats (binomial)",
    "genres": "Mean distance between genres (ILD)",
}


class Curve(NamedTuple):
    label: str
    method: str
    knob: str
    colour: str
    dashes: str


CURVES = [
    Curve("unalike, tuned alpha", "swap", "alpha", "#0b5cad", "-"),
    Curve("unalike, max_loss", "swap", "max_loss", "#0b5cad", "--"),
    Curve("pyversity msd", "msd", "alpha", "#c2571a", "-"),
    Curve("pyversity mmr", "mmr", "alpha", "#c2571a", "--"),
    Curve("pyversity dpp", "dpp", "alpha", "#c2571a", ":"),
]


@cache
def lists_along(cell, curve, metric, scaled):
    """The plain lists, and then those of each step."""
    middle, _ = search_to_the_loss(cell, curve.method, metric, curve.knob, scaled)
    along = [cell.plain]
    for step in STEPS:
        value = shifted(middle, step)
        if curve.method in PEERS:
            along.append(cell.pyversity_lists(curve.method, metric, value, scaled))
        else:
            along.append(cell.lists(method=curve.method, metric=metric, **{curve.knob: value}))
    return along


def gains_along(cell, curve, measured):
    """The gain at each of `LOSSES`. pyversity gets raw or scaled scores, whichever suits it."""
    metric = "genres" if curve.method in PEERS else measured
    by_scaling = gain_by_scaling(cell, curve.method, metric, measured, curve.knob)
    along = lists_along(cell, curve, metric, max(by_scaling, key=by_scaling.get))
    losses = np.maximum.accumulate([cell.loss(lists) for lists in along])
    gains = np.maximum.accumulate([cell.gain(lists, measured) for lists in along])
    return np.where(LOSSES > 0, np.interp(LOSSES, losses, gains), 0)


def draw(gains):
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (measured, title) in zip(figure.subplots(1, 2), PANELS.items(), strict=True):
        for curve in CURVES:
            line = gains[measured, curve]
            axes.plot(LOSSES, line, curve.dashes, color=curve.colour, label=curve.label)
        axes.set_title(title, fontsize="medium")
        axes.set(xlabel="Held-out nDCG@10 lost", ylabel="Diversity gained")
        axes.set(xlim=(0, LOSSES[-1]), ylim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    # The same figures then give the same file.
    with rc_context({"svg.hashsalt": "frontier"}):
        figure.savefig(PICTURE, metadata={"Date": None, "Creator": None})


def run():
    if not os.environ.get("UNALIKE_TEST_DATA"):
        print("UNALIKE_TEST_DATA is unset, and this part needs the real sets.")
        return
    cells = [Cell(name, model, 200, 10) for name, model in product(SETS, RECOMMENDERS)]
    header("gain in", "by", *(f"{loss:.0%}" for loss in LOSSES))
    gains = {}
    for measured, curve in product(PANELS, CURVES):
        mean = np.mean([gains_along(cell, curve, measured) for cell in cells], axis=0)
        gains[measured, curve] = mean
        row(measured, curve.label, *(f"{gain:.4f}" for gain in mean))
    draw(gains)

"""The flow diagram of participants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from unalike.report import figures
from unalike.report.document import Figure

_BOX = {"boxstyle": "round,pad=0.6", "edgecolor": "#555", "linewidth": 0.8}
_ARROW = {"arrowstyle": "-|>", "color": "#555", "linewidth": 0.8, "shrinkA": 0, "shrinkB": 1}
_GROUPS_IN_A_ROW = 4


@dataclass(frozen=True)
class Stage:
    label: str
    count: int
    lost: Mapping[str, int] = field(default_factory=dict)  # Lost before the next stage, by reason.


def flow_figure(caption: str, stages: Sequence[Stage], groups: Mapping[str, int]) -> Figure:
    return Figure("flow", caption, partial(_draw, stages=stages, groups=groups))


def _draw(figure: Any, stages: Sequence[Stage], groups: Mapping[str, int]) -> None:
    """Draw the stages from top to bottom, one unit of y apart, and the groups below them."""
    is_listed = len(groups) > _GROUPS_IN_A_ROW
    below = 0.8 + 0.15 * len(groups) if is_listed else 1.25 * bool(groups)
    depth = len(stages) - 0.7 + below
    [axes] = figures.panels(figure, 1, 1, 0.95 * (depth + 0.3), extra=0)
    axes.set(xlim=(0, 1), ylim=(depth, -0.3))
    axes.axis("off")

    def box(x: float, y: float, text: str, colour: str = "#eaf2f8", **look: str) -> Any:
        look = {"ha": "center", "va": "center"} | look
        return axes.text(x, y, text, bbox=_BOX | {"facecolor": colour}, **look)

    def arrow(start: tuple[float, float], target: Any, side: tuple[float, float]) -> None:
        """Draw an arrow to the point `side` of a box. Boxes are drawn over the arrows."""
        edge = {"xycoords": target, "textcoords": "data", "zorder": 1}
        patch = {"patchB": target.get_bbox_patch()}
        axes.annotate("", side, start, arrowprops=_ARROW | patch, **edge)

    for y, stage in enumerate(stages):
        shown = box(0.5, y, f"{stage.label}\nn = {stage.count:,}")
        if y:
            arrow((0.5, y - 1), shown, (0.5, 1))
        if stage.lost:
            text = "\n".join(f"{why.capitalize()}: {n:,}" for why, n in stage.lost.items())
            arrow((0.5, y + 0.5), box(0.66, y + 0.5, text, "#f6f6f6", ha="left"), (0, 0.5))
    texts = [f"{figures.wrapped(name, 22)}\nn = {count:,}" for name, count in groups.items()]
    if is_listed:
        texts = ["\n".join(f"{name[:90]}: n = {count:,}" for name, count in groups.items())]
    for place, text in enumerate(texts):
        spacing = min(0.3, 1 / len(texts))
        x = 0.5 + spacing * (place - (len(texts) - 1) / 2)
        arrow((0.5, len(stages) - 1), box(x, len(stages) - 0.3, text, va="top"), (0.5, 1))

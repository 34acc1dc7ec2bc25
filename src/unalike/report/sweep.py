"""The report of a sweep."""

import shlex
from functools import partial
from typing import Any

from unalike.evaluation.sweep import Sweep
from unalike.evaluation.trial import Setting
from unalike.report import figures
from unalike.report.document import Document, Figure, Row, Section, Table, written


def sweep_report(sweep: Sweep) -> Document:
    findings = []
    for name, best in sweep.best.items():
        lead = f"By “{name}”, within a {100 * sweep.max_loss:g}% loss of {sweep.accuracy}"
        if best is sweep.plain:
            findings.append(f"{lead}, no setting is more diverse than the plain lists.")
            continue
        loss = best.loss
        interval = "" if loss.low is None else f" (95% CI {loss.low:z.1%} to {loss.high:z.1%})"
        findings.append(
            f"{lead}, the most diverse setting is {best.method} by {best.metric} at alpha "
            f"{best.alpha:g}. It takes {name} from "
            f"{written(sweep.plain.diversity[name].value, 3)} to "
            f"{written(best.diversity[name].value, 3)}, for a loss of {loss.value:z.1%}{interval}. "
            f"Use: {_options(best, sweep)}"
        )
    held_out = sweep.plain.recall is not None
    findings.append(
        f"These are lists of {sweep.k} for {sweep.users:,} users. "
        + (
            "No held-out rating reached the catalog's model or its metrics."
            if held_out
            else (
                "With no test set, accuracy is only what the recommender's own scores promise: "
                "give --test to measure it."
            )
        )
    )

    def row(each: Setting) -> Row:
        named = ("plain", "") if each is sweep.plain else (each.method, each.metric)
        recall = [each.recall and each.recall.value] * held_out
        return (
            *named,
            each.alpha,
            each.accuracy,
            each.loss,
            *recall,
            *each.diversity.values(),
            *each.across_users.values(),
        )

    columns = [
        "Method",
        "Metric",
        "Alpha",
        sweep.accuracy,
        "Loss",
        *["Recall"] * held_out,
        *sweep.best,
        *sweep.plain.across_users,
    ]
    caption = (
        "Accuracy against diversity as alpha rises, with 95% intervals. The dashed line is the "
        "allowed loss, and the ring marks the most diverse setting above it."
    )
    note = (
        "The best is picked on the same users that it is measured on, which flatters it a little."
    )
    chosen: list[Row] = [
        (name, _options(best, sweep), best.diversity[name], best.loss)
        for name, best in sweep.best.items()
    ]
    blocks: list[Any] = [
        Table(
            "best",
            "The most diverse settings within the loss.",
            ["Measured by", "Options", "Diversity", "Loss"],
            chosen,
            note,
            3,
        ),
        Figure("frontier", caption, partial(_frontier, sweep=sweep)),
        Table(
            "settings",
            "Every setting.",
            columns,
            list(map(row, [sweep.plain, *sweep.settings])),
            "",
            3,
            folded=True,
        ),
    ]
    return Document(
        f"Accuracy and diversity: {sweep.catalog}", [Section("The frontier", blocks, findings)]
    )


def _options(setting: Setting, sweep: Sweep) -> str:
    words = ["-k", str(sweep.k), "--method", setting.method, "--metric", setting.metric]
    caps = {} if setting is sweep.plain else sweep.max_per
    words += [
        "--alpha",
        f"{setting.alpha:g}",
        *(f"--max-per={name}={n}" for name, n in caps.items()),
    ]
    return shlex.join(words)


def _frontier(figure: Any, sweep: Sweep) -> None:
    series: dict[str, list[Setting]] = {}
    for each in sweep.settings:
        series.setdefault(f"{each.method}, {each.metric}", []).append(each)
    handles = {}
    for axes, (name, best) in zip(
        figures.panels(figure, len(sweep.best), 2, 2.8, 0.5), sweep.best.items(), strict=True
    ):
        for (label, own), style in zip(series.items(), figures.styles(), strict=False):
            x, left, right = figures.ends(each.diversity[name] for each in own)
            y, low, high = figures.ends(each.accuracy for each in own)
            faint = {"color": style["color"], "alpha": 0.6, "linewidth": 0.8}
            axes.hlines(y, left, right, **faint)
            axes.vlines(x, low, high, **faint)
            [handles[label]] = axes.plot(x, y, **style)
        axes.axhline(
            (sweep.plain.accuracy.value or 0) * (1 - sweep.max_loss),
            color="#555",
            linestyle="--",
            linewidth=0.8,
        )
        axes.plot(
            *(figures.ends([own])[0] for own in (best.diversity[name], best.accuracy)),
            "ko",
            markersize=11,
            fillstyle="none",
        )
        axes.set(xlabel=f"Diversity by {name}", ylabel=sweep.accuracy)
        axes.grid()
    figures.legend(figure, handles, 4)

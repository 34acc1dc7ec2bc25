"""The report on a sweep: which setting to use, and the accuracy–diversity frontier."""

import shlex
from functools import partial
from typing import Any

import numpy as np

from unalike.errors import counted
from unalike.evaluation.sweep import Sweep, affordable, most_diverse
from unalike.evaluation.trial import Setting
from unalike.report import figures
from unalike.report.document import Block, Code, Document, Figure, Row, Section, Table
from unalike.report.wording import as_share, percent, written
from unalike.reranking.options import as_arguments, flag_of


def sweep_report(sweep: Sweep) -> Document:
    lead, *others = sweep.best
    findings = [
        _recommendation(sweep, lead),
        Code(command_line(sweep, sweep.recommended)),
        Code(python_call(sweep, sweep.recommended)),
        *_cautions(sweep),
        *(finding for name in others for finding in _alternative(sweep, name)),
        _basis(sweep),
    ]
    caption = (
        "Diversity against loss of accuracy, on the tuning users. The dashed line marks the "
        "allowed loss. The ring marks the most diverse setting whose loss is at least one standard "
        "error below that line, and its bar is the 95% confidence interval of the loss."
    )
    blocks: list[Block] = [
        Figure("frontier", caption, partial(_frontier, sweep=sweep)),
        _methods_table(sweep),
        _settings_table(sweep),
    ]
    sections = [Section("Warnings", list(sweep.warnings))] if sweep.warnings else []
    sections.append(Section("The frontier", blocks, findings))
    subject = sweep.catalog or sweep.candidates or "your candidates"
    return Document(f"Accuracy and diversity: {subject}", sections)


def command_line(sweep: Sweep, setting: Setting) -> str:
    if sweep.candidates is None:
        words = ["recommend", str(sweep.catalog)]
    else:
        words = ["diversify", sweep.candidates or "CANDIDATES"]
        words += ["--catalog", sweep.catalog] if sweep.catalog else []
    for role, header in sweep.columns.items():
        words += [flag_of("column"), f"{role}={header}"]
    words += [flag_of("decimal"), sweep.decimal] if sweep.decimal else []
    return shlex.join(["unalike", *words, *as_arguments(setting.options)])


def python_call(sweep: Sweep, setting: Setting) -> str:
    reading = {"columns": sweep.columns, "decimal": sweep.decimal}
    keywords = {name: value for name, value in reading.items() if value} | setting.options
    arguments = [repr(sweep.catalog)] if sweep.catalog else []
    arguments += [f"{name}={value!r}" for name, value in keywords.items()]
    if sweep.candidates is None:
        return f"unalike.recommend({', '.join(arguments)})"
    candidates = repr(sweep.candidates) if sweep.candidates else "candidates"
    return f"unalike.diversify({candidates}, {', '.join(arguments)})"


def _recommendation(sweep: Sweep, metric: str) -> str:
    allowed = f"a {100 * sweep.max_loss:g}% loss of {sweep.accuracy}"
    if sweep.recommended is sweep.plain:
        return f"Keep the plain lists: within {allowed}, no setting is more diverse by {metric}."
    if sweep.recommended is sweep.rules_alone:
        return f"Use the rules alone: within {allowed}, no setting is more diverse by {metric}."
    return (
        f"Use {_named(sweep.recommended)}, the most diverse setting by {metric} within {allowed}. "
        f"It {_effect(sweep, sweep.recommended, metric)}."
    )


def _cautions(sweep: Sweep) -> list[str]:
    cautions = []
    best = sweep.recommended
    if alone := sweep.rules_alone:
        cautions.append(
            f"The rules alone ({shlex.join(as_arguments(sweep.rules))}) cost "
            f"{percent(alone.loss)}. Every setting obeys the rules, so its loss includes that cost."
        )
    if (best.loss.value or 0) > sweep.max_loss >= best.choosing.cautious_loss:
        is_chance = (best.loss.low or 0) <= sweep.max_loss
        cautions.append(
            "The recommended setting exceeds the allowed loss on the test users. On the tuning "
            f"users, its loss was {percent(best.choosing.loss)}. "
            + ("Chance can explain that." if is_chance else "Sweep more users, or allow less loss.")
        )
    if best.method == "swap" and best.alpha:
        cautions.append(_alpha_caution(sweep))
    return cautions


def _alpha_caution(sweep: Sweep) -> str:
    caution = "This alpha depends on the scale of your scores, so sweep again if the scale changes."
    budgets = [
        each
        for each in affordable(sweep.settings, sweep.max_loss)
        if each.alpha is None and each.metric == sweep.recommended.metric
    ]
    if not budgets:
        return caution
    lead = next(iter(sweep.best))
    budget = most_diverse(budgets, lead)
    return (
        f"{caution} Alternatively, --max-loss {budget.options['max_loss']} works on any scale, and "
        f"takes {lead} to {written(budget.diversity[lead].value, 3)}."
    )


def _alternative(sweep: Sweep, metric: str) -> list[str]:
    best = sweep.best[metric]
    opening = f"If you measure diversity by {metric} instead,"
    if best is sweep.plain or best is sweep.rules_alone:
        return [f"{opening} no setting adds diversity within the allowed loss."]
    return [
        f"{opening} the best setting {_effect(sweep, best, metric)}. It has these options:",
        Code(shlex.join(as_arguments(best.options))),
    ]


def _basis(sweep: Sweep) -> str:
    said = [
        f"The sweep made lists of {counted(sweep.k, 'item')} for {counted(sweep.users, 'user')}."
    ]
    if sweep.reporting_users < sweep.users:
        said.append(
            f"Settings were chosen on {counted(sweep.choosing_users, 'tuning user')}, with a "
            "safety margin of one standard error. The figures above come from "
            f"{counted(sweep.reporting_users, 'separate test user')}."
        )
    if sweep.plain.recall is not None:
        said.append("The catalog's model and metrics were built without the held-out ratings.")
    else:
        said.append(
            "With no test set, accuracy is estimated from the recommender's own scores. Give "
            "--test to measure it on held-out ratings."
        )
    return " ".join(said)


def _effect(sweep: Sweep, setting: Setting, metric: str) -> str:
    before, after = (written(each.diversity[metric].value, 3) for each in (sweep.plain, setting))
    return f"takes {metric} from {before} to {after}, for a loss of {percent(setting.loss)}"


def _parameter(setting: Setting) -> str:
    return "max_loss" if setting.alpha is None else "alpha"


def _parameter_said(setting: Setting) -> str:
    return f"{_parameter(setting)} {setting.options[_parameter(setting)]}"


def _named(setting: Setting) -> str:
    return f"{setting.method} on {setting.metric} at {_parameter_said(setting)}"


def _series(sweep: Sweep) -> list[list[Setting]]:
    series: dict[tuple[str, ...], list[Setting]] = {}
    for each in sweep.settings:
        series.setdefault((each.method, each.metric, _parameter(each)), []).append(each)
    return list(series.values())


def _labelled(sweep: Sweep, settings: list[Setting]) -> list[tuple[Row, Setting]]:
    """Pair the plain lists, the rules alone and these settings with the cells that name them."""
    rows: list[tuple[Row, Setting]] = [(("plain", "", ""), sweep.plain)]
    if sweep.rules_alone:
        rows.append((("rules alone", "", ""), sweep.rules_alone))
    return rows + [((each.method, each.metric, _parameter_said(each)), each) for each in settings]


def _methods_table(sweep: Sweep) -> Table:
    lead = next(iter(sweep.best))
    leaders = []
    for series in _series(sweep):
        if within := affordable(series, sweep.max_loss):
            metric = series[0].metric
            leaders.append(most_diverse(within, metric if metric in sweep.best else lead))
    leaders.sort(key=lambda each: -(each.choosing.diversity[lead].value or 0))
    rows: list[Row] = [
        (*names, as_share(each.loss), *(mean.value for mean in each.diversity.values()))
        for names, each in _labelled(sweep, leaders)
    ]
    note = f"The rows are sorted by {lead} on the tuning users. The figures are the test users'."
    return Table(
        "best",
        f"Each method's most diverse setting within the allowed loss of {sweep.accuracy}. The last "
        "columns give the lists' diversity, and brackets hold 95% confidence intervals.",
        ["Method", "Metric", "Setting", "Loss", *sweep.best],
        rows,
        note if sweep.reporting_users < sweep.users else "",
        digits=3,
    )


def _settings_table(sweep: Sweep) -> Table:
    held_out = sweep.plain.recall is not None
    columns = [
        "Method",
        "Metric",
        "Setting",
        "Loss in tuning",
        "Loss",
        sweep.accuracy,
        *["Recall"] * held_out,
        *sweep.best,
        *sweep.plain.across_users,
    ]
    rows: list[Row] = [
        (
            *names,
            as_share(each.choosing.loss.value),
            as_share(each.loss),
            each.accuracy,
            *[each.recall and each.recall.value] * held_out,
            *each.diversity.values(),
            *each.across_users.values(),
        )
        for names, each in _labelled(sweep, sweep.settings)
    ]
    return Table("settings", "Every setting that was tried.", columns, rows, digits=3, folded=True)


def _frontier(figure: Any, sweep: Sweep) -> None:
    """Draw a panel for each metric, with a line for each method."""
    every_series = _series(sweep)
    looks = _looks(sweep)
    start = sweep.rules_alone or sweep.plain
    reach = max(2.5 * sweep.max_loss, 2 * start.choosing.cautious_loss, 0.02)
    handles = {}
    grid = figures.panels(figure, len(sweep.best), 2, 2.6, 0.6)
    for axes, (name, best) in zip(grid, sweep.best.items(), strict=True):
        for series in _aimed_at(name, every_series):
            shown = [each.choosing for each in (start, *series)]
            if beyond := [at for at, each in enumerate(shown) if (each.loss.value or 0) > reach]:
                shown = shown[: beyond[0] + 1]
            losses = figures.ends(each.loss for each in shown)[0]
            values = figures.ends(each.diversity[name] for each in shown)[0]
            if losses[-1] > reach > losses[0]:  # Clip at the edge, to keep the y axis tight.
                values[-1] = np.interp(reach, losses[-2:], values[-2:])
                losses[-1] = reach
            label = _label(series[0])
            [handles[label]] = axes.plot(
                losses, values, markevery=list(losses < reach), **looks[label]
            )
        loss, low, high = figures.ends([best.choosing.loss])
        value = figures.ends([best.choosing.diversity[name]])[0]
        axes.hlines(value, low, high, color="black", linewidth=0.8)
        axes.plot(loss, value, "ko", markersize=11, fillstyle="none")
        axes.axvline(sweep.max_loss, color="#555", linestyle="--", linewidth=0.8)
        axes.set(xlabel=f"Loss of {sweep.accuracy}", ylabel=f"Diversity by {name}")
        axes.set_xlim(-0.1 * reach, reach)
        figures.in_percent(axes.xaxis)
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
        axes.grid()
    figures.legend(figure, handles, 5)


def _looks(sweep: Sweep) -> dict[str, dict[str, Any]]:
    """Give each method a style. Lines are dotted once the colours run out."""
    labels = dict.fromkeys(map(_label, sweep.settings))
    return {
        label: style | {"markersize": 2.5, "linestyle": "-" if at < len(figures.COLOURS) else ":"}
        for at, (label, style) in enumerate(zip(labels, figures.styles(), strict=False))
    }


def _label(setting: Setting) -> str:
    return f"swap by {_parameter(setting)}" if setting.method == "swap" else setting.method


def _aimed_at(metric: str, every_series: list[list[Setting]]) -> list[list[Setting]]:
    """For each method, return the series that diversifies by the metric closest to this one."""
    aimed: dict[str, list[Setting]] = {}
    for series in sorted(every_series, key=lambda series: _closeness(series[0].metric, metric)):
        aimed[_label(series[0])] = series
    labels = dict.fromkeys(_label(series[0]) for series in every_series)
    return [aimed[label] for label in labels]


def _closeness(used: str, measured: str) -> int:
    return 2 * (used == measured) + ({used, measured} == {"genres", "binomial"})

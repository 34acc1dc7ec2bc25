"""The report of a sweep."""

import shlex
from functools import partial
from typing import Any

import numpy as np

from unalike.analysis.bootstrap import Estimate
from unalike.evaluation.sweep import Sweep, affordable, most_diverse
from unalike.evaluation.trial import Setting
from unalike.report import figures
from unalike.report.document import Code, Document, Figure, Row, Section, Table, written
from unalike.reranking.options import as_arguments, flag_of


def sweep_report(sweep: Sweep) -> Document:
    lead, *others = sweep.best
    findings = [
        _recommendation(sweep, lead),
        Code(command_line(sweep, sweep.recommended)),
        Code(python_call(sweep, sweep.recommended)),
        *_cautions(sweep),
        *(_alternative(sweep, name) for name in others),
        _basis(sweep),
    ]
    caption = (
        "Diversity against loss, for the users who chose. The dashed line is the allowed loss. The "
        "ring marks the most diverse setting that is a standard error within it, and its bar is "
        "the 95% interval of that loss."
    )
    blocks: list[Any] = [
        _methods_table(sweep),
        Figure("frontier", caption, partial(_frontier, sweep=sweep)),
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
            f"{_percent(alone.loss)}. Every setting keeps them, and its loss includes theirs."
        )
    if (best.loss.value or 0) > sweep.max_loss >= best.choosing.cautious_loss:
        is_chance = (best.loss.low or 0) <= sweep.max_loss
        cautions.append(
            f"Its loss is over the allowance here, and was {_percent(best.choosing.loss)} for the "
            "users who chose it. "
            + ("Chance can explain that." if is_chance else "Sweep more users, or allow less.")
        )
    if best.method == "swap" and best.alpha:
        cautions.append(_price_caution(sweep))
    return cautions


def _price_caution(sweep: Sweep) -> str:
    caution = "This alpha is a price in the units of your scores, so sweep again when they change."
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
        f"{caution} In its place, --max-loss {budget.options['max_loss']} holds in any units, and "
        f"takes {lead} to {written(budget.diversity[lead].value, 3)}."
    )


def _alternative(sweep: Sweep, metric: str) -> str:
    best = sweep.best[metric]
    lead = f"If you go by {metric} instead,"
    if best is sweep.plain or best is sweep.rules_alone:
        return f"{lead} no setting within the loss adds diversity."
    options = shlex.join(as_arguments(best.options))
    return f"{lead} the best setting {_effect(sweep, best, metric)}. Its options: {options}"


def _basis(sweep: Sweep) -> str:
    basis = f"These are lists of {sweep.k} for {sweep.users:,} users. "
    if sweep.reporting_users < sweep.users:
        basis += (
            f"Settings were chosen on {sweep.choosing_users:,} of them, with a margin of one "
            f"standard error, and these figures are from the other {sweep.reporting_users:,}. "
        )
    if sweep.plain.recall is not None:
        return basis + "No held-out rating reached the catalog's model or its metrics."
    return basis + (
        "With no test set, accuracy is only what the recommender's own scores promise: give --test "
        "to measure it."
    )


def _effect(sweep: Sweep, setting: Setting, metric: str) -> str:
    before, after = (written(each.diversity[metric].value, 3) for each in (sweep.plain, setting))
    return f"takes {metric} from {before} to {after}, for a loss of {_percent(setting.loss)}"


def _percent(loss: Estimate) -> str:
    interval = "" if loss.low is None else f" (95% CI {loss.low:z.1%} to {loss.high:z.1%})"
    return f"{loss.value:z.1%}{interval}".replace("-", "−")


def _knob(setting: Setting) -> str:
    return "max_loss" if setting.alpha is None else "alpha"


def _turned(setting: Setting) -> str:
    return f"{_knob(setting)} {setting.options[_knob(setting)]}"


def _named(setting: Setting) -> str:
    return f"{setting.method} on {setting.metric} at {_turned(setting)}"


def _series(sweep: Sweep) -> list[list[Setting]]:
    series: dict[tuple[str, ...], list[Setting]] = {}
    for each in sweep.settings:
        series.setdefault((each.method, each.metric, _knob(each)), []).append(each)
    return list(series.values())


def _labelled(sweep: Sweep, settings: list[Setting]) -> list[tuple[Row, Setting]]:
    """The plain lists, the rules alone and these settings, each with the cells that name it."""
    rows: list[tuple[Row, Setting]] = [(("plain", "", ""), sweep.plain)]
    if sweep.rules_alone:
        rows.append((("rules alone", "", ""), sweep.rules_alone))
    return rows + [((each.method, each.metric, _turned(each)), each) for each in settings]


def _methods_table(sweep: Sweep) -> Table:
    lead = next(iter(sweep.best))
    leaders = []
    for series in _series(sweep):
        if within := affordable(series, sweep.max_loss):
            metric = series[0].metric
            leaders.append(most_diverse(within, metric if metric in sweep.best else lead))
    leaders.sort(key=lambda each: -(each.choosing.diversity[lead].value or 0))
    rows: list[Row] = [
        (*names, each.loss, *(mean.value for mean in each.diversity.values()))
        for names, each in _labelled(sweep, leaders)
    ]
    note = f"In order of {lead} for the users who chose. The figures are those of the others."
    return Table(
        "best",
        "Each method's most diverse setting within the loss.",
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
        "Loss when choosing",
        "Loss",
        sweep.accuracy,
        *["Recall"] * held_out,
        *sweep.best,
        *sweep.plain.across_users,
    ]
    rows: list[Row] = [
        (
            *names,
            each.choosing.loss.value,
            each.loss,
            each.accuracy,
            *[each.recall and each.recall.value] * held_out,
            *each.diversity.values(),
            *each.across_users.values(),
        )
        for names, each in _labelled(sweep, sweep.settings)
    ]
    return Table("settings", "Every setting.", columns, rows, digits=3, folded=True)


def _frontier(figure: Any, sweep: Sweep) -> None:
    """A panel for each metric, with a line for each method."""
    from matplotlib.ticker import PercentFormatter

    every_series = _series(sweep)
    looks = _looks(sweep)
    start = sweep.rules_alone or sweep.plain
    reach = max(2.5 * sweep.max_loss, 2 * start.choosing.cautious_loss, 0.02)
    handles = {}
    grid = figures.panels(figure, len(sweep.best), 2, 3, 0.6)
    for axes, (name, best) in zip(grid, sweep.best.items(), strict=True):
        for series in _aimed_at(name, every_series):
            shown = [each.choosing for each in (start, *series)]
            if beyond := [at for at, each in enumerate(shown) if (each.loss.value or 0) > reach]:
                shown = shown[: beyond[0] + 1]
            losses = figures.ends(each.loss for each in shown)[0]
            values = figures.ends(each.diversity[name] for each in shown)[0]
            if losses[-1] > reach > losses[0]:  # End at the edge, so that the heights fit.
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
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
        axes.grid()
    figures.legend(figure, handles, 5)


def _looks(sweep: Sweep) -> dict[str, dict[str, Any]]:
    """Once the colours run out, the lines are dotted."""
    labels = dict.fromkeys(map(_label, sweep.settings))
    return {
        label: style | {"markersize": 2.5, "linestyle": "-" if at < len(figures.COLOURS) else ":"}
        for at, (label, style) in enumerate(zip(labels, figures.styles(), strict=False))
    }


def _label(setting: Setting) -> str:
    return f"swap by {_knob(setting)}" if setting.method == "swap" else setting.method


def _aimed_at(metric: str, every_series: list[list[Setting]]) -> list[list[Setting]]:
    """For each method and knob, the series whose metric is closest to this one."""
    aimed: dict[str, list[Setting]] = {}
    for series in sorted(every_series, key=lambda series: _closeness(series[0].metric, metric)):
        aimed[_label(series[0])] = series
    labels = dict.fromkeys(_label(series[0]) for series in every_series)
    return [aimed[label] for label in labels]


def _closeness(used: str, measured: str) -> int:
    return 2 * (used == measured) + ({used, measured} == {"genres", "binomial"})

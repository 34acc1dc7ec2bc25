"""The sections on choices, on strip positions, and on metrics against judgments."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.choices import Choices
from unalike.analysis.contrasts import LEVEL
from unalike.analysis.judgments import Agreements, MetricsCompared
from unalike.analysis.magnitude import Magnitude
from unalike.errors import counted
from unalike.report import figures
from unalike.report.document import (
    Figure,
    Row,
    Section,
    Table,
    as_p,
    by_group,
    last,
    listed,
    mapped,
    percent,
    written,
)
from unalike.report.significance import (
    OMNIBUS_COLUMNS,
    contrast_table,
    contrasts_said,
    omnibus_row,
    omnibus_said,
)
from unalike.study.step_analyses import ChoiceAnalysis

_HEADERS = {"absolute": "Absolute r", "relative": "Relative r", "concordance": "Concordance"}
_ALL = tuple(_HEADERS)
_READING = (
    "Concordance is the share of pairs that people ordered as the value does, a tie on either side "
    "counting half; Holm p tests it against 0.5. Strict is the paper's rule, where a tie "
    "counts nothing."
)
_ORDER = (
    " Relative r correlates differences, the later list less the earlier as displayed. The paper "
    "leaves that order open, so this is our reading."
)


def choices_section(name: str, groups: Mapping[str, Choices]) -> Section:
    overall, section = last(groups), Section("Choices")
    if overall.n:
        counts = listed(
            f"“{o.name}” {o.count:,}" for o in sorted(overall.options, key=lambda o: -o.count)
        )
        said = contrasts_said(overall.pairs, "was chosen more often than")
        section.findings.append(f"Times chosen: {counts}. {said} {omnibus_said(overall.omnibus)}")
    shares = mapped(groups, lambda own: {option.name: option.share for option in own.options})
    parts = {"Share of choices": (shares, 1 / len(overall.options))}
    section.blocks += [
        Figure(
            name,
            "Each option's share, with its 95% interval. The dashed line is chance.",
            partial(figures.intervals, parts=parts),
        ),
        by_group(
            f"{name} counts",
            "How often each was chosen.",
            ["Option", "Chosen", "Share"],
            groups,
            lambda own: ((o.name, o.count, o.share) for o in own.options),
        ),
        by_group(
            f"{name} test",
            "Whether all were chosen equally often.",
            OMNIBUS_COLUMNS,
            groups,
            lambda own: [omnibus_row(own.omnibus)],
            digits=3,
        ),
        contrast_table(
            f"{name} pairs", "Each pair of options.", mapped(groups, lambda own: {"": own.pairs})
        ),
    ]
    return section


def choice_step_section(step: str, groups: Mapping[str, ChoiceAnalysis]) -> Section:
    section = choices_section(step, mapped(groups, lambda each: each.choices))
    compared = mapped(groups, lambda each: each.against_metrics.metrics)
    caption = "Whether the chosen list has the higher value (Dokoupil et al., Table 1)."
    pairs = last(groups).relevance_pairs
    if all(pair.p_equivalent is not None and pair.p_equivalent < LEVEL for pair in pairs):
        relevance = f"The lists to choose from were equally relevant, within ±{pairs[0].margin:g}."
    else:
        relevance = (
            "The lists were not shown to be equally relevant. "
            f"{contrasts_said(pairs, 'was more relevant than')}"
        )
    section.findings += [*_best_said(last(compared), "people's choices"), relevance]
    section.blocks += [
        *_agreement_tables(
            f"{step} concordance",
            caption,
            "Value",
            mapped(compared, lambda own: [own]),
            ("concordance",),
        ),
        by_group(
            f"{step} relevance",
            "The lists' mean relevance (the paper's footnote 9).",
            ["Condition", "Relevance eCDF"],
            groups,
            lambda each: each.relevance.items(),
            digits=4,
        ),
        contrast_table(
            f"{step} relevance pairs",
            "Whether they were equally relevant.",
            mapped(groups, lambda each: {"": each.relevance_pairs}),
            digits=4,
            folded=True,
        ),
    ]
    return section


def magnitude_section(step: str, groups: Mapping[str, Magnitude]) -> Section:
    overall, section = last(groups), Section("Perceived magnitude")
    [every] = overall.overall.rows
    if every.concordance.value is not None:
        section.findings.append(
            f"People put the list with the higher alpha higher in {percent(every.concordance)} of "
            f"{counted(every.pairs, 'pair')}, where chance is 50%. Positions correlate "
            "with alpha at "
            f"r = {written(every.absolute.value)}, and their differences at r = "
            f"{written(every.relative.value)}."
        )
    for part in (
        overall.by_condition,
        overall.by_choice,
        overall.within_or_between,
        overall.by_page,
    ):
        if any(pair.higher for pair in part.concordance):
            section.findings.append(
                f"That share differs: {contrasts_said(part.concordance, 'is above')}"
            )

    def tables(
        name: str,
        caption: str,
        header: str,
        parts: Callable[[Magnitude], list[Agreements]],
        measures: tuple[str, ...],
    ) -> list[Table]:
        return _agreement_tables(f"{step} {name}", caption, header, mapped(groups, parts), measures)

    forest = {
        "Concordance, by metric": (_estimates(mapped(groups, lambda m: m.by_condition)), 0.5),
        "Concordance, by alpha cluster": (_estimates(mapped(groups, lambda m: m.by_cluster)), 0.5),
    }
    section.blocks += [
        Figure(
            f"{step} concordance",
            "How often people's order agrees with alpha's, with 95% intervals. The dashed "
            "line is chance.",
            partial(figures.intervals, parts=forest),
        ),
        *tables(
            "judgments",
            "Judgments against alpha (Dokoupil et al., Table 2).",
            "Lists",
            lambda m: [m.overall, m.by_condition, m.by_choice],
            _ALL,
        ),
        *tables(
            "clusters",
            "By clusters of alpha: low is below 0.2, and high from 0.85 (the paper's Table 3).",
            "Alphas",
            lambda m: [m.by_cluster, m.within_or_between],
            _ALL[2:],
        ),
        *tables(
            "pages",
            "Lists on one page, against lists on different pages.",
            "Shown",
            lambda m: [m.by_page],
            _ALL[1:],
        ),
    ]
    return section


def alpha_figure(step: str, label: str, magnitude: Magnitude) -> Figure:
    parts: dict[str, dict[str, list[tuple[float, Estimate]]]] = {}
    for point in magnitude.curves:
        for name, mean in point.means.items():
            parts.setdefault(name, {}).setdefault(point.condition, []).append((point.alpha, mean))
    caption = (
        f"{label}Each metric, and relevance, against alpha, with a line for each metric "
        "diversified "
        "by and its 95% interval (the paper's Figure 4)."
    )
    return Figure(
        f"{step} alpha", caption, partial(figures.curves, parts=parts, x_label="alpha", evenly=True)
    )


def metrics_section(name: str, groups: Mapping[str, MetricsCompared]) -> Section:
    overall, compared = last(groups), mapped(groups, lambda each: each.metrics)
    section = Section(
        "Metrics against judgments",
        findings=_best_said(overall.metrics, "people's judgments of pairs"),
    )
    forest = {
        _HEADERS[m]: (_estimates(compared, m), chance)
        for m, chance in [("relative", 0), ("concordance", 0.5)]
    }
    section.blocks += [
        Figure(
            f"{name} metrics",
            "Each value's agreement with people, with 95% intervals.",
            partial(figures.intervals, parts=forest),
        ),
        *_agreement_tables(
            f"{name} metrics",
            "Every value against the judgments (Dokoupil et al., Table 4).",
            "Value",
            mapped(compared, lambda own: [own]),
            _ALL,
        ),
    ]
    every, *by_count = overall.majority_vote
    if len(overall.metrics.rows) > 2 and every.concordance.value is not None:
        section.findings.append(
            f"Their majority vote gets {percent(every.concordance)}, and "
            f"{by_count[-1].concordance.value:.0%} where {by_count[-1].agreeing} agree."
        )

        def rows(own: MetricsCompared) -> Iterable[Row]:
            for vote in own.majority_vote:
                yield (
                    "any" if vote.agreeing is None else str(vote.agreeing),
                    vote.pairs,
                    vote.concordance,
                )

        caption = "The majority vote, by how many values take the winning side."
        section.blocks.append(
            by_group(f"{name} vote", caption, ["Agreeing", "Pairs", "Concordance"], groups, rows)
        )
    return section


def _best_said(compared: Agreements, what: str) -> list[str]:
    if (best := compared.best()) is None:
        return [f"No value can be set against {what}: nobody judged two lists that have one."]
    if best.p_adjusted is None or best.p_adjusted >= LEVEL or (best.concordance.value or 0) < 0.5:
        return [
            f"No value was shown to predict {what} better than chance. The highest is "
            f"“{best.name}”, at {percent(best.concordance)}."
        ]
    rivals = [
        f"“{pair.b if pair.a == best.name else pair.a}”"
        for pair in compared.concordance
        if best.name in (pair.a, pair.b) and pair.higher != best.name
    ]
    caveat = f" It was not shown to beat {listed(rivals)}." if rivals else ""
    return [f"“{best.name}” predicts {what} best, at {percent(best.concordance)}.{caveat}"]


def _estimates(
    groups: Mapping[str, Agreements], measure: str = "concordance"
) -> dict[str, dict[str, Estimate]]:
    return mapped(groups, lambda own: {row.name: getattr(row, measure) for row in own.rows})


def _agreement_tables(
    name: str,
    caption: str,
    header: str,
    groups: Mapping[str, list[Agreements]],
    measures: tuple[str, ...],
) -> list[Table]:
    same = any(row.same_items is not None for part in last(groups) for row in part.rows)

    def rows(parts: list[Agreements]) -> Iterable[Row]:
        for row in (row for part in parts for row in part.rows):
            estimates = (getattr(row, measure) for measure in measures)
            yield (
                row.name,
                row.pairs,
                *estimates,
                as_p(row.p_adjusted),
                row.strict,
                row.ties,
                *[row.same_items] * same,
            )

    columns = [
        header,
        "Pairs",
        *map(_HEADERS.__getitem__, measures),
        "Holm p",
        "Strict",
        "Ties",
        *["Same items"] * same,
    ]
    note = _READING + _ORDER * ("relative" in measures)
    contrasts = mapped(
        groups,
        lambda parts: {
            _HEADERS[m]: [pair for part in parts for pair in getattr(part, m)] for m in measures
        },
    )
    caption_of_pairs = "The comparisons among the rows of the table above."
    tables = [
        by_group(name, caption, columns, groups, rows, note=note),
        contrast_table(f"{name} pairs", caption_of_pairs, contrasts, folded=True),
    ]
    return [table for table in tables if table.rows]

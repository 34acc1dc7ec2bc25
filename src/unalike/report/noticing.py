"""The section on how much diversification participants notice."""

from collections.abc import Iterable, Mapping
from functools import partial

from unalike.analysis.noticing import NOT_FOLLOWED, Noticing
from unalike.report import figures
from unalike.report.document import Block, Figure, Row, Section, by_group, pooled
from unalike.report.wording import (
    Relevance,
    as_share,
    in_unit,
    percent,
    quoted,
    with_details,
    written,
)

_TITLE = "How much diversification is noticed"
_DIGITS = 3


def noticing_section(step: str, groups: Mapping[str, Mapping[str, Noticing]]) -> Section:
    overall = pooled(groups)
    if not overall:
        return Section(_TITLE)
    share = next(iter(overall.values())).share
    definition = (
        "The noticeable alpha is the smallest alpha at which a list looks more diverse than the "
        f"undiversified list in {100 * share:g}% of judgments."
    )
    details = list(filter(None, (_said(name, each) for name, each in overall.items())))
    blocks: list[Block] = []
    if series := {name: noticing.curve for name, noticing in overall.items() if noticing.curve}:
        caption = (
            "Sigmoid curves fitted to all pairs of lists, with 95% percentile intervals. The "
            f"dashed line marks {100 * share:g}%."
        )
        panels = {"Probability of looking more diverse than the undiversified list": series}
        draw = partial(figures.curves, parts=panels, x_label="alpha", evenly=True, level=share)
        blocks.append(Figure(f"{step} noticing", caption, draw))
    blocks.append(
        by_group(
            f"{step} noticing",
            "The noticeable alpha in each condition, and its cost in relevance.",
            ["Condition", "Probability at the highest alpha", "Noticeable alpha", "Relevance lost"],
            groups,
            _rows,
            note=f"{definition} It applies only to this study's number of candidates.",
            digits=_DIGITS,
        )
    )
    return Section(_TITLE, blocks, [with_details(definition, *details)] if details else [])


def _said(name: str, noticing: Noticing) -> str:
    alpha = noticing.alpha
    opening = f"For {quoted(name)},"
    if alpha.value is not None:
        high = "beyond the alphas shown" if alpha.high is None else written(alpha.high, _DIGITS)
        cost = noticing.relevance_cost or 0
        loss = f"{written(Relevance(cost))} of relevance eCDF" if cost > 0 else "no relevance"
        return (
            f"{opening} it is {written(alpha.value, _DIGITS)} (95% CI "
            f"{written(alpha.low, _DIGITS)} to {high}), which costs {loss}."
        )
    if noticing.curve:
        highest = percent(noticing.curve[-1][1].value)
        return f"{opening} no alpha in the study is noticeable: the highest reaches {highest}."
    if alpha.note == NOT_FOLLOWED:
        return (
            f"{opening} it is not estimated, because concordance with alpha is not significantly "
            "above chance."
        )
    return ""


def _rows(conditions: Mapping[str, Noticing]) -> Iterable[Row]:
    for name, noticing in conditions.items():
        highest = as_share(noticing.curve[-1][1]) if noticing.curve else None
        yield name, highest, noticing.alpha, in_unit(Relevance, noticing.relevance_cost)

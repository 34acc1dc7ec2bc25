"""Writes numbers and names, so that a figure has the same unit in sentences and in tables."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from unalike.analysis.bootstrap import Estimate


class P(float):
    """A p-value, written as in APA style: .032 or < .001."""


class Share(float):
    """A proportion, written as a percentage: 0.04 is 4.0%."""


class Points(float):
    """A difference between two proportions, written in percentage points: 0.04 is 4.0 pp."""


class Relevance(float):
    """A relevance eCDF. It has four decimals, because most lists are close to 1."""


class Count(int):
    """A count that is written with its share of a total: 12 (5.0%)."""

    share: Share | None = None

    @classmethod
    def of(cls, count: int, total: int) -> Self:
        made = cls(count)
        made.share = Share(count / total) if total else None
        return made


_PERCENT_UNITS = {Share: "%", Points: " pp"}


def in_unit(unit: type[float], number: Any) -> Any:
    """Mark a number, or an estimate and its interval, with a unit. None stays None."""
    if isinstance(number, Estimate):
        value, low, high = (in_unit(unit, each) for each in (number.value, number.low, number.high))
        return replace(number, value=value, low=low, high=high)
    return None if number is None else unit(number)


def as_p(value: float | None) -> Any:
    return in_unit(P, value)


def as_share(value: Estimate | float | None) -> Any:
    return in_unit(Share, value)


def written(cell: Any, digits: int = 2) -> str:
    """Write a table's cell. `digits` is the number of decimals of a number that has no unit."""
    match cell:
        case None:
            return "–"
        case Estimate(low=None):
            return written(cell.value, digits)
        case Estimate():
            low, high = (_without_unit(end, digits) for end in (cell.low, cell.high))
            return f"{written(cell.value, digits)} [{low}, {high}]"
        case P():
            return "< .001" if cell < 0.001 else f"{cell:.3f}".removeprefix("0")
        case float():
            return _without_unit(cell, digits) + _PERCENT_UNITS.get(type(cell), "")
        case Count(share=Share()):
            return f"{cell:,} ({written(cell.share)})"
        case int():
            return f"{cell:,}"
    return str(cell)


def _without_unit(number: float | None, digits: int) -> str:
    if number is None:
        return "–"
    if type(number) in _PERCENT_UNITS:
        number, digits = 100 * number, 1
    elif isinstance(number, Relevance):
        digits = 4
    return f"{number:z.{digits}f}".replace("-", "−")


def with_interval(estimate: Estimate) -> str:
    """Write an estimate for a sentence, such as "0.81 (95% CI 0.76 to 0.85)"."""
    if estimate.low is None:
        return written(estimate.value)
    interval = f"{written(estimate.low)} to {written(estimate.high)}"
    return f"{written(estimate.value)} (95% CI {interval})"


def percent(share: Estimate | float | None) -> str:
    """Write a proportion for a sentence, such as "4.0% (95% CI 3.1% to 4.9%)"."""
    marked = as_share(share)
    return with_interval(marked) if isinstance(marked, Estimate) else written(marked)


def p_said(p: float) -> str:
    return f"p {written(P(p))}" if p < 0.001 else f"p = {written(P(p))}"


def holm_said(p: float) -> str:
    return f"Holm-adjusted {p_said(p)}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def quoted(*names: str) -> str:
    """List names in quotation marks. A line break in a name becomes a space."""
    return listed(f"“{' '.join(name.split())}”" for name in names)


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, leave the other letters as they are."""
    return text[:1].upper() + text[1:]


def uncapitalized(text: str) -> str:
    return text[:1].lower() + text[1:]


def was(count: int) -> str:
    return "was" if count == 1 else "were"


def with_details(statement: str, *details: str) -> str:
    """Join a statement and its details, which a report shows as a list below the statement."""
    return "\n".join(filter(None, [statement, *details]))

"""Tables and sentences for significance and equivalence tests."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from unalike.analysis.contrasts import DIFFERENT, EQUIVALENT, INCONCLUSIVE, NO_PAPER_TEST, Contrast
from unalike.analysis.ranks import Omnibus
from unalike.errors import counted
from unalike.report.document import Row, Table, by_group
from unalike.report.wording import Points, as_p, in_unit, p_said, quoted, written

ABOVE = "was rated higher than"
OMNIBUS_COLUMNS = ["Test", "N", "χ²", "df", "p", "Effect size"]
_MOST_PAIRS_NAMED = 2
_UNADJUSTED_INTERVALS = (
    "The intervals are not adjusted for multiple comparisons, so one can exclude 0 although the "
    "adjusted test, which gives the verdict, is not significant."
)


def omnibus_row(test: Omnibus) -> Row:
    effect = test.note if test.effect is None else f"{test.effect_name} = {written(test.effect)}"
    return test.test, test.n, test.chi2, test.df, as_p(test.p), effect or ""


def omnibus_said(test: Omnibus) -> str:
    """Write a test's result for use in brackets, such as "Friedman χ²(2) = 7.60, p = .022"."""
    assert test.p is not None
    if test.test == "Wilcoxon":  # Its p may be exact, and would then not match a χ² beside it.
        return f"Wilcoxon signed-rank test, {p_said(test.p)}, N = {test.n:,}"
    name = "" if test.test.startswith("χ²") else f"{test.test} "
    effect = "" if test.effect is None else f", {test.effect_name} = {written(test.effect)}"
    return f"{name}χ²({test.df}) = {written(test.chi2)}, {p_said(test.p)}{effect}, N = {test.n:,}"


def contrasts_in(unit: type[float], pairs: Iterable[Contrast]) -> list[Contrast]:
    """Mark each difference and its equivalence margin with a unit."""
    return [
        replace(pair, difference=in_unit(unit, pair.difference), margin=unit(pair.margin))
        for pair in pairs
    ]


def margins_said(pairs: Iterable[Contrast]) -> str:
    return _either(map(_margin_said, pairs))


def _margin_said(pair: Contrast) -> str:
    return f"±{written(pair.margin)}" if isinstance(pair.margin, Points) else f"±{pair.margin:.2g}"


def _have_one_margin(pairs: Iterable[Contrast]) -> bool:
    return len(set(map(_margin_said, pairs))) == 1


def differences_said(pairs: Sequence[Contrast], above: str) -> list[str]:
    """Say which conditions are significantly `above` which others, the highest first."""
    lower: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.verdict == DIFFERENT and pair.higher:
            lower.setdefault(pair.higher, []).append(pair.b if pair.higher == pair.a else pair.a)
    higher: dict[tuple[str, ...], list[str]] = {}  # Those that beat the same conditions.
    for name in sorted(lower, key=lambda name: -len(lower[name])):
        higher.setdefault(tuple(lower[name]), []).append(name)
    return [
        f"{'Each of ' if len(names) > 1 else ''}{quoted(*names)} {above} {quoted(*others)}."
        for others, names in higher.items()
    ]


def contrasts_said(pairs: Sequence[Contrast], above: str) -> list[str]:
    """Say which pairs differ, which are equivalent, and which are inconclusive."""
    pairs = [pair for pair in pairs if pair.difference.value is not None]
    said = differences_said(pairs, above)
    if alike := [pair for pair in pairs if pair.verdict == EQUIVALENT]:
        said.append(f"Equivalence within {margins_said(alike)} holds for {_named(alike, pairs)}.")
    if undecided := [pair for pair in pairs if pair.verdict == INCONCLUSIVE]:
        said.append(
            f"Neither a difference nor equivalence is established for {_named(undecided, pairs)}."
        )
    return said


def _named(some: Sequence[Contrast], every: Sequence[Contrast]) -> str:
    if len(some) <= _MOST_PAIRS_NAMED:
        return " and for ".join(f"{quoted(pair.a)} versus {quoted(pair.b)}" for pair in some)
    if len(some) == len(every):
        return f"the {len(every)} pairs"
    return f"{len(some)} of the {counted(len(every), 'pair')}"


def pairs_said(pairs: Sequence[Contrast], some_differ: bool, above: str) -> list[str]:
    """Give the pairs' verdicts after an omnibus test, which is significant if `some_differ`."""
    if not pairs or not some_differ or any(pair.higher for pair in pairs):
        return contrasts_said(pairs, above)
    if all(pair.verdict == EQUIVALENT for pair in pairs):
        return [f"The differences are small: each lies within {margins_said(pairs)}."]
    return ["No single pair differs significantly."]


def contrast_table(
    name: str, caption: str, groups: Mapping[str, Mapping[str, Sequence[Contrast]]], **options: Any
) -> Table:
    """Tabulate pairwise comparisons, given by group and then by the measure that they compare."""
    families = [family for group in groups.values() for family in group.values()]
    every = [pair for family in families for pair in family]
    cells = _contrast_cells(every)
    names_measure = any(len(group) > 1 for group in groups.values())

    def rows(group: Mapping[str, Sequence[Contrast]]) -> Iterable[Row]:
        for measure, family in group.items():
            label = [measure] if names_measure else []
            for pair in family:
                yield [*label, *(cell(pair) for cell in cells.values())]

    columns = ["Measure", *cells] if names_measure else list(cells)
    return by_group(name, caption, columns, groups, rows, note=_contrast_note(every), **options)


def _contrast_cells(pairs: Sequence[Contrast]) -> dict[str, Callable[[Contrast], object]]:
    """Return how to fill each column, without the statistics that none of these pairs has."""
    cells: dict[str, Callable[[Contrast], object]] = {
        "Pair": lambda pair: f"{pair.a} − {pair.b}",
        "N": lambda pair: pair.n,
        "Difference": lambda pair: pair.difference,
        "Untied": lambda pair: pair.untied,
        "Z": lambda pair: pair.z,
        "Rank-biserial": lambda pair: pair.effect,
        "t": lambda pair: pair.t,
        "df": lambda pair: pair.df,
        "p": lambda pair: as_p(pair.p),
        "Holm p": lambda pair: as_p(pair.p_adjusted),
        "Original p": lambda pair: as_p(pair.paper_p),
        "Margin": lambda pair: pair.margin,
        "Equivalence p": lambda pair: as_p(pair.p_equivalent),
        "Verdict": lambda pair: pair.verdict,
    }
    for column in ("Untied", "Z", "Rank-biserial", "t", "df", "Original p"):
        if all(cells[column](pair) is None for pair in pairs):
            del cells[column]
    if _have_one_margin(pairs):  # The note gives it.
        del cells["Margin"]
    return cells


def _contrast_note(pairs: Sequence[Contrast]) -> str:
    notes = [f"Test: {_either(pair.test for pair in pairs)}."]
    if _have_one_margin(pairs):
        notes.append(f"Equivalence margin: {margins_said(pairs)}.")
    original = [
        pair.paper_test
        for pair in pairs
        if pair.paper_test != NO_PAPER_TEST and pair.paper_p is not None
    ]
    if original:
        notes.append(
            f"Original p is computed as in the papers cited in the notes ({_either(original)})."
        )
    if any(isinstance(pair.margin, Points) for pair in pairs):
        notes.append("The unit pp is percentage points.")
    if any(map(_only_interval_differs, pairs)):
        notes.append(_UNADJUSTED_INTERVALS)
    return "\n".join(notes)


def _only_interval_differs(pair: Contrast) -> bool:
    excludes_zero = (pair.difference.low or 0) * (pair.difference.high or 0) > 0
    return excludes_zero and pair.verdict != DIFFERENT


def _either(values: Iterable[str]) -> str:
    return " or ".join(dict.fromkeys(values))

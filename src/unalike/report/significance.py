"""Tables and sentences for tests of any kind."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from unalike.analysis.contrasts import DIFFERENT, EQUIVALENT, INCONCLUSIVE, Contrast
from unalike.analysis.ranks import Omnibus
from unalike.errors import counted
from unalike.report.document import Row, Table, as_p, by_group, listed, p_said, written

OMNIBUS_COLUMNS = ["Test", "N", "χ²", "df", "p", "Effect size"]


def omnibus_row(test: Omnibus) -> Row:
    effect = test.note if test.effect is None else f"{test.effect_name} = {written(test.effect)}"
    return test.test, test.n, test.chi2, test.df, as_p(test.p), effect


def omnibus_said(test: Omnibus) -> str:
    if test.p is None:
        return f"The {test.test} test cannot be computed. {test.note}"
    effect = "" if test.effect is None else f", {test.effect_name} = {written(test.effect)}"
    name = "" if test.test.startswith("χ²") else f"{test.test} "
    return f"{name}χ²({test.df}) = {test.chi2:.2f}, {p_said(test.p)}{effect}, N = {test.n:,}."


def contrasts_said(pairs: Sequence[Contrast], above: str) -> str:
    """Such as: a was `above` b and c. Then what is equivalent, and what is open."""
    lower: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.verdict == DIFFERENT and pair.higher:
            lower.setdefault(pair.higher, []).append(pair.b if pair.higher == pair.a else pair.a)
    ranked = sorted(lower, key=lambda name: -len(lower[name]))
    clauses = []
    for name in ranked:
        others = listed(f"“{other}”" for other in lower[name])
        clauses.append(f"“{name}” {above} {others}")
    said = ["; ".join(clauses) + "."] if clauses else []
    alike = [pair for pair in pairs if pair.verdict == EQUIVALENT]
    if alike:
        which = counted(len(alike), "pair")
        if len(alike) == 1:
            which = f"“{alike[0].a}” and “{alike[0].b}”"
        said.append(f"{which} are equivalent within ±{alike[0].margin:.2g}.")
    if undecided := sum(pair.verdict == INCONCLUSIVE for pair in pairs):
        which = "the pairs" if undecided == len(pairs) else counted(undecided, "other pair")
        said.append(f"The data shows neither a difference nor equivalence for {which}.")
    return " ".join(said)


def contrast_table(
    name: str, caption: str, groups: Mapping[str, Mapping[str, Sequence[Contrast]]], **options: Any
) -> Table:
    """Each group has one or more families of contrasts, by what they are about."""
    families = [family for group in groups.values() for family in group.values()]
    every = [pair for family in families for pair in family]
    labelled = any(len(group) > 1 for group in groups.values())
    ranked = any(pair.z is not None for pair in every)

    def rows(group: Mapping[str, Sequence[Contrast]]) -> Iterable[Row]:
        for about, family in group.items():
            for pair in family:
                row: list[object] = [about] if labelled else []
                row += [f"{pair.a} − {pair.b}", pair.n, pair.difference]
                if ranked:
                    row += [pair.z, pair.effect]
                row += map(as_p, (pair.p, pair.p_adjusted, pair.paper_p, pair.p_equivalent))
                yield [*row, pair.verdict]

    def named(values: Iterable[str]) -> str:
        return " or ".join(dict.fromkeys(values)) or "none"

    columns = ["On"] if labelled else []
    columns += ["Pair", "N", "Difference"]
    if ranked:
        columns += ["Z", "Rank-biserial"]
    columns += ["p", "Holm p", "Papers' p", "Equivalence p", "Verdict"]
    note = (
        f"Test: {named(pair.test for pair in every)}. The papers' procedure: "
        f"{named(pair.paper_test for pair in every)}. Margin of equivalence: "
        f"{named(f'±{pair.margin:.2g}' for pair in every)}."
    )
    return by_group(name, caption, columns, groups, rows, note=note, **options)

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
    said = [
        "; ".join(f"“{name}” {above} {listed(f'“{n}”' for n in lower[name])}" for name in ranked)
        + "."
    ]
    alike = [pair for pair in pairs if pair.verdict == EQUIVALENT]
    if alike:
        which = (
            listed(f"“{pair.a}” and “{pair.b}”" for pair in alike)
            if len(alike) == 1
            else counted(len(alike), "pair")
        )
        said.append(f"{which} are equivalent within ±{alike[0].margin:.2g}.")
    if undecided := sum(pair.verdict == INCONCLUSIVE for pair in pairs):
        which = "the pairs" if undecided == len(pairs) else counted(undecided, "other pair")
        said.append(f"The data shows neither a difference nor equivalence for {which}.")
    return " ".join(said if lower else said[1:])


def contrast_table(
    name: str, caption: str, groups: Mapping[str, Mapping[str, Sequence[Contrast]]], **options: Any
) -> Table:
    """Each group has one or more families of contrasts, by what they are about."""
    families = [family for own in groups.values() for family in own.values()]
    every = [pair for family in families for pair in family]
    labelled, ranked = (
        any(len(own) > 1 for own in groups.values()),
        any(p.z is not None for p in every),
    )

    def rows(own: Mapping[str, Sequence[Contrast]]) -> Iterable[Row]:
        for about, family in own.items():
            for pair in family:
                yield (
                    *[about] * labelled,
                    f"{pair.a} − {pair.b}",
                    pair.n,
                    pair.difference,
                    *[pair.z, pair.effect] * ranked,
                    *map(as_p, (pair.p, pair.p_adjusted, pair.paper_p, pair.p_equivalent)),
                    pair.verdict,
                )

    def named(values: Iterable[str]) -> str:
        return " or ".join(dict.fromkeys(values)) or "none"

    columns = [*["On"] * labelled, "Pair", "N", "Difference", *["Z", "Rank-biserial"] * ranked]
    columns += ["p", "Holm p", "Papers' p", "Equivalence p", "Verdict"]
    note = (
        f"Test: {named(pair.test for pair in every)}. The papers' procedure: "
        f"{named(pair.paper_test for pair in every)}. Margin of equivalence: "
        f"{named(f'±{pair.margin:.2g}' for pair in every)}."
    )
    return by_group(name, caption, columns, groups, rows, note=note, **options)

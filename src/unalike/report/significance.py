"""Tables and sentences for tests of any kind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from unalike.analysis.contrasts import DIFFERENT, EQUIVALENT, INCONCLUSIVE, NO_PAPER_TEST, Contrast
from unalike.analysis.ranks import Omnibus
from unalike.errors import counted
from unalike.report.document import Row, Section, Table, as_p, by_group, listed, p_said, written

ABOVE = "was rated higher than"
OMNIBUS_COLUMNS = ["Test", "N", "χ²", "df", "p", "Effect size"]


def omnibus_row(test: Omnibus) -> Row:
    effect = test.note if test.effect is None else f"{test.effect_name} = {written(test.effect)}"
    return test.test, test.n, test.chi2, test.df, as_p(test.p), effect


def omnibus_said(test: Omnibus) -> str:
    if test.p is None:
        return f"The {test.test} test cannot be computed. {test.note}"
    effect = "" if test.effect is None else f", {test.effect_name} = {written(test.effect)}"
    if test.test == "Wilcoxon":  # Its p may be exact, which a χ² beside it would seem to belie.
        return f"Wilcoxon's signed-rank test, {p_said(test.p)}, N = {test.n:,}."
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


def pairs_said(pairs: Sequence[Contrast], some_differ: bool, above: str) -> str:
    """The pairs' verdicts, worded to follow the test of all, which found that `some_differ`."""
    if not pairs or not some_differ or any(pair.higher for pair in pairs):
        return contrasts_said(pairs, above)
    if all(pair.verdict == EQUIVALENT for pair in pairs):
        return f"The differences are small: each lies within ±{pairs[0].margin:.2g}."
    return "The data does not show which pairs differ."


def _seems_to_differ(pair: Contrast) -> bool:
    return (
        pair.verdict != DIFFERENT and (pair.difference.low or 0) * (pair.difference.high or 0) > 0
    )


def contrast_table(
    name: str, caption: str, groups: Mapping[str, Mapping[str, Sequence[Contrast]]], **options: Any
) -> Table:
    """Each group has one or more families of contrasts, by what they are about."""
    families = [family for group in groups.values() for family in group.values()]
    every = [pair for family in families for pair in family]
    labelled = any(len(group) > 1 for group in groups.values())
    # Of these, a column that no pair has a value for is left out.
    optional: dict[str, Callable[[Contrast], object]] = {
        "Untied": lambda pair: pair.untied,
        "Z": lambda pair: pair.z,
        "Rank-biserial": lambda pair: pair.effect,
        "t": lambda pair: pair.t,
        "df": lambda pair: pair.df,
    }
    cells: dict[str, Callable[[Contrast], object]] = {
        "Pair": lambda pair: f"{pair.a} − {pair.b}",
        "N": lambda pair: pair.n,
        "Difference": lambda pair: pair.difference,
        **{
            name: cell for name, cell in optional.items() if any(cell(p) is not None for p in every)
        },
        "p": lambda pair: as_p(pair.p),
        "Holm p": lambda pair: as_p(pair.p_adjusted),
        "Papers' p": lambda pair: as_p(pair.paper_p),
        "Equivalence p": lambda pair: as_p(pair.p_equivalent),
        "Verdict": lambda pair: pair.verdict,
    }

    def rows(group: Mapping[str, Sequence[Contrast]]) -> Iterable[Row]:
        for about, family in group.items():
            for pair in family:
                yield [about] * labelled + [cell(pair) for cell in cells.values()]

    def named(values: Iterable[str]) -> str:
        return " or ".join(dict.fromkeys(values)) or "none"

    papers = f"The papers' procedure: {named(pair.paper_test for pair in every)}. "
    if {pair.paper_test for pair in every} == {NO_PAPER_TEST}:
        papers = ""
        del cells["Papers' p"]
    note = (
        f"Test: {named(pair.test for pair in every)}. {papers}Margin of equivalence: "
        f"{named(f'±{pair.margin:.2g}' for pair in every)}."
    )
    if any(_seems_to_differ(pair) for pair in every):
        note += (
            " An interval is for one pair alone, so it can exclude 0 where the corrected test, "
            "which gives the verdict, shows no difference."
        )
    columns = ["On"] * labelled + list(cells)
    return by_group(name, caption, columns, groups, rows, note=note, **options)


def method_section(resamples: int, seed: int) -> Section:
    """What holds for every analysis."""
    return Section(
        "Method",
        [
            f"Intervals are 95%. Other than a mixed model's, they come from {resamples:,} "
            f"resamples of whole participants (seed {seed}), since one person's answers are not "
            "independent. For claims about metrics, the lists that people share are also left out "
            "in turn, which adds their variance. Intervals and bootstrap tests use Student's t. "
            "Where few people's answers differ, an exact or permutation test is used, and an "
            "interval is widened so as not to claim what that test does not.",
            "A test between groups of people counts only if it also holds with errors that let the "
            "groups differ in spread: Welch's for a model, and Brunner and Munzel's for ranks.",
            "Two things are different if Holm's corrected p is below .05. Failing that, they are "
            "equivalent if two one-sided tests, corrected alike, put the difference within the "
            "stated margin. Otherwise the data is inconclusive, which does not mean that they are "
            "the same. Each family of comparisons is corrected by itself.",
            "Rank tests use mid-ranks and a correction for ties, drop zero differences, and print "
            "Z as negative, as SPSS does. The papers' own procedures stand beside ours, and no "
            "finding rests on them. Their Fisher's z and Fisher's exact test treat all pairs of "
            "lists as independent, and so can find differences that are not there.",
        ],
    )

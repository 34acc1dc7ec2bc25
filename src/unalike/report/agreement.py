"""Tables and sentences on how well lists' values agree with people's judgments."""

from collections.abc import Iterable, Mapping
from functools import partial

from unalike.analysis.bootstrap import TOO_FEW_LISTS, Estimate
from unalike.analysis.contrasts import Contrast
from unalike.analysis.judgments import Agreements, Ceiling, MetricsCompared
from unalike.analysis.learning import LISTS_TO_LEARN
from unalike.analysis.pairs import ListCount
from unalike.errors import counted
from unalike.report import figures
from unalike.report.document import (
    Document,
    Figure,
    Row,
    Section,
    Table,
    as_p,
    by_group,
    last,
    listed,
    mapped,
    p_said,
    percent,
)
from unalike.report.significance import contrast_table

_HEADERS = {"absolute": "Absolute r", "relative": "Relative r", "concordance": "Concordance"}
MEASURES = tuple(_HEADERS)
_CEILING = (
    "The ceiling is how often people agree with the majority of the others who judged the same two "
    "lists. It is too low where few did."
)
_NO_CEILING = "No pair of lists was judged by two people, so the ceiling is unknown."
_READING = (
    "Concordance is the share of pairs that people ordered as the value does, a tie on either side "
    "counting half. Holm p tests it against 0.5, and decides every claim; intervals are not "
    "corrected for their number. Strict is the paper's rule, where a tie counts nothing. Lists are "
    "distinct sets of items."
)
_ORDER = (
    " Relative r correlates differences, the later list less the earlier as displayed. The paper "
    "leaves that order open, so this is our reading."
)


def judgments_report(
    file: str, answer: str, compared: MetricsCompared, resamples: int, seed: int
) -> Document:
    method = (
        f"Intervals are 95%, from {resamples:,} resamples of whole participants (seed {seed}), and "
        "from leaving out in turn each list that several people judged. With few people, a "
        "concordance must also pass an exact sign-flip test. Two values differ if Holm's corrected "
        "p is below .05, and are equivalent if two one-sided tests put the difference within the "
        "stated margin. The paper's tests, which stand beside ours, take all pairs as independent."
    )
    sections = [metrics_section(answer, {"": compared}), Section("Method", [method])]
    return Document(f"Analysis of {file}", sections)


def metrics_section(name: str, groups: Mapping[str, MetricsCompared]) -> Section:
    overall = last(groups)
    compared = mapped(groups, lambda group: group.metrics)
    section = Section(
        "Metrics against judgments",
        findings=best_said(overall.metrics, "people's judgments of pairs"),
    )
    forest = {
        _HEADERS["relative"]: (estimates_of(compared, "relative"), 0),
        _HEADERS["concordance"]: (estimates_of(compared, "concordance"), 0.5),
    }
    section.blocks += [
        Figure(
            f"{name} metrics",
            "Each value's agreement with people, with 95% intervals.",
            partial(figures.intervals, parts=forest),
        ),
        *agreement_tables(
            f"{name} metrics",
            "Every value against the judgments (Dokoupil et al., Table 4).",
            "Value",
            mapped(compared, lambda group: [group]),
            MEASURES,
        ),
    ]
    every, *by_count = overall.majority_vote
    if len(overall.metrics.rows) > 2 and every.concordance.value is not None:
        section.findings.append(
            f"The majority vote of all these values gets {percent(every.concordance)}, and "
            f"{by_count[-1].concordance.value:.0%} where {by_count[-1].agreeing} agree."
        )

        def rows(group: MetricsCompared) -> Iterable[Row]:
            for vote in group.majority_vote:
                agreeing = "any" if vote.agreeing is None else str(vote.agreeing)
                yield agreeing, vote.pairs, vote.concordance

        caption = "The majority vote, by how many values take the winning side."
        section.blocks.append(
            by_group(f"{name} vote", caption, ["Agreeing", "Pairs", "Concordance"], groups, rows)
        )
    return section


def lists_said(lists: ListCount) -> str:
    said = counted(lists.distinct, "distinct list")
    if lists.effective < 0.5 * lists.distinct or lists.effective < LISTS_TO_LEARN <= lists.distinct:
        said += f" (as good as {lists.effective:,} that were judged equally often)"
    return said


def ceiling_said(ceiling: Ceiling, pairs: int) -> str:
    if ceiling.value is None:
        return _NO_CEILING
    said = f"the ceiling, people's agreement with the others' majority, is {ceiling.value:.0%}."
    if ceiling.pairs == pairs:
        return said.capitalize()
    return f"On the {ceiling.pairs:,} of {pairs:,} pairs that somebody else judged too, {said}"


def ceiling_note(is_known: bool) -> str:
    return _CEILING if is_known else _NO_CEILING


def best_said(compared: Agreements, what: str) -> list[str]:
    said = _best_said(compared, what)
    if against := [f"“{row.name}”" for row in compared.rows if row.is_below_chance]:
        said.append(f"{what.capitalize()} ran against {listed(against)} more often than by chance.")
    return said


def _best_said(compared: Agreements, what: str) -> list[str]:
    if (best := compared.best()) is None:
        return [f"No value can be set against {what}: nobody judged two lists that have one."]
    highest = f"The highest is “{best.name}”, at {best.concordance.value:.0%}"
    if best.p_adjusted is not None:
        highest += f" (Holm {p_said(best.p_adjusted)})"
    ceiling = ceiling_said(best.ceiling, best.pairs)
    if best.concordance.note == TOO_FEW_LISTS:
        return [
            f"People judged only {lists_said(best.lists)}: too few to show that any value predicts "
            f"{what} on other lists. {highest}, on these lists alone. {ceiling}"
        ]
    if not best.beats_chance:
        shown = [f"“{row.name}”" for row in compared.rows if row.beats_chance]
        which = f"Only {listed(shown)} could be" if shown else "No value was"
        return [
            f"{which} shown to predict {what} better than chance, once the tests are corrected for "
            f"their number. {highest}, on {lists_said(best.lists)}. {ceiling}"
        ]
    rivals = [
        f"“{pair.b if pair.a == best.name else pair.a}”"
        for pair in compared.concordance
        if best.name in (pair.a, pair.b) and pair.higher != best.name
    ]
    caveat = f" It was not shown to beat {listed(rivals)}." if rivals else ""
    return [
        f"“{best.name}” predicts {what} best, at {percent(best.concordance)} on "
        f"{lists_said(best.lists)}.{caveat} {ceiling}"
    ]


def estimates_of(
    groups: Mapping[str, Agreements], measure: str = "concordance"
) -> dict[str, dict[str, Estimate]]:
    return mapped(groups, lambda group: {row.name: getattr(row, measure) for row in group.rows})


def agreement_tables(
    name: str,
    caption: str,
    header: str,
    groups: Mapping[str, list[Agreements]],
    measures: tuple[str, ...],
) -> list[Table]:
    every = [row for parts in groups.values() for part in parts for row in part.rows]
    with_same_items = any(row.same_items for row in every)
    with_ceiling = any(row.ceiling.pairs for row in every)

    def rows(parts: list[Agreements]) -> Iterable[Row]:
        for row in (row for part in parts for row in part.rows):
            estimates = [getattr(row, measure) for measure in measures]
            counts = [row.lists.distinct, row.pairs, row.untied]
            shares = [row.ceiling.value] if with_ceiling else []
            shares += [row.strict, row.ties]
            cells = [row.name, *counts, *estimates, as_p(row.p_adjusted), *shares]
            yield [*cells, row.same_items] if with_same_items else cells

    def families(parts: list[Agreements]) -> dict[str, list[Contrast]]:
        return {
            _HEADERS[measure]: [pair for part in parts for pair in getattr(part, measure)]
            for measure in measures
        }

    measure_headers = [_HEADERS[measure] for measure in measures]
    columns = [header, "Lists", "Pairs", "Untied", *measure_headers, "Holm p"]
    if with_ceiling:
        columns.append("Ceiling")
    columns += ["Strict", "Ties"]
    if with_same_items:
        columns.append("Same items")
    note = f"{_READING} {ceiling_note(with_ceiling)}"
    if "relative" in measures:
        note += _ORDER
    contrasts = mapped(groups, families)
    caption_of_pairs = "The comparisons among the rows of the table above."
    tables = [
        by_group(name, caption, columns, groups, rows, note=note),
        contrast_table(f"{name} pairs", caption_of_pairs, contrasts, folded=True),
    ]
    return [table for table in tables if table.rows]

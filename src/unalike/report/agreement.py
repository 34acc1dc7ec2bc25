"""Tables and sentences on how well lists' metric values agree with participants' judgments."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from unalike.analysis.bootstrap import TOO_FEW_LISTS, Estimate
from unalike.analysis.contrasts import Contrast
from unalike.analysis.judgments import Agreement, Agreements, Ceiling, MetricsCompared
from unalike.analysis.learning import LISTS_TO_LEARN
from unalike.analysis.pairs import ListCount
from unalike.errors import counted
from unalike.report import figures
from unalike.report.document import (
    Block,
    Document,
    Figure,
    Row,
    Section,
    Table,
    by_group,
    mapped,
    pooled,
    without_empty_tables,
)
from unalike.report.significance import contrast_table, contrasts_in
from unalike.report.statistical_notes import SHARED_LISTS, notes_section
from unalike.report.wording import (
    Points,
    as_p,
    as_share,
    holm_said,
    percent,
    quoted,
    with_details,
)

_HEADERS = {"absolute": "Absolute r", "relative": "Relative r", "concordance": "Concordance"}
MEASURES = tuple(_HEADERS)
_IRRELEVANCE = "1-Rel."
_MEASURE_NOTES = {
    "absolute": (
        "Absolute r is Pearson's correlation between the judgments of single lists and the values "
        "of those lists, over all participants."
    ),
    "relative": (
        "Relative r correlates the differences within pairs of lists, each taken as the list shown "
        "later minus the list shown earlier. Dokoupil et al. do not state the order."
    ),
    "concordance": (
        "Concordance is the share of pairs of lists that participants put in the same order as "
        "their values do. A tie on either side counts as half, and as 0 under Strict, the rule of "
        "Dokoupil et al. Holm p tests concordance against chance (50%); the intervals are not "
        "adjusted. Lists counts distinct sets of items, and Untied the pairs without a tie."
    ),
}
_CEILING = (
    "The noise ceiling is how often a participant agrees with the majority of the others who "
    "judged the same two lists. It is an underestimate if there were few others."
)
_NO_CEILING = "No pair of lists was judged by two participants, so the noise ceiling is unknown."


def judgments_report(
    file: str, answer: str, compared: MetricsCompared, resamples: int, seed: int
) -> Document:
    sections = [
        metrics_section(answer, {"": compared}),
        notes_section(resamples, seed, SHARED_LISTS),
    ]
    return Document(f"Analysis of {file}", sections)


def metrics_section(name: str, groups: Mapping[str, MetricsCompared]) -> Section:
    overall = pooled(groups)
    compared = mapped(groups, lambda group: group.metrics)
    panels = {
        _HEADERS["relative"]: figures.Panel(estimates_of(compared, "relative"), 0),
        _HEADERS["concordance"]: figures.Panel(estimates_of(compared), 0.5),
    }
    figure = Figure(
        f"{name} metrics",
        "Each metric's agreement with the judgments, with 95% confidence intervals. The dashed "
        "lines mark chance.",
        partial(figures.intervals, parts=panels),
    )
    tables = agreement_tables(
        f"{name} metrics",
        "Each metric's agreement with the judgments (compare Dokoupil et al., Table 4).",
        "Metric",
        mapped(compared, lambda group: [group]),
        MEASURES,
    )
    findings = best_said(overall.metrics, "judgments")
    section = Section("Metrics and judgments", [figure, *tables], findings)
    every, *by_count = overall.majority_vote
    if len(overall.metrics.rows) > 2 and every.concordance.value is not None:
        most = by_count[-1]
        section.findings.append(
            f"A majority vote of the metrics has a concordance of {percent(every.concordance)}. "
            f"With {counted(most.agreeing or 0, 'metric')} in the majority, its concordance is "
            f"{percent(most.concordance.value)}."
        )
        section.blocks.append(_vote_table(name, groups))
    return section


def _vote_table(name: str, groups: Mapping[str, MetricsCompared]) -> Table:
    def rows(group: MetricsCompared) -> Iterable[Row]:
        for vote in group.majority_vote:
            agreeing = "any" if vote.agreeing is None else str(vote.agreeing)
            yield agreeing, vote.pairs, as_share(vote.concordance)

    caption = "Concordance of the metrics' majority vote, by the size of the majority."
    columns = ["Metrics in the majority", "Pairs", "Concordance"]
    return by_group(f"{name} vote", caption, columns, groups, rows)


def lists_said(lists: ListCount) -> str:
    said = counted(lists.distinct, "distinct list")
    if lists.effective < 0.5 * lists.distinct or lists.effective < LISTS_TO_LEARN <= lists.distinct:
        said += f" (effectively {lists.effective:,}, because some were judged more often)"
    return said


def ceiling_said(ceiling: Ceiling, pairs: int) -> str:
    if ceiling.value is None:
        return _NO_CEILING
    said = (
        f"Participants agree with the majority of the others in {percent(ceiling.value)} of pairs "
        "(the noise ceiling)"
    )
    if ceiling.pairs == pairs:
        return f"{said}."
    return f"{said}, based on the {ceiling.pairs:,} of {pairs:,} pairs that others also judged."


def ceiling_note(is_known: bool) -> str:
    return _CEILING if is_known else _NO_CEILING


def best_said(compared: Agreements, what: str) -> list[str]:
    """Say which metric best predicts `what`, such as "choices", and which predict the opposite."""
    best = compared.best()
    if best is None:
        return [f"No metric can be compared with the {what}: no judged pair of lists has values."]
    said = [with_details(*_claim(best, compared, what), ceiling_said(best.ceiling, best.pairs))]
    if against := [row.name for row in compared.rows if row.is_below_chance]:
        said.append(
            f"Concordance with the {what} is significantly below chance for {quoted(*against)}."
        )
    return said


def _claim(best: Agreement, compared: Agreements, what: str) -> list[str]:
    """Return the strongest statement that the tests support, then its details."""
    lists = lists_said(best.lists)
    p = "" if best.p_adjusted is None else f" ({holm_said(best.p_adjusted)})"
    highest = (
        f"On these lists, {quoted(best.name)} has the highest concordance, "
        f"{percent(best.concordance.value)}{p}."
    )
    if best.concordance.note == TOO_FEW_LISTS:
        return [
            f"Participants judged only {lists}, which is too few to test whether a metric predicts "
            f"{what} of other lists.",
            highest,
        ]
    if best.p_adjusted is None:
        return [f"No metric can be tested against chance. {best.concordance.note or ''}", highest]
    if not best.beats_chance:
        shown = [row.name for row in compared.rows if row.beats_chance]
        which = f"only {quoted(*shown)}" if shown else "no metric"
        return [
            f"On {lists}, {which} predicted the {what} significantly better than chance.",
            highest,
        ]
    rivals = [
        pair.b if pair.a == best.name else pair.a
        for pair in compared.concordance
        if best.name in (pair.a, pair.b) and pair.higher != best.name
    ]
    how_well = "best" if len(compared.rows) > 1 else "significantly better than chance"
    return [
        f"{quoted(best.name)} predicts the {what} {how_well}, with a concordance of "
        f"{percent(best.concordance)} on {lists}.",
        f"It is not significantly better than {quoted(*rivals)}." if rivals else "",
    ]


def estimates_of(
    groups: Mapping[str, Agreements], measure: str = "concordance"
) -> dict[str, dict[str, Estimate]]:
    return mapped(groups, lambda group: {row.name: _estimate(row, measure) for row in group.rows})


def _estimate(row: Agreement, measure: str) -> object:
    return as_share(row.concordance) if measure == "concordance" else getattr(row, measure)


def _contrasts(parts: list[Agreements], measure: str) -> list[Contrast]:
    pairs = [pair for part in parts for pair in getattr(part, measure)]
    return contrasts_in(Points, pairs) if measure == "concordance" else pairs


def agreement_tables(
    name: str,
    caption: str,
    header: str,
    groups: Mapping[str, list[Agreements]],
    measures: tuple[str, ...],
) -> list[Block]:
    """Return a table of these measures of agreement, and a folded one that compares its rows."""
    rows = mapped(groups, lambda parts: [row for part in parts for row in part.rows])
    every = [row for group in rows.values() for row in group]
    has_ceiling = any(row.ceiling.pairs for row in every)
    cells: dict[str, Callable[[Agreement], object]] = {
        header: lambda row: row.name,
        "Lists": lambda row: row.lists.distinct,
        "Pairs": lambda row: row.pairs,
        "Untied": lambda row: row.untied,
        **{_HEADERS[measure]: partial(_estimate, measure=measure) for measure in measures},
        "Holm p": lambda row: as_p(row.p_adjusted),
        "Noise ceiling": lambda row: as_share(row.ceiling.value),
        "Strict": lambda row: as_share(row.strict),
        "Ties": lambda row: as_share(row.ties),
        "Same items": lambda row: as_share(row.same_items),
    }
    if not has_ceiling:
        del cells["Noise ceiling"]
    if not any(row.same_items for row in every):
        del cells["Same items"]
    notes = [*(_MEASURE_NOTES[measure] for measure in measures), ceiling_note(has_ceiling)]
    if any(row.name == _IRRELEVANCE for row in every):
        notes.append(f"{_IRRELEVANCE} is one minus the list's mean relevance eCDF.")
    table = by_group(
        name,
        caption,
        list(cells),
        rows,
        lambda group: ([cell(row) for cell in cells.values()] for row in group),
        note="\n".join(notes),
    )
    comparisons = contrast_table(
        f"{name} pairs",
        "Pairwise comparisons of the rows of the previous table.",
        mapped(
            groups, lambda parts: {_HEADERS[each]: _contrasts(parts, each) for each in measures}
        ),
        folded=True,
    )
    return without_empty_tables([table, comparisons])

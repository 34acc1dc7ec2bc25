"""The section on which list participants chose."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from unalike.analysis.choices import Choices, Option
from unalike.analysis.contrasts import DIFFERENT, EQUIVALENT, Contrast
from unalike.errors import counted
from unalike.report import figures
from unalike.report.agreement import agreement_tables, best_said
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
from unalike.report.significance import (
    OMNIBUS_COLUMNS,
    contrast_table,
    contrasts_in,
    contrasts_said,
    margins_said,
    omnibus_row,
)
from unalike.report.statistical_notes import notes_section
from unalike.report.wording import (
    Points,
    Relevance,
    as_share,
    in_unit,
    listed,
    quoted,
    with_details,
)

if TYPE_CHECKING:  # Choices collected elsewhere must work without the `app` extra.
    from unalike.study.results.step_analyses import ChoiceAnalysis

_NO_RELEVANCE = (
    "Relevance is not compared, because no single recommender scored all of these lists."
)


def choices_report(file: str, name: str, choices: Choices, resamples: int, seed: int) -> Document:
    sections = [choices_section(name, {"": choices}), notes_section(resamples, seed)]
    return Document(f"Analysis of {file}", sections)


def choices_section(name: str, groups: Mapping[str, Choices]) -> Section:
    overall = pooled(groups)
    blocks: list[Block] = [
        _shares_figure(name, groups),
        _counts_table(name, groups),
        by_group(
            f"{name} test",
            "The original test of whether all options were chosen equally often.",
            OMNIBUS_COLUMNS,
            groups,
            lambda group: [omnibus_row(group.omnibus)],
            note="The findings use the pairwise comparisons, not this test.",
        ),
        contrast_table(
            f"{name} pairs",
            "Pairwise comparisons of the options' shares, among the participants who were offered "
            "both. For a binomial test, N counts those who chose one of the two.",
            mapped(groups, lambda group: {"": contrasts_in(Points, group.pairs)}),
        ),
        _ties_table(name, groups),
    ]
    findings = [_choices_said(overall)] if overall.n else []
    return Section("Choices", without_empty_tables(blocks), findings)


def _choices_said(choices: Choices) -> str:
    same_offers = all(option.offered == choices.n for option in choices.options)

    def times(option: Option) -> str:
        offered = "" if same_offers else f" (offered to {option.offered:,})"
        return f"{quoted(option.name)} {counted(option.count, 'time')}{offered}"

    by_count = sorted(choices.options, key=lambda option: -option.count)
    return with_details(
        f"Participants chose {listed(times(option) for option in by_count if option.offered)}.",
        *contrasts_said(contrasts_in(Points, choices.pairs), "was chosen more often than"),
        _ties_said(choices),
    )


def _ties_said(choices: Choices) -> str:
    if not choices.ties:
        return ""
    offered = counted(sum(tie.offered for tie in choices.ties), "time")
    said = f"Lists on one page held the same items {offered}."
    chosen = [
        f"{counted(tie.chosen, 'choice')} between {quoted(*tie.names)}"
        for tie in choices.ties
        if tie.chosen
    ]
    if not chosen:
        return f"{said} Nobody chose one of those lists."
    return f"{said} Choices of those lists are counted separately and shared: {'; '.join(chosen)}."


def _shares_figure(name: str, groups: Mapping[str, Choices]) -> Figure:
    shares = mapped(
        groups, lambda group: {each.name: as_share(each.share) for each in group.options}
    )
    options = [option for group in groups.values() for option in group.options]
    chances = {round(option.chance, 9) for option in options if option.chance}
    chance = chances.pop() if len(chances) == 1 else None
    caption = (
        "Each option's share of the choices of those who were offered it, with 95% confidence "
        "intervals."
    )
    if chance:
        caption += " The dashed line marks chance."
    panels = {"Share of choices": figures.Panel(shares, chance)}
    return Figure(name, caption, partial(figures.intervals, parts=panels))


def _counts_table(name: str, groups: Mapping[str, Choices]) -> Table:
    has_ties = bool(pooled(groups).ties)

    def rows(group: Choices) -> Iterable[Row]:
        for each in group.options:
            counts = [each.count, each.tied] if has_ties else [each.count]
            yield each.name, each.offered, *counts, as_share(each.share), as_share(each.chance)

    counts = ["Chosen", "Chosen in a tie"] if has_ties else ["Chosen"]
    columns = ["Option", "Offered to", *counts, "Share", "Share by chance"]
    return by_group(f"{name} counts", "How often each option was chosen.", columns, groups, rows)


def _ties_table(name: str, groups: Mapping[str, Choices]) -> Table:
    return by_group(
        f"{name} ties",
        "Ties: conditions whose lists held the same items.",
        ["Conditions", "Pages", "Chosen"],
        groups,
        lambda group: ((listed(tie.names), tie.offered, tie.chosen) for tie in group.ties),
        note="Tied options share their choices equally. The test of all options excludes pages "
        "with a tie. A pairwise test excludes the pages on which only one of the pair was tied.",
    )


def choice_step_section(step: str, groups: Mapping[str, ChoiceAnalysis]) -> Section:
    """Add to a study's choices what is known about the lists: their metrics and relevance."""
    section = choices_section(step, mapped(groups, lambda group: group.choices))
    compared = mapped(groups, lambda group: group.against_metrics.metrics)
    section.findings += best_said(pooled(compared), "choices")
    section.blocks += agreement_tables(
        f"{step} concordance",
        "How often the chosen list has the higher value of each metric (compare Dokoupil et al., "
        "Table 1).",
        "Metric",
        mapped(compared, lambda group: [group]),
        ("concordance",),
    )
    if pairs := pooled(groups).relevance_pairs:
        section.findings.append(_relevance_said(pairs))
    section.blocks += _relevance_blocks(step, groups)
    return section


def _relevance_blocks(step: str, groups: Mapping[str, ChoiceAnalysis]) -> list[Block]:
    if all(mean.value is None for mean in pooled(groups).relevance.values()):
        return [_NO_RELEVANCE]
    means = by_group(
        f"{step} relevance",
        "The mean relevance of the lists in each condition.",
        ["Condition", "Relevance eCDF"],
        groups,
        lambda group: ((name, in_unit(Relevance, mean)) for name, mean in group.relevance.items()),
        note="An item's relevance eCDF is the percentile of its score in the catalog, from 0 to 1.",
    )
    pairs = contrast_table(
        f"{step} relevance pairs",
        "Pairwise comparisons of the conditions' relevance.",
        mapped(groups, lambda group: {"": contrasts_in(Relevance, group.relevance_pairs)}),
        folded=True,
    )
    return without_empty_tables([means, pairs])


def _relevance_said(pairs: list[Contrast]) -> str:
    verdicts = {pair.verdict for pair in pairs}
    if verdicts == {EQUIVALENT}:
        return f"The lists on offer were equally relevant, within {margins_said(pairs)}."
    statement = "The lists on offer were not shown to be equally relevant."
    if DIFFERENT in verdicts:
        statement = "The lists on offer differed in relevance."
    return with_details(statement, *contrasts_said(pairs, "was more relevant than"))

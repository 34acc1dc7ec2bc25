"""The sections on a study's ratings and rounds. Each claim has one test behind it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.contrasts import LEVEL, holm
from unalike.analysis.mixed_model import MixedModel
from unalike.analysis.ratings import Ratings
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
from unalike.report.mixed_model import model_said, model_tables
from unalike.report.ratings import ratings_section
from unalike.report.significance import (
    ABOVE,
    OMNIBUS_COLUMNS,
    contrast_table,
    contrasts_said,
    omnibus_row,
)
from unalike.report.tallies import tally_table
from unalike.study.results.analyses import OVERALL
from unalike.study.results.outcome_models import OutcomeModel
from unalike.study.results.step_analyses import RatingAnalysis, RoundsAnalysis
from unalike.study.steps.rounds import OBJECTIVES

_NO_FINDING = "No finding rests on this table, as the mixed model allows for more of the design."
_SCORE_ITEMS = (
    "The single items of the scores follow, as they were answered. No finding rests on them."
)


class _Outcome(NamedTuple):
    ratings: Ratings
    fitted: OutcomeModel


Outcomes = Mapping[str, Mapping[str, _Outcome]]  # By group and name.


def rated_section(step: str, groups: Mapping[str, RatingAnalysis]) -> Section:
    overall = last(groups)
    section = _outcomes_section(step, _outcomes(groups, of_items=False), overall.wording, ABOVE)
    section.blocks += _item_blocks(step, groups)
    if overall.averaged:
        section.blocks.insert(
            0, "People rated several lists of one condition. Rank tests take each person's mean."
        )
    if overall.hypotheses:
        section.findings += [f"{h.name} is {h.verdict}: “{h.claim}.”" for h in overall.hypotheses]
        section.blocks.append(_hypotheses(overall))
    tallies = mapped(groups, lambda each: each.tallies)
    if any(tallies.values()):
        section.blocks.append(tally_table(f"{step} counts", "Answers on no scale.", tallies))
    return section


def _outcomes(groups: Mapping[str, RatingAnalysis], of_items: bool) -> Outcomes:
    return {
        label: {
            name: _Outcome(ratings, each.models[name])
            for name, ratings in each.questions.items()
            if (name in each.score_items) == of_items
        }
        for label, each in groups.items()
    }


def _item_blocks(step: str, groups: Mapping[str, RatingAnalysis]) -> list[str | Table | Figure]:
    """A score speaks for its items. A finding for each would make a false one likelier."""
    items = _outcomes(groups, of_items=True)
    blocks = _outcomes_section(f"{step} items", items, last(groups).wording, ABOVE).blocks
    folded = [replace(each, folded=True) if isinstance(each, Table) else each for each in blocks]
    return [_SCORE_ITEMS, *folded] if blocks else []


def picks_section(step: str, groups: Mapping[str, RoundsAnalysis]) -> Section:
    picks = mapped(
        groups, lambda each: {"picks in a round": _Outcome(each.picks, each.picks_model)}
    )
    section = _outcomes_section(f"{step} picks", picks, {}, "drew more picks than")
    section.title = "Recommendation rounds"

    def rows(analysis: RoundsAnalysis) -> Iterable[Row]:
        return ((use.condition, use.moved, *use.last.values()) for use in analysis.sliders)

    for use in last(groups).sliders:
        if use.moved.value is not None:
            weights = ", ".join(f"{name} {written(mean.value)}" for name, mean in use.last.items())
            section.findings.append(
                f"In “{use.condition}”, {percent(use.moved)} of people moved a slider. They left "
                f"them at {weights} on average."
            )
    if any(each.sliders for each in groups.values()):
        columns = ["Condition", "Share who moved one", *(f"Last {name}" for name in OBJECTIVES)]
        section.blocks.append(
            by_group(f"{step} sliders", "The use of the sliders.", columns, groups, rows)
        )
    return _joined(section, rated_section(step, mapped(groups, lambda each: each.questionnaire)))


def _joined(section: Section, more: Section) -> Section:
    section.blocks += more.blocks
    section.findings += more.findings
    section.leading += more.leading
    return section


def _outcomes_section(
    name: str, groups: Outcomes, wording: Mapping[str, str], above: str
) -> Section:
    """An outcome is judged on the pooled answers, or in each group where it cannot be pooled."""
    overall = last(groups)
    judged = dict(overall)
    for label, outcomes in groups.items():
        judged |= {f"{key} ({label})": each for key, each in outcomes.items() if key not in overall}
    modelled = {key: each.fitted.model for key, each in judged.items() if each.fitted.decides}
    section = Section("Ratings")
    if not judged:
        return section

    ratings = {label: {key: o.ratings for key, o in each.items()} for label, each in groups.items()}
    section.blocks = ratings_section(name, ratings, wording, above).blocks
    leading = _with_clear_interactions(modelled)
    for key, outcome in judged.items():
        if key in modelled:
            finding = f"{key[:1].upper()}{key[1:]}. {model_said(modelled[key], above)}"
            finding += _of_these_lists(outcome, above)
            (section.leading if key in leading else section.findings).append(finding)
        else:
            alone = ratings_section(name, {"": {key: outcome.ratings}}, above=above)
            section.findings += alone.findings
    if not modelled:
        return section
    described = [
        block
        for block in section.blocks
        if isinstance(block, Figure) or (isinstance(block, Table) and block.name == f"{name} means")
    ]
    if leading & overall.keys() and len(groups) > 1:
        described.insert(
            0, _means_by_group(name, groups, [key for key in overall if key in leading])
        )
    section.blocks = [*described, *model_tables(name, modelled)]
    if ranked := {key: each.ratings.pairs for key, each in judged.items() if key not in modelled}:
        caption = f"The pairs on {listed(ranked)}, where rank tests decide."
        section.blocks.append(contrast_table(f"{name} ranked pairs", caption, {"": ranked}))
    narrower = {key: each.fitted.pairs_of_these_lists for key, each in judged.items()}
    if any(narrower.values()):
        caption = "The pairs among these lists alone, from the model without item sets."
        section.blocks.append(
            contrast_table(f"{name} these lists", caption, {"": narrower}, folded=True)
        )
    section.blocks += _papers_tests(name, groups)
    return section


def _means_by_group(name: str, groups: Outcomes, keys: list[str]) -> Figure:
    def means(key: str) -> dict[str, dict[str, Estimate]]:
        return {
            label: {each.name: each.mean for each in outcomes[key].ratings.conditions}
            for label, outcomes in groups.items()
            if key in outcomes and label != OVERALL
        }

    parts = {f"Mean {key}": (means(key), None) for key in keys}
    caption = "Each group's means, with 95% intervals."
    return Figure(f"{name} by group", caption, partial(figures.intervals, parts=parts))


def _of_these_lists(outcome: _Outcome, above: str) -> str:
    """A few lists can show a difference among themselves, and be too few to show it of others."""
    shown = {(pair.a, pair.b) for pair in outcome.ratings.pairs if pair.higher}
    pairs = outcome.fitted.pairs_of_these_lists
    further = [pair for pair in pairs if pair.higher and (pair.a, pair.b) not in shown]
    if not further:
        return ""
    return (
        " That is for lists in general. Among these lists alone, with no claim about others, "
        f"{contrasts_said(further, above)}"
    )


def _with_clear_interactions(models: Mapping[str, MixedModel]) -> set[str]:
    """To lead, an interaction must hold after a correction for the number of outcomes too."""
    smallest = [
        min((term.p_adjusted or 0 for term in model.terms if len(term.factors) > 1), default=None)
        for model in models.values()
    ]
    adjusted = zip(models, holm(smallest), strict=True)
    return {name for name, p in adjusted if p is not None and p < LEVEL}


def _papers_tests(name: str, groups: Outcomes) -> list[Table]:
    def tests(outcomes: Mapping[str, _Outcome]) -> Iterable[Row]:
        for key, (ratings, _) in outcomes.items():
            if ratings.friedman:
                yield key, *omnibus_row(ratings.friedman)

    def pairs(outcomes: Mapping[str, _Outcome]) -> Iterable[Row]:
        for key, (_, fitted) in outcomes.items():
            for pair in fitted.unmodelled_pairs:
                yield key, f"{pair.a} − {pair.b}", pair.n, pair.z, pair.effect, as_p(pair.paper_p)

    tables = [
        by_group(
            f"{name} tests",
            "The papers' test of all conditions.",
            ["Outcome", *OMNIBUS_COLUMNS],
            groups,
            tests,
            note=_NO_FINDING,
            digits=3,
            folded=True,
        ),
        by_group(
            f"{name} pairs",
            "The papers' tests of pairs, with Bonferroni's correction.",
            ["Outcome", "Pair", "N", "Z", "Rank-biserial", "Papers' p"],
            groups,
            pairs,
            note=_NO_FINDING,
            folded=True,
        ),
    ]
    return [table for table in tables if table.rows]


def _hypotheses(analysis: RatingAnalysis) -> Table:
    rows: list[Row] = []
    for each in analysis.hypotheses:
        evidence = (
            f"{pair.higher} above {pair.b if pair.higher == pair.a else pair.a}"
            if pair.higher
            else f"{pair.a} and {pair.b} {pair.verdict}"
            for pair in each.evidence
        )
        rows.append((f"{each.name}: {each.claim}", each.verdict, "; ".join(evidence)))
    columns = ["Hypothesis", "Verdict", "Each block against dispersed"]
    note = (
        "H3 claims sameness, so only equivalence supports it. Equivalence counts against H1 and H2."
    )
    return Table("hypotheses", "The hypotheses of Ge et al.", columns, rows, note)

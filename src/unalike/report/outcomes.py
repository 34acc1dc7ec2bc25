"""The sections on a study's ratings and recommendation rounds. Each claim rests on one test."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from unalike.analysis.contrasts import LEVEL, Contrast, holm
from unalike.analysis.hypotheses import Hypothesis
from unalike.analysis.mixed_model import MixedModel
from unalike.analysis.ratings import Ratings
from unalike.report import figures
from unalike.report.document import (
    Block,
    Figure,
    Row,
    Section,
    Table,
    by_group,
    mapped,
    pooled,
    without_empty_tables,
)
from unalike.report.mixed_model import model_said, model_tables
from unalike.report.ratings import (
    Groups,
    descriptive_blocks,
    inference_tables,
    means_panel,
    outcome_finding,
    ratings_finding,
)
from unalike.report.significance import (
    ABOVE,
    OMNIBUS_COLUMNS,
    contrast_table,
    differences_said,
    omnibus_row,
)
from unalike.report.tallies import tally_tables
from unalike.report.wording import (
    as_p,
    as_share,
    listed,
    percent,
    quoted,
    uncapitalized,
    with_details,
    written,
)
from unalike.study.results.analyses import OVERALL
from unalike.study.results.outcome_models import OutcomeModel
from unalike.study.results.step_analyses import RatingAnalysis, RoundsAnalysis, SliderUse
from unalike.study.steps.rounds import OBJECTIVES

_NO_FINDING = "The findings use the mixed model instead, because it covers more of the design."
_SCORE_ITEMS = (
    "The following figures and tables describe the single items of the scores, as they were "
    "answered. The findings use only the scores."
)
_AVERAGED = (
    "Participants rated several lists of one condition. The rank tests use each participant's mean."
)


class _Outcome(NamedTuple):
    ratings: Ratings
    fitted: OutcomeModel


Outcomes = Mapping[str, Mapping[str, _Outcome]]  # By group, then by the outcome's name.


def rated_section(step: str, groups: Mapping[str, RatingAnalysis]) -> Section:
    overall = pooled(groups)
    section = _outcomes_section(step, _outcomes(groups, of_items=False), overall.wording, ABOVE)
    if overall.averaged:
        section.blocks.insert(0, _AVERAGED)
    if hypotheses := _hypotheses(groups):
        section.findings.append(_hypotheses_said(hypotheses))
        section.blocks.append(_hypotheses_table(hypotheses))
    section.blocks += _item_blocks(step, groups)
    section.blocks += tally_tables(step, mapped(groups, lambda each: each.tallies))
    return section


def _outcomes(groups: Mapping[str, RatingAnalysis], of_items: bool) -> Outcomes:
    items = {label: set(each.score_items) for label, each in groups.items()}
    if OVERALL in items:  # An item can be pooled although its score cannot.
        items[OVERALL] = {name for own in items.values() for name in own}
    return {
        label: {
            name: _Outcome(ratings, each.models[name])
            for name, ratings in each.questions.items()
            if (name in items[label]) == of_items
        }
        for label, each in groups.items()
    }


def _item_blocks(step: str, groups: Mapping[str, RatingAnalysis]) -> list[Block]:
    """A score's items get no findings, since every further test makes a false finding likelier."""
    items = _outcomes(groups, of_items=True)
    blocks = [
        replace(block, caption=f"Single items. {block.caption}", folded=True)
        if isinstance(block, Table)
        else block
        for block in _outcomes_section(f"{step} items", items, pooled(groups).wording, ABOVE).blocks
    ]
    return [_SCORE_ITEMS, *blocks] if blocks else []


def picks_section(step: str, groups: Mapping[str, RoundsAnalysis]) -> Section:
    picks = mapped(groups, lambda each: {"picks per round": _Outcome(each.picks, each.picks_model)})
    section = _outcomes_section(f"{step} picks", picks, {}, "drew more picks than")
    section.title = "Recommendation rounds"
    sliders = mapped(groups, lambda each: each.sliders)
    section.findings += [
        _sliders_said(use) for use in pooled(sliders) if use.moved.value is not None
    ]
    section.blocks += without_empty_tables([_sliders_table(step, sliders)])
    return section + rated_section(step, mapped(groups, lambda each: each.questionnaire))


def _sliders_said(use: SliderUse) -> str:
    weights = listed(f"{written(mean.value)} for {name}" for name, mean in use.last.items())
    return (
        f"In {quoted(use.condition)}, {percent(use.moved)} of participants moved a slider. The "
        f"mean final weight was {weights}."
    )


def _sliders_table(step: str, groups: Mapping[str, list[SliderUse]]) -> Table:
    return by_group(
        f"{step} sliders",
        "How many participants moved a slider, and the mean weights at the end of the block.",
        ["Condition", "Moved a slider", *(f"Final {name}" for name in OBJECTIVES)],
        groups,
        lambda uses: ((use.condition, as_share(use.moved), *use.last.values()) for use in uses),
    )


def _outcomes_section(
    name: str, groups: Outcomes, wording: Mapping[str, str], above: str
) -> Section:
    """Report each outcome on the pooled answers, or for each group if it cannot be pooled."""
    overall = pooled(groups)
    judged = dict(overall)
    for label, outcomes in groups.items():
        judged |= {f"{key} ({label})": each for key, each in outcomes.items() if key not in overall}
    modelled = {key: each.fitted.model for key, each in judged.items() if each.fitted.decides}
    leading = _with_clear_interactions(modelled)
    section = Section("Ratings")
    for key, outcome in judged.items():
        findings = section.leading if key in leading else section.findings
        findings.append(_finding(key, outcome, above))

    ratings = {label: {key: o.ratings for key, o in each.items()} for label, each in groups.items()}
    if len(groups) > 1 and (interacting := [key for key in overall if key in leading]):
        section.blocks.append(_means_by_group(name, ratings, interacting))
    section.blocks += descriptive_blocks(name, ratings, wording)
    if modelled:
        section.blocks += model_tables(name, modelled)
        section.blocks += without_empty_tables(
            [*_other_comparisons(name, judged), *_original_tests(name, groups)]
        )
    else:
        section.blocks += inference_tables(name, ratings)
    return section


def _finding(name: str, outcome: _Outcome, above: str) -> str:
    if not outcome.fitted.decides:
        return ratings_finding(name, outcome.ratings, above)
    said = model_said(outcome.fitted.model, above)
    # A few lists can differ among themselves, yet be too few to show that others would.
    general = {(pair.a, pair.b) for pair in outcome.ratings.pairs if pair.higher}
    narrower = [
        pair for pair in outcome.fitted.pairs_of_these_lists if (pair.a, pair.b) not in general
    ]
    said += [
        f"For the lists in this study only, {uncapitalized(difference)}"
        for difference in differences_said(narrower, above)
    ]
    return outcome_finding(name, said)


def _with_clear_interactions(models: Mapping[str, MixedModel]) -> set[str]:
    """Name the outcomes with an interaction that survives a correction over all outcomes too."""
    smallest = [
        min((term.p_adjusted or 0 for term in model.terms if len(term.factors) > 1), default=None)
        for model in models.values()
    ]
    adjusted = zip(models, holm(smallest), strict=True)
    return {name for name, p in adjusted if p is not None and p < LEVEL}


def _means_by_group(name: str, groups: Groups, outcomes: list[str]) -> Figure:
    apart = {label: questions for label, questions in groups.items() if label != OVERALL}
    panels = {f"Mean {outcome}": means_panel(apart, outcome) for outcome in outcomes}
    caption = "Means by group and condition, with 95% confidence intervals."
    return Figure(f"{name} by group", caption, partial(figures.intervals, parts=panels))


def _other_comparisons(name: str, outcomes: Mapping[str, _Outcome]) -> list[Table]:
    """Tabulate the pairs that the full mixed models do not cover."""
    ranked = {key: each.ratings.pairs for key, each in outcomes.items() if not each.fitted.decides}
    narrower = mapped(outcomes, lambda each: each.fitted.pairs_of_these_lists)
    return [
        contrast_table(
            f"{name} ranked pairs",
            f"Pairwise comparisons by rank tests, for {', '.join(ranked)}.",
            {"": ranked},
        ),
        contrast_table(
            f"{name} these lists",
            "Pairwise comparisons for the lists in this study only, from the mixed model without "
            "a random effect of item sets.",
            {"": narrower},
            folded=True,
        ),
    ]


def _original_tests(name: str, groups: Outcomes) -> list[Table]:
    def tests(outcomes: Mapping[str, _Outcome]) -> Iterable[Row]:
        for key, (ratings, _) in outcomes.items():
            if ratings.friedman:
                yield key, *omnibus_row(ratings.friedman)

    def pairs(outcomes: Mapping[str, _Outcome]) -> Iterable[Row]:
        for key, (_, fitted) in outcomes.items():
            for pair in fitted.unmodelled_pairs:
                yield key, f"{pair.a} − {pair.b}", pair.n, pair.z, pair.effect, as_p(pair.paper_p)

    table = partial(by_group, groups=groups, note=_NO_FINDING, folded=True)
    return [
        table(
            f"{name} tests",
            "The original test of all conditions.",
            ["Outcome", *OMNIBUS_COLUMNS],
            rows_of=tests,
        ),
        table(
            f"{name} pairs",
            "The original pairwise rank tests, with Bonferroni's correction.",
            ["Outcome", "Pair", "N", "Z", "Rank-biserial", "Original p"],
            rows_of=pairs,
        ),
    ]


def _hypotheses(groups: Mapping[str, RatingAnalysis]) -> list[Hypothesis]:
    """Return the pooled verdicts, or each group's where the question could not be pooled."""
    tested = {each.name for each in pooled(groups).hypotheses if each.evidence}
    apart: dict[str, list[Hypothesis]] = {}
    for label, group in groups.items():
        for each in group.hypotheses:
            if each.evidence and each.name not in tested:
                apart.setdefault(each.name, []).append(replace(each, name=f"{each.name} ({label})"))
    return [own for each in pooled(groups).hypotheses for own in apart.get(each.name, [each])]


def _hypotheses_said(hypotheses: list[Hypothesis]) -> str:
    return with_details(
        "The hypotheses of Ge et al. (2012) have these verdicts.",
        *(f"{each.name} is {each.verdict}: “{each.claim}.”" for each in hypotheses),
    )


def _hypotheses_table(hypotheses: list[Hypothesis]) -> Table:
    return Table(
        "hypotheses",
        "The hypotheses of Ge et al. (2012), and the comparisons that bear on them.",
        ["Hypothesis", "Verdict", "Each block placement versus dispersed"],
        [
            (f"{each.name}: {each.claim}", each.verdict, "; ".join(map(_evidence, each.evidence)))
            for each in hypotheses
        ],
        "H3 claims that there is no difference, so only equivalence supports it. Equivalence "
        "counts against H1 and H2.",
    )


def _evidence(pair: Contrast) -> str:
    if pair.higher:
        return f"{pair.higher} is above {pair.b if pair.higher == pair.a else pair.a}"
    return f"{pair.a} versus {pair.b} is {pair.verdict}"

"""The methods paragraphs, written from a study's design for its plan or its report."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

from unalike.errors import counted
from unalike.report.wording import Points, quoted, uncapitalized, with_details, written
from unalike.study.results.margins import Margins
from unalike.study.results.protocol import Protocol
from unalike.study.steps.judgments import Chosen, Picked, Positioned, Rated, Tallied


class Tense(NamedTuple):
    was: str
    were: str


PAST = Tense("was", "were")
FUTURE = Tense("will be", "will be")

_TESTS = {
    Tallied.kind: "The answers in {steps} {were} counted.",
    Chosen.kind: (
        "The choices in {steps} {were} compared pairwise among the participants who were offered "
        "both options, by exact binomial tests, or by Wilcoxon's test if participants chose "
        "several times. Lists with the same items {were} treated as a tie, and a choice of any of "
        "them {was} shared among them. A page on which only one of a pair was tied {was} excluded "
        "from that pair's test. Each metric's concordance with the choices {was} tested by "
        "resampling participants and the lists that they shared."
    ),
    Positioned.kind: (
        "The positions given to lists in {steps} {were} compared with alpha and with each metric, "
        "by correlations and by concordance over pairs of lists, with a tie counting as half. "
        "These {were} tested by resampling participants and the lists that they shared."
    ),
    Rated.kind: "The ratings in {steps} {were} compared between conditions.",
    Picked.kind: (
        "In {steps}, the number of picks per round and the answers about each block {were} "
        "compared between conditions."
    ),
}
_RANK_TESTS = (
    "For personalised lists, with the condition as the only factor, rank tests {were} used instead "
    "of the model. A design in which at least 90% of participants see every condition calls for "
    "Friedman's test and pairwise Wilcoxon tests, and one in which each sees one condition for "
    "Kruskal–Wallis and Mann–Whitney tests. In small samples, p {was} computed exactly or by "
    "permutation."
)
_GROUPS = (
    "Answers other than ratings of lists {were} compared between groups of participants, by "
    "Kruskal–Wallis tests if they were ordinal and by χ² tests otherwise."
)
# The default of each margin, and the kinds of judgment that use it.
_MARGINS = {
    "ratings": (
        "an eighth of the scale (0.2 standard deviations if there is no scale)",
        {Rated.kind, Picked.kind},
    ),
    "picks": ("0.2 within-condition standard deviations", {Picked.kind}),
    "choices": ("a quarter of an option's share by chance", {Chosen.kind}),
    "relevance": ("0.2 within-condition standard deviations", {Chosen.kind}),
    "correlation": ("a tenth of the strongest correlation", {Positioned.kind}),
    "concordance": ("a tenth of the largest distance from chance", {Chosen.kind, Positioned.kind}),
}
_MARGINS_IN_POINTS = ("choices", "concordance")


def procedure_said(protocol: Protocol, tense: Tense) -> str:
    return with_details(
        f"Procedure. In a web browser, each participant {tense.was} asked to:",
        *(f"{task};" for task in protocol.tasks[:-1]),
        *(f"{task}." for task in protocol.tasks[-1:]),
    )


def assignment_said(protocol: Protocol, tense: Tense) -> str:
    """Say how participants are assigned to groups, screened and excluded."""
    said = [
        f"Participants {tense.were} assigned to a level of {quoted(factor)} so that the groups "
        f"stay equal in size, with ties broken at random. The levels are {levels}."
        for factor, levels in protocol.between.items()
    ]
    said += [
        f"A participant {tense.was} screened out, and not counted in any group, if {condition}."
        for condition in protocol.screeners
    ]
    excluded = f"nobody {tense.was} excluded for inattention"
    if protocol.can_exclude:
        excluded = (
            f"a participant {tense.was} excluded after "
            f"{counted(protocol.exclude_after_failed_checks, 'failure')} in the "
            f"{counted(protocol.checks, 'attention check')}"
        )
    said.append(f"Only complete responses {tense.were} analysed, and {excluded}.")
    return " ".join(["Assignment and exclusions." if protocol.between else "Exclusions.", *said])


def analysis_said(protocol: Protocol, margins: Margins, is_grouped: bool, tense: Tense) -> str:
    kinds = set(protocol.judgments.values())
    said = [*_scores_said(protocol, tense), *_tests_by_kind(protocol, tense)]
    if kinds & {Rated.kind, Picked.kind}:
        said.append(_model_said(protocol, is_grouped, tense))
        if not is_grouped:
            said.append(_RANK_TESTS.format(**tense._asdict()))
    if is_grouped:
        said.append(_GROUPS.format(**tense._asdict()))
    return with_details(
        f"Analysis. Tests {tense.were} two-sided at the .05 level, with Holm's correction within "
        "each family of comparisons.",
        *said,
        _margins_said(margins, kinds, tense),
    )


def _scores_said(protocol: Protocol, tense: Tense) -> list[str]:
    said = [
        f"The score {quoted(name)} {tense.was} computed as {uncapitalized(wording)}."
        for name, wording in protocol.scores.items()
    ]
    if said:
        said.append(
            f"A score {tense.was} computed only if more than half of its items were answered. "
            f"Reliability {tense.was} measured by Cronbach's alpha."
        )
    return said


def _tests_by_kind(protocol: Protocol, tense: Tense) -> Iterator[str]:
    for kind, text in _TESTS.items():
        if steps := [name for name, each in protocol.judgments.items() if each == kind]:
            yield text.format(steps=quoted(*steps), **tense._asdict())


def _model_said(protocol: Protocol, is_grouped: bool, tense: Tense) -> str:
    fixed = "the condition as a fixed effect"
    if is_grouped:
        fixed = "the condition, the groups and their interactions as fixed effects"
    if protocol.has_genres:
        fixed += ", the genre of a fixed list as a covariate"
    said = (
        f"Each outcome {tense.was} fitted with a linear mixed model (REML, Type III tests, "
        f"Satterthwaite's degrees of freedom), with {fixed}, and random intercepts for "
        "participants and for any item sets that they shared."
    )
    if is_grouped:
        said += (
            f" For effects between groups, the larger of the model's p and one with Welch's "
            f"standard errors {tense.was} used."
        )
    return said


def _margins_said(margins: Margins, kinds: set[str], tense: Tense) -> str:
    given = {
        name: f"±{written(Points(value))}" if name in _MARGINS_IN_POINTS else f"±{value:g}"
        for name, value in asdict(margins).items()
        if value
    }
    sizes = [
        f"for {name}, {given.get(name, default)}"
        for name, (default, used_by) in _MARGINS.items()
        if kinds & used_by
    ]
    if not sizes:
        return ""
    return (
        f"Equivalence {tense.was} tested by two one-sided tests, with these margins: "
        f"{'; '.join(sizes)}."
    )


def design_said(protocol: Protocol, margins: Margins, is_grouped: bool, tense: Tense) -> list[str]:
    """Return all the paragraphs on one design."""
    return [
        procedure_said(protocol, tense),
        assignment_said(protocol, tense),
        analysis_said(protocol, margins, is_grouped, tense),
    ]

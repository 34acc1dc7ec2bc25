"""How a study is run and analysed, written from its design, before or after the data."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from unalike.errors import counted
from unalike.report.document import listed
from unalike.study.results.margins import Margins
from unalike.study.results.protocol import Protocol
from unalike.study.steps.judgments import Chosen, Picked, Positioned, Rated, Tallied

# {was} and {were} take the tense.
_MODELS = (
    "Each outcome {was} fitted by one linear mixed model, with the condition, any factors between "
    "people and their interactions as fixed effects, any genre as a covariate, and random "
    "intercepts for people and for item sets that people share (REML, Type III tests, "
    "Satterthwaite's degrees of freedom). With groups of people, each p {was} the larger of the "
    "model's and one with Welch's errors. Where only the condition varies, the lists are personal "
    "and nine in ten people meet every condition, the claims rest on rank tests instead: "
    "Friedman's, then Wilcoxon's for each pair. Where each meets one, they are Kruskal–Wallis and "
    "Mann–Whitney tests. In small samples, rank tests {were} exact or by permutation."
)
_TESTS = {
    Tallied.kind: "Answers to questionnaires and single items ({steps}) {were} counted.",
    Chosen.kind: (
        "Choices ({steps}) {were} compared in pairs, among the people who were offered both "
        "options, by exact binomial tests, or by Wilcoxon's test where a person chose several "
        "times. Lists with the same items {were} a tie, and shared a choice of any of them. A page "
        "on which only one of a pair was in a tie {was} left out of that pair's test. "
        "Each metric's concordance with the choices {was} tested by resampling people "
        "and the lists that they share."
    ),
    Positioned.kind: (
        "Positions ({steps}) {were} set against alpha and against each metric, by correlations "
        "and by concordance over pairs of lists, with a tie counting as half. Their tests {were} "
        "made by resampling people and the lists that they share."
    ),
    Rated.kind: "The ratings ({steps}) {were} compared between conditions.",
    Picked.kind: (
        "The picks in a round and the answers about a block ({steps}) {were} compared between "
        "conditions."
    ),
}
_MARGINS = {
    "ratings": (
        "an eighth of the scale, or 0.2 standard deviations if there is none",
        {Rated.kind, Picked.kind},
    ),
    "picks": ("0.2 standard deviations within conditions", {Picked.kind}),
    "choices": ("a quarter of the share that chance gives an option", {Chosen.kind}),
    "relevance": ("0.2 standard deviations within conditions", {Chosen.kind}),
    "correlation": ("a tenth of the strongest", {Positioned.kind}),
    "concordance": ("a tenth of the best lead over chance", {Chosen.kind, Positioned.kind}),
}
PAST = {"was": "was", "were": "were"}
FUTURE = {"was": "will be", "were": "will be"}
Tense = Mapping[str, str]


def procedure_said(protocol: Protocol, tense: Tense) -> str:
    said = [
        f"Participants {tense['were']} assigned to a level of “{factor}”, so as to keep the cells "
        f"level, with ties broken at random: {levels}."
        for factor, levels in protocol.between.items()
    ]
    tasks = "; ".join(f"({number}) {task}" for number, task in enumerate(protocol.tasks, start=1))
    said.append(f"In a web browser, each participant {tense['was']} asked to {tasks}.")
    said += [
        f"A person {tense['was']} screened out, and held no place in any cell, where {condition}."
        for condition in protocol.screeners
    ]
    return " ".join(said)


def exclusions_said(protocol: Protocol, tense: Tense) -> str:
    said = f"Only complete responses {tense['were']} analysed"
    if not protocol.can_exclude:
        return f"{said}, and nobody {tense['was']} excluded for inattention."
    return (
        f"{said}, and a person {tense['was']} excluded after "
        f"{counted(protocol.exclude_after_failed_checks, 'failure')} in the "
        f"{counted(protocol.checks, 'attention check')}."
    )


def tests_said(protocol: Protocol, margins: Margins, is_grouped: bool, tense: Tense) -> str:
    said = [
        f"The score “{name}” {tense['was']} computed as t{wording[1:]}, where more than half of "
        "these had an answer, and its reliability as Cronbach's alpha."
        for name, wording in protocol.scores.items()
    ]
    said += _tests_by_kind(protocol, tense)
    kinds = set(protocol.judgments.values())
    if kinds & {Rated.kind, Picked.kind}:
        said.append(_MODELS.format(**tense))
    if is_grouped:
        said.append(
            f"Choices, concordance and questionnaire answers {tense['were']} compared between "
            "groups of people by Kruskal–Wallis tests where they are ordered, and else by χ² tests."
        )
    said.append(
        f"Tests {tense['were']} two-sided at the .05 level, with Holm's correction within each "
        "family of comparisons."
    )
    given = {name: f"±{value:g}" for name, value in asdict(margins).items() if value}
    sizes = [
        f"{name}, {given.get(name, default)}"
        for name, (default, used_by) in _MARGINS.items()
        if kinds & used_by
    ]
    if sizes:
        said.append(
            f"Equivalence {tense['was']} tested by two one-sided tests, with these margins: "
            f"{'; '.join(sizes)}."
        )
    return " ".join(said)


def _tests_by_kind(protocol: Protocol, tense: Tense) -> Iterator[str]:
    for kind, text in _TESTS.items():
        if steps := [f"“{name}”" for name, each in protocol.judgments.items() if each == kind]:
            yield text.format(steps=listed(steps), **tense)

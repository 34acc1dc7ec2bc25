"""The questions of several designs, and which of them can be pooled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unalike.study.design.levels import blanks_in
from unalike.study.design.scores import Score
from unalike.study.forms.questions import Asked
from unalike.study.steps.base import Step
from unalike.study.steps.judgments import Judgment


class Version(NamedTuple):
    """A question, as one design asked it."""

    asked: Asked
    words: tuple[str, ...]  # All of its text that participants read.
    is_translation: bool  # Its study declares that it means what the others' wording means.
    score: Score | None = None
    is_listed: bool = True  # False for a main question, such as a choice, that `asked()` omits.


@dataclass(frozen=True)
class AskedDesign:
    """A design's steps, with what its study says about their questions."""

    steps: list[Step]
    scores: Mapping[str, Score] = field(default_factory=dict)
    same_questions: bool | Sequence[str] = False
    between: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # As JSON.

    def versions(self, step: Step, judgment: Judgment) -> Iterator[Version]:
        for version in self._as_written(step, judgment):
            yield version._replace(words=(*version.words, *self._texts_in(version.words)))

    def _texts_in(self, words: Sequence[str]) -> list[str]:
        """The texts that the factors' levels put into the placeholders of these words."""
        blanks = blanks_in("".join(words))
        levels = (level for factor in self.between.values() for level in factor.values())
        texts = (pair for level in levels for pair in level.get("texts", {}).items())
        return sorted(text for name, text in texts if name in blanks)

    def _as_written(self, step: Step, judgment: Judgment) -> Iterator[Version]:
        asked = {question.id: question for question in judgment.asked()}
        for variable in step.variables():  # A choice, say, has only its line in the codebook.
            if variable.question in judgment.question_ids() and variable.question not in asked:
                words: tuple[str, ...] = (variable.wording, variable.values)
                unlisted = Asked(variable.question, variable.wording, "text")
                is_same = self._is_same(step, variable.question)
                yield Version(unlisted, words, is_same, is_listed=False)
        for question in asked.values():
            yield Version(question, _words_of(question), self._is_same(step, question.id))
        for name, score in self.scores.items():
            if as_question := score.as_question(name, judgment.asked()):
                words = tuple(word for item in score.items for word in _words_of(asked[item]))
                is_same = all(self._is_same(step, item) for item in score.items)
                yield Version(as_question, words, is_same, score)

    def _is_same(self, step: Step, question: str) -> bool:
        if isinstance(self.same_questions, bool):
            return self.same_questions
        return not {step.id, question, f"{step.id}.{question}"}.isdisjoint(self.same_questions)


def versions_of(
    designs: Sequence[AskedDesign],
) -> dict[tuple[str, str, str], list[Version]]:
    """Each question's versions, by (step id, judgment name, question id)."""
    versions = defaultdict(list)
    for design in designs:
        for step in design.steps:
            for judgment in step.judgments():
                for version in design.versions(step, judgment):
                    versions[step.id, judgment.name, version.asked.id].append(version)
    return versions


def why_unlike(versions: Sequence[Version]) -> str | None:
    """Why the versions' answers cannot be pooled ("scale" or "wording"), or None if they can."""
    if len({_shape(version) for version in versions}) > 1:
        return "scale"
    if is_reworded([version for version in versions if not version.is_translation]):
        return "wording"
    return None


def is_reworded(versions: Sequence[Version]) -> bool:
    """Whether the versions' texts differ by more than white space."""
    return len({tuple(" ".join(text.split()) for text in each.words) for each in versions}) > 1


def original(versions: Sequence[Version]) -> Version:
    """The latest version that is not a translation. If all are translations, the latest."""
    return next((each for each in reversed(versions) if not each.is_translation), versions[-1])


def _words_of(question: Asked) -> tuple[str, ...]:
    return question.heading, question.wording, *question.options


def _shape(version: Version) -> tuple[object, ...]:
    """The question's type, scale and scoring, which must be the same even in a translation."""
    asked, score = version.asked, version.score
    keying = score and (frozenset(score.items), frozenset(score.reversed))
    return asked.kind, len(asked.options), asked.bounds, keying

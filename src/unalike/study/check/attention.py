"""Finds attention checks that appear to break Prolific's policy.

Prolific allows a check that names the answer to give, or a claim that everybody rejects or accepts.
A claim must offer no neutral answer, must pass every answer on the correct side of its scale, and
must not rely on memory.
"""

import re
from collections.abc import Iterator

from unalike.study.forms.questions import Question, Single
from unalike.study.steps.base import Step

_NEUTRAL = re.compile(r"\b(neither|neutral|undecided|unsure|not sure|don.t know)\b", re.IGNORECASE)
_LOOKING_BACK = re.compile(
    r"\b(remember|recall|earlier|previous(ly)?|last (page|list|round|question))\b", re.IGNORECASE
)
_PAST = re.compile(r"\b(was|were|did|saw|seen|shown|picked|chose|contained)\b", re.IGNORECASE)
_THE_STUDY = re.compile(
    r"\b(lists?|rounds?|pages?|recommend\w+|instructions|study|shown|picked|chose)\b", re.IGNORECASE
)


def unfair_checks(step: Step) -> Iterator[str]:
    parts = (part for each in step.question_sets() for part, _ in each.parts())
    for check in (part for part in parts if part.pass_if):
        for fault in _faults(check):
            yield f"Prolific does not allow the attention check {check.id!r}: {fault}"


def _faults(check: Question) -> Iterator[str]:
    text = check.text
    if _is_instructed(check):
        return
    if _LOOKING_BACK.search(text) or (_PAST.search(text) and _THE_STUDY.search(text)):
        yield "it seems to rely on memory. Use a claim that everybody would reject."
    if not isinstance(check, Single):
        return
    is_scale = check.type == "likert"
    has_middle = is_scale and len(check.options) % 2
    if has_middle or check.dont_understand or any(map(_NEUTRAL.search, check.options)):
        yield (
            "it names no answer to give, and offers a neutral one. Ask it on a scale with no "
            "middle, and without dont_understand."
        )
    elif is_scale and len(check.pass_if or ()) < len(check.options) // 2:
        yield "every answer on the correct side of its scale must pass. Add them to pass_if."


def _is_instructed(check: Question) -> bool:
    """Whether its text names an answer that passes."""
    names = [f"{value:g}" for value in check.pass_if or ()]
    if isinstance(check, Single):
        names = [check.options[int(name) - 1] or name for name in names]
    return any(re.search(_as_a_word(name), check.text, re.IGNORECASE) for name in names)


def _as_a_word(name: str) -> str:
    """Return a pattern for the whole word. `\\b` would fail in languages that use no spaces."""
    return rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"

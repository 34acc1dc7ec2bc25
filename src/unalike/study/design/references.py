"""Resolves each name in a condition to a question or a factor, and rejects invalid conditions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unalike.errors import check_choice
from unalike.study.design.levels import blanks_in
from unalike.study.forms.conditions import Condition, Criterion, criteria_in
from unalike.study.forms.questions import Question
from unalike.study.steps.base import Step
from unalike.study.visit.list_spec import Between


class Source(NamedTuple):
    """What a condition tests: a step's question, or a factor if `step` is empty."""

    step: str
    name: str


class Reference(NamedTuple):
    source: Source
    criterion: Criterion
    screens: bool = False  # Whether it stands in a `screen_out_if`.


def references_of(step: Step, earlier: Sequence[Step], between: Between) -> Iterator[Reference]:
    """Yield the references in all of a step's conditions. Raise ValueError for an invalid one."""
    yield from _resolved("show_if", step.show_if, earlier, between)
    for question_set in step.question_sets():
        own = {part.id for part, _ in question_set.parts()}
        above: dict[str, Question] = {}
        for part, conditions in question_set.parts():
            key = f"show_if of {part.id!r}"
            for name, criterion in criteria_in(*conditions):
                if name not in own:
                    yield from _resolved(key, [{name: criterion}], earlier, between)
                    continue
                if name not in above:
                    raise ValueError(f"{key}: {name!r} must come before it.")
                if name in between:
                    raise ValueError(f"{key}: {name!r} is a question and a factor. Rename one.")
                _check(key, above[name], criterion)
                yield Reference(Source(step.id, name), criterion)
            above[part.id] = part
    for reference in _resolved("screen_out_if", step.screen_out_if, [*earlier, step], between):
        yield reference._replace(screens=True)


def _resolved(
    key: str, condition: Condition, steps: Sequence[Step], between: Between
) -> Iterator[Reference]:
    for name, criterion in criteria_in(condition):
        try:
            source = _source(name, steps, between)
            if not source.step:
                _check_levels(name, between[name], criterion)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from error
        if source.step:
            _check(key, _asked_once(steps)[source], criterion)
        yield Reference(source, criterion)


def _source(name: str, steps: Sequence[Step], between: Between) -> Source:
    recorded = [Source(step.id, each.question) for step in steps for each in step.variables()]
    found = [source for source in recorded if name in (source.name, ".".join(source))]
    askable = _asked_once(steps)
    if name in between:
        if found:
            raise ValueError(f"{name!r} is a question and a factor. Rename one.")
        return Source("", name)
    if not found:
        known = [".".join(source) if "." in name else source.name for source in askable]
        check_choice("earlier question or factor", name, [*known, *between])
    if len(found) > 1:
        raise ValueError(f'Several steps ask {name!r}. Write "{".".join(found[0])}", in quotes.')
    if found[0] not in askable:
        raise ValueError(
            f"A condition can test only a question that is asked once, and {name!r} is not one."
        )
    return found[0]


def _asked_once(steps: Sequence[Step]) -> dict[Source, Question]:
    return {
        Source(step.id, part.id): part
        for step in steps
        for question_set in step.question_sets()
        if not question_set.repeats
        for part, _ in question_set.parts()
    }


def _check(key: str, question: Question, criterion: Criterion) -> None:
    try:
        if any(blanks_in(str(value)) for value in criterion.named):
            raise ValueError("That option's text varies. Name it by its position.")
        question.check_criterion(criterion)
    except ValueError as error:
        raise ValueError(f"{key}, {question.id}: {error}") from error


def _check_levels(factor: str, levels: Mapping[str, object], criterion: Criterion) -> None:
    if criterion.limits or criterion.answered is not None:
        raise ValueError(f"{factor!r} is a factor. Name its levels.")
    for level in criterion.named:
        if not isinstance(level, str):
            raise ValueError(f"Put the levels of {factor!r} in quotes.")
        check_choice(f"level of {factor}", level, levels)

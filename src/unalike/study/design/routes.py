"""Lists the routes through a design's conditions, for `study check`, previews and bots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from unalike.study.bots.bot import Fields
from unalike.study.design.design import Design
from unalike.study.design.references import Source
from unalike.study.forms.conditions import Criterion, Given, allows, given_in, holds
from unalike.study.forms.question_form import QuestionSet, Tailoring
from unalike.study.forms.questions import DONT_UNDERSTAND, Question
from unalike.study.forms.ui_text import Words
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import Cell
from unalike.study.visit.records import Form

_MOST_ROUTES = 4096
_WORDS = Words()


@dataclass(frozen=True)
class _AnswerClass:
    """Answers to one question that meet exactly the same criteria, and so lead the same way."""

    given: Given
    entries: list[list[str]]


@dataclass(frozen=True)
class Route:
    """One path through a design: the levels and answers that lead to it, and what is shown."""

    levels: Cell
    answers: dict[Source, _AnswerClass] = field(
        default_factory=dict
    )  # Only for the questions that a condition tests.
    steps: tuple[str, ...] = ()  # The ids of the steps that are shown.
    hidden: frozenset[Source] = frozenset()  # The hidden questions of those steps.
    is_screened_out: bool = False

    def given(self, name: str, within: str = "") -> Given:
        """Return the level or answer that `name` refers to. `within` limits it to one step."""
        if name in self.levels:
            return [self.levels[name]]
        step, _, question = name.rpartition(".")
        for source, alike in self.answers.items():
            if source.name == question and (step or within) in ("", source.step):
                return alike.given
        return ()

    def asks(self, step: str, question: str) -> bool:
        return step in self.steps and Source(step, question) not in self.hidden


class Routes:
    """Every route that a participant can take, or a sample if `is_complete` is False."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._criteria = defaultdict[Source, list[Criterion]](list)
        for reference in design.references:
            self._criteria[reference.source].append(reference.criterion)
        self.is_complete = True
        self.screened_out: list[Route] = []
        self.finishing = [Route(cell) for cell in design.cells]
        for step in design.steps:
            self._go_through(step)

    def __iter__(self) -> Iterator[Route]:
        return iter([*self.finishing, *self.screened_out])

    def to(self, step: str, levels: Cell) -> Route | None:
        """Return a route that reaches the step with these levels, and hides fewest questions."""
        fitting = (
            route
            for route in self
            if step in route.steps and levels.items() <= route.levels.items()
        )
        return min(fitting, key=lambda r: (r.is_screened_out, len(r.hidden)), default=None)

    def script(self, route: Route, random: np.random.Generator) -> dict[str, Fields]:
        """Return the answers, by step, that send a bot along this route."""
        script = defaultdict[str, Fields](dict)
        for source, alike in route.answers.items():
            entry = alike.entries[random.integers(len(alike.entries))]
            script[source.step][f"q.{source.name}"] = entry
        return dict(script)

    def screener_script(
        self, random: np.random.Generator, passes: bool = True
    ) -> dict[str, Fields]:
        """Return the answers, by step, with which a bot passes every screener or fails one."""
        if not self.screened_out:
            return {}
        routes = self.finishing if passes and self.finishing else self.screened_out
        route = routes[random.integers(len(routes))]
        screening = {each.source.step for each in self._design.references if each.screens}
        script = self.script(route, random)
        return {step: fields for step, fields in script.items() if step in screening}

    def _go_through(self, step: Step) -> None:
        skipping, taking = [], []
        for route in self.finishing:
            if _shows(step, route):
                taking.append(replace(route, steps=(*route.steps, step.id)))
            else:
                skipping.append(route)
        for question_set in step.question_sets():
            taking = self._answer(step.id, question_set, taking)
        self.finishing = skipping
        for route in taking:
            if holds(step.screen_out_if, route.given):
                self.screened_out.append(replace(route, is_screened_out=True))
            else:
                self.finishing.append(route)

    def _answer(self, step: str, question_set: QuestionSet, routes: list[Route]) -> list[Route]:
        own = {part.id for part, _ in question_set.parts()}

        def given(route: Route, name: str) -> Given:
            return route.given(name, step if name in own else "")

        for part, conditions in question_set.parts():
            source = Source(step, part.id)
            kinds = _answer_classes(part, self._criteria.get(source, ()))
            branches = []
            for route in routes:
                if not allows(conditions, partial(given, route)):
                    branches.append(replace(route, hidden=route.hidden | {source}))
                    continue
                answered = [replace(route, answers=route.answers | {source: k}) for k in kinds]
                branches += answered or [route]
            routes = self._sampled_if_too_many(branches)
        return routes

    def _sampled_if_too_many(self, routes: list[Route]) -> list[Route]:
        if len(routes) <= _MOST_ROUTES:
            return routes
        self.is_complete = False
        kept = np.random.default_rng(0).choice(len(routes), _MOST_ROUTES, replace=False)
        return [routes[place] for place in kept]


def _shows(step: Step, route: Route) -> bool:
    tailoring = Tailoring(earlier={name: route.given(name) for name in step.names_from_elsewhere()})
    return allows([step.show_if], route.given) and not step.is_empty(tailoring)


def _answer_classes(question: Question, criteria: Sequence[Criterion]) -> list[_AnswerClass]:
    if not criteria:
        return []
    entries = question.samples(criteria)
    if not question.required:
        entries.append([])
    elif question.dont_understand:
        entries.append([DONT_UNDERSTAND])
    kinds: dict[tuple[bool, ...], _AnswerClass] = {}
    for entry in entries:
        given = given_in(question.read("", Form({"": entry}), _WORDS))
        verdicts = tuple(criterion.is_met(given) for criterion in criteria)
        kinds.setdefault(verdicts, _AnswerClass(given, [])).entries.append(entry)
    return list(kinds.values())

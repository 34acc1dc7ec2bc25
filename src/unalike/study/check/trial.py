"""Takes bots through a design, and finds what fails or goes unasked."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from unalike.errors import RecommenderError
from unalike.study.bots.bot import Bot, Fields
from unalike.study.bots.observer import Observer
from unalike.study.design.design import Design
from unalike.study.design.routes import Routes
from unalike.study.folder import Study
from unalike.study.rehearsal.dry_run import dry_run
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import Cell
from unalike.study.visit.records import InvalidAnswersError, Page


def trial_run(study: Study, routes: Routes, pages: list[Page]) -> Iterator[str]:
    """Take bots through every step and every level, and yield any failure.

    The pages that they answer are appended to `pages`. The run also compiles every kernel that the
    study uses.
    """
    taken: list[Cell] = []
    observer = Observer(study.maker)
    for seed, (levels, script) in enumerate(_trials(study.design, routes)):
        bot = Bot(observer, np.random.default_rng(seed), attentive=False, script=script)
        try:
            visit = dry_run(study.design, bot, taken, levels)
            json.dumps([asdict(page) for page in visit.pages], allow_nan=False)
        except Exception as error:  # A study's own step type can fail in any way.
            notes = getattr(error, "__notes__", None)
            where = f"Step {notes[-1]!r}" if notes else "Storing a page"
            if isinstance(error, RecommenderError):
                yield f"{where}: {error}"
                return
            is_refusal = isinstance(error, InvalidAnswersError)
            how = "refuses its own bot's answers" if is_refusal else "fails"
            yield f"{where} {how} in a trial run: {type(error).__name__}: {error}"
            return
        pages.extend(visit.pages)


def _trials(design: Design, routes: Routes) -> Iterator[tuple[Cell, dict[str, Fields]]]:
    """Yield each bot's levels and scripted answers, so that together they reach every step."""
    random = np.random.default_rng(0)
    for _ in range(max(map(len, design.factors().values()), default=1)):
        yield {}, routes.screener_script(random)
    for step in design.steps if design.references else ():
        is_skippable = any(step.id not in route.steps for route in routes.finishing)
        if is_skippable and (route := routes.to(step.id, {})):
            yield route.levels, routes.script(route, random)


def judgment_warnings(step: Step, pages: Sequence[Page]) -> Iterator[str]:
    recorded = {variable.question for variable in step.variables()}
    for judgment in step.judgments():
        for question in judgment.question_ids():
            if question not in recorded:
                yield f"It declares a judgment of {question!r}, which `variables()` does not list."
        for page in pages:
            if page.step == step.id:
                yield from judgment.warnings(page)


def broken_rules(step: Step, pages: Sequence[Page]) -> Iterator[str]:
    for shown in (shown for page in pages if page.step == step.id for shown in page.lists):
        if broken := shown.options.get("broken_rules"):
            yield f"In a trial run, {broken}. Loosen the rules, or draw a larger pool."


def never_asked(study: Study, pages: Sequence[Page]) -> Iterator[str]:
    asked = {(page.step, answer.question) for page in pages for answer in page.answers}
    shown = {page.step for page in pages}
    for line in study.design.codebook():
        if line["step"] in shown and (line["step"], line["question"]) not in asked:
            yield (
                f"Step {line['step']!r} never asks {line['question']!r}. Check its only_on, or "
                "drop it."
            )

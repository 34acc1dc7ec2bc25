"""Finds what would fail mid-study, or spoil it, before anybody is paid."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from unalike.errors import RecommenderError, UnalikeError, a_few, counted
from unalike.study.bots.bot import Bot
from unalike.study.bots.observer import Observer
from unalike.study.covers import cover_files, image_sources
from unalike.study.design.translation import untranslated
from unalike.study.folder import Study
from unalike.study.rehearsal.dry_run import dry_run
from unalike.study.steps.base import Step
from unalike.study.steps.listing import confounds
from unalike.study.visit.assignment import Cell
from unalike.study.visit.records import InvalidAnswersError, Page

PLACEHOLDER = "CHANGE-ME"
_FILLED_IN = {"number", "count", "min", "max", "width", "height", "genre"}
_FILLED_IN |= {"block", "blocks", "round", "rounds"}


class Findings(NamedTuple):
    errors: list[str]  # The study would fail.
    warnings: list[str]  # It would run, but should not be given to participants as it is.


def check_study(study: Study) -> Findings:
    design = study.design
    errors = _of_steps(study, lambda step: step.errors(study.maker, design.between))
    pages: list[Page] = []
    if not errors:
        errors = list(_trial_run(study, pages))
    warnings = [*_wording_warnings(study), *_design_warnings(study), *_item_warnings(study)]
    warnings += _analysis_warnings(study)
    if not errors:
        warnings += _of_steps(study, lambda step: step.warnings(study.maker, design.between))
        warnings += _of_steps(study, lambda step: _judgment_warnings(step, pages))
        warnings += _of_steps(study, lambda step: _broken_rules(step, pages))
        warnings += _never_asked(study, pages)
    return Findings(errors, warnings)


def _of_steps(study: Study, find: Callable[[Step], Iterator[str]]) -> list[str]:
    """Each step's findings, once each."""
    found = [f"Step {step.id!r}: {text}" for step in study.design.steps for text in find(step)]
    return list(dict.fromkeys(found))


def _trial_run(study: Study, pages: list[Page]) -> Iterator[str]:
    """Take bots through every level of every factor, adding to `pages`, and yield any failure.

    This also compiles all that the study uses.
    """
    taken: list[Cell] = []
    observer = Observer(study.maker)
    most_levels = max(map(len, study.design.factors().values()), default=1)
    for seed in range(most_levels):
        bot = Bot(observer, np.random.default_rng(seed), attentive=False)
        try:
            visit = dry_run(study.design, bot, taken)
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


def _judgment_warnings(step: Step, pages: Sequence[Page]) -> Iterator[str]:
    recorded = {variable.question for variable in step.variables()}
    for judgment in step.judgments():
        for question in judgment.question_ids():
            if question not in recorded:
                yield f"It declares a judgment of {question!r}, which its `variables` lack."
        for page in pages:
            if page.step == step.id:
                yield from judgment.warnings(page)


def _broken_rules(step: Step, pages: Sequence[Page]) -> Iterator[str]:
    for shown in (shown for page in pages if page.step == step.id for shown in page.lists):
        if broken := shown.options.get("broken_rules"):
            yield f"In a trial run, {broken}. Loosen the rules, or draw a larger pool."


def _never_asked(study: Study, pages: Sequence[Page]) -> Iterator[str]:
    asked = {(page.step, answer.question) for page in pages for answer in page.answers}
    for line in study.design.codebook():
        if (line["step"], line["question"]) not in asked:
            yield (
                f"Step {line['step']!r} never asks {line['question']!r}. Look at its only_on, or "
                "drop it."
            )


def _wording_warnings(study: Study) -> Iterator[str]:
    codes = study.recruitment.codes
    for name, code in codes:
        if PLACEHOLDER in code:
            yield (
                f"recruitment.codes.{name} is a placeholder. Put in the code from your "
                "recruitment site."
            )
    if "{code}" in study.recruitment.return_url and not codes.finished:
        yield "recruitment.codes.finished is empty. Put in the code, or empty return_url."
    for name in ("no_consent", "unfit_device"):
        if codes.finished and getattr(codes, name) == codes.finished:
            yield f"recruitment.codes.{name} gives the completion code away. Use another code."
    design = study.design
    if not design.language.lower().startswith("en") and (english := list(untranslated(design))):
        yield f"The language is {design.language}, but these are in English: {a_few(english, 12)}."
    texts = {f"Step {step.id!r}": step.model_dump_json() for step in design.steps}
    texts |= {"The title": design.title, "[words]": design.words.model_dump_json()}
    for where, written in texts.items():
        for name in sorted(set(re.findall(r"{(\w+)}", written)) - _FILLED_IN):
            yield f"{where}: nothing fills in {{{name}}}. Keep the name in braces as it was."
        if PLACEHOLDER in written:
            yield f"{where}: its text still has {PLACEHOLDER}. Write your own there."
        elif len(codes.finished) > 3 and re.search(rf"\b{re.escape(codes.finished)}\b", written):
            yield (f"{where} gives the completion code away. The last page shows it by itself.")


def _design_warnings(study: Study) -> Iterator[str]:
    design = study.design
    if not any(step.asks_consent for step in design.steps):
        yield "No step asks for consent. Add one of type consent."
    used = {factor for step in design.steps for factor in getattr(step, "between", ())}
    for factor, levels in design.between.items():
        if factor not in used:
            yield f'No step uses [between.{factor}]. Add between = ["{factor}"] to one.'
        yield from (f"between.{factor}: {warning}" for warning in confounds(levels))
    if any(step.fits_window for step in design.steps) and not design.window.width:
        yield "Lists stand side by side, but any window is let in. Set `window`."


def _analysis_warnings(study: Study) -> Iterator[str]:
    steps = study.design.steps
    questions = [judgment.asked() for step in steps for judgment in step.judgments()]
    for name, score in study.scores.items():
        try:
            if not [asked for asked in questions if score.as_question(name, asked)]:
                yield f"scores.{name}: no step asks all of {', '.join(score.items)}. Check the ids."
        except UnalikeError as error:
            yield str(error)
    names = {step.id for step in steps}
    for line in study.design.codebook():
        names |= {line["question"], f"{line['step']}.{line['question']}"}
    for name in () if isinstance(study.same_questions, bool) else study.same_questions:
        if name not in names:
            yield f"same_questions: no step or question has the id {name!r}."


def _item_warnings(study: Study) -> Iterator[str]:
    catalog = study.catalog
    noun = study.catalog.info.noun
    if untitled := catalog.items["title"].null_count():
        option = "--require title" if untitled < len(catalog) else "--column title=HEADER"
        yield f"No title for {counted(untitled, noun)}. Prepare the catalog with {option}."
    sources = image_sources(study)
    ready = cover_files(study)
    if waiting := len(sources.keys() - ready.keys()):
        yield (
            f"Missing images: no cover is made yet for {counted(waiting, noun)}. Run `unalike "
            "study covers`."
        )
    if study.images == "all" and 0 < len(sources) < len(catalog):
        yield (
            f"Missing images: there is none for {counted(len(catalog) - len(sources), noun)}, "
            "whose typographic covers will stand out. Prepare the catalog with --require image, "
            'or put images = "none" at the top of study.toml; "some" accepts the mix.'
        )

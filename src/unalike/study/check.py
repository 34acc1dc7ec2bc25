"""Finds what would fail mid-study, or spoil it, before anybody is paid."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from unalike.errors import a_few, counted
from unalike.study.bots.bot import Bot
from unalike.study.bots.observer import Observer
from unalike.study.covers import cover_files, image_sources
from unalike.study.design.translation import untranslated
from unalike.study.folder import Study
from unalike.study.rehearsal.dry_run import walk
from unalike.study.steps.consent import Consent
from unalike.study.steps.listing import confounds
from unalike.study.visit.assignment import Cell
from unalike.study.visit.records import InvalidAnswersError

PLACEHOLDER = "CHANGE-ME"
_FILLED_IN = {"number", "count", "min", "max", "width", "height", "genre"}
_FILLED_IN |= {"block", "blocks", "round", "rounds"}


class Findings(NamedTuple):
    errors: list[str]  # The study would fail.
    warnings: list[str]  # It would run, but should not be given to participants as it is.


def check_study(study: Study) -> Findings:
    design, maker = study.design, study.maker

    def by_step(kind: str) -> list[str]:
        found = (
            (step, text)
            for step in design.steps
            for text in getattr(step, kind)(maker, design.between)
        )
        return list(dict.fromkeys(f"Step {step.id!r}: {text}" for step, text in found))

    asked: set[tuple[str, str]] = set()
    errors = by_step("errors") or list(_trial_run(study, asked))
    warnings = [*_wording_warnings(study), *_design_warnings(study), *_item_warnings(study)]
    if errors:
        return Findings(errors, warnings)
    never_asked = [
        f"Step {line['step']!r} never asks {line['question']!r}. Look at its only_on, or drop it."
        for line in design.codebook()
        if (line["step"], line["question"]) not in asked
    ]
    return Findings([], warnings + by_step("warnings") + never_asked)


def _trial_run(study: Study, asked: set[tuple[str, str]]) -> Iterator[str]:
    """Take bots through every level of every factor. This also compiles all that the study uses."""
    taken: list[Cell] = []
    observer = Observer(study.maker)
    for seed in range(max(map(len, study.design.factors().values()), default=1)):
        try:
            visit = walk(
                study.design, Bot(observer, np.random.default_rng(seed), attentive=False), taken
            )
            json.dumps([asdict(page) for page in visit.pages], allow_nan=False)
            asked |= {(page.step, one.question) for page in visit.pages for one in page.answers}
        except Exception as error:  # A study's own step type can fail in any way.
            where = (
                f"Step {error.__notes__[-1]!r}" if hasattr(error, "__notes__") else "Storing a page"
            )
            how = (
                "refuses its own bot's answers"
                if isinstance(error, InvalidAnswersError)
                else "fails"
            )
            yield f"{where} {how} in a trial run: {type(error).__name__}: {error}"
            return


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
    if not any(isinstance(step, Consent) for step in design.steps):
        yield "No step asks for consent. Add one of type consent."
    used = {factor for step in design.steps for factor in getattr(step, "between", ())}
    for factor, levels in design.between.items():
        if factor not in used:
            yield f'No step uses [between.{factor}]. Add between = ["{factor}"] to one.'
        yield from (f"between.{factor}: {warning}" for warning in confounds(levels))
    if any(step.fits_window for step in design.steps) and not design.window.width:
        yield "Lists stand side by side, but any window is let in. Set `window`."


def _item_warnings(study: Study) -> Iterator[str]:
    catalog, noun = study.catalog, study.catalog.info.noun
    if untitled := catalog.items["title"].null_count():
        option = "--require title" if untitled < len(catalog) else "--column title=HEADER"
        yield f"No title for {counted(untitled, noun)}. Prepare the catalog with {option}."
    sources, ready = image_sources(study), cover_files(study)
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

"""Finds what would fail mid-study, or spoil it, before anybody is paid."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import NamedTuple

import numpy as np

from unalike.errors import RecommenderError, UnalikeError, a_few, counted
from unalike.study.bots.bot import Bot, Fields
from unalike.study.bots.observer import Observer
from unalike.study.covers import cover_files, image_sources
from unalike.study.design.attention import unfair_checks
from unalike.study.design.design import Design
from unalike.study.design.genres import genre_name
from unalike.study.design.levels import OWN_BLANKS, blanks_in, blanks_of
from unalike.study.design.references import Source
from unalike.study.design.routes import Routes
from unalike.study.design.translation import untranslated
from unalike.study.folder import Study
from unalike.study.rehearsal.dry_run import dry_run
from unalike.study.steps.base import Step
from unalike.study.steps.listing import confounds
from unalike.study.steps.placement import Placement
from unalike.study.visit.assignment import Cell
from unalike.study.visit.records import InvalidAnswersError, Page

PLACEHOLDER = "CHANGE-ME"


class Findings(NamedTuple):
    errors: list[str]  # The study would fail.
    warnings: list[str]  # It would run, but should not be given to participants as it is.


def check_study(study: Study) -> Findings:
    design = study.design
    errors = _of_steps(study, lambda step: step.errors(study.maker, design.between))
    routes = Routes(design)
    errors += _of_steps(study, lambda step: _unmet_needs(step, design, routes))
    errors += _of_steps(study, lambda step: _hidden_genres(step, design))
    pages: list[Page] = []
    if not errors:
        errors = list(_trial_run(study, routes, pages))
    warnings = [*_wording_warnings(study), *_design_warnings(study), *_item_warnings(study)]
    warnings += [*_analysis_warnings(study), *_route_warnings(study, routes)]
    warnings += [*_language_warnings(study), *_genre_warnings(study)]
    if "prolific" in (study.recruitment.id_parameter + study.recruitment.return_url).lower():
        warnings += _of_steps(study, unfair_checks)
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


def _unmet_needs(step: Step, design: Design, routes: Routes) -> Iterator[str]:
    """It must work after the steps that each person was shown, as it does after all of them."""
    before = design.steps[: design.steps.index(step)]

    def fails_without(skipped: Collection[str]) -> bool:
        try:
            design.check_needs(step, [each for each in before if each.id not in skipped])
        except ValueError:
            return True
        return False

    for shown in dict.fromkeys(route.steps for route in routes if step.id in route.steps):
        skipped = [each.id for each in before if each.id not in shown]
        if skipped and fails_without(skipped):
            needed = [name for name in skipped if fails_without([name])] or skipped
            yield (
                f"It needs {a_few(needed)}, which some people who reach it have skipped. Give it "
                "the same show_if."
            )


def _route_warnings(study: Study, routes: Routes) -> Iterator[str]:
    recruitment = study.recruitment
    needs_code = "{code}" in (recruitment.urls.screened_out or recruitment.return_url)
    if routes.screened_out and needs_code and not recruitment.codes.screened_out:
        yield "recruitment.codes.screened_out is empty. Put in the code for those screened out."
    if not routes.are_all:
        return
    if not routes.finishing:
        yield "Everybody is screened out. Look at screen_out_if."
        return
    for step in study.design.steps:
        if not any(step.id in route.steps for route in routes):
            yield f"Step {step.id!r} is shown to nobody. Look at its show_if."
            continue
        if step.screen_out_if and not any(r.steps[-1] == step.id for r in routes.screened_out):
            yield f"Step {step.id!r} can screen nobody out. Look at its screen_out_if."
        for part, _ in (pair for each in step.question_sets() for pair in each.parts()):
            if not any(route.asks(step.id, part.id) for route in routes):
                yield f"Step {step.id!r} never asks {part.id!r}. Look at its show_if."


def _trials(design: Design, routes: Routes) -> Iterator[tuple[Cell, dict[str, Fields]]]:
    """The levels and the script of each bot."""
    random = np.random.default_rng(0)
    for _ in range(max(map(len, design.factors().values()), default=1)):
        yield {}, routes.screener_script(random)
    for step in design.steps if design.references else ():
        is_skippable = any(step.id not in route.steps for route in routes.finishing)
        if is_skippable and (route := routes.to(step.id, {})):
            yield route.levels, routes.script(route, random)


def _trial_run(study: Study, routes: Routes, pages: list[Page]) -> Iterator[str]:
    """Take bots through every step and every level, adding to `pages`, and yield any failure.

    This also compiles all that the study uses.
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
    shown = {page.step for page in pages}
    for line in study.design.codebook():
        if line["step"] in shown and (line["step"], line["question"]) not in asked:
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
    for name in ("no_consent", "unfit_device", "screened_out"):
        if codes.finished and getattr(codes, name) == codes.finished:
            yield f"recruitment.codes.{name} gives the completion code away. Use another code."
    design = study.design
    of_levels = {name for levels in design.between.values() for name in blanks_of(levels)}
    texts = {f"Step {step.id!r}": step.model_dump_json() for step in design.steps}
    texts |= {"The title": design.title, "[words]": design.words.model_dump_json()}
    for factor, levels in design.between.items():
        texts[f"[between.{factor}]"] = json.dumps([level.texts for level in levels.values()])
    for where, written in texts.items():
        filled_in = OWN_BLANKS | of_levels if where.startswith("Step") else OWN_BLANKS
        for name in sorted(blanks_in(written) - filled_in):
            yield f"{where}: nothing fills in {{{name}}}. Keep the name in braces as it was."
        if PLACEHOLDER in written:
            yield f"{where}: its text still has {PLACEHOLDER}. Write your own there."
        elif len(codes.finished) > 3 and re.search(rf"\b{re.escape(codes.finished)}\b", written):
            yield (f"{where} gives the completion code away. The last page shows it by itself.")


def _language_warnings(study: Study) -> Iterator[str]:
    design = study.design
    if re.match(r"en\b", design.language.replace("_", "-"), re.IGNORECASE):
        return
    lead = f"The language is {design.language}, but"
    english = untranslated(design, study.keep_english)
    for place, keys in english.items():
        yield f"{lead} in {place} these are in English: {', '.join(keys)}."
    if english:
        yield 'If a text is right as it is, name it at the top, as in keep_english = ["Optional"].'
    if isinstance(design.genres, bool):
        return
    if unnamed := [genre for genre in _genres(study) if genre not in design.genres]:
        yield (
            f"{lead} these genres have the catalog's names: {', '.join(unnamed)}. Name each in "
            "[genres]. Or put genres = true at the top to keep them all, or false to hide them."
        )


def _genres(study: Study) -> list[str]:
    """Those of the catalog's items, and those that scenarios are named after."""
    of_items = study.catalog.items["genres"].explode().drop_nulls().unique()
    return sorted(
        {*of_items, *(genre for step in study.design.steps for genre in _scenarios(step))}
    )


def _scenarios(step: Step) -> list[str]:
    return [scenario.genre for scenario in step.scenarios] if isinstance(step, Placement) else []


def _genre_warnings(study: Study) -> Iterator[str]:
    names = study.design.genres
    if names and not isinstance(names, bool) and (unknown := names.keys() - set(_genres(study))):
        yield f"[genres]: the catalog has no genre {a_few(sorted(unknown))}. Spell it as it does."


def _hidden_genres(step: Step, design: Design) -> Iterator[str]:
    hidden = [genre for genre in _scenarios(step) if not genre_name(genre, design.genres)]
    if hidden and "{genre}" in step.model_dump_json():
        yield f"`genres` hides {a_few(hidden)}. Give names, or take {{genre}} out of its texts."


def _design_warnings(study: Study) -> Iterator[str]:
    design = study.design
    if not any(step.asks_consent for step in design.steps):
        yield "No step asks for consent. Add one of type consent."
    used = {factor for step in design.steps for factor in design.factors_used_by(step)}
    for factor in design.between:
        if factor not in used:
            yield f'No step uses [between.{factor}]. Add between = ["{factor}"] to one.'
        yield from (f"between.{factor}: {each}" for each in _level_warnings(factor, design))
    if any(step.fits_window for step in design.steps) and not design.window.width:
        yield "Lists stand side by side, but any window is let in. Set `window`."


def _level_warnings(factor: str, design: Design) -> Iterator[str]:
    levels = design.between[factor]
    written = blanks_in("".join(step.model_dump_json() for step in design.steps))
    for name in sorted(blanks_of(levels) - written):
        yield f"No step has {{{name}}} in its text."
    sets_options = any(level.chosen() for level in levels.values())
    is_applied = any(factor in getattr(step, "between", ()) for step in design.steps)
    is_tested = Source("", factor) in {each.source for each in design.references}
    if sets_options and not is_applied and (is_tested or blanks_of(levels)):
        yield f'No step takes its list options. Add between = ["{factor}"] to one.'
    if not is_tested and not blanks_of(levels):
        yield from confounds(levels)
    elif not is_tested:
        for first, second in combinations(levels, 2):
            if levels[first] == levels[second]:
                yield f"The levels {first!r} and {second!r} are the same. Change or drop one."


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

"""Finds problems that would break a study or spoil its results."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from unalike.errors import UnalikeError, counted
from unalike.study.check.attention import unfair_checks
from unalike.study.check.conditions import level_warnings, route_warnings, unmet_needs
from unalike.study.check.trial import broken_rules, judgment_warnings, never_asked, trial_run
from unalike.study.check.wording import (
    genre_warnings,
    hidden_genres,
    language_warnings,
    wording_warnings,
)
from unalike.study.covers import cover_files, image_sources
from unalike.study.design.routes import Routes
from unalike.study.folder import Study
from unalike.study.steps.base import Step
from unalike.study.visit.records import Page


class Findings(NamedTuple):
    errors: list[str]  # The study would fail.
    warnings: list[str]  # It would run, but should not be given to participants as it is.


def check_study(study: Study) -> Findings:
    design = study.design
    errors = _for_each_step(study, lambda step: step.errors(study.maker, design.between))
    routes = Routes(design)
    errors += _for_each_step(study, lambda step: unmet_needs(step, design, routes))
    errors += _for_each_step(study, lambda step: hidden_genres(step, design))
    pages: list[Page] = []
    if not errors:
        errors = list(trial_run(study, routes, pages))
    warnings = [*wording_warnings(study), *_design_warnings(study), *_item_warnings(study)]
    warnings += [*_analysis_warnings(study), *route_warnings(study, routes)]
    warnings += [*language_warnings(study), *genre_warnings(study)]
    if "prolific" in (study.recruitment.id_parameter + study.recruitment.return_url).lower():
        warnings += _for_each_step(study, unfair_checks)
    if not errors:
        warnings += _for_each_step(study, lambda step: step.warnings(study.maker, design.between))
        warnings += _for_each_step(study, lambda step: judgment_warnings(step, pages))
        warnings += _for_each_step(study, lambda step: broken_rules(step, pages))
        warnings += never_asked(study, pages)
    return Findings(errors, warnings)


def _for_each_step(study: Study, find: Callable[[Step], Iterator[str]]) -> list[str]:
    """Run a check on every step, and return its distinct findings, each with the step's id."""
    found = [f"Step {step.id!r}: {text}" for step in study.design.steps for text in find(step)]
    return list(dict.fromkeys(found))


def _design_warnings(study: Study) -> Iterator[str]:
    design = study.design
    if not any(step.asks_consent for step in design.steps):
        yield "No step asks for consent. Add one of type consent."
    used = {factor for step in design.steps for factor in design.factors_used_by(step)}
    for factor in design.between:
        if factor not in used:
            yield f'No step uses [between.{factor}]. Add between = ["{factor}"] to one.'
        yield from (f"between.{factor}: {each}" for each in level_warnings(factor, design))
    if any(step.fits_window for step in design.steps) and not design.window.width:
        yield "A step shows lists side by side, but no minimum window size is set. Set `window`."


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
    noun = catalog.info.noun
    if untitled := catalog.items["title"].null_count():
        option = "--require title" if untitled < len(catalog) else "--column title=HEADER"
        yield f"No title for {counted(untitled, noun)}. Prepare the catalog with {option}."
    sources = image_sources(study)
    ready = cover_files(study)
    if waiting := len(sources.keys() - ready.keys()):
        yield (
            f"Missing images: no cover has been made yet for {counted(waiting, noun)}. Run "
            "`unalike study covers`."
        )
    if study.images == "all" and 0 < len(sources) < len(catalog):
        yield (
            f"Missing images: there is no image for {counted(len(catalog) - len(sources), noun)}, "
            "whose text covers will stand out. Prepare the catalog with --require image. Or put "
            'images = "none" at the top of study.toml to hide all images, or "some" to accept this.'
        )

"""Finds problems in a study's texts, completion codes and genre names."""

import json
import re
from collections.abc import Iterator

from unalike.errors import a_few
from unalike.study.check.translation import untranslated
from unalike.study.design.design import Design
from unalike.study.design.genres import genre_name
from unalike.study.design.levels import OWN_BLANKS, blanks_in, blanks_of
from unalike.study.folder import Study
from unalike.study.steps.base import Step
from unalike.study.steps.placement import Placement

PLACEHOLDER = "CHANGE-ME"


def wording_warnings(study: Study) -> Iterator[str]:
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
            yield f"{where}: nothing fills in {{{name}}}. Restore the original name in braces."
        if PLACEHOLDER in written:
            yield f"{where}: its text still has {PLACEHOLDER}. Write your own there."
        elif len(codes.finished) > 3 and re.search(rf"\b{re.escape(codes.finished)}\b", written):
            yield f"{where} gives the completion code away. Remove it: the last page shows it."


def language_warnings(study: Study) -> Iterator[str]:
    design = study.design
    if re.match(r"en\b", design.language.replace("_", "-"), re.IGNORECASE):
        return
    lead = f"The language is {design.language}, but"
    english = untranslated(design, study.keep_english)
    for place, keys in english.items():
        yield f"{lead} in {place} these are in English: {', '.join(keys)}."
    if english:
        yield 'If a text needs no translation, list it at the top: keep_english = ["Optional"].'
    if isinstance(design.genres, bool):
        return
    if unnamed := [genre for genre in _genres(study) if genre not in design.genres]:
        yield (
            f"{lead} these genres have the catalog's names: {', '.join(unnamed)}. Name each in "
            "[genres]. Or put genres = true at the top to keep them all, or false to hide them."
        )


def genre_warnings(study: Study) -> Iterator[str]:
    names = study.design.genres
    if names and not isinstance(names, bool) and (unknown := names.keys() - set(_genres(study))):
        yield f"[genres]: the catalog has no genre {a_few(sorted(unknown))}. Use its spelling."


def hidden_genres(step: Step, design: Design) -> Iterator[str]:
    hidden = [genre for genre in _scenarios(step) if not genre_name(genre, design.genres)]
    if hidden and "{genre}" in step.model_dump_json():
        yield f"`genres` hides {a_few(hidden)}. Name them, or remove {{genre}} from the texts."


def _genres(study: Study) -> list[str]:
    """Return the genres of the catalog's items and of the placement scenarios."""
    of_items = study.catalog.items["genres"].explode().drop_nulls().unique()
    return sorted(
        {*of_items, *(genre for step in study.design.steps for genre in _scenarios(step))}
    )


def _scenarios(step: Step) -> list[str]:
    return [scenario.genre for scenario in step.scenarios] if isinstance(step, Placement) else []

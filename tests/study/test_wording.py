"""Translations, genres' names and attention checks."""

import re
from pathlib import Path

import pytest
from pydantic import BaseModel

from tests.studies import edited, from_template, of_steps
from unalike.study.check import check_study
from unalike.study.check.attention import unfair_checks
from unalike.study.check.translation import untranslated
from unalike.study.folder import Study
from unalike.study.scaffold import TEMPLATES

GERMAN = ('language = "en"', 'language = "de"')
AGREE = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]


def texts_in(value):
    """Whatever looks like prose: it has a space or a capital."""
    if isinstance(value, BaseModel):
        value = {name: getattr(value, name) for name in type(value).model_fields}
    if isinstance(value, dict):
        value = [part for key, part in value.items() if key not in ("scenarios", "show_if")]
    if isinstance(value, list):
        return {text for part in value for text in texts_in(part)}
    return {value} if isinstance(value, str) and re.search("[A-Z ]", value) else set()


@pytest.mark.parametrize("template", TEMPLATES)
def test_no_text_of_a_template_can_be_overlooked(tmp_path, sample, template):
    design = from_template(tmp_path, template, sample, GERMAN).design
    texts = texts_in(design)
    assert untranslated(design, texts) == {}
    assert [text for text in texts if not untranslated(design, texts - {text})] == []


def test_all_that_a_translation_left_out_is_listed(tmp_path, sample):
    edits = [('"Continue"', '"Weiter"'), ("Here are your four lists again", "Ihre vier Listen")]
    own = ("Please rate each list as a whole.", "Tell us what you make of them.")
    kept = ("direction =", 'keep_english = ["Optional"]\ngenres.Action = "Aktion"\ndirection =')
    study = from_template(tmp_path, "placement", sample, GERMAN, *edits, own, kept)
    listed = {
        place: keys.split(", ")
        for line in check_study(study).warnings
        for place, keys in re.findall(
            r"but (?:in )?(.*?) (?:these are|have).*?: (.*?)\.(?: |$)", line
        )
    }
    assert listed["the top level"] == ["title"]
    assert listed["the step 'consent'"] == ["title", "text", "agree", "decline"]
    assert listed["the step 'rating'"][:3] == [
        "text",
        "questions.diversity.text",
        "questions.diversity.options",
    ]
    assert set(listed["[words]"]) == {key for key, _ in study.design.words} - {"next", "optional"}
    assert set(listed["these genres"]) == set(sample.items["genres"].explode()) - {"Action"}


def test_german_is_left_alone(tmp_path, sample):
    step = '[[steps]]\ntype = "text"\ntitle = "Was war gut?"\ntext = "Also, in die Hand. Man will."'
    assert "the step 'text'" not in untranslated(of_steps(tmp_path, sample, step).design)


def test_genres_that_are_misspelt_or_needed(tmp_path, sample):
    study = from_template(tmp_path, "placement", sample, ("direction =", 'genres.Acton = ""\n#'))
    assert check_study(study).warnings == [
        "[genres]: the catalog has no genre 'Acton'. Use its spelling."
    ]
    [error] = check_study(edited(tmp_path, ("Acton", "Action"))).errors
    assert "`genres` hides 'Action'" in error


@pytest.mark.parametrize(
    ("text", "options", "passing", "faults"),
    [
        ("Choose Agree here.", AGREE, ["Agree"], []),
        ("I was born on the sun.", [*AGREE[:2], *AGREE[3:]], AGREE[:2], []),
        ("I live on the sun.", AGREE, AGREE[:2], ["neutral"]),
        ("Ich wohne im Mond.", ["nein", "teils", "ja"], ["nein"], ["neutral"]),
        ("I live on the sun.", [*AGREE[:2], *AGREE[3:]], AGREE[:1], ["correct side"]),
        ("Every list was empty.", ["False", "True"], ["False"], ["memory"]),
        ("Do you remember a whale?", AGREE, AGREE[:2], ["memory", "neutral"]),
    ],
)
def test_checks_against_prolifics_policy(tmp_path, sample, text, options, passing, faults):
    question = (
        f'type = "likert", id = "c", text = "{text}", options = {options}, pass_if = {passing}'
    )
    step = f'[[steps]]\ntype = "questionnaire"\ntitle = "?"\nquestions = [{{ {question} }}]'
    warnings = check_study(of_steps(tmp_path, sample, step)).warnings
    assert re.findall("neutral|correct side|memory", "".join(warnings)) == faults


def test_the_checks_of_an_earlier_template_are_flagged():
    study = Study(Path(__file__).parents[1] / "stored/format-1/perception")
    found = "\n".join(line for step in study.design.steps for line in unfair_checks(step))
    assert re.findall(r"'(\w+)'.*?(neutral|memory)", found) == [
        ("check_last_block", "memory"),
        ("check_last_block", "neutral"),
        ("check_after", "neutral"),
    ]

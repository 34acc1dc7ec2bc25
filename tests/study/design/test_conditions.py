import re
from collections import Counter
from pathlib import Path

import pytest

from tests.builders import refused
from tests.questionnaires import FRAMING, SCREENER, tailored
from tests.studies import CHOICE, ELICITATION, edited, of_steps, visits
from unalike.study.check import check_study

SCREENS = 'show_if = { reads = "Screens" }\n'


def test_a_tailored_study_is_sound_and_is_the_same_once_frozen(tmp_path, sample):
    study = tailored(tmp_path, sample)
    assert check_study(study) == ([], [])
    frozen = study.design.model_dump(mode="json")
    assert study.parse_design(frozen, "").model_dump(mode="json") == frozen


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('reads = "Screens"', 'reads = "Screen"', "Did you mean 'Screens'"),
        ('reads = "Screens"', 'read = "Screens"', "Did you mean 'reads'"),
        ('reads = "Screens"', "reads = 4", "positions 1 to 3"),
        ('reads = "Screens"', "reads = { above = 1 }", "no order"),
        ('reads = "Screens"', "reads = true", "answered = true"),
        ('reads = "Screens"', "reads = {}", "It is empty"),
        ('reads = "Screens"', "trust = 1", "Unknown earlier question or factor 'trust'"),
        ('reads = "Screens"', "consent = 1", "only a question that is asked once"),
        ("below = 18", "under = 18", "Unknown key 'under'"),
        ("{ below = 18 }", '"young"', "Its answers are numbers"),
        ('owned = "Other"', "remarks = { answered = true }", "must come before it"),
        ("which = { answered = true }", 'which = "x"', "Free text"),
        ('framing = "person"', 'framing = "human"', "Unknown level of framing"),
        ('{ texts = { source = "a librarian" } }', "{}", "'person' lacks texts.source"),
        ('"Welcome"', '"Welcome, says {source}"', "levels are assigned later"),
        ('"Thanks"', '"Thanks"\n' + SCREENS, "Drop show_if"),
        ("shuffle_rows", "shuffle_options", "stay in order"),
        ('["Other"]', '["Others"]', "Did you mean 'Other'"),
    ],
)
def test_a_condition_that_cannot_work_is_refused(tmp_path, sample, old, new, message):
    tailored(tmp_path, sample)
    with refused(message):
        check_study(edited(tmp_path, (old, new)))


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ('reads = "Screens"', 'reads = "Never"', "'devices' is shown to nobody"),
        ("at_least = 30", "at_least = 130", "never asks 'check'"),
        ("below = 18", "below = 180", "Everybody is screened out"),
        ("a librarian", "an algorithm", None),
        ("{source}", "{origin}", "No step has {source}"),
        ('"NOT-A-MATCH"', '""', "codes.screened_out is empty"),
        ("NOT-A-MATCH", "C0MPL3TE", "gives the completion code away"),
        ("machine = { ", "machine = { k = 5, ", "No step uses its list options"),
    ],
)
def test_what_would_spoil_it(tmp_path, sample, old, new, finding):
    tailored(tmp_path, sample)
    errors, warnings = check_study(edited(tmp_path, (old, new)))
    assert errors == []
    assert finding in "\n".join(warnings) if finding else warnings == []


def test_the_guides_examples_make_a_sound_study(tmp_path, sample):
    guide = (Path(__file__).parents[3] / "docs/questionnaires.md").read_text("utf-8")
    devices, screener, framing = re.findall(r"```toml\n(.*?)```", guide, re.DOTALL)
    screener = screener.replace("[recruitment.codes]\n", "recruitment.codes.")
    head, separator, step = screener.partition("[[steps]]")
    study = of_steps(tmp_path, sample, separator + step, devices, framing, head=head)
    assert check_study(study) == ([], [])


def test_a_step_that_needs_a_skipped_one(tmp_path, sample):
    def errors(condition):
        steps = (SCREENER, ELICITATION + SCREENS, CHOICE + condition)
        return check_study(of_steps(tmp_path, sample, *steps)).errors

    [error] = errors("")
    assert error.startswith("Step 'choice': It needs 'elicitation', which some people")
    assert errors('show_if = { reads = "Print" }') == [error]
    # Those who never read were screened out, so this is the same condition in other words.
    assert errors('show_if = { "screener.reads" = { none_of = "Print" } }') == []


def test_a_questionnaire_with_nothing_to_ask_is_skipped(tmp_path, sample):
    step = """
    [[steps]]
    type = "questionnaire"
    title = "Why?"
    questions = [{ type = "text", id = "why", text = "?", show_if = { framing = "person" } }]
    """
    taken = visits(of_steps(tmp_path, sample, step, head=FRAMING), 6)
    pages = Counter((visit.conditions["framing"], len(visit.pages)) for visit in taken)
    assert pages == {("machine", 1): 3, ("person", 2): 3}


def test_a_question_about_a_list_follows_that_lists_answer(tmp_path, sample):
    step = """
    [[steps]]
    type = "rating"
    title = "Rate"
    conditions = { a = { alpha = 0 }, b = { alpha = 0.9 } }
    questions = [
        { type = "likert", id = "good", text = "?", options = ["no", "yes"] },
        { type = "text", id = "why", text = "?", show_if = { good = "no" } },
    ]
    """
    pairs = set()
    for visit in visits(of_steps(tmp_path, sample, ELICITATION, step), 6):
        for good, why in zip(visit.answers("good"), visit.answers("why"), strict=True):
            pairs.add((good.text, why.missing, good.slot == why.slot))
    assert pairs == {("no", None, True), ("yes", "not_asked", True)}


def test_the_codebook_says_who_was_asked_what(tmp_path, sample):
    lines = {
        each["question"]: each["values"] for each in tailored(tmp_path, sample).design.codebook()
    }
    assert lines["which"] == (
        "Free text. Asked only if owned is “Other”. The step is shown only if reads is “Screens”"
    )
    assert "Where framing is person, {source} is “a librarian”" in lines["trust"]

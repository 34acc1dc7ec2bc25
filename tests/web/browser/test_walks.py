"""The templates from consent to code in Chromium."""

import json

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.studies import CODE, edited, from_template
from tests.web.browser.people import Finger, Keyboard, Mouse, Participant, assert_accessible
from tests.web.sites import Host

QUICK = {
    "perception": [("rounds = 6", "rounds = 2")],
    "placement": [("pause_seconds = 2", "pause_seconds = 0.2")],
    "comparison": [],
}
PROLIFIC = "https://app.prolific.com/submissions/complete?cc={code}"
RETURNS = {"prolific": "/submissions/complete?cc={code}", "sona": "/credit?survey_code={id}"}
PHONE = {"width": 360, "height": 640, "is_mobile": True}


def passing_answers(design):
    questions = (each for step in design.steps for each in getattr(step, "questions", ()))
    parts = (part for question in questions for part in question.parts())
    return {part.id: int(part.pass_if[0]) for part in parts if part.pass_if}


def likes_by_id(answer):
    """Likes have no order, and the other answers keep theirs."""
    question, _, item = answer
    return item if question == "liked" else ""


def assert_fit_for_fingers(page):
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    targets = page.locator(":is(button, .option, .pick, #query):visible")
    sides = targets.evaluate_all("all => all.map(it => Math.min(it.offsetWidth, it.offsetHeight))")
    assert min(sides) >= 44


def assert_all_in_view(page):
    boxes = [part.bounding_box() for part in page.locator(".tiles li, #next, .chip").all()]
    assert len(boxes) >= 25
    assert all(box["x"] + box["width"] <= 1200 and box["y"] + box["height"] <= 550 for box in boxes)
    page.locator(".tiles li").first.focus()
    expect(page.locator("#details")).to_contain_text(page.locator(".card-title").first.inner_text())
    page.keyboard.press("Escape")


@pytest.mark.parametrize(
    ("template", "data", "site", "hands"),
    [
        ("perception", "sample", "prolific", [Mouse, Keyboard]),
        ("perception", "stored_books", "sona", [Finger]),
        ("placement", "stored_books", "sona", [Mouse, Keyboard, Finger]),
        ("comparison", "sample", "prolific", [Mouse, Keyboard, Finger]),
    ],
)
def test_from_consent_to_code(request, visit, recruiter, tmp_path, template, data, site, hands):
    edits = [*QUICK[template], (PROLIFIC, recruiter + RETURNS[site])]
    study = from_template(tmp_path, template, request.getfixturevalue(data), *edits)
    people = []
    for hand in hands:
        on_phone = hand is Finger and template != "perception"
        device = {"has_touch": hand is Finger} | (PHONE if on_phone else {})
        page = visit(study, f"?PROLIFIC_PID={hand.__name__}", **device)
        people.append(person := Participant(page, hand(page), passing_answers(study.design)))
        checked = set()
        while page.locator("#page").count():
            expect(page.locator("#page")).to_be_visible()
            kind = page.evaluate("page.dataset.step + page.elements.length")
            if hand is Mouse and kind not in checked:
                checked.add(kind)
                assert_accessible(page)
                if page.locator(".lists").count():
                    assert_all_in_view(page)
            if on_phone:
                assert_fit_for_fingers(page)
            person.answer()
        expect(page.locator("code")).to_have_text(CODE)
        assert_accessible(page)
        page.locator("a.button").click()
        path = RETURNS[site].format(code=CODE, id=hand.__name__)
        expect(page.locator("h1")).to_have_text(f"Back at {path}")

    results = Host(study).results()
    assert results.participants["failed_checks"].to_list() == [0] * len(hands)
    stored_answers = results.answers.filter(
        pl.col("value") > 0, pl.col("step") != "consent", ~pl.col("question").str.contains("weight")
    )
    stored_answers = stored_answers.filter(~pl.col("question").is_in(list(study.scores)))
    lists = results.lists.filter(pl.col("step") != "elicitation")
    for person, name in zip(people, results.participants["participant"], strict=True):
        stored = stored_answers.filter(participant=name).select("question", "value", "item_id")
        assert sorted(stored.rows(), key=likes_by_id) == sorted(person.expected, key=likes_by_id)
        assert list(map(json.loads, lists.filter(participant=name)["items"])) == person.lists
    assert results.answers.filter(question="comments")["text"].to_list() == ["Ça va, <b>"] * len(
        hands
    )


@pytest.mark.parametrize("serve", ["granian"], indirect=True)
def test_mishaps(visit, serve, short_study):
    study = edited(short_study.folder, ("title = 'T'", "title = 'T'\nwindow.width = 1200"))
    page = visit(study, width=900, has_touch=True)
    expect(page.locator("#window")).to_be_visible()
    page.set_viewport_size({"width": 1200, "height": 550})
    expect(page.locator("#window")).to_be_hidden()
    person = Participant(page, Mouse(page))
    for _ in range(3):
        person.answer()

    page.locator("#next").click()
    expect(page.locator("#problem")).to_have_text("Please place every list on the strip.")
    for chip in page.locator(".chip").all():
        Finger(page).place(chip, 0.5)
        expect(chip).to_have_attribute("aria-valuenow", "50")
    page.route(page.url, lambda route: route.fulfill(status=503), times=1)
    page.locator("#next").click()
    expect(page.locator("#problem")).to_contain_text("could not be saved")
    page.reload()
    with page.expect_navigation():
        page.locator("#next").dblclick()
    page.go_back()
    page.goto(serve(study))
    expect(page.locator("#page")).to_have_attribute("data-number", "1")

    page.goto(f"{serve(study)}researcher/")
    assert_accessible(page)
    page.fill("#password", study.secret("password"))
    page.click("button")
    expect(page.locator("#figures")).to_contain_text("Under way")
    assert_accessible(page)
    positions = Host(study).results().answers.filter(question="position")["value"]
    assert positions.to_list() == pytest.approx([0.5] * 3, abs=0.005)

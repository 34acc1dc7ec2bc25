"""Both studies from consent to code in Chromium, by mouse and by keyboard."""

import json
from contextlib import contextmanager

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.studies import CODE, edited, from_template
from tests.web.sites import Host
from unalike.web.hosting.server import served

QUICK = {
    "perception": [("rounds = 6", "rounds = 2")],
    "placement": [("pause_seconds = 2", "pause_seconds = 0.2")],
}


class Mouse:
    def __init__(self, page):
        self.page = page

    def press(self, control):
        control.click()

    def type(self, field, text):
        field.fill(text)

    def place(self, chip, position):
        start = chip.bounding_box()
        lane = chip.locator("..").bounding_box()
        self.page.mouse.move(start["x"] + 20, start["y"] + 10)
        self.page.mouse.down()
        self.page.mouse.move(lane["x"] + position * lane["width"], start["y"] + 10, steps=3)
        self.page.mouse.up()


class Keyboard(Mouse):
    def reach(self, control):
        """By Tab to the control or its radio group, then by arrows."""
        target = control.element_handle()
        same_group = "e => e.type == 'radio' && e.name == document.activeElement.name"
        for _ in range(300):
            if target.evaluate("e => e == document.activeElement"):
                return
            self.page.keyboard.press("ArrowDown" if target.evaluate(same_group) else "Tab")
        raise AssertionError(f"The keyboard cannot reach {control}")

    def press(self, control):
        self.reach(control)
        if not control.evaluate("e => e.type == 'radio' && e.checked"):
            self.page.keyboard.press("Space")

    def type(self, field, text):
        self.reach(field)
        self.page.keyboard.type(text)

    def place(self, chip, position):
        self.reach(chip)
        for key in ["Home", *["PageUp"] * round(position * 10)]:
            self.page.keyboard.press(key)


class Participant:
    """Answers whatever is on the page, and notes what the export should then hold."""

    def __init__(self, page, hand):
        self.page = page
        self.hand = hand
        self.lists = []
        self.expected = []

    def answer(self):
        page = self.page
        hand = self.hand
        if page.locator("#query").count():
            self.pick_with_search()
        elif (boxes := page.locator(".pick input")).count():
            hand.press(box := boxes.nth(1))
            self.note(box.get_attribute("name"), 1, box.get_attribute("value"))
        for chip, position in zip(page.locator(".chip").all(), (0.7, 0.2, 0.7), strict=False):
            hand.place(chip, position)
            self.note("position", position)
        if page.locator(".choosable").count():
            hand.press(page.locator("[name=chosen]").nth(1))
            self.note("chosen", 2)
        if page.locator(".rows").count():
            hand.press(page.locator("[name=reaction2]").nth(1))
            self.note("reaction", 2, page.locator(".rows .card").nth(2).get_attribute("data-item"))
        for number, field in enumerate(page.locator("[data-field]").all()):
            question = field.get_attribute("data-field").partition(".")[2]
            if field.locator("textarea").count():
                hand.type(field.locator("textarea"), "Ça va, <b>")
                continue
            value = (4 if "first" in question else 2) if "check" in question else number % 5 + 1
            hand.press(field.locator(f"[value='{value}']"))
            self.note(question, value)
        self.lists += page.locator("[data-list]:not(#batches)").evaluate_all(
            "all => all.map(l => [...l.querySelectorAll('.card')].map(card => card.dataset.item))"
        )
        with page.expect_navigation():
            hand.press(page.locator("#next, [value=agreed]"))

    def pick_with_search(self):
        shelf = self.page.locator("#batches input")
        self.hand.type(self.page.locator("#query"), "HARRY potter")
        expect(self.page.locator("#found .card-title").first).to_contain_text("Harry Potter")
        for box in [self.page.locator("#found input").first, *shelf.all()[:5]]:
            if not box.is_checked():
                self.hand.press(box)
                self.note("liked", 1, box.get_attribute("value"))
        self.hand.press(self.page.locator("#more"))
        expect(shelf).to_have_count(48)

    def note(self, question, value, item=None):
        self.expected.append((question, pytest.approx(value, abs=0.005), item))


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []


def assert_all_in_view(page):
    boxes = [part.bounding_box() for part in page.locator(".tiles li, #next, .chip").all()]
    assert len(boxes) >= 25
    assert all(box["x"] + box["width"] <= 1200 and box["y"] + box["height"] <= 550 for box in boxes)
    page.locator(".tiles li").first.focus()
    expect(page.locator("#details")).to_contain_text(page.locator(".card-title").first.inner_text())
    page.keyboard.press("Escape")


@contextmanager
def window(chromium, url, width=1200, **options):
    with chromium.new_context(viewport={"width": width, "height": 550}, **options) as context:
        page = context.new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda asked: asked.url.startswith(url) or faults.append(asked.url))
        yield page
        assert faults == []


@pytest.mark.parametrize("template", ["perception", "placement"])
@pytest.mark.parametrize("data", ["sample", "stored_books"])
def test_from_consent_to_code(request, chromium, tmp_path, data, template):
    study = from_template(tmp_path, template, request.getfixturevalue(data), *QUICK[template])
    people = []
    with served(study) as server:
        for hand in (Mouse, Keyboard):
            with window(chromium, server.url) as page:
                page.goto(f"{server.url}?PROLIFIC_PID={hand.__name__}")
                people.append(person := Participant(page, hand(page)))
                checked = set()
                while page.locator("#page").count():
                    expect(page.locator("#page")).to_be_visible()
                    kind = page.evaluate("page.dataset.step + page.elements.length")
                    if hand is Mouse and kind not in checked:
                        checked.add(kind)
                        assert_accessible(page)
                        if page.locator(".lists").count():
                            assert_all_in_view(page)
                    person.answer()
                expect(page.locator("code")).to_have_text(CODE)
                assert_accessible(page)

    results = Host(study).results()
    assert results.participants["failed_checks"].to_list() == [0, 0]
    stored_answers = results.answers.filter(
        pl.col("value") > 0, pl.col("step") != "consent", ~pl.col("question").str.contains("weight")
    )
    lists = results.lists.filter(pl.col("step") != "elicitation")
    for person, name in zip(people, results.participants["participant"], strict=True):
        assert (
            stored_answers.filter(participant=name).select("question", "value", "item_id").rows()
            == person.expected
        )
        assert list(map(json.loads, lists.filter(participant=name)["items"])) == person.lists
    assert results.answers.filter(question="comments")["text"].to_list() == ["Ça va, <b>"] * 2


def test_mishaps(chromium, short_study):
    study = edited(short_study.folder, ("title = 'T'", "title = 'T'\nwindow.width = 1200"))
    with served(study) as server, window(chromium, server.url, 900, has_touch=True) as page:
        page.goto(server.url)
        expect(page.locator("#window")).to_be_visible()
        page.set_viewport_size({"width": 1200, "height": 550})
        expect(page.locator("#window")).to_be_hidden()
        person = Participant(page, Mouse(page))
        for _ in range(3):
            person.answer()

        page.locator("#next").click()
        expect(page.locator("#problem")).to_have_text("Please place every list on the strip.")
        for lane in page.locator(".lane").all():
            lane.tap()
        page.route("**/study/", lambda route: route.fulfill(status=503), times=1)
        page.locator("#next").click()
        expect(page.locator("#problem")).to_contain_text("could not be saved")
        page.reload()
        with page.expect_navigation():
            page.locator("#next").dblclick()
        page.go_back()
        page.goto(server.url)
        expect(page.locator("#page")).to_have_attribute("data-number", "1")

        page.goto(f"{server.url}researcher/")
        assert_accessible(page)
        page.fill("#password", study.secret("password"))
        page.click("button")
        expect(page.locator("#figures")).to_contain_text("Under way")
        assert_accessible(page)
    positions = Host(study).results().answers.filter(question="position")["value"]
    assert positions.to_list() == pytest.approx([0.5] * 3, abs=0.005)

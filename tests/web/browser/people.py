"""People who take a study in a browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def go_on(page):
    """Press the page's main button, and wait for the next page."""
    with page.expect_navigation():
        page.locator("#next, [value=agreed]").click()


def centre(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Mouse:
    def __init__(self, page):
        self.page = page

    def press(self, control):
        control.click()

    def type(self, field, text):
        field.fill(text)

    def place(self, chip, position):
        lane = chip.locator("..").bounding_box()
        x, y = centre(chip)
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(lane["x"] + position * lane["width"], y, steps=3)
        self.page.mouse.up()


class Finger(Mouse):
    def press(self, control):
        control.tap()

    def place(self, chip, position):
        chip.tap()
        lane = chip.locator("..")
        lane.tap(position={"x": position * lane.bounding_box()["width"], "y": 5}, force=True)


class Keyboard(Mouse):
    def reach(self, control):
        """By Tab to the control or its radio group, then by arrows."""
        target = control.element_handle()
        next_key = """e => {
            if (e == document.activeElement) return null;
            return e.type == "radio" && e.name == document.activeElement.name ? "ArrowDown" : "Tab";
        }"""
        for _ in range(300):
            if not (key := target.evaluate(next_key)):
                return
            self.page.keyboard.press(key)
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

    def __init__(self, page, hand, passing=()):
        self.page = page
        self.passing = dict(passing)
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
            if field.is_hidden():
                continue
            question = field.get_attribute("data-field").partition(".")[2]
            if field.locator("textarea").count():
                hand.type(field.locator("textarea"), "Ça va, <b>")
                continue
            options = field.locator(".option:not(.aside)").count()
            value = self.passing.get(question, number % options + 1)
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

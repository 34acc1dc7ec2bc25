"""How lists and covers look, and how they are chosen and placed."""

import pytest
from playwright.sync_api import expect

from tests.studies import edited, from_template
from tests.web.browser.people import Mouse, Participant, centre, go_on

PHONE = {"width": 360, "height": 640, "has_touch": True, "is_mobile": True}
LOOKS = "all => all.map(card => getComputedStyle(card).background)"


def test_choosing_and_placing_and_moving_to_a_larger_screen(visit, window, short_study):
    study = edited(short_study.folder, ("title = 'T'", "title = 'T'\nwindow.width = 1200"))
    page = visit(study, permissions=["clipboard-read", "clipboard-write"])
    go_on(page)
    assert len(set(page.locator(".card").evaluate_all(LOOKS))) == 1
    Participant(page, Mouse(page)).answer()

    # This person has no recruitment id, so the study's own link would begin again.
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.locator("#window")).to_contain_text("Your place is kept")
    page.get_by_role("button", name="Copy my link").click()
    expect(page.locator("#copy-link")).to_have_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert page.request.get(link[:-3]).status == 404
    page = window(link)

    boxes = page.locator("[name=chosen]")
    boxes.first.focus()
    for box in boxes.all():
        expect(box).to_be_focused()
        page.keyboard.press("Space")
        for _ in range(9):
            page.keyboard.press("Tab")
    page.locator(".list .card").nth(9).dblclick()
    assert [box.is_checked() for box in boxes.all()] == [False, True, False]
    go_on(page)

    expect(page.locator(".eyebrow")).to_have_text("1 of 2")
    expect(page.get_by_text("Drag each list's chip")).to_be_in_viewport()
    chips = page.locator(".chip")
    middle = centre(page.locator(".lane").nth(1))

    def positions():
        values = [field.input_value() for field in page.locator(".lane input").all()]
        return [pytest.approx(float(value), abs=0.003) if value else None for value in values]

    chips.first.click()
    assert positions() == [None, None, None]
    page.mouse.click(*middle)
    assert positions() == [0.5, None, None]
    page.locator("#name3").click()
    page.mouse.click(*middle)
    assert positions() == [0.5, None, 0.5]

    x, y = centre(chips.first)
    page.mouse.move(x + 30, y)
    page.mouse.down()
    page.mouse.move(x + 31, y)
    assert positions() == [0.5, None, 0.5]
    page.mouse.move(x + 130, y)
    page.mouse.up()
    assert centre(chips.first)[0] == pytest.approx(x + 100, abs=1)


def test_plots_on_a_phone_and_one_sequence_on_the_rating_page(visit, tmp_path, sample):
    study = from_template(tmp_path, "placement", sample, ("pause_seconds = 2", "pause_seconds = 0"))
    page = visit(study, **PHONE)
    go_on(page)
    go_on(page)
    page.clock.install()
    first, second = page.locator(".pick").all()[:2]
    first.tap()
    page.clock.run_for(1000)
    expect(page.locator("#details")).to_be_hidden()
    second.locator(".about").tap()
    expect(page.locator("#plot b")).to_have_text(second.locator(".card-title").inner_text())
    page.touchscreen.tap(*centre(first))
    expect(page.locator("#plot")).to_be_hidden()
    expect(page.locator("#count")).to_have_text("1 selected")

    first_seen = []
    for _ in range(4):
        go_on(page)
        first_seen.append(page.locator(".card-title").all_text_contents())
        go_on(page)
    for width in (360, 1200):
        page.set_viewport_size({"width": width, "height": 640})
        for rated, titles in zip(page.locator(".rated").all(), first_seen, strict=True):
            assert rated.locator(".card-title").all_text_contents() == titles
            lefts, tops = zip(*map(centre, rated.locator("li").all()), strict=True)
            assert len(set(lefts)) == 1
            assert list(tops) == sorted(set(tops))
    number = "item => getComputedStyle(item, '::before').content"
    assert page.locator(".rated li").first.evaluate(number) == "counter(rank)"

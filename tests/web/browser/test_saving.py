"""Clicks, resends and drafts, when the network or the hand slips."""

import pytest
from playwright.sync_api import expect

from tests.studies import CHECKS, CODE, ELICITATION, of_steps
from tests.web.browser.people import assert_accessible, centre, go_on
from tests.web.sites import Host

TEXTS = [
    f'[[steps]]\ntype = "text"\nid = "text{n}"\ntitle = "Page {n}"\ntext = ""' for n in (1, 2, 3)
]
ROUNDS = '[[steps]]\ntype = "rounds"\ntitle = "Pick"\nrounds = 3\nconditions.a = {}'


@pytest.fixture
def study(tmp_path, sample):
    return of_steps(tmp_path, sample, CHECKS, TEXTS[0])


def answer_both(page, first=1):
    page.check(f"[name='q.one'][value='{first}']")
    page.check("[name='q.two'][value='2']")


def lose_the_reply(page):
    def pass_on_and_drop(route):
        route.fetch(max_redirects=0)
        route.abort()

    page.route(page.url, pass_on_and_drop, times=1)
    page.click("#next")
    expect(page.locator("#problem")).to_contain_text("could not be saved")


def stop_time(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)


def test_a_click_meant_for_one_page_never_answers_the_next(visit, tmp_path, sample):
    study = of_steps(tmp_path, sample, ELICITATION + "min_picks = 1", ROUNDS, *TEXTS)
    page = visit(study)
    go_on(page)
    page.locator(".pick input").first.check()
    go_on(page)
    expect(page.locator("#shield")).to_have_count(0)
    stop_time(page)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request))
    for pages_answered, gap in enumerate([250, 500, 500, 250], start=1):
        spot = centre(page.locator("#next"))
        with page.expect_navigation():
            page.mouse.click(*spot)
        for _ in range(3):
            page.clock.run_for(gap)
            page.mouse.click(*spot)
        page.keyboard.press("Enter")
        expect(page.locator("#page")).not_to_have_attribute("aria-busy", "true")
        assert len(sent) == pages_answered
        if pages_answered == 1:  # Whoever has seen the new page need not wait.
            page.locator(".pick input").first.check()
        else:
            page.clock.run_for(700)
    expect(page.locator("h1")).to_have_text("Page 2")


def test_a_change_that_comes_too_late_is_announced_and_a_repeat_is_not(visit, study):
    def person(name):
        page = visit(study, f"?PROLIFIC_PID={name}")
        go_on(page)
        answer_both(page)
        return page

    def assert_told(page):
        expect(page.get_by_role("alertdialog")).to_contain_text("Your earlier answers stand")
        page.locator("#earlier-stands button").click()
        expect(page.locator("h1")).to_have_text("Page 1")
        expect(page.locator("#earlier-stands")).to_be_hidden()

    for name, try_again in [("retries", "next.click()"), ("reloads", "location.reload()")]:
        lose_the_reply(page := person(name))
        answer_both(page, first=3)
        page.evaluate(try_again)
        assert_told(page)

    stale = person("tabs")
    other = stale.context.new_page()
    other.goto(stale.url)
    answer_both(other)
    go_on(other)
    answer_both(stale, first=3)
    stale.click("#next")
    expect(stale.get_by_role("alertdialog")).to_be_visible()
    assert_accessible(stale)
    assert_told(stale)

    lose_the_reply(page := person("repeats"))
    go_on(page)
    go_on(page)
    expect(page.locator("code")).to_have_text(CODE)
    assert Host(study).results().answers.filter(question="one")["value"].to_list() == [1] * 4


def test_a_hanging_save_shows_and_a_solved_problem_goes_without_a_jump(visit, study):
    page = visit(study, width=360)
    go_on(page)
    page.click("#next")
    problems = page.locator(".problem:visible")
    expect(problems).to_have_count(3)
    height = page.evaluate("document.body.scrollHeight")
    page.check("[name='q.one'][value='1']")
    expect(problems).to_have_count(2)
    page.check("[name='q.two'][value='2']")
    expect(problems).to_have_count(0)
    assert page.evaluate("document.body.scrollHeight") == height

    stop_time(page)
    page.route(page.url, lambda route: None, times=1)
    with page.expect_request(page.url):
        page.click("#next")
    expect(page.locator("#saving")).to_have_text("Saving…")
    page.clock.run_for(5000)
    expect(page.locator("#saving")).to_contain_text("longer than usual")
    page.clock.run_for(15_000)
    expect(page.locator("#problem")).to_contain_text("could not be saved")
    go_on(page)
    assert page.evaluate("scrollY") == 0


def test_a_draft_outlives_its_tab_for_its_owner_alone(visit, serve, tmp_path, sample):
    study = of_steps(tmp_path, sample, ELICITATION + "min_picks = 2", CHECKS)
    page = visit(study, "?PROLIFIC_PID=a")

    def reopen(page, name):
        later = page.context.new_page()
        page.close()
        later.goto(f"{serve(study)}?PROLIFIC_PID={name}")
        return later

    go_on(page)
    on_shelf, also_on_shelf = (box.input_value() for box in page.locator(".pick input").all()[:2])
    page.check(f"#batches [value='{on_shelf}']")
    page.fill("#query", page.locator("#batches .card-title").nth(1).inner_text())
    page.check(f"#found [value='{also_on_shelf}']")
    page = reopen(page, "a")
    expect(page.locator("#count")).to_have_text("2 selected")
    go_on(page)
    assert page.evaluate("localStorage.length") == 0

    page.fill("textarea", "I am Alex")
    answer_both(page)
    page.reload()
    expect(page.locator("textarea")).to_have_value("I am Alex")
    [draft] = page.evaluate("Object.values(localStorage)")
    assert "Alex" not in draft
    assert reopen(page, "b").evaluate("localStorage.length") == 0

    origins = dict(
        Host(study).results().answers.filter(question="liked").select("item_id", "text").rows()
    )
    assert origins[also_on_shelf] == "search"
    assert origins[on_shelf] in ("popularity", "novelty", "diversity")

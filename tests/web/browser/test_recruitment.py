"""Tabs, cookies and the dashboard, in a browser."""

from playwright.sync_api import expect

from tests.studies import CHECKS, CODE, of_steps
from tests.web.browser.people import assert_accessible, go_on


def finish(page):
    go_on(page)
    for name in ("q.one", "q.two"):
        page.locator(f"[name='{name}']").first.check()
    page.locator("textarea").fill("None")
    go_on(page)


def test_people_keep_their_tabs_and_are_told_of_a_lost_cookie(visit, serve, tmp_path, sample):
    study = of_steps(tmp_path / "study", sample, CHECKS)
    first = visit(study, "?PROLIFIC_PID=a")
    second = first.context.new_page()
    second.goto(serve(study) + "?PROLIFIC_PID=b")
    finish(second)
    first.reload()
    expect(first.locator("h1")).to_have_text("Welcome")

    first.context.clear_cookies()
    first.locator("[value=agreed]").click()
    expect(first.locator("#problem")).to_contain_text("open your study link again")

    dashboard = visit(study, "researcher")
    dashboard.clock.install()
    dashboard.get_by_label("Password").fill(study.secret("password"))
    with dashboard.expect_navigation():
        dashboard.get_by_role("button").click()
    assert_accessible(dashboard)
    other_tab = dashboard.context.new_page()
    other_tab.goto(dashboard.url)
    with other_tab.expect_navigation():
        other_tab.get_by_role("button", name="Paused").click()
    dashboard.bring_to_front()
    dashboard.clock.run_for(5000)
    expect(dashboard.locator("[aria-pressed=true]")).to_have_text("Paused", timeout=30_000)


def test_the_next_participant_cannot_go_back_to_the_last(visit, tmp_path, sample):
    study = of_steps(tmp_path / "study", sample, CHECKS, head="recruitment.shared_computer = true")
    page = visit(study)
    finish(page)
    expect(page.locator("main")).to_contain_text(CODE)
    page.get_by_role("button", name="Next participant").click()
    expect(page.locator("h1")).to_have_text("Welcome")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("open your study link again")

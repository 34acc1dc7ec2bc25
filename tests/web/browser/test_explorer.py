"""The explorer in a browser. tests/web/explorer/ checks its figures."""

import io
import re
import subprocess
from collections import Counter

import polars as pl
import pytest
from playwright.sync_api import expect

import unalike
from tests.web.browser.people import assert_accessible
from unalike.web.hosting.process import spawned

COMPILING = 200_000  # Milliseconds.


@pytest.fixture(scope="module")
def explorer(sample):
    with spawned(["explore", str(sample.path)]) as server:
        yield server.url


def settled(page):
    page.wait_for_selector("#results[aria-busy=false]", timeout=COMPILING)
    return page


def listed(page, side="diverse"):
    items = settled(page).locator(f"#{side} li")
    return items.evaluate_all("all => all.map(item => item.dataset.item)")


def unfold(page):
    for fold in page.locator(".fold:not([open]) summary").all()[::-1]:
        fold.click()


def hold_back(page, pattern):
    """Keep matching requests waiting until the test continues them."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def from_a_new_terminal(page, folder):
    """Run the page's command in another folder, with no virtual environment on the PATH."""
    line = "PATH=/nowhere; " + page.locator("#calls code").first.inner_text()
    done = subprocess.run(line, shell=True, cwd=folder, capture_output=True, check=True)
    return pl.read_csv(io.BytesIO(done.stdout), infer_schema=False)


def test_the_calls_on_the_page_give_the_list_on_the_page(window, explorer, sample, tmp_path):
    page = window(explorer)
    page.fill("#search", "the matrix")
    page.locator("#found button").first.click()
    page.locator("#liked button").first.click()
    page.select_option("#method", "mmr")
    expect(page.locator("#metric")).not_to_contain_text("binomial")
    page.select_option("#metric", "text")
    unfold(page)
    page.select_option("#placement", "top")
    page.fill("#alpha", "0.9")
    shown = listed(page)
    assert_accessible(page)
    line, python = page.locator("#calls code").all_inner_texts()
    assert line.endswith("--metric text --alpha 0.9 --method mmr --placement top")
    assert f"id:{sample.item_ids.values[sample.titles.resolve('The Matrix')]}" in line
    assert from_a_new_terminal(page, tmp_path)["item_id"].to_list() == shown
    assert eval(python, {"unalike": unalike})["item_id"].cast(str).to_list() == shown


def test_the_page_shows_the_genres_their_mix_and_the_swaps(window, explorer, sample):
    page = window(explorer + "?max_loss=0.15", 1280, 800)
    plain, diverse = listed(page, "plain"), listed(page)
    genres = dict(sample.items.select(pl.col("item_id").cast(str), "genres").rows())
    for item in diverse:
        chips = page.locator(f"#diverse [data-item='{item}'] .chip")
        assert chips.all_inner_texts() == genres[item]

    pairs = page.locator(".chip").evaluate_all(
        "all => all.map(chip => [chip.textContent, getComputedStyle(chip).backgroundColor])"
    )
    names, colours = zip(*set(map(tuple, pairs)), strict=True)
    assert len(names) == len(set(names)) == len(set(colours))

    before, after = (Counter(g for item in side for g in genres[item]) for side in (plain, diverse))
    rows = page.locator("#mix tbody tr").all()
    mix = {row.locator("th").inner_text(): row.locator("span").all_inner_texts() for row in rows}
    assert mix == {genre: [str(before[genre]), str(after[genre])] for genre in before | after}
    expect(page.locator("#distinct dd")).to_have_text(f"{len(before)} → {len(after)}")

    brought_in = set(diverse) - set(plain)
    assert page.locator("#swaps tbody tr").count() == len(brought_in) > 0
    expect(page.locator("#diverse .badge")).to_have_text(["+ In"] * len(brought_in))


def test_reload_and_back_restore_the_form_and_the_list(window, explorer):
    page = window(explorer)
    first = listed(page)
    page.get_by_label("Max loss slider").press("End")
    second = listed(page)
    page.get_by_label("By alpha").check()
    page.locator("#liked button").first.click()
    pinned = listed(page, "plain")[-1]
    page.locator("#plain summary").last.click()
    page.locator("#plain [data-pin]").last.click()
    third = listed(page)
    assert (third[0], first != second) == (pinned, True)

    page.reload()
    assert listed(page) == third
    expect(page.locator("#pinned")).to_have_value(pinned)
    expect(page.locator("#pinned")).to_be_visible()
    expect(page.locator("#alpha")).to_be_visible()
    expect(page.locator("#liked button")).to_have_count(2)

    with page.expect_event("load"):
        page.evaluate("history.go(-3)")
    assert listed(page) == second
    expect(page.locator("#max_loss")).to_have_value("0.5")
    expect(page.locator("#liked button")).to_have_count(3)


def test_no_number_is_ignored_in_silence(window, explorer):
    page = window(explorer)
    unfold(page)
    for field, text, answer in [
        ("diverse_items", "40", "40 diverse items do not fit"),
        ("diverse_items", "0", "With 0 diverse items"),
        ("diverse_items", "2e", "“Diverse items” must be a whole number"),
        ("k", "101", "up to 100 items"),
        ("max_loss", "5", "“Max loss” must be a number from 0 to 1"),
    ]:
        page.fill(f"#{field}", text)
        expect(settled(page).locator("#results")).to_contain_text(answer)
        page.fill(f"#{field}", "")
    page.fill("#k", "50")
    assert len(listed(page)) == 50
    page.goto(explorer + "?method=nmr")
    expect(settled(page).get_by_role("alert")).to_contain_text("Unknown method 'nmr'")


def test_enter_adds_the_first_match_of_the_text_in_the_box(window, explorer):
    page = window(explorer + "?nothing_liked=1")
    expect(settled(page).get_by_role("alert")).to_contain_text("Add a title")
    page.fill("#search", "alien")
    expect(page.locator("#found")).to_contain_text("Aliens")
    hold_back(page, "**/search?*")
    page.fill("#search", "die hard")
    page.press("#search", "Enter")
    expect(page.locator("#liked button")).to_have_count(0)
    page.unroute("**/search?*")  # That lets the waiting requests go on.
    expect(page.locator("#liked button")).to_have_text([re.compile("^Die Hard")])


def test_a_search_always_answers_and_works_by_keyboard(window, explorer):
    page = window(explorer + "?nothing_liked=1")
    page.fill("#search", "zzzz")
    expect(page.locator("#found")).to_have_text("No title matches “zzzz”.")
    page.fill("#search", "")
    expect(page.locator("#found")).to_contain_text("Popular titles")
    second = page.locator("#found button").nth(1).inner_text()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#liked button")).to_have_text([second])
    expect(page.locator("#search")).to_be_focused()


def test_switching_method_and_back_keeps_the_metric(window, explorer):
    page = settled(window(explorer))
    hold_back(page, "**/lists?*")  # Nothing need compile for this.
    for metric in ("binomial", "text"):
        if metric != "binomial":
            page.select_option("#metric", metric)
        for method in ("mmr", "xquad", "swap"):
            page.select_option("#method", method)
        expect(page.locator("#metric")).to_have_value(metric)


def test_a_slow_answer_shows_as_work_and_the_newest_setting_wins(window, explorer):
    page = settled(window(explorer))
    held = hold_back(page, re.compile(r"lists\?.*k=3&"))
    page.fill("#k", "3")
    expect(page.locator("#working")).to_contain_text("compiles")
    page.fill("#k", "4")
    expect(page).to_have_url(re.compile("k=4"))
    held[0].continue_()
    assert len(listed(page)) == 4
    expect(page.locator("#working")).to_be_empty()


def test_on_a_phone_names_have_room_and_a_problem_shows_at_its_field(window, explorer):
    page = settled(window(explorer, 390, 800))
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    for names in (".name", "#measures tbody th", "#mix tbody th"):
        widths = page.locator(names).evaluate_all("all => all.map(name => name.clientWidth)")
        assert min(widths) > 70
    assert_accessible(page)
    unfold(page)
    page.fill("#max_per", "genres")
    expect(settled(page).locator("#echo")).to_contain_text("such as genres=2")
    expect(page.locator("#echo")).to_be_in_viewport()


def test_stepping_through_a_file_with_no_catalog(window, write, tmp_path):
    rows = [
        f"{user},{n:03},{9 - n},<b>{'aaabc'[n]}</b>"
        for n in range(5)
        for user in ("007", "ann & co", "zed")
    ]
    file = write("my offers.csv", "\n".join(["buyer,sku,score,seller", *rows]))
    with spawned(["explore", "--candidates", str(file), "--column", "user_id=buyer"]) as server:
        page = window(server.url + "?k=3&max_loss=1")
        shown = listed(page)
        expect(page.locator("#diverse .chip")).to_have_text(["<b>a</b>", "<b>b</b>", "<b>c</b>"])
        expect(page.locator("#user")).to_have_value("007")
        lists = from_a_new_terminal(page, tmp_path)
        assert lists.filter(user_id="007")["item_id"].to_list() == shown == ["000", "003", "004"]

        page.get_by_label("Next user").click()
        expect(page.locator("#position")).to_have_text("List 2 of 3")
        page.reload()
        expect(settled(page).locator("#user")).to_have_value("ann & co")
        page.get_by_label("Previous user").dblclick()
        expect(page.locator("#user")).to_have_value("zed")
        assert_accessible(settled(page))

        page.fill("#user", "7")
        expect(page.get_by_role("alert")).to_have_text("The candidates have no user '7'.")
        page.fill("#user", "007")
        expect(page.locator("#position")).to_have_text("List 1 of 3")

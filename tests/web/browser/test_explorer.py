import io
import shlex

import polars as pl
from playwright.sync_api import expect

import unalike
from tests.web.browser.people import assert_accessible
from unalike.web.hosting.process import spawned


def test_the_calls_on_the_page_give_the_list_on_the_page(window, sample, command):
    with spawned(["explore", str(sample.path)]) as server:
        page = window(server.url)
        page.fill("#query", "toy story")
        page.locator("#found button").first.click()
        page.locator("#liked button").first.click()
        page.select_option("[name=method]", "mmr")
        expect(page.locator("[name=metric]")).not_to_contain_text("binomial")
        page.select_option("[name=metric]", "text")
        page.select_option("[name=placement]", "top")
        page.fill("[name=alpha]", "0.9")
        expect(page.locator("code").first).to_contain_text(
            "--method mmr --metric text --alpha 0.9 --placement top",
            timeout=60_000,  # The method may still be compiling.
        )
        assert_accessible(page)
        shown = page.locator("section:nth-child(2) .card").evaluate_all(
            "all => all.map(card => +card.dataset.item)"
        )
        line, python = page.locator("code").all_inner_texts()
    assert f"id:{sample.item_ids.values[sample.titles.resolve('Toy Story')]}" in line
    assert (
        pl.read_csv(io.StringIO(command(*shlex.split(line)[1:]).stdout))["item_id"].to_list()
        == shown
    )
    assert eval(python, {"unalike": unalike})["item_id"].to_list() == shown

"""Questions that show and hide, and numbers as people type them."""

from playwright.sync_api import expect

from tests.questionnaires import NUMBERS, tailored
from tests.studies import from_template, of_steps
from tests.web.browser.people import assert_accessible, go_on
from tests.web.sites import Host
from unalike.study.forms.numbers import marks_of

INCOME = """
[[steps]]
type = "questionnaire"
title = "Einkommen"
questions = [
    { type = "number", id = "income", text = "Wie viel?" },
    { type = "text", id = "why", text = "Warum?", show_if = { income = { at_least = 10000 } } },
]
"""


def field(page, question):
    return page.locator(f"[data-field='q.{question}']")


def stored(study, step):
    answers = Host(study).results().answers.filter(step=step)
    return answers.select("question", "value", "missing").rows()


def test_questions_follow_the_answers_above_them(visit, tmp_path, sample):
    study = tailored(tmp_path, sample)
    page = visit(study, "", 360, 740)
    go_on(page)
    page.get_by_role("textbox").fill("40")
    page.get_by_label("Screens").check()
    go_on(page)
    options = page.locator(".multiple .option").all_inner_texts()
    assert options[2] == "Other"
    expect(page.locator(".question:visible")).to_have_count(2)
    page.get_by_label("Other", exact=True).check()
    field(page, "which").locator("textarea").press_sequentially("A slate")
    page.get_by_label("No", exact=True).check()
    page.reload()
    expect(page.locator(".question:visible")).to_have_count(4)
    assert page.locator(".multiple .option").all_inner_texts() == options
    assert_accessible(page)
    page.get_by_label("Other", exact=True).uncheck()
    expect(page.locator(".question:visible")).to_have_count(2)
    page.get_by_label("Phone").check()
    go_on(page)
    assert stored(study, "devices") == [
        ("owned", 1, None),
        ("which", None, "not_asked"),
        ("check", None, "not_asked"),
        ("remarks", None, "skipped"),
    ]


def test_a_german_study_reads_german_numbers(visit, tmp_path, sample):
    study = of_steps(tmp_path, sample, INCOME, head='language = "de"')
    page = visit(study)
    go_on(page)
    income = field(page, "income").locator("input")
    income.fill("12,000")
    page.locator("#next").click()
    expect(field(page, "income")).to_contain_text("read in two ways")
    expect(field(page, "why")).to_be_hidden()
    income.fill("12.000")
    expect(field(page, "why")).to_be_visible()
    assert_reads_as_the_server_does(page)
    go_on(page)
    assert stored(study, "questionnaire") == [("income", 12000, None), ("why", None, "skipped")]


def assert_reads_as_the_server_does(page):
    script = """([typed, marks, wanted]) => {
        const field = document.querySelector("[data-decimal]").cloneNode();
        const original = document.querySelector("[data-decimal]");
        const follower = document.querySelector("[data-show-if]");
        const before = follower.dataset.showIf;
        [field.dataset.decimal, field.dataset.thousands] = marks;
        field.value = typed;
        follower.dataset.showIf = JSON.stringify([[[{ field: field.name, ...wanted }]]]);
        original.replaceWith(field);
        field.dispatchEvent(new Event("input", { bubbles: true }));
        const isShown = !follower.hidden;
        field.replaceWith(original);
        follower.dataset.showIf = before;
        original.dispatchEvent(new Event("input", { bubbles: true }));
        return isShown;
    }"""
    for language, typed, number in NUMBERS:
        wanted = {"answered": False} if isinstance(number, str) else {"any_of": [number]}
        assert page.evaluate(script, [typed, list(marks_of(language)), wanted]), (language, typed)


def test_hidden_genres_are_nowhere_on_a_page(visit, tmp_path, sample):
    edits = [("direction =", "genres = false\ndirection ="), ("{genre}", "Films")]
    page = visit(from_template(tmp_path, "placement", sample, *edits))
    go_on(page)
    go_on(page)
    expect(page.locator(".card").first).to_be_attached()
    words = set(page.locator("main").text_content().split())
    assert not words & {"Action", "Comedy", "Drama", "Thriller"}

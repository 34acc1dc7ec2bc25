import html
import re
from pathlib import Path

import polars as pl
import pytest

import unalike
from tests.studies import ELICITATION, documented_step, from_template, of_steps
from unalike.study.rehearsal.client import Screen
from unalike.study.results.analyses import analyze_studies


def visible_text(source):
    """Less the items' own cards."""
    source = re.sub(r'<span class="card .*?</span></span>(?=<button|</l)', "", source, flags=re.S)
    source = re.sub(r'<span class="card .*?</span></span>\s*<div[^>]*>', "", source, flags=re.S)
    labels = re.findall(r'(?:aria-label|placeholder|data-text|data-not-\w+)="([^"]*)"', source)
    return html.unescape(" ".join([re.sub("<[^>]*>", " ", source), *labels]))


@pytest.mark.parametrize("template", ["perception", "placement"])
def test_every_word_is_in_the_studys_own_files(host, tmp_path, sample, template):
    person = host(from_template(tmp_path, template, sample)).arrive("a")
    editable = "".join(file.read_text("utf-8") for file in tmp_path.glob("*.toml"))
    editable = re.sub(r"[*{}]", " ", editable)
    while True:
        screen = person.screen()
        phrases = re.findall(r"[A-Za-z]+(?: [A-Za-z]+)*", visible_text(screen.source))
        unknown = {word for phrase in phrases for word in phrase.split() if word not in editable}
        assert unknown <= {"C", "MPL", "TE"}
        if not screen.attribute("step"):
            break
        person.answer()


def test_no_template_has_words_of_its_own():
    folder = Path(unalike.__file__).parent / "web/templates"
    for file in [*folder.glob("*.html"), *folder.glob("steps/*.html")]:
        source = re.sub(r"{% if preview %}.*?</form>", "", file.read_text("utf-8"), flags=re.S)
        assert not re.search("[A-Za-z]", visible_text(re.sub(r"{[{%#].*?[}%#]}", "", source))), file


def test_nothing_tells_which_items_are_diverse(host, tmp_path, sample):
    person = host(from_template(tmp_path, "placement", sample)).arrive().go_to("placement")
    for _ in range(4):
        source = person.answer().screen().source
        assert not re.search("diverse|bottom|dispersed", re.sub(">[^<]*", ">", source))
        rows = re.findall("<li>.*?</li>", source, re.S)
        assert len(rows) == 12
        assert len({tuple(re.findall(r"<\w+|[\w-]+=", row)) for row in rows}) == 1
        person.answer()


def test_markup_in_items_stays_text_and_search_ignores_accents(host, tmp_path):
    ids = [f'"><i>{n}' for n in range(6)]
    items = pl.DataFrame({"id": ids, "title": "<script>Amélie!</script>", "genres": "<u>"})
    ratings = pl.DataFrame({"user": 1, "item": ids})
    catalog = unalike.prepare(items=items, ratings=ratings, out=tmp_path / "c")
    person = host(of_steps(tmp_path / "s", catalog, ELICITATION)).arrive().answer()
    screen = person.screen()
    found = person.client.post("/study/act/search", screen.hidden_fields() | {"query": "AMELIE"})
    for source in (screen.source, found.text):
        assert sorted(Screen(source).items()) == ids
        assert not re.search("<script>|<u>|<i>", source)


def test_a_step_type_from_the_study_folder(host, tmp_path, sample):
    (tmp_path / "steps.py").write_text(documented_step("Guess"), "utf-8")
    step = '[[steps]]\ntype = "guess"\ntitle = "How many?"\nmost = 9'
    site = host(of_steps(tmp_path, sample, step, head='step_files = ["steps.py"]'))
    person = site.arrive().answer()
    assert 'max="9"' in person.screen().source
    assert person.send(person.form() | {"guess": 10}).status_code == 422
    person.answer({"guess": 7})
    assert site.results().answers.filter(question="guess")["value"].to_list() == [7]


def test_the_documented_step_with_an_analysis_is_served_and_reported(host, tmp_path, sample):
    (tmp_path / "steps.py").write_text(documented_step("Duel"), "utf-8")
    step = '[[steps]]\ntype = "duel"\ntitle = "Which?"'
    site = host(of_steps(tmp_path, sample, ELICITATION, step, head='step_files = ["steps.py"]'))
    site.arrive().finish()
    [duel] = analyze_studies({"s": site.results()}).steps["duel"].groups.values()
    assert duel.choices.n == 1


def test_consent_under_another_name_keeps_its_buttons(host, tmp_path, sample):
    code = "from unalike.study.steps import Consent\nSTEPS = {'terms': type('T', (Consent,), {})}"
    (tmp_path / "steps.py").write_text(code, "utf-8")
    step = '[[steps]]\ntype = "terms"\ntitle = "More terms"'
    site = host(of_steps(tmp_path, sample, step, head='step_files = ["steps.py"]'))
    page = site.arrive().answer().screen().source
    assert 'name="consent" value="agreed"' in page
    assert 'class="step-consent"' in page

"""Screeners, skipped steps and texts that vary, from the link to the report."""

import re

import polars as pl
import pytest

from tests.questionnaires import tailored
from tests.studies import CODE, from_template
from tests.web.sites import Host
from unalike.report.study import study_report
from unalike.study.results.analyses import analyze_studies

NEVER, PRINT, SCREENS = 1, 2, 3


@pytest.fixture
def site(tmp_path, sample):
    return Host(tailored(tmp_path, sample))


def screened(site, name, age=40, reads=PRINT):
    return site.arrive(name).answer().answer({"q.age": age, "q.reads": reads})


def missing_in(site, step):
    return dict(site.results().answers.filter(step=step).select("question", "missing").rows())


def test_the_screened_out_get_their_own_ending_and_hold_no_place(site):
    from unalike.web.storage.records import approved_ids

    for number, answers in enumerate([{"age": 17}, {"reads": NEVER}]):
        ending = screened(site, f"out{number}", **answers).screen().source
        assert ("not a match" in ending, "cc=NOT-A-MATCH" in ending) == (True, True)
        assert CODE not in ending
        assert CODE in screened(site, f"in{number}", age=18).finish()
    assert approved_ids("live") == ["in0", "in1"]
    analysis = analyze_studies({"s": site.results()}, resamples=100)
    flow = analysis.flow["Overall"]
    assert flow.left_out == {"screened_out": 2}
    assert flow.cells == {"framing": {"machine": 1, "person": 1}}
    assert "2 did not pass the screener" in "".join(study_report(analysis).findings())


def test_a_skipped_step_is_exported_as_not_asked(site):
    person = screened(site, "a")
    assert person.step == "opinion"
    assert '<progress max="5" value="3"' in person.screen().source
    assert set(missing_in(site, "devices").values()) == {"not_asked"}
    assert site.results().participants["pages_answered"].to_list() == [2]
    assert re.search(
        "devices <small[^>]*>skipped for 1", site.researcher().get("/researcher/").text
    )


def test_the_server_decides_which_questions_count(site):
    person = screened(site, "a", reads=SCREENS)
    hidden = person.screen().hidden_fields()
    assert list(person.send(hidden | {"q.owned": 3}).json()["problems"]) == ["q.which"]
    person.send(hidden | {"q.owned": 1, "q.which": "stale", "q.check": 1})
    assert missing_in(site, "devices") == {
        "owned": None,
        "which": "not_asked",
        "check": "not_asked",
        "remarks": "skipped",
    }
    assert site.results().participants["failed_checks"].to_list() == [0]


def test_each_level_has_its_texts_and_steps_and_each_person_their_order(site):
    seen = {}
    for number in range(4):
        person = screened(site, f"p{number}")
        page = person.screen().source
        rows = re.findall(r'data-field="q.(\w+)"', page)
        assert rows == re.findall(r'data-field="q.(\w+)"', person.screen().source)
        assert rows[-1] == "overall"
        exported = person.answer().host.results().answers.filter(step="opinion").tail(4)
        assert exported.sort("question_order")["question"].to_list() == rows
        seen[number] = (re.search("I trust (.*?)\\.", page)[1], person.step)
        assert "data-levels" not in page
    both = [("a librarian", "disclosure"), ("an algorithm", None)]
    assert sorted(seen.values()) == sorted(both * 2)


def test_a_preview_reaches_any_step(site):
    assert site.preview(step="devices").step == "devices"
    assert site.preview(step="disclosure").step == "disclosure"
    skipping = site.preview(step="disclosure", **{"factor:framing": "machine"})
    assert skipping.screen().attribute("outcome") == "finished"


def test_genres_are_renamed_for_participants_but_not_in_the_export(tmp_path, sample):
    names = 'genres = { Action = "Aktion", Thriller = "" }\ndirection ='
    site = Host(from_template(tmp_path, "placement", sample, ("direction =", names)))
    person = site.arrive("a")
    pages = []
    while person.step:
        pages.append(person.screen().source)
        person.answer()
    assert re.findall(r"\b(Action|Thriller)\b", "".join(pages)) == []
    assert ("Aktion: which" in "".join(pages), ">Aktion</h2>" in pages[-1]) == (True, True)
    assert len(site.results().lists.filter(pl.col("label") == "Action")) == 3

"""What goes wrong in online studies."""

from collections import Counter
from datetime import timedelta

import polars as pl
import pytest
from django.db import OperationalError, connection
from django.db.models import F

from tests.studies import CODE, edited
from tests.web.sites import browser
from unalike.study.folder import Study

FAILING = {"q.one": 3, "q.two": 3}


def answers_to(site, question):
    return site.results().answers.filter(question=question)


def test_a_reload_shows_the_same_lists(site):
    person = site.arrive("a").go_to("choice")
    assert person.screen().lists() == person.screen().lists() == site.arrive("a").screen().lists()
    assert len(site.results().lists.filter(step="choice")) == 3


def test_a_page_sent_twice_is_stored_once_and_never_against_the_next(site):
    person = site.arrive("a").go_to("magnitude")
    form = person.form() | {"position0": 0.25}
    changed = [form | {"position0": 1}, form | {"position0": ""}]
    for repeat, status in zip([form, form, *changed], [303, 303, 409, 409], strict=True):
        assert person.send(repeat).status_code == status
        assert person.screen().attribute("number") == "1"
    stored = answers_to(site, "position")
    assert (stored["page"].to_list(), stored["value"][0]) == ([1, 1, 1], 0.25)


def test_a_resend_that_says_the_same_goes_on_quietly(site):
    person = site.arrive("a")
    forms = []
    while person.step:
        forms.append(person.form())
        person.send(forms[-1])
    forms[0]["window_width"] = 900
    forms[1]["liked"] = forms[1]["liked"][::-1]
    assert [person.send(form).status_code for form in forms] == [303] * 6
    assert person.send(forms[-1] | {"q.comments": "One more thing"}).status_code == 409


def test_the_back_button_must_ask_the_server(site):
    assert site.arrive().client.get("/study/").headers["Cache-Control"] == "no-store"


def test_an_id_resumes_in_another_browser_and_a_cookie_without_one(site, host):
    site.arrive("a").go_to("choice")
    anonymous = site.arrive().go_to("elicitation")
    restarted = host(Study(site.study.folder))
    assert restarted.arrive("a").step == "choice"
    assert 'data-step="elicitation"' in anonymous.client.get("/", follow=True).text
    assert len(restarted.results().participants) == 2


@pytest.mark.parametrize("placeholder", ["{{%PROLIFIC_PID%}}", "%SURVEY_CODE%"])
def test_a_placeholder_is_no_id(site, placeholder):
    site.arrive(placeholder).answer()
    assert site.arrive(placeholder).step == "consent"


def test_another_id_in_the_same_browser_is_another_person(site):
    first = site.arrive("a")
    first.finish()
    assert 'data-step="consent"' in first.client.get("/?PROLIFIC_PID=b", follow=True).text


def test_the_code_comes_only_after_the_last_commit(site):
    person = site.arrive("a")
    while person.step != "questionnaire":
        assert CODE not in person.screen().source
        person.answer()

    def full_disk(execute, sql, *rest):
        if "UPDATE web_shownpage" in sql:
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    form = person.form()
    with connection.execute_wrapper(full_disk):
        assert person.send(form).status_code == 503
    assert (person.step, len(answers_to(site, "one"))) == ("questionnaire", 0)
    person.send(form)
    assert f"https://app.prolific.com/submissions/complete?cc={CODE}" in person.screen().source
    assert len(answers_to(site, "one")) == 1


def test_each_outcome_has_its_own_code(host, short_study):
    codes = {"failed_checks": "FAIL", "no_consent": "NOPE", "unfit_device": "TINY"}
    lines = "".join(f"recruitment.codes.{name} = '{code}'\n" for name, code in codes.items())
    site = host(edited(short_study.folder, ("title = 'T'\n", f"title = 'T'\n{lines}")))
    ends = {
        "FAIL": site.arrive("a").go_to("questionnaire").answer(FAILING),
        "NOPE": site.arrive("b").answer({"consent": "no_consent"}),
        "TINY": site.arrive("c").answer({"consent": "unfit_device"}),
        CODE: site.arrive("d").go_to("questionnaire").answer({"q.one": 3}),
    }
    for code, person in ends.items():
        assert [other for other in ends if other in person.screen().source] == [code]
    assert site.results().participants["excluded"].to_list() == [True, False, False, False]
    assert len(answers_to(site, "position")) == 12


@pytest.mark.parametrize("loss", ["abandons", "fails the checks"])
def test_a_lost_place_goes_to_the_next_person(site, loss):
    people = [site.arrive(name).go_to("magnitude") for name in "abc"]
    if loss == "abandons":
        idle = site.models.Participant.objects.filter(identity__recruitment_id="b")
        idle.update(seen_at=F("seen_at") - timedelta(minutes=31))
    else:
        people[1].go_to("questionnaire").answer(FAILING)
    site.arrive("d").go_to("magnitude")
    *first_three, fourth = site.results().participants["magnitude.condition"]
    assert (sorted(first_three), fourth) == (["a", "b", "c"], first_three[1])


def test_previews_and_bots_are_kept_apart(site):
    for _ in range(2):
        preview = site.preview(step="magnitude", **{"factor:magnitude.condition": "b"})
        assert preview.step == "magnitude"
        assert CODE not in preview.finish()
    assert CODE not in site.arrive("a", rehearsal=site.study.secret("rehearsal_key")).finish()
    assert site.arrive("a").step == "consent"
    for name in "abc":
        site.arrive(name).finish()
    real = site.results().participants.filter(status="finished")
    simulated = site.results(rehearsal=True).participants
    assert Counter(real["magnitude.condition"]) == {"a": 1, "b": 1, "c": 1}
    assert (real["simulated"].any(), simulated["simulated"].to_list()) == (False, [True])
    assert site.researcher().get("/researcher/approvals.txt").getvalue() == b"a\nb\nc\n"
    assert browser().get("/?rehearsal=guess").status_code == 403


def test_people_keep_the_design_that_they_began(site, host):
    site.arrive("early").go_to("elicitation")
    later = host(edited(site.study.folder, ('title = "Choose"', 'title = "New"\nlists.k = 4')))
    for name, title, k in [("early", "Choose", 8), ("late", "New", 4)]:
        screen = later.arrive(name).go_to("choice").screen()
        assert (f"<h1>{title}</h1>" in screen.source, len(screen.lists()[0])) == (True, k)
    results = later.results()
    assert results.participants["design"].n_unique() == len(results.designs) == 2
    assert {each["catalog"] for each in results.designs.values()} == {
        site.study.catalog.fingerprint
    }


def test_pausing_closing_and_the_target(site):
    words = site.study.design.words
    researcher = site.researcher()
    under_way = site.arrive("a").answer()
    at_the_door = site.arrive("b")
    researcher.post("/researcher/control", {"state": "paused"})
    assert (words.paused in site.arrive("c").landing, under_way.step) == (True, "elicitation")
    researcher.post("/researcher/control", {"state": "closed"})
    assert words.closed in under_way.screen().source
    researcher.post("/researcher/control", {"state": "open"})
    form = at_the_door.form()
    researcher.post("/researcher/control", {"target": 1})
    at_the_door.send(form)
    assert words.full in at_the_door.screen().source
    assert CODE in under_way.finish()
    assert len(site.results().participants.filter(pl.col("pages_answered") > 0)) == 1

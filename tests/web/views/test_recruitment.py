"""Who arrives, what is stored of them, and where each ending leads."""

import pickle
import re

import pytest

from tests.studies import CHECKS, CODE, edited, of_steps
from tests.web.sites import Person, browser
from unalike.errors import RecommenderError
from unalike.study.results.export import approval_list
from unalike.study.steps.choice import Choice

CREDIT = "https://sona.example/credit?survey_code="
SONA = f"recruitment.id_parameter = 'id'\nrecruitment.return_url = '{CREDIT}{{id}}'\n"


def stored_ids(site):
    return sorted(site.models.Identity.objects.values_list("recruitment_id", flat=True))


def link_on(page):
    return re.findall(r'class="button" href="([^"]*)"', page)


def test_what_a_program_writes_for_nothing_is_no_id(host, tmp_path, sample):
    site = host(of_steps(tmp_path, sample))
    for no_id in ["None", "NULL", "undefined", "nan", "N/A", "-", "PROLIFIC_PID"]:
        assert CODE in site.arrive(no_id).finish()
        assert site.arrive(no_id).step == "consent", no_id
    assert stored_ids(site) == []


def test_an_id_is_stored_only_with_consent(site):
    site.arrive("looked")
    site.arrive("declined").answer({"consent": "no_consent"})
    site.arrive("agreed", STUDY_ID="s1").answer()
    [identity] = site.models.Identity.objects.all()
    assert (identity.recruitment_id, identity.parameters["STUDY_ID"]) == ("agreed", "s1")


def test_an_id_that_consents_in_two_browsers_is_one_person(site):
    first, second = site.arrive("a"), site.arrive("a")
    consent = second.form()
    first.go_to("choice")
    assert second.client.post(second.path, consent, follow=True).request["PATH_INFO"] == first.path
    assert site.models.Participant.objects.filter(position__gt=0).count() == 1


def test_a_screen_that_was_too_small_locks_nobody_out(site):
    phone = site.arrive("a").answer({"consent": "unfit_device"})
    assert site.arrive("a", phone.client).step == "consent"
    assert CODE in site.arrive("a").finish()
    assert stored_ids(site) == ["a"]


@pytest.mark.parametrize("recruitment_id", ["a", None])
def test_somebody_who_declines_and_comes_back_counts_once(site, recruitment_id):
    declined = site.arrive(recruitment_id).answer({"consent": "no_consent"})
    assert CODE in site.arrive(recruitment_id, declined.client).finish()
    results = site.results()
    assert results.participants["status"].to_list() == ["finished"]
    assert results.answers.filter(question="consent")["value"].to_list() == [1]


def test_a_refusal_stays_on_record_if_somebody_else_comes_or_the_study_is_paused(site):
    client = site.arrive("a").answer({"consent": "no_consent"}).client
    site.arrive("b", client).answer({"consent": "no_consent"})
    site.models.Control.objects.update(state="paused")
    site.arrive("b", client)
    assert site.results().participants["status"].to_list() == ["no_consent"] * 2


def test_nor_does_one_that_format_1_stored_with_its_id(site):
    site.arrive("a").answer({"consent": "unfit_device"})
    unfit = site.models.Participant.objects.get()
    site.models.Identity.objects.create(participant=unfit, cohort="live", recruitment_id="a")
    site.arrive("a").answer()
    assert site.arrive("a").step == "elicitation"


def test_two_ids_and_two_previews_in_one_browser_keep_their_tabs(site):
    first = site.arrive("a").go_to("choice")
    second = site.arrive("b", first.client).answer()
    assert (first.step, second.step) == ("choice", "elicitation")

    preview = site.preview(step="choice")
    other = preview.client.post("/researcher/start-preview", {"step": "magnitude"}).url
    assert (preview.step, Person(site, preview.client, other).step) == ("choice", "magnitude")


def test_somebody_who_only_opened_the_link_gets_the_new_consent_text(site, host):
    person = site.arrive("a")
    old_form = person.form()
    host(edited(site.study.folder, ('"Welcome"', '"New terms"')))
    person.send(old_form)
    assert "New terms" in person.screen().source
    assert stored_ids(site) == []


def test_a_worker_gets_the_study_as_it_was_checked(short_study):
    checked = short_study.design_id
    (short_study.folder / "study.toml").write_text("title = 'half an ed")
    worker = pickle.loads(pickle.dumps(short_study))
    assert (worker.design_id, worker.recruitment.codes.finished) == (checked, CODE)


def test_only_finishers_get_the_link_that_grants_credit(host, tmp_path, sample):
    away = "recruitment.urls.no_consent = 'https://sona.example/left?who={id}'"
    site = host(of_steps(tmp_path / "study", sample, CHECKS, head=SONA + away))
    endings = {
        ending: link_on(site.arrive(id=ending).answer({"consent": ending}).finish())
        for ending in ("agreed", "no_consent", "unfit_device")
    }
    assert endings == {
        "agreed": [CREDIT + "agreed"],
        "no_consent": ["https://sona.example/left?who=no_consent"],
        "unfit_device": [],
    }


def test_a_shared_computer_goes_on_to_the_next_participant(host, tmp_path, sample):
    head = "recruitment.shared_computer = true"
    site = host(of_steps(tmp_path / "study", sample, CHECKS, head=head))
    left_early = site.arrive().answer()
    second = site.arrive(client=left_early.client)
    assert second.step == "consent"
    assert "Next participant" in second.finish()
    assert 'data-step="consent"' in second.client.post(f"{second.path}next", follow=True).text
    assert CODE not in second.screen().source


def test_without_a_cookie_a_save_says_what_to_do(site):
    person = site.arrive("a").answer()
    form = person.form()
    person.client.cookies.clear()
    assert "open your study link again" in person.send(form).json()["problems"][""]


def test_a_failing_recommender_costs_nobody_their_place(site, monkeypatch):
    def fail(*_):
        raise RecommenderError("mine.py:score raised KeyError: <b>")

    person = site.arrive("a").go_to("elicitation")
    with monkeypatch.context() as patch:
        patch.setattr(Choice, "build", fail)
        page = person.answer().screen().source
    assert "Try again" in page
    assert "mine.py" not in page
    assert "mine.py:score raised KeyError: &lt;b&gt;" in site.researcher().get("/researcher/").text
    assert person.step == "choice"


def test_the_dashboard_counts_and_controls(site):
    site.arrive("looked")
    site.arrive("going").answer()
    site.arrive().finish()
    researcher = site.researcher()
    researcher.post("/researcher/control", {"target": 2})
    page = researcher.get("/researcher/").text
    totals = dict(re.findall(r"<dt>(.*?)</dt><dd>(\d+)", page))
    assert (totals["Under way"], totals["Only opened the link"], totals["Abandoned"]) == (
        "1",
        "1",
        "0",
    )
    assert ">Full<" in page
    assert "lacks 1 valid finisher" in page
    assert 'action="control"' not in researcher.get("/researcher/?rehearsal").text

    researcher.post("/researcher/control", {"target": "from-file"})
    assert site.arrive("third").step == "consent"


def test_the_approval_list_keeps_ids_and_defuses_formulas():
    assert approval_list(["-a1_b", "=SUM(1)", "-1+cmd|x"]) == b"-a1_b\n'=SUM(1)\n'-1+cmd|x\n"


def test_addresses_as_people_and_monitors_use_them(site):
    assert [browser().get(path).url for path in ("/study", "/researcher?rehearsal")] == [
        "/study/",
        "/researcher/?rehearsal",
    ]
    assert browser().head("/health").status_code == 200

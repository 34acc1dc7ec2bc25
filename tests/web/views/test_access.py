import re
from datetime import timedelta

from django.db.models import F
from django.test import Client

from tests.studies import CODE
from tests.web.sites import browser

SECRETS = (CODE, "first-id", "private remark")


def every_path():
    """With the id of the first person, which is no secret."""
    from unalike.web.models import Participant
    from unalike.web.urls import urlpatterns

    first = Participant.objects.earliest("started_at").pk
    routes = [
        f"/{outer.pattern}{getattr(inner, 'pattern', '')}"
        for outer in urlpatterns
        for inner in getattr(outer, "url_patterns", [""])
    ]
    return [re.sub("<.*>", "more", route.replace("<person:person_id>", first)) for route in routes]


def test_nobody_else_learns_an_id_an_answer_or_the_code(site):
    site.arrive("first-id").go_to("questionnaire").answer({"q.comments": "private remark"})
    hidden = [*SECRETS, *map(site.study.secret, ("password", "rehearsal_key", "secret_key"))]
    for client in (browser(), site.arrive("second-id").go_to("choice").client):
        for path in every_path():
            for response in (client.get(path), client.post(path, {"state": "closed"})):
                assert response.status_code < 500
                assert not [secret for secret in hidden if secret.encode() in response.getvalue()]
                if path.startswith("/researcher/") and not path.endswith("/login"):
                    assert response.status_code in (303, 405)
    assert site.models.Control.objects.get().state == "open"


def test_nobody_answers_for_another_or_for_a_list_not_shown(site):
    first, second = (site.arrive(name).go_to("choice") for name in "ab")
    second.send(first.form())
    assert second.send(second.form() | {"chosen": 3}).status_code == 422
    assert (first.step, second.step) == ("choice", "choice")


def test_a_wrong_password_lets_nobody_in(site):
    client = browser()
    assert client.post("/researcher/login", {"password": ""}).status_code == 403
    assert client.get("/researcher/").status_code == 303
    assert site.researcher().get("/researcher/").status_code == 200


def test_forms_need_their_token_and_pages_call_no_other_host(site):
    client = Client(enforce_csrf_checks=True, headers={"host": "127.0.0.1"})
    page = client.get("/", follow=True)
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert client.post("/study/", {"consent": "agreed"}).status_code == 403


def test_wrong_passwords_do_not_lock_the_researcher_out(site):
    tries = [browser().post("/researcher/login", {"password": "guess"}) for _ in range(6)]
    assert [response.status_code for response in tries] == [403] * 5 + [429]
    assert site.researcher().get("/researcher/").status_code == 200


def test_a_short_password_cannot_be_guessed_at_speed(host, short_study):
    short_study.kept("password", "letmein")
    site = host(short_study)
    inside = site.researcher()
    password = {"password": site.study.secret("password")}
    tries = [
        browser().post("/researcher/login", {"password": "guess"}).status_code for _ in range(6)
    ]
    assert [*tries, browser().post("/researcher/login", password).status_code] == [403] * 5 + [
        429
    ] * 2
    assert inside.get("/researcher/").status_code == 200
    site.models.Control.objects.update(counting_since=F("counting_since") - timedelta(seconds=61))
    assert browser().post("/researcher/login", password).status_code == 303


def test_no_step_can_be_skipped(site):
    person = site.arrive("a").answer()
    hidden = person.screen().hidden_fields()
    person.send(hidden | {"chosen": 0, "position": 9, "step": "finish"})
    person.send({"page": "", "liked": list(range(1, 9))})
    assert person.step == "elicitation"
    assert person.client.post("/study/leave").status_code == 403


def test_too_large_a_request_or_answer_is_refused(site):
    person = site.arrive("a").go_to("questionnaire")
    assert person.send(person.form() | {"q.comments": "x" * 5001}).json()["problems"].keys() == {
        "q.comments"
    }
    response = person.send(person.form() | {"q.comments": "x" * 2_000_000})
    assert (response.status_code, person.step) == (413, "questionnaire")


def test_markup_in_an_id_or_answer_stays_text(site):
    markup = "<script>'; DROP TABLE x; --\u2028😀"
    end = (
        site.arrive(markup[:-2])
        .go_to("questionnaire")
        .answer({"q.comments": markup})
        .screen()
        .source
    )
    assert site.results().answers["text"][-1] == markup
    assert "<script>" not in end + site.researcher().get("/researcher/").text

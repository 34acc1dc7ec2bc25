import re

from django.test import Client

from tests.studies import CODE
from tests.web.hosting import browser

SECRETS = (CODE, "first-id", "private remark")


def every_path():
    from unalike.web.urls import urlpatterns

    return ["/" + re.sub("<.*>", "more", str(pattern.pattern)) for pattern in urlpatterns]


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

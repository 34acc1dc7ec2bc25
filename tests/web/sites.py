"""A study served within the test's own process, and people who take it."""

from contextlib import contextmanager
from functools import partial
from threading import Thread
from urllib.parse import urlencode

import numpy as np
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.test import Client

from unalike.study.bots.bot import Bot, Seen
from unalike.study.bots.observer import Observer
from unalike.study.rehearsal.client import Screen
from unalike.web.hosting.assets import application_with
from unalike.web.storage.database import open_database


def browser():
    return Client(headers={"host": "127.0.0.1"})


@contextmanager
def served_here(study):
    """Give the study's link, served by threads of this process. The real server takes seconds."""
    Host(study)
    with ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler) as server:
        server.set_app(application_with({"covers": study.covers}))
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class Host:
    """Making another on the same folder is a restart."""

    def __init__(self, study):
        open_database(study, serving=True)
        from unalike.web import models
        from unalike.web.site import Site
        from unalike.web.storage import records

        Site.current = Site(study, "", [])
        self.study = study
        self.models = models
        self.results = partial(records.read_results, study)
        self.observer = Observer(study.maker)
        self.random = np.random.default_rng(0)

    def arrive(self, recruitment_id=None, client=None, **link):
        link |= {"PROLIFIC_PID": recruitment_id} if recruitment_id else {}
        client = client or browser()
        landing = client.get(f"/?{urlencode(link)}", follow=True)
        person = Person(
            self, client, landing.redirect_chain[-1][0] if landing.redirect_chain else "/study/"
        )
        person.landing = landing.text
        return person

    def researcher(self):
        client = browser()
        client.post("/researcher/login", {"password": self.study.secret("password")})
        return client

    def preview(self, **choices):
        client = self.researcher()
        return Person(self, client, client.post("/researcher/start-preview", choices).url)


class Person:
    def __init__(self, host, client, path):
        self.host = host
        self.client = client
        self.path = path

    def screen(self):
        return Screen(self.client.get(self.path).text)

    @property
    def step(self):
        return self.screen().attribute("step")

    def form(self):
        """An attentive bot's answers to the current page."""
        screen = self.screen()
        hidden = screen.hidden_fields()
        [step] = (s for s in self.host.study.design.steps if s.id == screen.attribute("step"))

        def act(action, fields):
            return Screen(
                self.client.post(f"{self.path}act/{action}", hidden | fields).text
            ).items()

        seen = Seen(int(screen.attribute("number")), screen.lists(), act)
        return hidden | step.bot(seen, Bot(self.host.observer, self.host.random))

    def send(self, form):
        return self.client.post(self.path, form)

    def answer(self, fields=()):
        assert self.send(self.form() | dict(fields)).status_code == 303
        return self

    def go_to(self, step):
        while self.step != step:
            self.answer()
        return self

    def finish(self):
        return self.go_to(None).screen().source

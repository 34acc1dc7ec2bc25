import threading
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.error import HTTPError

import pytest

from tests.builders import refused
from unalike.study import fetching
from unalike.study.fetching import Fetcher

NOW = 1_700_000_000


@pytest.fixture
def host(monkeypatch):
    """It gives its `refusals`, and then an image. Only waiting moves the clock."""
    host = SimpleNamespace(refusals=[], times=[], agents=set(), clock=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.times.append(host.clock)
            host.agents.add(self.headers["User-Agent"])
            status, wait = host.refusals.pop(0) if host.refusals else (200, None)
            self.send_response(status)
            if wait:
                self.send_header("Retry-After", wait)
            self.end_headers()
            if status == 200:
                self.wfile.write(b"image")

    def wait(seconds):
        host.clock += seconds

    clock = SimpleNamespace(monotonic=lambda: host.clock, time=lambda: NOW + host.clock)
    monkeypatch.setattr(fetching, "time", clock)
    monkeypatch.setattr(fetching, "Event", lambda: SimpleNamespace(wait=wait))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        host.url = f"http://127.0.0.1:{server.server_port}/a.jpg"
        yield host
        server.shutdown()


def test_it_waits_as_long_as_the_host_asks(host):
    host.refusals = [(429, "7"), (503, formatdate(NOW + 60, usegmt=True)), (429, "soon")]
    assert Fetcher("me@example.org").get(host.url) == b"image"
    assert host.times == [0, 7, 60, 64]
    [agent] = host.agents
    assert agent.startswith("unalike/")
    assert agent.endswith(" (me@example.org)")


@pytest.mark.parametrize(
    ("refusals", "reason"), [([(429, "3600")], "wait 60 minutes"), ([(429, None)] * 6, "refusing")]
)
def test_a_host_that_will_not_serve_is_left_alone(host, refusals, reason):
    host.refusals = list(refusals)
    fetcher = Fetcher()
    for _ in range(2):
        with pytest.raises(ValueError, match=reason):
            fetcher.get(host.url)
    assert len(host.times) == len(refusals)


def test_other_failures_are_not_tried_again(host):
    host.refusals = [(404, "1")]
    with pytest.raises(HTTPError):
        Fetcher().get(host.url)
    with refused("`contact`"):
        Fetcher("two\nlines")

"""What a bot has in place of a browser: cookies, requests, and a reading of each page."""

import html
import re
import ssl
import time
from functools import cache
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import httpx

from unalike.study.bots.bot import Fields
from unalike.study.visit.records import Form

_HIDDEN_FIELD = re.compile(
    r'<input type="hidden" name="(page|csrfmiddlewaretoken)" value="([^"]*)"'
)
_RETRY_SECONDS = 0.5


class RequestFailedError(Exception):
    pass


class Screen(NamedTuple):
    """A page's HTML, read by the attributes that the page's own script goes by."""

    source: str

    def attribute(self, name: str) -> str | None:
        found = re.search(f' data-{name}="([^"]*)"', self.source)
        return found and html.unescape(found[1])

    def hidden_fields(self) -> Fields:
        return dict(_HIDDEN_FIELD.findall(self.source))

    def items(self) -> list[str]:
        return [html.unescape(item) for item in re.findall(r' data-item="([^"]*)"', self.source)]

    def lists(self) -> list[list[str]]:
        return [Screen(part).items() for part in re.split(r" data-list[ >]", self.source)[1:]]


class Browser:
    """It times each request. Like a person, it tries again for a while if the server is away."""

    def __init__(self, url: str, patience: float = 30) -> None:
        self.url = url  # Of the page that it is on.
        self.seconds: list[float] = []
        self.errors: list[str] = []
        self._patience = patience
        on_loopback = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        self._client = httpx.Client(
            # No connection outlasts its request, so a crowd of idle bots holds no sockets.
            headers={"Referer": url, "Connection": "close"},
            timeout=60,
            verify=_certificates(),
            trust_env=not on_loopback,  # A proxy would reach its own loopback.
        )

    def open(self, path: str, fields: Fields | None = None) -> Screen:
        """GET, or POST if there are fields, and follow any redirect."""
        url = urljoin(self.url, path)
        deadline = time.monotonic() + self._patience
        while True:
            try:
                response = self._timed_request(url, fields)
            except (httpx.RequestError, httpx.InvalidURL) as error:
                problem = f"no answer {str(error)[:200]}"
                may_pass = True
            else:
                if response.has_redirect_location:
                    return self.open(urljoin(url, response.headers["Location"]))
                if not response.is_error:
                    if fields is None:
                        self.url = url
                    return Screen(response.text)
                refused_answers = response.text[:200] if response.status_code == 422 else ""
                problem = f"{response.status_code} {refused_answers}"
                may_pass = response.status_code > 500
            self.errors.append(f"{urlsplit(url).path}: {problem}".strip())
            if not may_pass or time.monotonic() > deadline:
                raise RequestFailedError(self.errors[-1])
            time.sleep(_RETRY_SECONDS)

    def _timed_request(self, url: str, fields: Fields | None) -> httpx.Response:
        start = time.perf_counter()
        try:
            if fields is None:
                return self._client.get(url)
            form = Form(fields)  # Turns values into text as a dry run does.
            return self._client.post(url, data={name: form.many(name) for name in fields})
        finally:
            self.seconds.append(time.perf_counter() - start)


@cache
def _certificates() -> ssl.SSLContext:
    """The system's, loaded once for all the bots."""
    return ssl.create_default_context()

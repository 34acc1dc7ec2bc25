"""What a bot has in place of a browser: cookies, requests, and a reading of each page."""

import html
import re
import ssl
import time
from functools import cache
from http.client import HTTPException
from typing import NamedTuple
from urllib import request
from urllib.parse import urlencode, urljoin, urlsplit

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
        # A bot shares the cores with the server, and httpx takes twice as long for a request.
        # This opener follows no redirect, raises no error for a status, and keeps no socket open.
        self._opener = request.OpenerDirector()
        self._opener.addheaders = [("Referer", url)]
        self._opener.add_handler(request.HTTPCookieProcessor())
        self._opener.add_handler(request.HTTPHandler())
        self._opener.add_handler(request.HTTPSHandler(context=_certificates()))
        self._opener.add_handler(request.UnknownHandler())
        if not on_loopback:  # A proxy would reach its own loopback.
            self._opener.add_handler(request.ProxyHandler())

    def open(self, path: str, fields: Fields | None = None) -> Screen:
        """GET, or POST if there are fields, and follow any redirect."""
        url = urljoin(self.url, path)
        deadline = time.monotonic() + self._patience
        while True:
            try:
                status, location, text = self._timed_request(url, fields)
            except (OSError, HTTPException, UnicodeError) as error:
                problem = f"no answer {str(error)[:200]}"
                may_pass = True
            else:
                if location:
                    return self.open(urljoin(url, location))
                if status < 400:
                    if fields is None:
                        self.url = url
                    return Screen(text)
                problem = f"{status} {text[:200] if status == 422 else ''}"
                may_pass = status > 500
            self.errors.append(f"{urlsplit(url).path}: {problem}".strip())
            if not may_pass or time.monotonic() > deadline:
                raise RequestFailedError(self.errors[-1])
            time.sleep(_RETRY_SECONDS)

    def _timed_request(self, url: str, fields: Fields | None) -> tuple[int, str | None, str]:
        """The status, where it redirects to, and the text."""
        body = None
        if fields is not None:
            form = Form(fields)  # Turns values into text as a dry run does.
            body = urlencode({name: form.many(name) for name in fields}, doseq=True).encode()
        start = time.perf_counter()
        try:
            with self._opener.open(url, body, timeout=60) as response:
                text = response.read().decode("utf-8", "replace")
                return response.status, response.headers["Location"], text
        finally:
            self.seconds.append(time.perf_counter() - start)


@cache
def _certificates() -> ssl.SSLContext:
    """The system's, loaded once for all the bots."""
    return ssl.create_default_context()

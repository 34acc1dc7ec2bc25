"""A minimal HTTP client for bots, which keeps cookies and reads pages."""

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
    """A page's HTML, from which a bot reads the same data attributes as the page's scripts do."""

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
    """Times each request, and retries for `patience` seconds while the server is unavailable."""

    def __init__(self, url: str, patience: float = 30) -> None:
        self.url = url  # The current page's address.
        self.seconds: list[float] = []
        self.errors: list[str] = []
        self._patience = patience
        on_loopback = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        # This uses urllib, because bots share the cores with the server and httpx takes twice as
        # long for a request. This opener follows no redirect, raises no error for a status, and
        # keeps no socket open.
        self._opener = request.OpenerDirector()
        self._opener.addheaders = [("Referer", url)]
        self._opener.add_handler(request.HTTPCookieProcessor())
        self._opener.add_handler(request.HTTPHandler())
        self._opener.add_handler(request.HTTPSHandler(context=_certificates()))
        self._opener.add_handler(request.UnknownHandler())
        if not on_loopback:  # Through a proxy, loopback would be the proxy's own machine.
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
        """Return the response's status, its Location header and its text."""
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
    """Load the system's root certificates, once for all the bots."""
    return ssl.create_default_context()

"""What a bot has in place of a browser: cookies, requests, and a reading of each page."""

import html
import re
import time
from http.client import HTTPException
from http.cookiejar import CookieJar
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import (
    HTTPCookieProcessor,
    HTTPRedirectHandler,
    ProxyHandler,
    Request,
    build_opener,
)

from unalike.study.bots.bot import Fields


class RequestFailedError(Exception):
    pass


class Screen(NamedTuple):
    """A page's HTML, read by the attributes that the page's own script goes by."""

    source: str

    def attribute(self, name: str) -> str | None:
        found = re.search(f' data-{name}="([^"]*)"', self.source)
        return found and html.unescape(found[1])

    def hidden_fields(self) -> Fields:
        return dict(
            re.findall(
                r'<input type="hidden" name="(page|csrfmiddlewaretoken)" value="([^"]*)"',
                self.source,
            )
        )

    def items(self) -> list[str]:
        return [html.unescape(item) for item in re.findall(r' data-item="([^"]*)"', self.source)]

    def lists(self) -> list[list[str]]:
        return [Screen(part).items() for part in re.split(r" data-list[ >]", self.source)[1:]]


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        return None


class Browser:
    """It times each request. Like a person, it tries again for a while if the server is away."""

    def __init__(self, url: str, patience: float = 30) -> None:
        self.url, self._patience = url, patience
        self.seconds: list[float] = []
        self.errors: list[str] = []
        on_loopback = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        self._opener = build_opener(
            HTTPCookieProcessor(CookieJar()),
            _NoRedirects,
            ProxyHandler({} if on_loopback else None),
        )

    def open(self, path: str, fields: Fields | None = None) -> Screen:
        """GET, or POST if there are fields, and follow any redirect."""
        url, deadline = urljoin(self.url, path), time.monotonic() + self._patience
        body = None if fields is None else urlencode(fields, doseq=True).encode()
        while True:
            start = time.perf_counter()
            try:
                status, location, text = self._send(Request(url, body, {"Referer": self.url}))
            except (OSError, HTTPException) as error:
                status, location, text = 599, "", str(error)
            self.seconds.append(time.perf_counter() - start)
            if status < 400:
                return self.open(urljoin(url, location)) if location else Screen(text)
            detail = text[:200] if status in (422, 599) else ""
            self.errors.append(
                f"{urlsplit(url).path}: {'no answer' if status == 599 else status} {detail}".strip()
            )
            if status <= 500 or time.monotonic() > deadline:
                raise RequestFailedError(self.errors[-1])
            time.sleep(0.5)

    def _send(self, request: Request) -> tuple[int, str, str]:
        try:
            response = self._opener.open(request, timeout=60)
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.headers.get("Location", ""), response.read().decode()

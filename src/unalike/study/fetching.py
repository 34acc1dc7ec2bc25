"""Fetches images from their hosts, no faster than each host allows."""

import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from importlib.metadata import version
from threading import Event, Lock
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from unalike.errors import UnalikeError
from unalike.runtime.progress import notices

_LARGEST_DOWNLOAD = 20_000_000
_TRIES = 6
_LONGEST_WAIT = 300  # Seconds.


class Fetcher:
    """Downloads URLs. When a host asks for a pause, all threads wait for that host."""

    def __init__(self, contact: str | None = None) -> None:
        self._agent = f"unalike/{version('unalike')}"
        if contact:
            if not (contact.isascii() and contact.isprintable()):
                raise UnalikeError("`contact` must be an email or web address, in plain ASCII.")
            self._agent += f" ({contact})"
        self._lock = Lock()
        self._stopped = Event()
        self._resume_at: dict[str, float] = {}
        self._given_up: dict[str, str] = {}  # The reason for each abandoned host.

    def stop(self) -> None:
        """Interrupt every thread that is waiting for a host."""
        self._stopped.set()

    def get(self, url: str) -> bytes:
        host = urlsplit(url).netloc
        for attempt in range(_TRIES):
            self._wait_for(host)
            try:
                return self._read(url)
            except HTTPError as error:
                error.close()
                asked = _seconds_in(error.headers.get("Retry-After", ""))
                is_busy = error.code == HTTPStatus.SERVICE_UNAVAILABLE and asked is not None
                if error.code != HTTPStatus.TOO_MANY_REQUESTS and not is_busy:
                    raise
            self._pause(host, 2**attempt if asked is None else asked)
        self._given_up.setdefault(
            host, f"{host} keeps refusing requests as too frequent. Try giving a `contact`"
        )
        raise ValueError(self._given_up[host])

    def _read(self, url: str) -> bytes:
        address = quote(url, safe="%/:?=&#+,;@~!$'()*[]")
        with urlopen(Request(address, headers={"User-Agent": self._agent}), timeout=20) as response:
            raw: bytes = response.read(_LARGEST_DOWNLOAD + 1)
        if len(raw) > _LARGEST_DOWNLOAD:
            raise ValueError("larger than 20 MB")
        return raw

    def _pause(self, host: str, seconds: float) -> None:
        with self._lock:
            if seconds > _LONGEST_WAIT:
                self._given_up[host] = f"{host} asks us to wait {seconds / 60:,.0f} minutes"
                return
            if host not in self._resume_at:
                notices.info("%s limits requests, so fetching pauses whenever it asks.", host)
            self._resume_at[host] = max(self._resume_at.get(host, 0), time.monotonic() + seconds)

    def _wait_for(self, host: str) -> None:
        while host not in self._given_up:
            left = self._resume_at.get(host, 0) - time.monotonic()
            if left <= 0:
                return
            if self._stopped.wait(left):
                raise ValueError("interrupted")
        raise ValueError(self._given_up[host])


def _seconds_in(retry_after: str) -> float | None:
    """Parse a Retry-After header, which holds either seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        date = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return max(1, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())

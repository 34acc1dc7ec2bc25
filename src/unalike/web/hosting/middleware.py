"""Headers for every page, and the refusal of a request that is too large."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def guarded(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        request.get_host()  # Raises if the host is not in ALLOWED_HOSTS.
        size = request.headers.get("Content-Length", "")
        most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if size.isdecimal() and int(size[:20]) > most:
            return HttpResponse(f"A request may have at most {most:,} bytes.", "text/plain", 413)
        response = respond(request)
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        # The back button must ask the server, which knows the current page.
        response.headers["Cache-Control"] = "no-store"
        response.headers["X-Robots-Tag"] = "noindex"
        return response

    return middleware

"""The researcher's login."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.http import require_http_methods, require_POST

from unalike.web.models import Control, writing
from unalike.web.site import Site
from unalike.web.views.pages import see_other

HOME = "/researcher/"
_TRIES_A_MINUTE = 5  # For everybody together, since no address is stored.
# A password of this length cannot be guessed, so it works even while logins are throttled.
_UNGUESSABLE_LENGTH = 20


def _proof(password: str) -> str:
    """Return the hash that a session stores, so that changing the password ends old sessions."""
    return salted_hmac("researcher", password, algorithm="sha256").hexdigest()


def logged_in(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not constant_time_compare(
            request.session.get("researcher", ""), _proof(Site.current.password)
        ):
            return see_other("/researcher/login")
        return view(request, **arguments)

    return guarded


@require_http_methods(["GET", "POST"])
def log_in(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        return render(request, "researcher/login.html")
    password = Site.current.password
    is_right = constant_time_compare(request.POST.get("password", "").strip(), password)
    with writing():
        counts = Control.objects.select_for_update().get(pk=1)
        now = timezone.now()
        if now - counts.counting_since > timedelta(minutes=1):
            counts.wrong_passwords = 0
            counts.counting_since = now
        is_exempt = is_right and len(password) >= _UNGUESSABLE_LENGTH
        if counts.wrong_passwords >= _TRIES_A_MINUTE and not is_exempt:
            problem = "Too many wrong passwords. Please wait a minute."
            return render(request, "researcher/login.html", {"problem": problem}, status=429)
        if not is_right:
            counts.wrong_passwords += 1
            counts.save()
            problem = "That is not the password."
            return render(request, "researcher/login.html", {"problem": problem}, status=403)
    request.session.cycle_key()
    request.session["researcher"] = _proof(password)
    return see_other(HOME)


@require_POST
def log_out(request: HttpRequest) -> HttpResponse:
    request.session.flush()
    return see_other(HOME)

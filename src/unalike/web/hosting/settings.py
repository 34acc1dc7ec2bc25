"""Django's settings."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django
from django.conf import settings

from unalike.errors import UnalikeError

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LARGEST_REQUEST = 2_000_000
_WEB = Path(__file__).parents[1]


def configure(secret_key: str, host: str, public_url: str) -> None:
    """Set Django up for a study, once in a process. Import the models only after this."""
    if not settings.configured:
        settings.configure(**study_settings(secret_key) | address_settings(host, public_url))
        django.setup()


def page_settings(*filters: str) -> dict[str, Any]:
    """Return the settings that the study server and the explorer share."""
    templates = {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_WEB / "templates", _WEB / "explorer/templates"],
        "OPTIONS": {"builtins": ["unalike.web.hosting.assets", *filters]},
    }
    return {
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "unalike.web.hosting.middleware.guarded",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
        ],
        "TEMPLATES": [templates],
        "SESSION_ENGINE": "django.contrib.sessions.backends.signed_cookies",
        "TIME_ZONE": "UTC",
        "USE_I18N": False,
        "DATA_UPLOAD_MAX_MEMORY_SIZE": _LARGEST_REQUEST,
        "DATA_UPLOAD_MAX_NUMBER_FIELDS": 5000,
        "FILE_UPLOAD_HANDLERS": [],
        "LOGGING": {
            "version": 1,
            "disable_existing_loggers": False,
            "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
            "loggers": {"django": {"handlers": ["errors"], "propagate": False}},
        },
    }


def study_settings(secret_key: str) -> dict[str, Any]:
    # Cookies ignore the port, so two studies on one host need names of their own.
    cookie = f"unalike_{hashlib.sha256(secret_key.encode()).hexdigest()[:8]}"
    return page_settings("unalike.web.tags") | {
        "INSTALLED_APPS": ["django.contrib.sessions", "unalike.web"],
        "SESSION_ENGINE": "django.contrib.sessions.backends.db",
        "ROOT_URLCONF": "unalike.web.urls",
        "SECRET_KEY": secret_key,
        "DEFAULT_AUTO_FIELD": "django.db.models.BigAutoField",
        "CSRF_COOKIE_NAME": f"{cookie}_csrf",
        "CSRF_COOKIE_HTTPONLY": True,
        "CSRF_FAILURE_VIEW": "unalike.web.views.participant.without_cookie",
        "SESSION_COOKIE_NAME": f"{cookie}_researcher",
        "PARTICIPANT_COOKIE_NAME": f"{cookie}_participant",
    }


def address_settings(host: str, public_url: str) -> dict[str, Any]:
    local = ["127.0.0.1", "localhost", "[::1]"]
    if not public_url:
        return {"ALLOWED_HOSTS": local if host in LOOPBACK else ["*"]}
    address = urlsplit(public_url)
    if address.scheme not in ("http", "https") or not address.hostname or address.path.strip("/"):
        raise UnalikeError(
            f"`public_url={public_url!r}`: give an address such as https://study.example.org."
        )
    origin = {
        "ALLOWED_HOSTS": [*local, address.hostname],
        "CSRF_TRUSTED_ORIGINS": [f"{address.scheme}://{address.netloc}"],
    }
    behind_https = {
        "CSRF_COOKIE_SECURE": True,
        "SESSION_COOKIE_SECURE": True,
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https"),
        "SECURE_SSL_REDIRECT": True,
        "SECURE_SSL_HOST": address.netloc,
        "SECURE_REDIRECT_EXEMPT": ["^health$"],
        "SECURE_HSTS_SECONDS": 30 * 24 * 3600,
        # HSTS for subdomains, and preloading, would bind other sites of the researcher's domain.
        "SILENCED_SYSTEM_CHECKS": ["security.W005", "security.W021"],
    }
    return origin | behind_https if address.scheme == "https" else origin

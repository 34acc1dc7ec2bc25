"""Points Django at a study folder. Import the models only after `open_database`."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.db import DatabaseError, connection

from unalike.errors import UnalikeError
from unalike.study.folder import Study

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LARGEST_REQUEST = 1_000_000


def open_database(study: Study, host: str = "127.0.0.1", public_url: str = "") -> None:
    """Make this study's database the current one, creating or migrating it as needed."""
    secret_key = study.secret("secret_key")
    if settings.configured:
        connection.close()
        connection.settings_dict["NAME"] = study.database
    else:
        settings.configure(
            SECRET_KEY=secret_key,
            **_settings(study, secret_key),
            **address_settings(host, public_url),
        )
        django.setup()
    try:
        _migrate(study)
    except DatabaseError as error:
        raise UnalikeError(f"Cannot open {study.database}: {error}.") from error


def _migrate(study: Study) -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connection)
    known, applied = executor.loader.graph.nodes, executor.loader.applied_migrations
    if newer := sorted(name for app, name in applied if app == "web" and (app, name) not in known):
        raise UnalikeError(
            f"{study.database} is from a newer version of unalike ({newer[-1]}). Upgrade unalike."
        )
    targets = executor.loader.graph.leaf_nodes()
    if executor.migration_plan(targets):
        executor.migrate(targets)


def page_settings(*filters: str) -> dict[str, Any]:
    """What the study and the explorer share."""
    templates = {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [Path(__file__).with_name("templates")],
        "OPTIONS": {"builtins": ["unalike.web.assets", *filters]},
    }
    return {
        "MIDDLEWARE": [
            "django.middleware.security.SecurityMiddleware",
            "unalike.web.middleware.guarded",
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


def _settings(study: Study, secret_key: str) -> dict[str, Any]:
    # Cookies ignore the port, so two studies on one host need names of their own.
    cookie = f"unalike_{hashlib.sha256(secret_key.encode()).hexdigest()[:8]}"
    return page_settings("unalike.web.tags") | {
        "INSTALLED_APPS": ["django.contrib.sessions", "unalike.web"],
        "SESSION_ENGINE": "django.contrib.sessions.backends.db",
        "ROOT_URLCONF": "unalike.web.urls",
        "DATABASES": {
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": study.database,
                "CONN_MAX_AGE": None,
                "OPTIONS": {
                    # With SQLite's defaults, writers that arrive together fail and do not wait.
                    "transaction_mode": "IMMEDIATE",
                    "timeout": 20,
                    "init_command": (
                        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
                    ),
                },
            }
        },
        "DEFAULT_AUTO_FIELD": "django.db.models.BigAutoField",
        "CSRF_COOKIE_NAME": f"{cookie}_csrf",
        "CSRF_COOKIE_HTTPONLY": True,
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
            f"--public-url {public_url}: give an address such as https://study.example.org."
        )
    secure = address.scheme == "https"
    return {
        "ALLOWED_HOSTS": [*local, address.hostname],
        "CSRF_TRUSTED_ORIGINS": [f"{address.scheme}://{address.netloc}"],
        "CSRF_COOKIE_SECURE": secure,
        "SESSION_COOKIE_SECURE": secure,
    }

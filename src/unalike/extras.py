"""Checks that an optional extra is installed, and names the command that installs it."""

import json
import shlex
from importlib.util import find_spec

from unalike.errors import UnalikeError

# What each extra of pyproject.toml lets us import.
MODULES = {
    "app": (
        "babel",
        "django",
        "granian",
        "jinja2",
        "markdown_it",
        "matplotlib",
        "PIL",
        "pydantic",
        "whitenoise",
    ),
    "postgres": ("psycopg",),
    "spark": ("pandas", "pyarrow", "pyspark"),
    "text": ("sentence_transformers",),
}


class MissingExtraError(UnalikeError, ImportError):
    """The command line prints it plainly, and `except ImportError` catches it too."""


def require_extra(extra: str, needed_by: str) -> None:
    if not all(map(find_spec, MODULES[extra])):
        raise MissingExtraError(f"{needed_by} needs the {extra} extra. {_how_to_install(extra)}")


def _how_to_install(extra: str) -> str:
    """An installation from a repository's address has no folder, so name that address."""
    from importlib.metadata import distributions  # It is slow to import.

    for installed in distributions(name="unalike"):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if source := origin.get("vcs_info"):
            address = f"{source['vcs']}+{origin['url']}@{source['commit_id']}"
            return f"Run: pip install {shlex.quote(f'unalike[{extra}] @ {address}')}"
    return f"In unalike's folder, run: pip install '.[{extra}]'"

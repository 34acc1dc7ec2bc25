"""Checks that an optional extra is installed, and names the command that installs it."""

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
        raise MissingExtraError(
            f"{needed_by} needs the {extra} extra. "
            f"In unalike's folder, run: pip install '.[{extra}]'"
        )

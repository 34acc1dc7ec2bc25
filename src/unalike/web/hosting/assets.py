"""The static files."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.template import Library
from django.urls import get_resolver
from django.utils.html import format_html
from django.utils.safestring import SafeString
from whitenoise import WhiteNoise

_WEB = Path(__file__).parents[1]
_STATIC_FOLDERS = (_WEB / "static", _WEB / "explorer/static")

register = Library()


@register.filter
@cache
def asset(name: str) -> str:
    """Return a static file's address with a hash of its content, so that browsers can cache it."""
    # A template passes a subclass of str, which `/` refuses in Python 3.11.
    places = [Path(f"{folder}/{name}") for folder in _STATIC_FOLDERS]
    [path] = filter(Path.is_file, places)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return f"/static/{name}?{digest[:8]}"


@register.filter
@cache
def tags(names: str) -> SafeString:
    """Return HTML tags for these style sheets and scripts. Scripts run in order, after parsing."""
    forms = {"css": '<link rel="stylesheet" href="{}">', "js": '<script defer src="{}"></script>'}
    each = (format_html(forms[name.rpartition(".")[2]], asset(name)) for name in names.split())
    return SafeString("\n".join(each))


def application_with(pictures: Mapping[str, Path]) -> Any:
    """Return the WSGI application, which also serves static files and the folders in `pictures`."""
    files = WhiteNoise(get_wsgi_application(), max_age=7 * 24 * 3600, allow_all_origins=False)
    get_resolver().check()  # It imports the views now, and not in the first request.
    for folder in _STATIC_FOLDERS:
        files.add_files(str(folder), "static")
    for prefix, folder in pictures.items():
        if folder.is_dir():
            files.add_files(str(folder), prefix)
    return files

"""The static files."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.template import Library
from whitenoise import WhiteNoise

_STATIC = Path(__file__).with_name("static")

register = Library()


@register.filter
@cache
def asset(name: str) -> str:
    """A new address for each new content, so that browsers may keep the files."""
    return (
        f"/static/{name}?{hashlib.sha256(Path(f'{_STATIC}/{name}').read_bytes()).hexdigest()[:8]}"
    )


def application_with(pictures: Mapping[str, Path]) -> Any:
    """Django, with the static files, and each folder of pictures under its prefix."""
    files = WhiteNoise(get_wsgi_application(), max_age=7 * 24 * 3600, allow_all_origins=False)
    for prefix, folder in {"static": _STATIC, **pictures}.items():
        if folder.is_dir():
            files.add_files(str(folder), prefix)
    return files

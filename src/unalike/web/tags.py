"""Filters that every template can use."""

import hashlib
from functools import cache, lru_cache
from pathlib import Path

from django.template import Library
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from unalike.study.words import fill
from unalike.web.site import Site

STATIC = Path(__file__).with_name("static")

register = Library()
# HTML stays text, and an image could call on another host.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@register.filter
@lru_cache(1000)
def markdown(text: str) -> SafeString:
    return SafeString(_MARKDOWN.render(text))


@register.filter
@lru_cache(1000)
def inline(text: str) -> SafeString:
    """Markdown within one line. A leading "1." stays as it is."""
    return SafeString(_MARKDOWN.renderInline(text))


@register.filter
def card(item_id: str) -> SafeString:
    return Site.current.cards.html(item_id)


@register.filter
def title_of(item_id: str) -> str:
    maker = Site.current.study.maker
    return maker.catalog.titles.label(maker.positions([item_id])[0])


@register.filter
def numbered(text: str, number: int) -> str:
    return fill(text, number=number)


@register.filter
def asset(name: str) -> str:
    return _versioned_assets()[name]


@cache
def _versioned_assets() -> dict[str, str]:
    """A new address for each new content, so that browsers may keep the files."""
    hashes = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in STATIC.iterdir()}
    return {name: f"/static/{name}?{digest[:8]}" for name, digest in hashes.items()}

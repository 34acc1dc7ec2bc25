"""Filters that every template can use."""

from functools import lru_cache

from django.template import Library
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from unalike.study.forms.ui_text import fill
from unalike.web.site import Site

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

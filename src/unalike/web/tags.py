"""Filters that every template can use."""

from functools import lru_cache

from django.template import Library
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from unalike.study.forms.numbers import Marks
from unalike.study.forms.question_form import ShownField
from unalike.study.forms.ui_text import Words, fill
from unalike.web.site import Site

register = Library()
# HTML is escaped, and images are off because they could load from another host.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MOST_FIELDS = 5000
_fields: dict[tuple[object, ...], SafeString] = {}


@register.filter
@lru_cache(1000)
def markdown(text: str) -> SafeString:
    return SafeString(_MARKDOWN.render(text))


@register.filter
@lru_cache(1000)
def inline(text: str) -> SafeString:
    """Markdown within one line. A leading "1." stays as it is."""
    return SafeString(_MARKDOWN.renderInline(text))


@register.simple_tag
def question_field(field: ShownField, marks: Marks, words: Words) -> SafeString:
    """Render a question, with a cache: it is most of a page's work, and seldom varies."""
    key = (field.name, field.part.model_dump_json(), *field.options, field.show_if, marks, words)
    if (html := _fields.get(key)) is None:
        if len(_fields) > _MOST_FIELDS:  # Shuffled options would fill it without limit.
            _fields.clear()
        context = field._asdict() | {"marks": marks, "words": words}
        html = _fields[key] = render_to_string("question_field.html", context)
    return html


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

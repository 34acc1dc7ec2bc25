"""Turns descriptions with HTML in them into plain text."""

import re
from html.parser import HTMLParser

_INLINE = "a abbr b big cite code em font i img mark s small span strike strong sub sup tt u wbr"
_BREAKING = (
    "blockquote body br center dd div dl dt h1 h2 h3 h4 h5 h6 head hr html li ol p pre section "
    "table tbody td th thead tr ul"
)
_REPLACEMENTS = dict.fromkeys(_INLINE.split(), "") | dict.fromkeys(_BREAKING.split(), " ")
_HIDDEN = ("script", "style")
_NOT_A_TAG = re.compile(
    rf"<(?!!--|/?(?:{'|'.join([*_REPLACEMENTS, *_HIDDEN])})(?:[\s/][^<>]*)?>)", re.I
)


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._hidden = tag in _HIDDEN
        self.pieces.append(_REPLACEMENTS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self.pieces.append(_REPLACEMENTS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.pieces.append(data)


def plain_text(text: str) -> str:
    """The text without its markup. What only looks like a tag, such as <Untitled>, stays."""
    if "<" in text or "&" in text:
        collector = _TextCollector()
        collector.feed(_NOT_A_TAG.sub("&lt;", text))
        collector.close()
        text = "".join(collector.pieces)
    return " ".join(text.split())

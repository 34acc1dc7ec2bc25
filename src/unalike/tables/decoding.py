"""Turns bytes into text with LF line ends, in the encoding that chardetng finds."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import cache
from typing import IO

import webencodings
from chardetng_py.detector import EncodingDetector

from unalike.errors import UnalikeError
from unalike.runtime.progress import notices

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_SAMPLE_BYTES = 2**17  # The detector reads only about 6 MB of accented text a second.
_BLOCK_BYTES = 2**16
_LONGEST_LINE = 1_000_000


def decode(raw: bytes, name: str) -> str:
    return "".join(text_pieces(io.BytesIO(raw), lambda: io.BytesIO(raw), name))


def text_pieces(stream: IO[bytes], reopen: Opener, name: str, size: int = -1) -> Iterator[str]:
    """Yield the text in pieces of whole lines, about `size` characters each.

    The encoding is detected from a second stream that `reopen` opens, so it does not depend on
    `size`.
    """
    _, marked = webencodings.decode(stream.read(3), "ascii")
    stream.seek(0)
    has_mark = marked.name.startswith("utf")
    encoding = cache(lambda: _detect(reopen, name))  # An ASCII file never needs detection.
    # Latin-1 keeps each byte as it is. All detectable encodings share ASCII's line ends.
    codec = marked.codec_info.name if has_mark else "latin-1"
    newline = "" if size > 0 else "\n"  # Only pieces need to find every kind of line end.
    text = io.TextIOWrapper(stream, codec, newline=newline)
    try:
        while piece := text.read(size):
            piece += _rest_of_line(text, name)
            if has_mark:
                piece = piece.removeprefix("\ufeff")
            elif not piece.isascii() and "\0" not in piece:
                piece = piece.encode("latin-1").decode(encoding())
            if "\0" in piece:
                raise UnalikeError(
                    f"{name} is not text, nor a table in a known format. Save it as CSV in UTF-8."
                )
            if "\r" in piece:
                piece = piece.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            yield piece
    except UnicodeDecodeError as error:
        raise UnalikeError(
            f"{name} is not all in one encoding: some of it is not {error.encoding}. Save it as "
            "UTF-8."
        ) from error
    finally:
        if not stream.closed:
            text.detach()  # Otherwise the wrapper would close the stream.


def _detect(reopen: Opener, name: str) -> str:
    """Guess the encoding from the lines that are not plain ASCII."""
    sample = bytearray()
    with reopen() as stream:
        while len(sample) < _SAMPLE_BYTES and (block := stream.read(_BLOCK_BYTES)):
            block += stream.readline(_BLOCK_BYTES)
            if not block.isascii():
                sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
    detector = EncodingDetector()
    detector.feed(bytes(sample), last=len(sample) < _SAMPLE_BYTES)
    label = detector.guess(tld=None, allow_utf8=True)
    if label != "UTF-8":
        notices.warning(f"Read {name} as {label}. If its text looks wrong, save it as UTF-8.")
    known = webencodings.lookup(label)
    return str(known.codec_info.name) if known else label


def _rest_of_line(text: io.TextIOBase, name: str) -> str:
    line = text.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise UnalikeError(
            f"{name} has a line of {_LONGEST_LINE:,} characters or more, which is the limit."
        )
    return line

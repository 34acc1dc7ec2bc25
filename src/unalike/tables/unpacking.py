"""Reads a file's bytes, within limits on how far a compressed one may swell."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path

from unalike.errors import UnalikeError

File = Path | zipfile.Path

# Real tables shrink 3 to 30 times. Anything may unpack to the smaller size.
_MOST_SWELLING, _ALWAYS_ALLOWED = 200, 100_000_000
_LARGEST_SETTINGS = 2_000_000


def read_bytes(file: File) -> bytes:
    try:
        if isinstance(file, zipfile.Path) and file.is_file():
            entry = file.root.getinfo(file.at)
            check_compression_ratio(file, entry.compress_size, entry.file_size)
        raw = file.read_bytes()
        if not file.name.lower().endswith(".gz"):
            return raw
        packed, pieces, size = io.BytesIO(raw), [], 0
        with gzip.GzipFile(fileobj=packed) as unpacked:
            while piece := unpacked.read(2**24):
                check_compression_ratio(file, packed.tell(), size := size + len(piece))
                pieces.append(piece)
        return b"".join(pieces)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or error
        raise UnalikeError(f"Cannot read {file}: {reason}.") from error


def read_settings(path: Path) -> bytes:
    """A file that people edit, such as study.toml."""
    if path.is_file() and path.stat().st_size > _LARGEST_SETTINGS:
        raise UnalikeError(
            f"{path} is larger than {_LARGEST_SETTINGS // 10**6} MB, the limit for such a file."
        )
    return read_bytes(path)


def check_compression_ratio(name: object, packed: int, unpacked: int) -> None:
    if unpacked > max(_ALWAYS_ALLOWED, _MOST_SWELLING * packed):
        raise UnalikeError(
            f"{name} unpacks to over {_MOST_SWELLING} times its size, which is the limit. If you "
            "trust it, unpack it yourself."
        )

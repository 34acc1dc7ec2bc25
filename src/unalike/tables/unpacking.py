"""Reads a file's bytes, with a limit on the compression ratio."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path

from unalike.errors import UnalikeError

File = Path | zipfile.Path

_HIGHEST_RATIO = 200  # Real tables shrink 3 to 30 times.
_ALWAYS_ALLOWED = 100_000_000  # Any file may unpack to so many bytes.
_LARGEST_SETTINGS = 2_000_000


def read_bytes(file: File) -> bytes:
    try:
        if isinstance(file, zipfile.Path) and file.is_file():
            entry = file.root.getinfo(file.at)
            check_compression_ratio(file, entry.compress_size, entry.file_size)
        raw = file.read_bytes()
        if not file.name.lower().endswith(".gz"):
            return raw
        packed = io.BytesIO(raw)
        pieces = []
        size = 0
        with gzip.GzipFile(fileobj=packed) as unpacked:
            while piece := unpacked.read(2**24):
                size += len(piece)
                check_compression_ratio(file, packed.tell(), size)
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
    if unpacked > max(_ALWAYS_ALLOWED, _HIGHEST_RATIO * packed):
        raise UnalikeError(
            f"{name} unpacks to over {_HIGHEST_RATIO} times its size, which is the limit. If you "
            "trust it, unpack it yourself."
        )

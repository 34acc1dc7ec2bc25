"""Opens a file's bytes, unpacked if need be, with a limit on the compression ratio."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from unalike.errors import UnalikeError, a_few

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

File = Path | zipfile.Path

ZIP = b"PK\x03\x04"
_HIGHEST_RATIO = 200  # Real tables shrink 3 to 30 times.
_ALWAYS_ALLOWED = 100_000_000  # Any file may unpack to this many bytes.
_LARGEST_SETTINGS = 2_000_000
_STEP_BYTES = 2**24
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {  # By a pattern of the first bytes.
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "[Content_Types].xml", "content.xml"}
_NOTES = re.compile(r"(?i)readme|licen[cs]e")


class Opened(NamedTuple):
    stream: IO[bytes]
    is_packed: bool
    bytes_read: Callable[[], int]  # Counts the stored bytes, not the unpacked ones.


class _Limited(io.RawIOBase):
    """An unpacking stream that stops at the limit."""

    def __init__(self, name: object, packed: IO[bytes], unpacked: IO[bytes]) -> None:
        self._name = name
        self._packed = packed
        self._unpacked = unpacked

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._unpacked.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        piece = self._step(min(len(buffer), _STEP_BYTES))
        buffer[: len(piece)] = piece
        return len(piece)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._step(_STEP_BYTES), b""))

    def _step(self, size: int) -> bytes:
        piece = self._unpacked.read(size)
        check_compression_ratio(self._name, self._packed.tell(), self._unpacked.tell())
        return piece


@contextmanager
def opened(file: File, unpack: bool = True) -> Iterator[Opened]:
    """Open a file, and decompress it if its first bytes call for that. A workbook stays zipped."""
    try:
        with ExitStack() as stack:
            if isinstance(file, zipfile.Path) and file.is_file():
                entry = file.root.getinfo(file.at)
                check_compression_ratio(file, entry.compress_size, entry.file_size)
            raw: IO[bytes] = stack.enter_context(file.open("rb"))
            if not raw.seekable():  # A pipe.
                raw = io.BytesIO(raw.read())
            unpacked = _unpacked(raw, file) if unpack else None
            if unpacked is None:
                raw.seek(0)
                yield Opened(raw, False, raw.tell)
            else:
                limited = _Limited(file, raw, stack.enter_context(unpacked))
                yield Opened(io.BufferedReader(limited), True, raw.tell)
    except _DAMAGE as error:
        reason = getattr(error, "strerror", None) or error
        raise UnalikeError(f"Cannot read {file}: {reason}.") from error


def _unpacked(raw: IO[bytes], file: File) -> Any:
    start = raw.read(10)
    raw.seek(0)
    for pattern, unpacker in _UNPACKERS.items():
        if re.match(pattern, start):
            return unpacker(raw)
    return _only_member(zipfile.ZipFile(raw), file) if start.startswith(ZIP) else None


def _only_member(archive: zipfile.ZipFile, file: File) -> IO[bytes] | None:
    if _WORKBOOK_PARTS & set(archive.namelist()):
        return None
    files = [member for member in archive.infolist() if not member.is_dir()]
    tables = [member for member in files if may_be_a_table(PurePosixPath(member.filename).parts)]
    if len(tables) != 1:
        held = a_few(member.filename for member in tables) or "no table"
        raise UnalikeError(f"{file} holds {held}. Unpack it, and name one file or folder.")
    check_compression_ratio(file, tables[0].compress_size, tables[0].file_size)
    try:
        return archive.open(tables[0])
    except RuntimeError as error:
        raise UnalikeError(
            f"{file} has a password or an unusual compression. Unpack it yourself."
        ) from error


def may_be_a_table(path: tuple[str, ...]) -> bool:
    """False for the files that accompany a table, such as _SUCCESS, __MACOSX or a README."""
    is_hidden = any(part[0] in "._" and "=" not in part and part != ".." for part in path)
    return not is_hidden and not _NOTES.match(path[-1])


def read_bytes(file: File) -> bytes:
    """Read a file that need not be a table, such as a model. Only a .gz file is unpacked."""
    with opened(file, unpack=file.name.lower().endswith(".gz")) as content:
        return content.stream.read()


def read_settings(path: Path) -> bytes:
    """Read a file that people edit, such as study.toml, within the size limit."""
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

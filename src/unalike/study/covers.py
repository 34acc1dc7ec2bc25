"""Small local copies of the items' images, so that pages load nothing from other hosts."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from PIL import Image, ImageOps, UnidentifiedImageError

from unalike.runtime.files import staged
from unalike.runtime.progress import task
from unalike.study.fetching import Fetcher
from unalike.study.folder import Study

_SIZE = (320, 480)
_AT_ONCE = 6


def image_sources(study: Study) -> dict[int, str]:
    sources = () if study.images == "none" else study.catalog.items["image"]
    return {item: source for item, source in enumerate(sources) if source}


def cover_files(study: Study) -> dict[int, str]:
    """Return the name of the file in `covers/` for each item that has one."""
    present = {path.name for path in study.covers.glob("*.webp")}
    names = {item: _file_name(source) for item, source in image_sources(study).items()}
    return {item: name for item, name in names.items() if name in present}


def make_covers(study: Study, fetch: bool, contact: str | None = None) -> list[str]:
    """Make the missing covers, and return a message for each one that failed.

    Images that are URLs are downloaded only if `fetch` is true.
    """
    fetcher = Fetcher(contact)
    ready = cover_files(study)
    files = study.catalog.image_files
    missing = {source: n for n, source in image_sources(study).items() if n not in ready}
    sources = sorted(source for source in missing if fetch or source in files)

    def read(source: str) -> bytes:
        if source in files:
            return files[source].read_bytes()
        if not source.lower().startswith(("http://", "https://")):
            raise ValueError("the file is gone from the catalog")
        return fetcher.get(source)

    def make(source: str) -> str | None:
        try:
            cover = _resized(read(source))
        except (OSError, ValueError, HTTPException, Image.DecompressionBombError) as error:
            return "not an image" if isinstance(error, UnidentifiedImageError) else str(error)
        with staged(study.covers / _file_name(source)) as draft:
            draft.write_bytes(cover)
        return None

    failures = []
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        with task("Making covers", len(sources)) as advance:
            for source, reason in zip(sources, pool.map(make, sources), strict=True):
                advance(1)
                if reason:
                    title = study.catalog.titles.label(missing[source])
                    failures.append(f"No cover for {title} from {source}: {reason}.")
    finally:
        fetcher.stop()
        pool.shutdown(cancel_futures=True)
    return failures


def _file_name(source: str) -> str:
    return f"{hashlib.sha256(source.encode()).hexdigest()[:20]}.webp"


def _resized(raw: bytes) -> bytes:
    with Image.open(io.BytesIO(raw)) as image:
        image.draft("RGB", _SIZE)
        cover = ImageOps.exif_transpose(image).convert("RGBA")
    cover.thumbnail(_SIZE)
    encoded = io.BytesIO()
    cover.save(encoded, "WEBP", quality=82)
    return encoded.getvalue()

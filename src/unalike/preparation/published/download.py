"""Downloads a published data set once, and checks it."""

import hashlib
from http.client import HTTPException
from pathlib import Path
from ssl import SSLCertVerificationError
from typing import NamedTuple
from urllib.error import URLError
from urllib.request import urlopen

from unalike.errors import UnalikeError
from unalike.runtime.files import cache_folder, staged
from unalike.runtime.progress import notices, task


class Download(NamedTuple):
    url: str
    sha256: str


_GROUPLENS = "https://files.grouplens.org/datasets"
DOWNLOADS = {
    "ml-latest-small": Download(
        f"{_GROUPLENS}/movielens/ml-latest-small.zip",
        "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
    ),
    "ml-100k": Download(
        f"{_GROUPLENS}/movielens/ml-100k.zip",
        "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
    ),
    "ml-1m": Download(
        f"{_GROUPLENS}/movielens/ml-1m.zip",
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    ),
    "ml-25m": Download(
        f"{_GROUPLENS}/movielens/ml-25m.zip",
        "8b21cfb7eb1706b4ec0aac894368d90acf26ebdfb6aced3ebd4ad5bd1eb9c6aa",
    ),
    "tag-genome-2021": Download(
        f"{_GROUPLENS}/tag-genome-2021/genome_2021.zip",
        "20a48e952c0161126edb9c6988b4cc2b70869f872dbae4eac4dce455afc768d6",
    ),
    "goodbooks-10k": Download(
        "https://github.com/zygmuntz/goodbooks-10k/releases/download/v1.0/goodbooks-10k.zip",
        "261b97b56db61f3fb2ce5aadbb13704d30179fcc986c17ace665a0af9ed00731",
    ),
}


def download(name: str) -> Path:
    url, expected = DOWNLOADS[name]
    path = cache_folder() / "downloads" / f"{name}.zip"
    try:
        if path.exists() and _sha256(path) == expected:
            return path
        with staged(path) as draft:
            _fetch(url, draft, name)
            if (found := _sha256(draft)) != expected:
                raise ValueError(
                    f"its checksum is {found}, so it was cut short, or its publisher has changed it"
                )
    except (OSError, ValueError, HTTPException) as error:
        raise UnalikeError(
            f"Cannot download {name}: {_reason(error)}. Try again, or get {url} with a browser, or "
            f"a copy from elsewhere, and give the path of the zip in place of the name: `unalike "
            f"prepare {name}.zip`. Its SHA-256 should be {expected}."
        ) from error
    notices.info("Downloaded %s to %s.", name, path)
    return path


def _fetch(url: str, path: Path, name: str) -> None:
    with urlopen(url, timeout=60) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0)) or None
        with task(f"Downloading {name}", size) as advance:
            while chunk := response.read(2**18):
                advance(file.write(chunk))


def _reason(error: Exception) -> str:
    cause = error.reason if type(error) is URLError else error
    if isinstance(cause, SSLCertVerificationError):
        return f"the server's certificate was not accepted ({cause.verify_message})"
    return str(cause).rstrip(".") or type(cause).__name__


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

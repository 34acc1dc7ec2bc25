"""Sends a catalog to the executors, and opens it there."""

import hashlib
import shutil
import tarfile
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pyspark import SparkFiles
from pyspark.sql import DataFrame

from unalike.catalog import Catalog
from unalike.errors import UnalikeError

_shipped: dict[tuple[str, str], Any] = {}  # The archives must last as long as the session.


def ship(frame: DataFrame, catalog: Catalog, features: set[str]) -> str | None:
    """Send each executor the parts of the catalog that are needed, once for each session."""
    if not catalog:
        return None
    context = frame.sparkSession.sparkContext
    spaces = {name: kind for name, kind in catalog.info.spaces.items() if name in features}
    groups = {"popularity", "history", *spaces}
    arrays = {
        name: array for name, array in catalog.arrays.items() if name.partition(".")[0] in groups
    }
    source = (
        catalog.fingerprint,
        catalog.items.hash_rows().sum(),
        catalog.user_ids.series.hash().sum(),
        sorted(arrays),
    )
    name = f"unalike-{hashlib.sha256(repr(source).encode()).hexdigest()[:16]}"
    if (context.applicationId, name) not in _shipped:
        scratch = tempfile.TemporaryDirectory()
        folder = Path(scratch.name, name)
        tables = {"items": catalog.items, "users": catalog.user_ids.series.to_frame()}
        Catalog(replace(catalog.info, spaces=spaces, l2=None), arrays, tables).save(folder)
        with tarfile.open(f"{folder}.tar", "w") as archive:
            for file in folder.iterdir():
                archive.add(file, file.name)
        context.addArchive(f"{folder}.tar")
        shutil.rmtree(folder)
        _shipped[context.applicationId, name] = scratch
    return f"{name}.tar"


@cache
def opened(name: str | None) -> Catalog | None:
    """Memory-mapped, so an executor's workers share one copy."""
    if name is None:
        return None
    if not (folder := Path(SparkFiles.get(name))).is_dir():
        raise UnalikeError(f"Spark did not unpack the catalog at {folder}.")
    return Catalog.load(folder)

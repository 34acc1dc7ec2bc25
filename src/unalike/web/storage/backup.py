"""Copies a study while it is being served."""

import shutil
from pathlib import Path

from django.db import Error

from unalike.errors import UnalikeError
from unalike.runtime.files import staged
from unalike.runtime.progress import task
from unalike.study.folder import Study
from unalike.web.storage.database import SCHEMA_FILE, copy_to_sqlite, open_database


def back_up(study: Study, out: Path) -> None:
    """Copy the study to a new study folder, which always uses SQLite."""
    if out.exists() or out.resolve().is_relative_to(study.folder):
        raise UnalikeError(f"`out={str(out)!r}`: name a new folder, outside the study's.")
    open_database(study)
    with task("Copying the study"), staged(out) as draft:
        shutil.copytree(
            study.folder, draft, ignore=shutil.ignore_patterns("*.sqlite3*", SCHEMA_FILE)
        )
        try:
            copy_to_sqlite(draft / study.database.relative_to(study.folder))
        except Error as error:
            raise UnalikeError(f"Cannot copy the database: {error}.") from error

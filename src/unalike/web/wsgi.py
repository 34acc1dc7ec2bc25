"""The application, as each server process builds it."""

import gc
import multiprocessing
import os
import threading
from typing import Any

from django.core.wsgi import get_wsgi_application
from whitenoise import WhiteNoise

from unalike.study.check import check_study
from unalike.study.folder import Study
from unalike.web.setup import open_database


def application(folder: str, host: str, public_url: str, *_: object) -> Any:
    _end_with_parent()
    study = Study(folder)
    open_database(study, host, public_url)
    from unalike.web.site import Site
    from unalike.web.tags import STATIC

    # The check's trial run loads every kernel that the study uses.
    Site.current = Site(study, public_url, check_study(study).flaws)
    files = WhiteNoise(get_wsgi_application(), max_age=7 * 24 * 3600, allow_all_origins=False)
    files.add_files(str(STATIC), "static/")
    if study.covers.is_dir():
        files.add_files(str(study.covers), "covers/")
    gc.collect()
    gc.freeze()  # Or every full collection would pause a request to walk all that is loaded.
    return files


def _end_with_parent() -> None:
    """A worker that outlived a killed server would keep its port."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()

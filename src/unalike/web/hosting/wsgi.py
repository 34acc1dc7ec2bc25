"""A study's application, as each server process builds it."""

from typing import Any

from unalike.study.check import check_study
from unalike.study.folder import Study
from unalike.web.hosting.assets import application_with
from unalike.web.storage.database import open_database


def application(folder: str, host: str, public_url: str) -> Any:
    study = Study(folder)
    open_database(study, host, public_url, serving=True)
    from unalike.web.site import Site

    # The check's trial run loads every kernel that the study uses.
    Site.current = Site(study, public_url, check_study(study).warnings)
    return application_with({"covers": study.covers})

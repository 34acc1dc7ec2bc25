"""A study's application, as each server process builds it."""

from typing import Any

from unalike.study.check import check_study
from unalike.study.folder import Study
from unalike.web.hosting.assets import application_with
from unalike.web.storage.database import open_database


def application(study: Study, checked_design: str, host: str, public_url: str) -> Any:
    """Build a worker's application.

    A worker that replaces a dead one may start long after the study was checked, so it first
    verifies that the design's id is still the same.
    """
    if study.design_id != checked_design:
        raise SystemExit(
            "Error: The catalog has changed since the study was checked. Serve the study again."
        )
    open_database(study, host, public_url, serving=True)
    from unalike.web.site import Site

    # The check's trial run loads every kernel that the study uses.
    Site.current = Site(study, public_url, check_study(study).warnings)
    return application_with({"covers": study.covers})

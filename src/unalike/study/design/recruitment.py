"""How participants arrive and are sent back. A change to these settings applies to everybody."""

import re
from typing import Annotated
from urllib.parse import quote

from pydantic import Field, field_validator

from unalike.study.forms.ui_text import fill
from unalike.study.settings import Settings
from unalike.study.visit.records import Form

_LONGEST_ID = 200
# Matches a recruitment site's unfilled placeholder, or a program's word for a missing value.
_NO_ID = re.compile(
    r"[{}<>]|^%.*%$|^\[.*\]$|^\$\w+$|^[\W_]*$"
    r"|^\W*(none|null|nil|undefined|nan|n/?a|false|true|unknown|missing|empty|blank)\W*$",
    re.IGNORECASE,
)


class Endings(Settings):
    """A code or address for each way to end. An empty `failed_checks` falls back on `finished`."""

    finished: str = ""
    failed_checks: str = ""
    no_consent: str = ""
    unfit_device: str = ""
    screened_out: str = ""

    def for_outcome(self, status: str, excluded: bool) -> str:
        failed = status == "finished" and excluded and self.failed_checks
        return failed or str(getattr(self, status, ""))


class Recruitment(Settings):
    id_parameter: str = "PROLIFIC_PID"
    other_parameters: list[str] = Field(default=["STUDY_ID", "SESSION_ID"])
    require_id: bool = False
    shared_computer: bool = False
    return_url: str = "https://app.prolific.com/submissions/complete?cc={code}"
    codes: Endings = Endings()
    urls: Endings = Endings()
    target: Annotated[int, Field(ge=0)] = 0
    abandoned_after_minutes: Annotated[float, Field(gt=0, le=1e6)] = 30

    @field_validator("return_url", "urls")
    @classmethod
    def _are_web_addresses(cls, urls: str | Endings) -> str | Endings:
        for url in [urls] if isinstance(urls, str) else urls.model_dump().values():
            if url and not url.startswith(("https://", "http://")):
                raise ValueError("Begin it with https://, or leave it empty.")
            if unknown := set(re.findall(r"{[^}]*}", url)) - {"{code}", "{id}"}:
                raise ValueError(f"It can hold {{code}} and {{id}}, but not {min(unknown)}.")
        return urls

    def id_in(self, link: Form) -> str:
        """Return the link's first real id. A link may repeat the parameter after a placeholder."""
        ids = map(clean_id, link.many(self.id_parameter))
        return next((each for each in ids if each and each != self.id_parameter), "")

    def others_in(self, link: Form) -> dict[str, str]:
        return {name: clean_id(link.one(name)) for name in self.other_parameters}

    def link_back(self, status: str, excluded: bool, recruitment_id: str) -> str:
        code = self.codes.for_outcome(status, excluded)
        url = self.urls.for_outcome(status, excluded)
        # An address without a code cannot tell the endings apart, and at SONA opening it grants the
        # credit. So only those who finish get it.
        if not url and recruitment_id and (status == "finished" or "{code}" in self.return_url):
            url = self.return_url
        if ("{code}" in url and not code) or ("{id}" in url and not recruitment_id):
            return ""
        return fill(url, code=quote(code, safe=""), id=quote(recruitment_id, safe=""))


def clean_id(text: str) -> str:
    """Return the id, or "" for a placeholder such as {{%PROLIFIC_PID%}} or %SURVEY_CODE%."""
    text = text.strip()
    return (
        text if text.isprintable() and len(text) <= _LONGEST_ID and not _NO_ID.search(text) else ""
    )

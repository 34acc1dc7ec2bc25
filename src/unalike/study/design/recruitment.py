"""How people arrive and are sent back. It is no part of the design: a change applies to all."""

import re
from typing import Annotated
from urllib.parse import quote

from pydantic import Field, field_validator

from unalike.study.forms.ui_text import fill
from unalike.study.settings import Settings

_LONGEST_ID = 200


class Codes(Settings):
    """Where `failed_checks` is empty, those people get the code for `finished`."""

    finished: str = ""
    failed_checks: str = ""
    no_consent: str = ""
    unfit_device: str = ""

    def for_outcome(self, status: str, excluded: bool) -> str:
        failed = status == "finished" and excluded and self.failed_checks
        return failed or str(getattr(self, status, ""))


class Recruitment(Settings):
    id_parameter: str = "PROLIFIC_PID"
    other_parameters: list[str] = Field(default=["STUDY_ID", "SESSION_ID"])
    require_id: bool = False
    return_url: str = "https://app.prolific.com/submissions/complete?cc={code}"
    codes: Codes = Codes()
    target: Annotated[int, Field(ge=0)] = 0
    abandoned_after_minutes: Annotated[float, Field(gt=0, le=1e6)] = 30

    @field_validator("return_url")
    @classmethod
    def _is_a_web_address(cls, url: str) -> str:
        if url and not url.startswith(("https://", "http://")):
            raise ValueError("Begin it with https://, or leave it empty.")
        if unknown := set(re.findall(r"{[^}]*}", url)) - {"{code}", "{id}"}:
            raise ValueError(f"It can hold {{code}} and {{id}}, but not {min(unknown)}.")
        return url

    def link_back(self, code: str, person: str) -> str:
        if "{code}" in self.return_url and not code:
            return ""
        return fill(self.return_url, code=quote(code, safe=""), id=quote(person, safe=""))


def clean_id(text: str) -> str:
    """The id, or nothing for a placeholder such as {{%PROLIFIC_PID%}} or %SURVEY_CODE%."""
    text = text.strip()
    placeholder = re.search(r"[{}]|^%.*%$|^\[.*\]$|^(null|undefined)$", text)
    return text if text.isprintable() and len(text) <= _LONGEST_ID and not placeholder else ""

"""A column type. Migrations name it, so it must stay here."""

import json
from typing import Any

from django.db import models


class JsonText(models.Field):
    """JSON as text. PostgreSQL's own type would reorder keys, and refuses some characters."""

    def get_internal_type(self) -> str:
        return "TextField"

    def get_prep_value(self, value: Any) -> str:
        return json.dumps(value, separators=(",", ":"))

    def from_db_value(self, value: str, *_: Any) -> Any:
        return json.loads(value)

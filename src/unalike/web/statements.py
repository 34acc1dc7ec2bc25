"""Plain SQL for the queries of every request, which the ORM takes longer to build than to run."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar

from django.db import connection, connections, models

from unalike.study.visit.records import Answer, Page, ShownList
from unalike.web.fields import JsonText
from unalike.web.models import Participant, ShownPage

Row = TypeVar("Row", bound=models.Model)


def find(model: type[Row], **columns: str | int) -> Row | None:
    """Return the row whose unique key has these values, or None."""
    fields = model._meta.concrete_fields
    table = model._meta.db_table
    names = [field.attname for field in fields]
    with connection.cursor() as cursor:
        query = f"SELECT {', '.join(names)} FROM {table} WHERE {_equal(columns, ' AND ')}"
        rows = cursor.execute(query, list(columns.values())).fetchall()
    return model.from_db("default", names, list(map(_value, fields, rows[0]))) if rows else None


def update(model: type[models.Model], where: Mapping[str, Any], **values: Any) -> bool:
    """Update the rows that match `where`, and return whether there were any."""
    database = connections["default"]
    meta = model._meta
    fields = {field.attname: field for field in meta.concrete_fields}
    stored = [fields[name].get_db_prep_save(value, database) for name, value in values.items()]
    with database.cursor() as cursor:
        query = f"UPDATE {meta.db_table} SET {_equal(values, ', ')} WHERE {_equal(where, ' AND ')}"
        return bool(cursor.execute(query, [*stored, *where.values()]).rowcount)


def insert(row: models.Model) -> None:
    """Insert the row. An auto-incremented key is not written back to `row`."""
    database = connections["default"]
    fields = [field for field in row._meta.concrete_fields if field is not row._meta.auto_field]
    stored = [field.get_db_prep_save(getattr(row, field.attname), database) for field in fields]
    names = ", ".join(field.attname for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    with database.cursor() as cursor:
        cursor.execute(f"INSERT INTO {row._meta.db_table} ({names}) VALUES ({slots})", stored)


def _equal(columns: Iterable[str], separator: str) -> str:
    return separator.join(f"{name} = %s" for name in columns)


def _value(field: object, stored: Any) -> Any:
    if isinstance(field, JsonText):
        return field.from_db_value(stored)
    # SQLite stores UTC times without a zone.
    is_naive = isinstance(stored, datetime) and stored.tzinfo is None
    return stored.replace(tzinfo=UTC) if is_naive else stored


class AnsweredPages(Sequence[Page]):
    """A participant's answered pages, loaded on first use because most requests need none."""

    def __init__(self, person: Participant) -> None:
        self._person = person

    @cached_property
    def _pages(self) -> list[Page]:
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT step, number, lists, content, answers FROM {ShownPage._meta.db_table} "
                "WHERE participant_id = %s AND position < %s ORDER BY position",
                [self._person.pk, self._person.position],
            )
            return [_LazyPage(*row) for row in cursor.fetchall()]

    def __len__(self) -> int:
        return len(self._pages)

    def __iter__(self) -> Iterator[Page]:
        return iter(self._pages)

    def __getitem__(self, index: Any) -> Any:
        return self._pages[index]


class _LazyPage(Page):
    """A page that parses its lists on first use. They are most of its JSON, and are rarely read."""

    def __init__(self, step: str, number: int, lists: str, content: str, answers: str) -> None:
        self.step = step
        self.number = number
        self._lists = lists
        self.content = json.loads(content)
        self.answers = [Answer(**fields) for fields in json.loads(answers)]

    @cached_property
    def lists(self) -> list[ShownList]:  # type: ignore[override]
        return [ShownList(**fields) for fields in json.loads(self._lists)]

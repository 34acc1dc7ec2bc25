"""Keeps a study in its own PostgreSQL schema, in a way that works behind a pooler.

A pooler such as PgBouncer refuses `search_path` as a connection option, and may run each
transaction on a different connection. So every statement sets the path itself.
"""

from collections.abc import Callable
from typing import Any

from django.db import connections

# These need no search path. They either cannot be sent together with another statement, or must
# work after an error has aborted the transaction.
_ON_THEIR_OWN = ("BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE", "VACUUM")


def in_schema(
    execute: Callable[..., Any], sql: str, parameters: Any, many: bool, context: dict[str, Any]
) -> Any:
    """A wrapper for Django's `execute_wrappers`."""
    schema = context["connection"].settings_dict.get("SCHEMA")
    if schema is None or sql.startswith(_ON_THEIR_OWN):
        return execute(sql, parameters, many, context)
    result = execute(f"SET LOCAL search_path TO {schema}; {sql}", parameters, many, context)
    context["cursor"].nextset()
    return result


def use_schemas(connection: Any, **_: Any) -> None:
    """A receiver for `connection_created`, since each thread has a connection of its own."""
    if connection.vendor == "postgresql" and in_schema not in connection.execute_wrappers:
        connection.execute_wrappers.append(in_schema)


def current_schema() -> str:
    return str(connections["default"].settings_dict["SCHEMA"])

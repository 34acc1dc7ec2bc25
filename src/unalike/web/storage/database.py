"""Opens a study's database: SQLite in its folder, or a schema of its own in PostgreSQL."""

import os
import re
import secrets
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import Error, connection, connections, transaction

from unalike.errors import UnalikeError
from unalike.extras import require_extra
from unalike.runtime.progress import notices
from unalike.study.folder import Study
from unalike.web.hosting.settings import configure

URL_VARIABLE = "UNALIKE_DATABASE_URL"
SCHEMA_FILE = "postgres_schema"
_OTHER = "other"  # The connection to copy to or from.


def open_database(
    study: Study, host: str = "127.0.0.1", public_url: str = "", serving: bool = False
) -> None:
    """Make this study's database the current one, creating or migrating it as needed.

    Only `serving` moves a study to PostgreSQL. Its folder then says so, so that a missing
    variable is never taken for a study with no participants.
    """
    configure(study.secret("secret_key"), host, public_url)
    url = os.environ.get(URL_VARIABLE)
    moved = (study.data / SCHEMA_FILE).exists()
    if moved and not url:
        raise UnalikeError(f"{study.label} keeps its answers in PostgreSQL. Set {URL_VARIABLE}.")
    on_postgres = bool(url) and (moved or serving)
    try:
        if url and on_postgres:
            _open_postgres(study, url, moved)
        else:
            with study.lock():
                open_sqlite("default", study.database)
    except Error as error:
        where = f"the database of {URL_VARIABLE}" if on_postgres else study.database
        raise UnalikeError(f"Cannot open {where}: {str(error).splitlines()[0]}") from error


def open_sqlite(alias: str, file: Path) -> None:
    options = {
        # With SQLite's defaults, writers that arrive together fail and do not wait.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
    _point(alias, {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": options})
    _migrate(alias, file)


def copy_to_sqlite(file: Path) -> None:
    """The current database as it is at one moment. Participants need not wait meanwhile."""
    open_sqlite(_OTHER, file)
    try:
        _copy("default", _OTHER)
    finally:
        connections[_OTHER].close()


def _open_postgres(study: Study, url: str, moved: bool) -> None:
    require_extra("postgres", URL_VARIABLE)
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        options: dict[str, Any] = {"connect_timeout": 5} | conninfo_to_dict(url)
    except ProgrammingError:  # Its message would show the password.
        options = {}
    if "dbname" not in options:
        raise UnalikeError(
            f"{URL_VARIABLE} must look like postgresql://user:password@host/database."
        )
    server = {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": options.pop("dbname"),
        "CONN_HEALTH_CHECKS": True,
    }
    _point("default", server | {"OPTIONS": options})
    connection.ensure_connection()  # Before the folder is marked as moved.
    words = re.sub("[^a-z0-9]+", "_", study.folder.name.lower())[:40]
    schema = study.kept(SCHEMA_FILE, f"unalike_{words}_{secrets.token_hex(4)}")
    if not re.fullmatch(r"[a-z0-9_]+", schema):
        raise UnalikeError(f"{study.data / SCHEMA_FILE} must hold just a schema's name.")
    options["options"] = f"{options.get('options', '')} -c search_path={schema}"
    _point("default", server | {"OPTIONS": options})
    with connection.cursor() as cursor:
        # Several servers may start at once. The lock goes with the connection.
        cursor.execute("SELECT pg_advisory_lock(hashtext(%s))", [schema])
        try:
            cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            if (
                moved
                and not connection.introspection.table_names(cursor)
                and not study.database.exists()
            ):
                notices.warning(
                    f"The database has no answers of this study yet. Is {URL_VARIABLE} right?"
                )
            _migrate("default", URL_VARIABLE)
            if study.database.exists():
                _move_in(study)
        finally:
            connection.close()


def _move_in(study: Study) -> None:
    open_sqlite(_OTHER, study.database)
    if not apps.get_model("web.Control").objects.exists():
        _copy(_OTHER, "default")
    connections[_OTHER].close()
    old = study.database.replace(study.database.with_name("before-postgres.sqlite3"))
    notices.warning(
        f"The answers so far are now in PostgreSQL. Delete {old} once you have seen them there."
    )


def _copy(source: str, target: str) -> None:
    models = list(apps.get_app_config("web").get_models())
    reading = connections[source]
    with reading.cursor() as cursor, transaction.atomic(target):
        # One snapshot for all tables, with no lock against writers.
        cursor.execute(
            "BEGIN" if reading.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
        )
        try:
            for model in models:
                keys = iter(list(model._default_manager.using(source).values_list("pk", flat=True)))
                while batch := list(islice(keys, 500)):
                    rows = model._default_manager.using(source).filter(pk__in=batch)
                    model._default_manager.using(target).bulk_create(list(rows))
        finally:
            cursor.execute("ROLLBACK")
        with connections[target].cursor() as writing:
            for statement in connections[target].ops.sequence_reset_sql(no_style(), models):
                writing.execute(statement)


def _point(alias: str, database: dict[str, Any]) -> None:
    if alias in connections:
        connections[alias].close()
        del connections[alias]
    whole = connections.configure_settings({"default": database | {"CONN_MAX_AGE": None}})
    connections.settings[alias] = whole["default"]


def _migrate(alias: str, label: object) -> None:
    from django.db.migrations.executor import MigrationExecutor

    executor = MigrationExecutor(connections[alias])
    known = executor.loader.graph.nodes
    applied = executor.loader.applied_migrations
    if newer := sorted(name for app, name in applied if app == "web" and (app, name) not in known):
        raise UnalikeError(
            f"{label} is from a newer version of unalike ({newer[-1]}). Upgrade unalike."
        )
    targets = executor.loader.graph.leaf_nodes()
    if executor.migration_plan(targets):
        executor.migrate(targets)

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
from django.db.backends.signals import connection_created

from unalike.errors import UnalikeError
from unalike.extras import require_extra
from unalike.runtime.progress import notices
from unalike.study.folder import Study
from unalike.web.hosting.settings import configure
from unalike.web.storage.schema import use_schemas

URL_VARIABLE = "UNALIKE_DATABASE_URL"
SCHEMA_FILE = "postgres_schema"
_OTHER = "other"  # The connection to copy to or from.


def open_database(
    study: Study, host: str = "127.0.0.1", public_url: str = "", serving: bool = False
) -> None:
    """Make this study's database the current one, creating or migrating it as needed.

    A study moves to PostgreSQL only when `serving`. A file in its folder records the move, so that
    a forgotten variable raises an error and does not look like a study with no participants.
    """
    configure(study.secret("secret_key"), host, public_url)
    url = os.environ.get(URL_VARIABLE)
    moved = (study.data / SCHEMA_FILE).exists()
    if moved and not url:
        raise UnalikeError(f"{study.label} keeps its answers in PostgreSQL. Set {URL_VARIABLE}.")
    on_postgres = bool(url) and (moved or serving)
    try:
        if url and on_postgres:
            _open_postgres(study, url)
        else:
            with study.lock():
                if not study.database.exists() or study.database.stat().st_size == 0:
                    _refuse_if_it_has_run(study, f"{study.database} is missing or empty")
                open_sqlite("default", study.database)
    except Error as error:
        where = f"the database of {URL_VARIABLE}" if on_postgres else study.database
        raise UnalikeError(f"Cannot open {where}: {str(error).splitlines()[0]}") from error


def _refuse_if_it_has_run(study: Study, problem: str) -> None:
    """Raise an error if the study has been served, since a new database would hide lost data."""
    # `serve` writes these two once it has made the database.
    if all((study.data / name).exists() for name in ("password", "rehearsal_key")):
        raise UnalikeError(
            f"{problem}, although this study has been served. Put the database back, or use a "
            f"backup. To start again with no answers, delete {study.data / 'rehearsal_key'}."
        )


def open_sqlite(alias: str, file: Path) -> None:
    options = {
        # With SQLite's defaults, writers that arrive together fail and do not wait.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
        "PRAGMA fullfsync=ON",  # Without it, macOS leaves a commit in the drive's cache.
    }
    _set_connection(
        alias, {"ENGINE": "django.db.backends.sqlite3", "NAME": file, "OPTIONS": options}
    )
    _migrate(alias, file)


def copy_to_sqlite(file: Path) -> None:
    """Copy a snapshot of the current database to a file, without blocking participants."""
    open_sqlite(_OTHER, file)
    try:
        _copy("default", _OTHER)
    finally:
        connections[_OTHER].close()


def _open_postgres(study: Study, url: str) -> None:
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
        "DISABLE_SERVER_SIDE_CURSORS": True,  # They break behind a pooler in transaction mode.
    }
    _set_connection("default", server | {"OPTIONS": options})
    connection.ensure_connection()  # Before the folder is marked as moved.
    words = re.sub("[^a-z0-9]+", "_", study.folder.name.lower())[:40]
    schema = study.kept(SCHEMA_FILE, f"unalike_{words}_{secrets.token_hex(4)}")
    if not re.fullmatch(r"[a-z0-9_]+", schema):
        raise UnalikeError(f"{study.data / SCHEMA_FILE} must hold just a schema's name.")
    connection_created.connect(use_schemas)
    _set_connection("default", server | {"OPTIONS": options, "SCHEMA": schema})
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            # Several servers may start at once.
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [schema])
            cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            if not connection.introspection.table_names(cursor) and not study.database.exists():
                _refuse_if_it_has_run(study, f"The database of {URL_VARIABLE} lacks its tables")
            _migrate("default", URL_VARIABLE)
        with study.lock():
            if study.database.exists():
                _move_from_sqlite(study)
    finally:
        connection.close()


def _move_from_sqlite(study: Study) -> None:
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


def _set_connection(alias: str, database: dict[str, Any]) -> None:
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

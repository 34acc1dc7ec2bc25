"""A PostgreSQL of the tests' own, on loopback."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from unalike.web.hosting.process import free_address


class Postgres:
    def __init__(self, folder):
        debian = ":".join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
        if not (program := shutil.which("pg_ctl") or shutil.which("pg_ctl", path=debian)):
            pytest.skip("PostgreSQL is not installed")
        self.program = program
        self.data = Path(folder, "data")
        port = free_address("127.0.0.1", 0)[1]
        self.url = f"postgresql://tests@127.0.0.1:{port}/postgres"
        self.options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)

    @classmethod
    @contextmanager
    def running(cls):
        with tempfile.TemporaryDirectory() as folder:
            server = cls(folder)
            server.control("initdb", "-o", "-U tests -A trust -E UTF8 --no-sync")
            server.control("start", "-o", server.options)
            try:
                yield server
            finally:
                server.control("stop", "-m", "immediate")

    @contextmanager
    def pooled(self):
        """The address of a PgBouncer that gives each transaction whichever connection is free."""
        if not (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")):
            pytest.skip("PgBouncer is not installed")
        port = free_address("127.0.0.1", 0)[1]
        settings = self.data.with_name("pgbouncer.ini")
        settings.write_text(
            f"[databases]\npostgres = host=127.0.0.1 port={urlsplit(self.url).port} user=tests\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\n"
            "server_reset_query = DISCARD ALL\nserver_reset_query_always = 1\n"
            "log_connections = 0\nlog_disconnections = 0\n"
        )
        with subprocess.Popen([program, settings], user=self.user, stderr=subprocess.PIPE) as pool:
            try:
                assert any(b"process up" in line for line in pool.stderr)
                yield f"postgresql://tests@127.0.0.1:{port}/postgres"
            finally:
                pool.kill()

    def control(self, *arguments):
        command = [self.program, "-D", self.data, "-l", self.data.with_name("log"), *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def table_files(self, study):
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("CHECKPOINT")
            query = (
                "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relnamespace = "
                "%s::regnamespace"
            )
            rows = connection.execute(query, [study.secret("postgres_schema")])
            return [self.data / path for (path,) in rows if path]

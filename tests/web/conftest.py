import pytest
from typer.testing import CliRunner

from tests.studies import CHECKS, CHOICE, ELICITATION, MAGNITUDE, of_steps
from tests.web.postgres import Postgres
from tests.web.sites import Host
from unalike.cli import app


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="it needs the postgres extra")
    with Postgres.running() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database(request, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("UNALIKE_DATABASE_URL", request.getfixturevalue("postgres").url)
    return request.param


@pytest.fixture
def host(database):
    """Serves a study within this process."""
    return Host


@pytest.fixture
def study_command(tmp_path, monkeypatch):
    """Run `unalike study ...` within this process, and return what it prints. Errors are raised."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = CliRunner().invoke(app, ["study", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def short_study(tmp_path, sample):
    return of_steps(tmp_path / "study", sample, ELICITATION, CHOICE, MAGNITUDE, CHECKS)


@pytest.fixture
def site(host, short_study):
    return host(short_study)

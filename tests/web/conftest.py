import pytest

from tests.studies import CHECKS, CHOICE, ELICITATION, MAGNITUDE, of_steps
from tests.web.postgres import Postgres
from tests.web.sites import Host


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="it needs the postgres extra")
    with Postgres.running() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("UNALIKE_DATABASE_URL", request.getfixturevalue("postgres").url)
    return request.param


@pytest.fixture
def host(database):
    """Serves a study within this process."""
    return Host


@pytest.fixture
def short_study(tmp_path, sample):
    return of_steps(tmp_path / "study", sample, ELICITATION, CHOICE, MAGNITUDE, CHECKS)


@pytest.fixture
def site(host, short_study):
    return host(short_study)

import pytest

from tests.studies import CHECKS, CHOICE, ELICITATION, MAGNITUDE, of_steps
from tests.web.hosting import Host


@pytest.fixture
def host():
    """Serves a study within this process."""
    return Host


@pytest.fixture
def short_study(tmp_path, sample):
    return of_steps(tmp_path / "study", sample, ELICITATION, CHOICE, MAGNITUDE, CHECKS)


@pytest.fixture
def site(host, short_study):
    return host(short_study)

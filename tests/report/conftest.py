import pytest

from tests.studies import from_template, results_of


@pytest.fixture(scope="session")
def studies(sample, tmp_path_factory):
    """The results of 45 simulated participants in each of two templates."""
    return {
        name: results_of(from_template(tmp_path_factory.mktemp("s"), name, sample), 45, genres=1)
        for name in ("perception", "placement")
    }

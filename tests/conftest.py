import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import unalike
from unalike.diversity import metric

os.environ.pop("UNALIKE_DATABASE_URL", None)  # Never a real study's.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Preparing a whole real data set is slow, and so is driving a browser."""
    for item in items:
        if {"movies", "books", "chromium"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_sessionfinish(session):
    """CI provides everything that a test can ask for, so a skip there is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("UNALIKE_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("UNALIKE_TEST_DATA"):
        pytest.skip("UNALIKE_TEST_DATA does not name the folder of real data sets")
    return Path(os.environ["UNALIKE_TEST_DATA"])


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return unalike.sample_catalog(tmp_path_factory.mktemp("sample") / "films.catalog")


@pytest.fixture(scope="session")
def movies(real_data):
    return unalike.prepare(real_data / "ml-latest-small")


@pytest.fixture(scope="session")
def books(real_data):
    return unalike.prepare(real_data / "goodbooks-10k", distances_gb=0)


@pytest.fixture(scope="session")
def stored_books(books, tmp_path_factory):
    books.save(folder := tmp_path_factory.mktemp("books") / "books.catalog")
    return unalike.Catalog.load(folder)


@pytest.fixture
def in_rectools(tmp_path):
    """Run a script in RecTools' own environment."""
    python = Path(__file__).parents[1] / "benchmarks/.work/rectools/bin/python"
    if not (python.parents[1] / "installed").exists():
        pytest.skip("RecTools is not installed: run `make rectools`")
    return lambda script: subprocess.run([python, "-c", script], cwd=tmp_path, check=True)


@pytest.fixture(scope="module")
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running, which Django takes for asynchronous code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def uncompiled():
    """Make lists in plain Python, where a few small ones are not worth seconds of compiling."""
    with metric.uncompiled():
        yield


@pytest.fixture(params=["uncompiled", pytest.param("compiled", marks=pytest.mark.slow)])
def compiled_or_not(request):
    """For tests of every method with every kind of data, which take minutes to compile."""
    if request.param == "uncompiled":
        request.getfixturevalue("uncompiled")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def command(tmp_path):
    """Run the real command line in an empty folder."""

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "unalike", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            cwd=tmp_path,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            check=False,
        )

    return run

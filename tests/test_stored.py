"""What earlier releases stored must open whole. Never make these files again: add a new folder.

They come from the package's sample, and bots gave the answers. `expected/` holds what the release
that wrote them read back.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests.builders import refused
from tests.studies import CODE
from tests.web.sites import Host
from unalike.study.folder import Study
from unalike.study.results.analyses import analyze_studies


@pytest.fixture(
    params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name
)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def assert_as_before(frame, file):
    expected = pl.read_parquet(file)
    assert_frame_equal(frame.select(expected.columns), expected, abs_tol=1e-5)


def test_a_catalog_and_a_model(stored):
    catalog, model = unalike.Catalog.load(stored / "films.catalog"), stored / "perceived.json"
    lists = pl.read_parquet(stored / "expected/lists.parquet")
    every_score = unalike.recommend(catalog, users=range(1, 6), k=len(catalog), alpha=0)
    scored = lists.drop("score").join(
        every_score.select("user_id", "item_id", "score"),
        ["user_id", "item_id"],
        "left",
        maintain_order="left",
    )
    assert_as_before(scored, stored / "expected/lists.parquet")
    measures = unalike.measure(lists, catalog, [*unalike.supported_metrics(catalog), model])
    assert_as_before(measures, stored / "expected/measures.parquet")


@pytest.mark.parametrize(("name", "step"), [("perception", "magnitude"), ("placement", "rating")])
def test_a_study_keeps_its_answers_and_its_participant_can_finish(stored, name, step):
    site = Host(Study(stored / name))
    results = site.results()
    for table in ("participants", "lists", "list_items", "answers"):
        assert_as_before(getattr(results, table), stored / f"expected/{name}-{table}.parquet")
    with closing(sqlite3.connect(stored / name / "data/study.sqlite3")) as database:
        assert Study(stored / name).design_id in "".join(database.iterdump())
    person = site.arrive("bot-under-way")
    assert person.step == step
    assert CODE in person.finish()
    assert analyze_studies({name: site.results()}).flow["Overall"].analysed == 2


def test_a_newer_database_is_refused_by_name(stored):
    with closing(sqlite3.connect(stored / "placement/data/study.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('web', '9999_later', "
            "'2100-01-01')"
        )
    with refused(r"newer version of unalike \(9999_later\)"):
        Host(Study(stored / "placement"))

"""Nothing simulated or empty replaces what people gave."""

import codecs
from dataclasses import replace

import pytest

from tests.builders import refused
from tests.studies import CHECKS, CODE, of_steps
from tests.web.sites import Host
from unalike.study.results.export import write_export
from unalike.web.storage.database import open_database


@pytest.fixture
def taken(tmp_path, sample):
    """By a person and a bot."""
    site = Host(of_steps(tmp_path / "study", sample, CHECKS))
    site.arrive("person").go_to("questionnaire").answer({"q.comments": "Pokémon"})
    site.arrive("bot-1", rehearsal=site.study.secret("rehearsal_key")).finish()
    return site


def test_bots_and_nobody_replace_no_list_report_or_table(taken, study_command, tmp_path, sample):
    of_steps(tmp_path / "empty", sample, CHECKS)
    writes = [("export", "--out", "tables"), ("export", "--approvals", "pay.txt", "--out", "{}")]
    writes += [("report", "--out", "report.html")]
    for verb, *options in writes:
        study_command(verb, "study", *(option.format("a") for option in options))
    real = ["tables/answers.csv", "pay.txt", "report.html"]
    before = [(tmp_path / name).read_bytes() for name in real]
    for source in (["study", "--rehearsal"], ["empty"]):
        for verb, *options in writes:
            with refused("another (folder|name)"):
                study_command(verb, *source, *(option.format("b") for option in options))
    assert [(tmp_path / name).read_bytes() for name in real] == before
    assert before[0].startswith(codecs.BOM_UTF8)
    assert before[1] == b"person\n"


def test_an_export_may_lose_somebody_who_was_erased(taken, tmp_path):
    taken.arrive("second").finish()
    results = taken.results()
    write_export(results, tmp_path / "out")
    write_export(replace(results, participants=results.participants.head(1)), tmp_path / "out")
    assert len((tmp_path / "out/participants.csv").read_bytes().splitlines()) == 2


def test_a_missing_database_is_not_made_anew(taken):
    for file in taken.study.data.glob("*.sqlite3*"):
        file.unlink()
    for serving in (False, True):
        with refused("missing or empty, although this study has been served"):
            open_database(taken.study, serving=serving)
    assert not taken.study.database.exists()


def test_two_studies_behind_pgbouncer_keep_apart(
    postgres, monkeypatch, study_command, tmp_path, sample
):
    with postgres.pooled() as url:
        monkeypatch.setenv("UNALIKE_DATABASE_URL", url)
        studies = [of_steps(tmp_path / name, sample, CHECKS) for name in ("one", "two")]
        for count, study in enumerate(studies, start=1):
            site = Host(study)
            assert all(CODE in site.arrive(f"id-{n}").finish() for n in range(count))
        assert "Copied" in study_command("backup", "two", "--out", "copy")
        assert "Erased" in study_command("erase", "two", "id-0")
        assert [len(Host(study).results().participants) for study in studies] == [1, 1]


@pytest.mark.slow
def test_a_study_with_an_accent_rehearses_under_a_code_page(command, tmp_path, sample):
    of_steps(tmp_path / "étude", sample, CHECKS)
    rehearsal = command(
        "study", "rehearse", "étude", "--participants", "2", PYTHONIOENCODING="cp1252"
    )
    assert rehearsal.returncode == 0

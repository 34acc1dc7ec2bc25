import csv
import io
import json
import zipfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests.builders import refused
from tests.studies import from_template
from tests.web.sites import Host
from unalike.study.results.export import write_export


def test_the_export_is_tidy_documented_and_anonymous(site, sample, tmp_path):
    site.arrive("prolific-123", STUDY_ID="study-456").finish()
    names = write_export(site.results(), tmp_path / "out")
    tables = {name[:-4]: pl.read_csv(tmp_path / "out" / name) for name in names if ".csv" in name}
    codebook = tables.pop("codebook")
    answers = tables["answers"]
    lists = tables["lists"]
    described = set(codebook.select("table", "column").rows())
    assert {(name, column) for name in tables for column in tables[name].columns} == described
    assert set(answers["question"]) == set(codebook["question"].drop_nulls())
    assert tables["participants"]["excluded"].dtype == pl.Boolean
    assert answers["seconds"].min() >= 0
    everything = "".join(file.read_text("utf-8") for file in (tmp_path / "out").iterdir())
    assert [text for text in ("prolific-123", "study-456", "127.0.0.1") if text in everything] == []

    shown = tables["list_items"].rename({"list_id": "user_id"})
    measured = unalike.measure(shown, sample)
    for metric in measured.columns[1:]:
        assert lists[metric].to_list() == pytest.approx(measured[metric].to_list())
    items = [item for listed in lists["items"] for item in json.loads(listed)]
    assert items == shown["item_id"].cast(str).to_list()


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)"])
def test_a_formula_stays_text_in_csv_and_whole_in_parquet(site, text):
    site.arrive(text).go_to("questionnaire").answer({"q.comments": text})
    researcher = site.researcher()

    def download(query, name):
        packed = researcher.get(f"/researcher/export.zip?{query}").getvalue()
        return zipfile.ZipFile(io.BytesIO(packed)).read(name)

    *_, row = csv.DictReader(io.StringIO(download("", "answers.csv").decode("utf-8-sig")))
    assert row["text"] == f"'{text}"
    assert pl.read_parquet(download("parquet", "answers.parquet"))["text"][-1] == text
    assert researcher.get("/researcher/approvals.txt").getvalue().decode() == f"'{text}\n"


def test_bots_never_replace_a_real_export(site, tmp_path):
    site.arrive("a")
    for rehearsal in (True, True, False):
        write_export(site.results(rehearsal), tmp_path / "out")
    with refused("holds real participants' data"):
        write_export(site.results(rehearsal=True), tmp_path / "out", "parquet")


def test_erasing_leaves_no_trace_of_one_person_and_all_of_the_other(
    site, command, study_command, database, request
):
    for name in ("kept", "gone"):
        site.arrive(f"{name}-id").go_to("questionnaire").answer({"q.comments": f"{name}-remark"})
    before = site.results()
    kept, gone = before.participants["participant"]
    assert "Erased" in command("study", "erase", site.study.folder, "gone-id").stdout
    assert site.results().answers.equals(before.answers.filter(participant=kept))
    files = site.study.data.iterdir()
    if database == "postgres":
        files = request.getfixturevalue("postgres").table_files(site.study)
    stored = b"".join(file.read_bytes() for file in files)
    traces = ["kept-id", "kept-remark", kept, "gone-id", "gone-remark", gone]
    assert [trace for trace in traces if trace.encode() in stored] == traces[:3]
    with refused("Nobody in this study"):
        study_command("erase", site.study.folder, gone)


def test_the_dashboard_counts(site):
    site.arrive("a").finish()
    site.arrive("b").go_to("questionnaire").answer({"q.one": 3, "q.two": 3})
    site.arrive("c").go_to("choice")
    site.arrive("d").answer({"consent": "no_consent"})
    from unalike.web.site import Site
    from unalike.web.views.overview import overview

    figures = overview(Site.current, "live")
    assert [figures[name] for name in ("valid", "excluded", "active", "declined")] == [1] * 4
    assert [row["reached"] for row in figures["funnel"]] == [4, 3, 3, 2, 2, 2]
    assert figures["checks"] == [("one", 1, 2), ("two", 1, 2)]


@pytest.mark.slow
def test_the_report_on_the_dashboard_and_the_command_line(site, study_command, tmp_path):
    researcher = site.researcher()
    assert "Nobody has opened the study" in researcher.get("/researcher/report").text
    site.arrive("a").finish()
    site.arrive("b").answer()
    study_command("report", site.study.folder, "--out", "r.html", "--files", "paper")
    for page in (
        researcher.get("/researcher/report").text,
        (tmp_path / "r.html").read_text("utf-8"),
    ):
        assert "1 was analysed. Of those who opened it, 1 did not finish." in page
    assert {file.suffix for file in (tmp_path / "paper").iterdir()} == {".csv", ".tex", ".pdf"}


@pytest.mark.parametrize("file_format", ["csv", "parquet"])
def test_an_export_by_groups_has_the_rows_of_one_at_once(
    tmp_path, sample, monkeypatch, file_format
):
    site = Host(from_template(tmp_path / "study", "comparison", sample))
    from unalike.web.storage import records

    site.arrive()
    for name in "abc":
        site.arrive(name).finish()
    whole = site.results()
    monkeypatch.setattr(records, "_PEOPLE_AT_ONCE", 1)
    names = write_export(records.read_for_export(site.study), tmp_path / "parts", file_format)
    assert write_export(whole, tmp_path / "whole", file_format) == names
    for name in (name for name in names if name.endswith(file_format)):
        read = getattr(pl, f"read_{file_format}")
        tables = [read(tmp_path / each / name) for each in ("parts", "whole")]
        assert_frame_equal(*tables, check_row_order=False)

import gzip
import io
import os
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import psutil
import pytest
import xlsxwriter

import unalike
from tests.builders import refused

CAPPED = """
import resource, sys, psutil, polars
import unalike.cli, unalike.preparation.prepare, unalike.web.hosting.server
room = psutil.Process().memory_info().data + 800_000_000
resource.setrlimit(resource.RLIMIT_DATA, (room, room))
unalike.cli.main()
"""
ROWS = b"1,1,1\n" * 2_000_000


def zipped(name):
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open(name, "w") as member,
    ):
        for _ in range(12):
            member.write(ROWS)
    return file.getvalue()


def with_a_stray_cell():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["item_id", 1])
        sheet.write("XFD1048576", "x")
    return file.getvalue()


@pytest.mark.skipif(not psutil.LINUX, reason="it needs Linux's limit on memory")
@pytest.mark.parametrize(
    ("name", "content", "arguments", "message"),
    [
        (
            "a.csv.gz",
            lambda: gzip.compress(ROWS) * 400,
            "prepare --ratings a.csv.gz -o c",
            "200 times",
        ),
        ("a.zip", lambda: zipped("movies.csv"), "prepare a.zip -o c", "200 times"),
        (
            "a.xlsx",
            lambda: zipped("xl/sharedStrings.xml"),
            "prepare --items a.xlsx -o c",
            "200 times",
        ),
        (
            "a.xlsx",
            with_a_stray_cell,
            "prepare --items a.xlsx -o c",
            "column XFD and row 1,048,576",
        ),
        ("study.toml", lambda: b"#" * 2_000_001, "study check .", "larger than 2 MB"),
        ("study.toml", lambda: b"a=" + b"[" * 100_000, "study check .", "too deeply"),
    ],
    ids=range(6),
)
def test_a_refusal_under_a_memory_cap(write, tmp_path, name, content, arguments, message):
    write(name, content())
    command = [sys.executable, "-c", CAPPED, *arguments.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, message in result.stderr, result.stderr.count("\n")) == (
        1,
        True,
        1,
    ), result.stderr


def test_k_is_limited_only_where_the_list_would_be_that_long():
    assert len(unalike.rerank([2, 1], np.eye(2), 10**12)) == 2
    with refused("at most 10,000"):
        unalike.rerank(np.zeros(10_001), np.ones((10_001, 1)), 10_001)


def test_no_zip_member_is_ever_extracted(tmp_path):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(source := tmp_path / "in/a.zip", "w") as archive:
        archive.writestr("../escaped.csv", "x")
        archive.writestr("movies.csv", "movieId,title,genres\n1,A,B\n")
        archive.writestr("ratings.csv", "userId,movieId,rating\n1,1,1\n")
    unalike.prepare(source, tmp_path / "in/c")
    assert not list(tmp_path.rglob("escaped*"))


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_leaves_nothing_half_written(real_data, tmp_path):
    restored = (
        "import signal, unalike.cli; signal.signal(2, signal.default_int_handler); "
        "unalike.cli.main()"
    )
    command = [sys.executable, "-c", restored, "prepare", real_data / "ml-latest-small", "-o", "c"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not any(tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])

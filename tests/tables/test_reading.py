import gzip
import io
import json
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from tests.builders import refused
from unalike.tables import Columns, formats, read_table, write_table
from unalike.tables.times import read_times

CLEAN = "user_id,item_id,score,title\n1,007,0.5,Amélie\n2,12,-1.25,Léon – “x”\n"
ROWS = [(1, "007", 0.5, "Amélie"), (2, "12", -1.25, "Léon – “x”")]


def read(path, **headers):
    table = read_table(path, "table", ["user_id", "item_id", "score"], ["title"], Columns(headers))
    columns = [table.ids("user_id"), table.ids("item_id"), table.numbers("score")]
    return pl.DataFrame(columns + ([table.texts("title")] if "title" in table else [])).rows()


def column(write, role, *cells):
    lines = "".join(f'{n};"{cell}"\n' for n, cell in enumerate(cells))
    return read_table(write("t.csv", f"user_id;{role}\n{lines}"), "table", ["user_id", role])


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


HEADER = ["user_id", "item_id", "score", "title"]
SAVED = {
    "clean.csv": CLEAN,
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "german.CSV": CLEAN.replace(",", ";").replace(".", ","),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.txt": CLEAN.encode("utf-16"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CLEAN.replace("\n", "\r"),
    "headers.csv": CLEAN.replace("user_id,item_id,score", " User ID ,movieId,Prediction"),
    "titled.csv": 'Scores, by "user"\n\n' + CLEAN,
    "sep.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "gaps.csv": CLEAN.replace("\n2", "\n\n,,,\n  \n2") + "\n\n",
    "index.csv": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "floats.csv": CLEAN.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,"),
    "spaces.csv": CLEAN.replace(",", ", ").replace("Amélie", '"Amélie"'),
    "trailing.csv": CLEAN.replace("Amélie", "Amélie,"),
    "packed.csv.gz": gzip.compress(CLEAN.encode(), mtime=0),
    "[1].jsonl": pl.DataFrame(ROWS, HEADER, orient="row").write_ndjson(),
    "array.json": pl.DataFrame(ROWS, HEADER, orient="row").write_json(),
    "book.xlsx": workbook(notes=[["See the next sheet"]], data=[["Scores"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(write, name):
    assert read(write(name, SAVED[name])) == ROWS


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl"])
def test_what_is_written_reads_back(tmp_path, suffix):
    rows = [*ROWS, (3, "a,b", 1e-20, 'line\nbreak\t"quoted"')]
    write_table(pl.DataFrame(rows, HEADER, orient="row"), tmp_path / f"out.{suffix}")
    assert read(tmp_path / f"out.{suffix}") == rows


@pytest.mark.parametrize("joined", ["\n".join, lambda rows: f"[{','.join(rows)}]"])
@pytest.mark.parametrize(
    ("early", "late"),
    [({}, {"a": 1}), ({"a": 1}, {"a": 1.5}), ({"a": None}, {"a": "x"}), ({"a": []}, {"a": ["x"]})],
)
def test_json_whose_last_row_is_unlike_the_rest(write, joined, early, late):
    rows = [json.dumps({"item_id": 1} | row) for row in [early] * 500 + [late]]
    table = read_table(write("t.json", joined(rows)), "table", ["item_id"], keep_others=True)
    assert table.frame.row(-1, named=True) == {"item_id": 1} | late


@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        (1, 1.5, [1.0, 1.5]),
        (None, True, [None, True]),
        (2, True, ["2", "true"]),
        (1, {"b": 2}, ["1", '{"b": 2}']),
        (1, [2], ["1", "[2]"]),
    ],
)
@pytest.mark.parametrize("piece", [1, 10_000])
def test_json_lines_read_the_same_in_pieces(write, monkeypatch, piece, early, late, expected):
    monkeypatch.setattr(formats, "_PIECE", piece)
    rows = [json.dumps({"item_id": 1, "a": value}) for value in (early, late)]
    table = read_table(write("t.jsonl", "\n".join(rows)), "table", ["item_id"], keep_others=True)
    assert table.frame["a"].to_list() == expected


def test_a_folder_of_parquet_parts(tmp_path):
    for number, row in enumerate(ROWS):
        write_table(
            pl.DataFrame([row], HEADER, orient="row"), tmp_path / f"parts/day={number}/part.parquet"
        )
    assert read(tmp_path / "parts") == ROWS


def test_ids_in_a_pandas_index():
    assert read(pd.DataFrame(ROWS, columns=HEADER).set_index(["user_id", "item_id"])) == ROWS


def test_a_bare_quote_is_text(write):
    assert read(write("t.csv", CLEAN.replace("Amélie", '12" single')))[0][3] == '12" single'


def test_a_named_column_beats_a_usual_one(write):
    path = write("t.csv", "user_id,item_id,score,My Model\n1,2,3,4\n")
    assert read(path, score=["absent", "my model"]) == [(1, 2, 4.0)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "t.csv is empty"),
        ("t.csv", "user_id,thing,score\n1,2,3\n", "no item_id column.*'thing'.*columns={'item_id'"),
        ("t.csv", "user_id,movieId,bookId,score\n1,2,3,4\n", "'movieId', 'bookId' could each be"),
        (
            "t.csv",
            "Title\n" + CLEAN + "\n3,4,high,x\n",
            "t.csv, row 6: score 'high' is not a number",
        ),
        ("t.csv", CLEAN + CLEAN, "row 4: user_id 'user_id' repeats the header"),
        ("t.csv", "id,user,movie,score\n1,2,3,4\n", "'id', 'movie' could each be item_id"),
        ("t.csv", CLEAN + "3,,1,x\n", "row 4: item_id is empty"),
        ("t.csv", CLEAN + "3,4,NA,x\n", "row 4: score 'NA' is empty or NaN"),
        ("t.csv", CLEAN + "3,4,1,Matrix, The\n", "row 4: 5 values under 4 headers"),
        ("t.csv", CLEAN + '3,4,1,"open\nand cut', "row 4: a quoted value does not end"),
        ("t.csv", "user_id;item_id;score\n1;2;1,234\n", "decimal or a thousands comma"),
        ("t.csv", "user_id;item_id;score\n1;2;1.23\n1;3;0,5\n", "Keep one decimal mark"),
        ("t.csv", b"\0\1\2\3" * 9, "is not text"),
        ("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "Cannot read"),
        ("t.jsonl", '{"user_id": 1}\n{oops\n', "line 2"),
        ("t.parquet", b"PAR1\x15\0\0", "not a whole Parquet file"),
        ("t.xlsx", workbook(a=[HEADER])[:-30], "Cannot read"),
        ("t.xls", b"\xd0\xcf\x11\xe0\0", "not a whole workbook"),
        ("t.xlsx", workbook(a=[HEADER], b=[HEADER]), "sheets 'a', 'b' could each be meant"),
        ("t.pdf", b"%PDF-1.7\n\xe2\xe3\0", "nor a table in a known format"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_bad_files(write, name, content, message):
    with refused(message):
        read(write(name, content))


def test_ids_that_only_look_like_numbers(write):
    for ids in (["1.0", "1.10"], ["1e3", "2"], ["+1", "1"], ["99999999999999999999", "1"]):
        assert column(write, "item_id", *ids).ids("item_id").to_list() == ids


@pytest.mark.parametrize(
    "cell",
    [
        "1483326245",
        "1483326245000",
        "2017-01-02 03:04:05",
        "2017-01-02T03:04:05Z",
        "2017-01-02 08:34:05.0+05:30",
    ],
)
def test_timestamps(write, cell):
    assert read_times(column(write, "timestamp", cell), "timestamp").item() == datetime(
        2017, 1, 2, 3, 4, 5
    )


def test_a_column_of_no_timestamps(write):
    assert read_times(column(write, "timestamp", ""), "timestamp").to_list() == [None]


def test_a_twelve_hour_clock_is_not_misread(write):
    with refused("02:00 PM' is neither"):
        read_times(column(write, "timestamp", "2020-01-01 02:00 PM"), "timestamp")


def test_pandas_dates_in_seconds():
    frame = pd.DataFrame({"timestamp": pd.Series(["2020-01-01"], dtype="datetime64[s]")})
    assert read_times(read_table(frame, "t", ["timestamp"]), "timestamp").item() == datetime(
        2020, 1, 1
    )


def test_an_ambiguous_date_is_refused(write):
    with refused("row 2: timestamp '01/02/2017' is neither"):
        read_times(column(write, "timestamp", "01/02/2017"), "timestamp")

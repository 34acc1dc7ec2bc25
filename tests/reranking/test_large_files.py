import gzip

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests.builders import refused
from unalike.tables import partitions

RANDOM = np.random.default_rng(0)
POOL = pl.DataFrame(
    {
        "user_id": RANDOM.integers(40, size=2000),
        "item_id": RANDOM.integers(1, 600, 2000),
        "score": RANDOM.integers(9, size=2000) / 2,
    }
)
FROM_EXCEL = POOL.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(partitions, "BATCH_ROWS", 400)
    monkeypatch.setattr(partitions, "BATCH_CHARACTERS", 3000)


def parquet(frame, path):
    frame.write_parquet(path)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.parquet", None),
        ("a.csv", POOL.write_csv().encode()),
        ("a.csv.gz", gzip.compress(POOL.write_csv().encode())),
        ("a.jsonl", POOL.write_ndjson().encode()),
        (
            "a.csv",
            f"Scores\r\n\r\n{FROM_EXCEL}".encode("utf-16"),
        ),
        ("a.csv", POOL.with_columns(note=pl.lit("two\nlines é")).write_csv().encode("cp1252")),
    ],
    ids=range(6),
)
def test_a_file_in_parts_gives_the_same_lists(sample, write, tmp_path, name, content):
    file = write(name, content or parquet(POOL, tmp_path / "x"))
    lists = unalike.diversify(file, sample, alpha=0.5).drop("note", strict=False)
    assert_frame_equal(lists, unalike.diversify(POOL, sample, alpha=0.5))


@pytest.mark.usefixtures("uncompiled")
def test_a_file_in_parts_keeps_its_own_columns(write):
    pool = POOL.with_columns(seller="00" + (pl.int_range(2000) % 7).cast(str))
    options = {"metric": "seller", "max_per": {"seller": 2}, "pinned": ["new"]}
    from_file = unalike.diversify(write("a.csv", pool.write_csv()), **options)
    assert_frame_equal(from_file, unalike.diversify(pool, **options))


def test_ids_that_turn_to_text_late_in_the_file(sample, write):
    pool = pl.concat([POOL.cast({"user_id": str}), POOL[:9].with_columns(user_id=pl.lit("007"))])
    assert_frame_equal(
        unalike.diversify(write("a.csv", pool.write_csv()), sample), unalike.diversify(pool, sample)
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [("1,1,x", "score 'x'"), ("1,1,1,1", "4 values")],
)
def test_an_error_names_its_row_in_the_whole_file(sample, write, row, message):
    with refused(f"row 2002: {message}"):
        unalike.diversify(write("a.csv", POOL.write_csv() + row), sample)


def test_a_file_in_parts_has_a_list_for_each_query(sample, write):
    pool = POOL.with_columns(query_id=pl.int_range(2000) % 3)
    lists = unalike.diversify(write("a.csv", pool.write_csv()), sample)
    assert_frame_equal(lists, unalike.diversify(pool, sample))
    assert len(lists.filter(rank=1)) == 40 * 3

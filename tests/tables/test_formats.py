import bz2
import gzip
import io
import json
import lzma
import zipfile

import pandas as pd
import polars as pl
import pytest
import xlwt

import unalike
from tests.builders import refused
from unalike.tables import Columns, partitions, read_table, unpacking
from unalike.tables.formats import read_batches, read_whole

RATINGS = pd.DataFrame({"user_id": [1, 2, 2], "item_id": [2, 7, 8], "rating": [3.0, 4.5, 1.0]})
ROWS = [(1, 2, 3.0), (2, 7, 4.5), (2, 8, 1.0)]
CSV = RATINGS.to_csv(index=False, lineterminator="\n")
BARE = CSV.partition("\n")[2]
POSITIONS = {"user_id": 1, "item_id": 2, "rating": 3}
ITEMS = Columns().header(["item_id"])


def ratings(source, **columns):
    table = read_table(source, "t", ["user_id", "item_id"], ["rating"], Columns(columns))
    return pl.DataFrame(
        [table.ids("user_id"), table.ids("item_id"), table.numbers("rating")]
    ).rows()


def saved(save, **options):
    save(file := io.BytesIO(), **options)
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for row, cells in enumerate([list(RATINGS), *ROWS]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved(book.save)


PACKERS = {
    "gzip": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": unpacking.zstd.compress,
    "zip": lambda raw: zipped({"a/b.csv": raw, "README.txt": "x", "__MACOSX/._b.csv": "x"}),
}
KINDS = {
    "colons": CSV.replace(",", "::"),
    "spaces": CSV.replace(",", " "),
    "aligned": RATINGS.to_string(index=False),
    "comment": "# " + CSV.replace(",", " "),
    "recbole": "user_id:token\titem_id:token\trating:float\n" + BARE.replace(",", "\t"),
    "r": '"user_id" "item_id" "rating"\n"1" 1 2 3\n"2" 2 7 4.5\n"3" 2 8 1\n',
    "r with commas": '"user_id","item_id","rating"\n"1",1,2,3\n"2",2,7,4.5\n"3",2,8,1\n',
    "r with tabs": "user_id\titem_id\trating\na\t1\t2\t3\nb\t2\t7\t4.5\nc\t2\t8\t1\n",
    "pretty json": RATINGS.to_json(indent=2),
    "json of lists": json.dumps(RATINGS.to_dict("list")),
    "feather": saved(RATINGS.to_feather),
    "parquet": saved(RATINGS.to_parquet),
    "xls": xls(),
    "xlsx": saved(RATINGS.to_excel, engine="xlsxwriter"),
    "ods": saved(RATINGS.to_excel, engine="odf"),
    **{way: RATINGS.to_json(orient=way) for way in ("columns", "index", "split", "table")},
    **{name: pack(CSV.encode()) for name, pack in PACKERS.items()},
}
HEADERLESS = {
    **{mark: BARE.replace(",", mark) for mark in (",", "::", "\t", " ", "|")},
    "decimal commas": BARE.replace(",", ";").replace(".", ","),
    "comments": "% made up\n" + BARE.replace(",", "  "),
    "sheet": saved(RATINGS.to_excel, engine="xlsxwriter", header=False, index=False),
    "json": RATINGS.to_json(orient="values"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_content_decides(write, kind):
    assert ratings(write("ratings.data", KINDS[kind])) == ROWS


@pytest.mark.parametrize("kind", HEADERLESS)
def test_columns_by_position(write, kind):
    path = write("ratings", HEADERLESS[kind])
    assert ratings(path, **POSITIONS) == ROWS
    with refused("no header.*by position"):
        ratings(path)


def test_positions_leave_headers_alone(write):
    assert ratings(write("a.csv", CSV), user_id=2, item_id=1) == ROWS
    assert ratings(write("b.csv", "0,1,2\n" + BARE), user_id=0, item_id=1, rating=2) == ROWS
    with refused("headers are 'u', 'i', 'r'"):
        ratings(write("c.csv", "u,i,r\n" + BARE), **POSITIONS)


def test_two_tables_with_no_header(write):
    items = write("items.dat", "2::Heat, The::Crime|Drama\n7::Game::Drama\n8::Up::Family\n")
    columns = {"user_id": "1", "item_id": ["2", "1"], "rating": "3", "title": "2", "genres": "3"}
    catalog = unalike.prepare(ratings=write("r", BARE), items=items, columns=columns, model=False)
    assert catalog.items["title"].to_list() == ["Heat, The", "Game", "Up"]


def test_recbole_splits_labels_but_not_titles(write):
    path = write("a.item", "item_id:token\ttitle:token_seq\tgenre:token_seq\n1\tBig Fish\tA B\n")
    items = unalike.prepare(items=path).items
    assert items.select("title", "genres").row(0) == ("Big Fish", ["A", "B"])


def test_decimal_commas_are_not_row_names(write):
    with refused("row 2: 4 values under 3"):
        ratings(write("a.csv", "user_id,item_id,rating\n1,2,3,5\n2,7,4,5\n"))


@pytest.mark.parametrize("head", ["", "user_id,item_id,rating\n"])
def test_a_folder_of_csv_parts(write, tmp_path, head):
    (tmp_path / "out").mkdir()
    first, rest = BARE.split("\n", 1)
    write("out/part-00000.csv", f"{head}{first}\n")
    write("out/part-00001.csv.gz", gzip.compress((head + rest).encode()))
    write("out/part-00002.csv", "")
    write("out/.part-00000.csv.crc", b"crc\0")
    write("out/_SUCCESS", "")
    assert ratings(tmp_path / "out", **({} if head else POSITIONS)) == ROWS


def test_a_column_in_the_names_of_folders(write, tmp_path):
    for user, rows in RATINGS.groupby("user_id"):
        (tmp_path / f"out/user_id={user}").mkdir(parents=True)
        write(f"out/user_id={user}/part-0.csv", rows.drop(columns="user_id").to_csv(index=False))
    assert ratings(tmp_path / "out") == ROWS


def test_several_tables_are_not_one(write, tmp_path):
    members = {"a.csv": CSV, "b.csv": "item_id,title\n1,Up\n"}
    for name, content in members.items():
        write(name, content)
    with refused("not parts of one table"):
        ratings(tmp_path)
    with refused("holds 'a.csv', 'b.csv'"):
        ratings(write("a.zip", zipped(members)))


@pytest.mark.parametrize("kind", PACKERS)
def test_the_limit_on_compression_and_a_cut_file(write, monkeypatch, kind):
    monkeypatch.setattr(unpacking, "_ALWAYS_ALLOWED", 1000)
    with refused("200 times"):
        ratings(write("a", PACKERS[kind](CSV.encode() + b"1,1,1\n" * 200_000)))
    with refused("Cannot read"):
        ratings(write("b", KINDS[kind][:-9]))


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("Café™ №5", "utf-8"),
        ("Преступление и наказание", "cp1251"),
        ("Преступление и наказание", "koi8-r"),
        ("Ostře sledované vlaky", "cp1250"),
        ("千と千尋の神隠し①", "cp932"),
        ("卧虎藏龙", "gbk"),
        ("臥虎藏龍與花樣年華", "big5"),
        ("살인의 추억", "cp949"),
        ("Ο Θίασος και η πόλη", "cp1253"),
        ("Der Himmel über Berlin", "cp1252"),
        ("七人の侍", "utf-16"),
    ],
)
def test_encodings_whole_and_in_pieces(write, title, encoding):
    text = "item_id,title\r\n" + "1,Up\r\n" * 500 + f"2,{title}\r\n"
    assert whole_and_in_pieces(write("a.csv", text.encode(encoding)))[500:] == [("2", title)]


def whole_and_in_pieces(path):
    rows = read_whole(path, ITEMS).cells.rows()
    assert pl.concat(grid.cells for grid, _ in read_batches(path, ITEMS, 1)).rows() == rows
    return rows


@pytest.mark.parametrize("mark", [",", "\t", ";", "::"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (['"Open', "Up", 'Vinyl 7"'], None),
        (['"Open', "Up"], None),
        (['"Weird Al" Live', '7" and 12"', '5" disk'], None),
        ([r'"A \"B\" C:\d"', r'"7\""', r'"C:\"'], [r'A "B" C:\d', '7"', "C:\\"]),
        (['"two\nlines"', '"a ""b"""', '"x\n\ny, z"'], ["two\nlines", 'a "b"', "x\n\ny, z"]),
    ],
)
def test_quotes_swallow_no_rows(write, mark, written, meant):
    plain = ["Heat"] * 101
    lines = [f"{n}{mark}{title}{mark}Drama\n" for n, title in enumerate(plain + written)]
    path = write("a", f"item_id{mark}title{mark}genres\n" + "".join(lines))
    assert [row[1] for row in whole_and_in_pieces(path)] == plain + (meant or written)


ODD = [[1, "a"], {"b": [2]}, 3]


def test_an_unused_column_may_hold_anything(write):
    odd = RATINGS.assign(note=ODD, huge=[10**40, 1, 2], thing=[object(), {1}, 1j])
    assert len(unalike.prepare(ratings=odd, items=odd.drop(columns="user_id"), model=False)) == 3
    records = odd.drop(columns="thing").to_dict("records")
    records[0]["gap"] = float("nan")
    assert ratings(write("a", json.dumps(records))) == ROWS
    assert ratings(write("b", "\n".join(map(json.dumps, records)))) == ROWS


@pytest.mark.parametrize("kind", [*PACKERS, "bare", "feather", "json", "odd lines", "folder"])
def test_large_candidates_give_the_lists_of_small_ones(write, tmp_path, monkeypatch, kind):
    rows = [{"user_id": n % 7, "item_id": n, "score": n * 37 % 101} for n in range(600)]
    pool = pl.DataFrame(rows)
    (tmp_path / "folder").mkdir()
    for number, part in enumerate(pool.iter_slices(250)):
        part.write_csv(tmp_path / f"folder/part-{number}.csv")
    odd = (json.dumps(row | {"note": ODD[n // 200]}) for n, row in enumerate(rows))
    contents = {
        "bare": pool.write_csv(separator=" ", include_header=False),
        "feather": saved(pool.write_ipc),
        "json": pool.to_pandas().to_json(),
        "odd lines": "\n".join(odd),
    } | {name: pack(pool.write_csv().encode()) for name, pack in PACKERS.items()}
    path = write("a", contents[kind]) if kind in contents else tmp_path / kind
    columns = Columns({"user_id": 1, "item_id": 2, "score": 3} if kind == "bare" else {})
    monkeypatch.setattr(partitions, "BATCH_CHARACTERS", 1000)
    tables = partitions.read_by_user(path, "t", pool.columns, columns, checked)
    found = pl.concat(table.frame.select(pool.columns) for table in tables)
    assert found.sort("item_id").rows() == pool.rows()


def checked(table):
    return {"item_id": table.ids("item_id"), "score": table.numbers("score")}

import hashlib
import json
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import polars as pl
import pytest

import unalike
from tests.builders import refused
from unalike.preparation.published.download import DOWNLOADS, Download
from unalike.runtime import progress


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


MOVIES_CSV = "movieId,title,genres\n1,Léon: A (1994),Action|Drama\n2,B (1995),(no genres listed)\n"
RATINGS_CSV = "userId,movieId,rating,timestamp\n7,1,5,881250949\n7,2,1,881250949\n"
LAYOUTS = {
    "100k": {
        "u.data": "7\t1\t5\t881250949\n7\t2\t1\t881250949\n",
        "u.genre": "unknown|0\nAction|1\nDrama|2\n\n",
        "u.item": "1|Léon: A (1994)|1994||url|0|1|1\n2|B (1995)||||1|0|0\n".encode("latin-1"),
    },
    "1m": {
        "ratings.dat": "7::1::5::881250949\n7::2::1::881250949\n",
        "movies.dat": "1::Léon: A (1994)::Action|Drama\n2::B (1995)::\n".encode("latin-1"),
    },
    "small": {
        "movies.csv": MOVIES_CSV,
        "ratings.csv": RATINGS_CSV,
        "tags.csv": (
            'userId,movieId,tag,timestamp\n7,1,"sad, slow",1\n8,1,Hit,1\n9,1,hit,1\n7,2,hit,1\n'
        ),
    },
    "25m": {
        "movies.csv": MOVIES_CSV,
        "ratings.csv": RATINGS_CSV,
        "tags.csv": "userId,movieId,tag,timestamp\n7,1,ignored,1\n",
        "genome-scores.csv": "movieId,tagId,relevance\n1,1,0.6\n1,2,0.8\n2,1,0.5\n2,2,0\n",
    },
    "genome": {
        "raw/metadata.json": json_lines(
            {"title": "Léon: A (1994)", "directedBy": "X", "imdbId": "0110413", "item_id": 1},
            {"title": "B (1995)", "directedBy": "", "imdbId": "0000002", "item_id": 2},
        ),
        "raw/ratings.json": json_lines(
            {"item_id": 1, "user_id": 7, "rating": 5.0}, {"item_id": 2, "user_id": 7, "rating": 1.0}
        ),
        "scores/tagdl.csv": "tag,item_id,score\n007,1,0.6\n7,1,-0.8\n007,2,0\n7,2,0.5\n007,99,1\n",
    },
}
TAG_DISTANCES = {"small": 1 - 0.5**0.5, "25m": 0.4, "genome": 1.8}


def lay_out(write, layout):
    paths = [write(f"data/top/{name}", content) for name, content in LAYOUTS[layout].items()]
    write("data/__MACOSX/top/movies.csv", "litter")
    return next(folder for folder in paths[0].parents if folder.name == "data")


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout(write, layout, zipped):
    folder = lay_out(write, layout)
    catalog = unalike.prepare(shutil.make_archive(folder, "zip", folder) if zipped else folder)
    assert catalog.items.select("item_id", "title", "year").rows() == [
        (1, "Léon: A (1994)", 1994),
        (2, "B (1995)", 1995),
    ]
    assert catalog.items["genres"].to_list() == [
        [] if layout == "genome" else ["Action", "Drama"],
        [],
    ]
    assert catalog.ratings.toarray().tolist() == [[5, 1]]
    if layout in TAG_DISTANCES:
        measured = unalike.measure(pl.DataFrame({"user_id": 1, "item_id": [1, 2]}), catalog)
        assert measured["tags"].item() == pytest.approx(TAG_DISTANCES[layout])


def test_tag_genome_says_what_a_filter_lacks(write):
    with refused("needs a genres column.*`join=FILE`"):
        unalike.prepare(lay_out(write, "genome"), preset="paper-movies")


def test_what_is_no_data_set(write, tmp_path):
    with refused("ml-2m is not a folder, a zip or a known data set.*ml-1m"):
        unalike.prepare("ml-2m")
    with refused("use `ratings` or `items`"):
        unalike.prepare(write("ratings.csv", RATINGS_CSV))
    with refused("holds no MovieLens"):
        unalike.prepare(tmp_path)
    with refused("movies.dat, row 2: 2 values, not 3"):
        unalike.prepare(write("bad/movies.dat", "1::A::B\n2::C\n").parent)


def test_movielens_small_has_its_published_counts(movies):
    assert (len(movies), movies.info.n_users, movies.ratings.nnz) == (9742, 610, 100_836)
    assert "(no genres listed)" not in movies.info.genres


def test_movietweetings_keeps_leading_zeros_and_zero_ratings(real_data):
    catalog = unalike.prepare(real_data / "movietweetings-100k", model=False, distances_gb=0)
    assert catalog.titles.label(catalog.titles.resolve("0104257")) == "A Few Good Men (1992)"
    assert (catalog.ratings.nnz, catalog.ratings.data.min(), catalog.info.min_rating) == (
        100_000,
        0,
        5,
    )


def test_goodbooks(books):
    assert (len(books), books.ratings.nnz) == (10_000, 298_176)
    hobbit = books.items.row(books.titles.resolve("id:7"), named=True)
    assert (hobbit["title"], hobbit["year"], hobbit["genres"][0]) == ("The Hobbit", 1937, "Fantasy")
    assert books.items["tags"].explode().value_counts()["count"].min() >= 200
    assert not books.items["text"].str.contains("<br|<p>|&amp;").any()
    assert not books.items["image"].str.contains("nophoto").any()


def test_the_books_preset_leaves_the_papers_6500(real_data):
    source, vectors = real_data / "goodbooks-10k", pl.DataFrame({"item_id": [1], "x": [1.0]})
    catalog = unalike.prepare(
        source, preset="paper-books", vectors=vectors, model=False, distances_gb=0
    )
    assert 6450 <= len(catalog) < 6600
    assert catalog.items["genres"].list.len().unique().to_list() == [1]


@pytest.fixture
def served(write, tmp_path, monkeypatch):
    """A zip on a loopback server, under the name `tiny`."""
    shutil.make_archive(tmp_path / "site/tiny", "zip", lay_out(write, "small"))
    archive = tmp_path / "site/tiny.zip"
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=archive.parent)
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    monkeypatch.setitem(
        DOWNLOADS, "tiny", Download(f"http://127.0.0.1:{server.server_port}/tiny.zip", checksum)
    )
    monkeypatch.setenv("UNALIKE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield archive
    server.shutdown()
    server.server_close()


def test_a_download_shows_progress_and_is_kept(served):
    shown = {}

    @contextmanager
    def display(description, total):
        yield shown.setdefault((description, total), []).append

    token = progress.display.set(display)
    assert len(unalike.prepare("tiny")) == 2
    progress.display.reset(token)
    size = served.stat().st_size
    assert sum(shown["Downloading tiny", size]) == size
    served.unlink()
    assert len(unalike.prepare("tiny")) == 2


def test_a_failed_download_leaves_nothing(served, tmp_path):
    served.write_bytes(served.read_bytes()[:-1])
    with refused(r"checksum.* get http://127.*/tiny.zip .*unalike prepare tiny.zip"):
        unalike.prepare("tiny")
    served.unlink()
    with refused(r"Cannot download .*404.* get http://127.*unalike prepare tiny.zip"):
        unalike.prepare("tiny")
    assert not list((tmp_path / "cache/downloads").iterdir())

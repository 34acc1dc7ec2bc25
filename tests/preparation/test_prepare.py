import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

import unalike
from tests.builders import genre_catalog, ratings, refused

ITEMS = (
    "id,title,genres,author\n01,One (1990),Drama|War,A\n02,Two,drama,B\n03,Three (2001),Drama,C\n"
)


def cosine_distance(catalog, metric, *ids):
    return unalike.measure(pl.DataFrame({"user_id": 1, "item_id": ids}), catalog, metric)[
        metric
    ].item()


def test_items_alone_make_a_catalog(write):
    catalog = unalike.prepare(items=write("items.csv", ITEMS))
    assert catalog.items.select("item_id", "year", "genres", "author").rows() == [
        ("01", 1990, ["Drama", "War"], "A"),
        ("02", None, ["Drama"], "B"),
        ("03", 2001, ["Drama"], "C"),
    ]
    assert unalike.supported_metrics(catalog) == ["genres", "binomial"]


def test_by_default_nothing_is_dropped(write):
    rated = write("ratings.csv", "who,what,stars\nann,01,5\nann,04,1\n")
    columns = {"user_id": "who", "item_id": ["what", "id"]}
    catalog = unalike.prepare(ratings=rated, items=write("items.csv", ITEMS), columns=columns)
    assert catalog.items["item_id"].to_list() == ["01", "02", "03", "04"]
    assert catalog.ratings.toarray().tolist() == [[5, 0, 0, 1]]


@pytest.mark.parametrize(
    ("header", "values", "options", "liked"),
    [
        ("rating", [1, 2, 3, 5], {}, [3, 5]),
        ("rating", [0.5, 2.5, 3, 5], {}, [3, 5]),
        ("rating", [0, 4, 5, 10], {}, [5, 10]),
        ("rating", [0, 1], {}, [1]),
        ("rating", [-1, 1], {}, [1]),
        ("rating", [0, 40, 70, 100], {}, [70, 100]),
        ("rating", [4, 4], {}, [4, 4]),
        ("plays", [1, 2, 9], {}, [1, 2, 9]),
        ("plays", [0, 2, 9], {}, [2, 9]),
        ("rating", [1] * 20 + [300], {}, [1] * 20 + [300]),
        ("rating", [1, 3, 4, 5], {"min_rating": 4}, [4, 5]),
        ("rating", [0.1, 0.7, 0.9], {"min_rating": 0.7}, [0.7, 0.9]),
        ("ignored", [100, 500], {}, [100, 500]),
    ],
)
def test_what_counts_as_liked(header, values, options, liked):
    frame = pd.DataFrame({"user_id": 1, "item_id": range(len(values)), header: values})
    catalog = unalike.prepare(ratings=frame, **options)
    assert [values[item] for item in catalog.likes().indices] == liked
    assert catalog.popularity.tolist() == [1] * len(values)


@pytest.mark.parametrize("stray", [10, 99, -9])
def test_a_stray_rating_does_not_stretch_the_scale(stray):
    rows = [(1, item, 1 + item % 5) for item in range(500)] + [(2, 0, stray)]
    with refused(f"row 500: rating '{stray}' is far outside the others' 1 to 5"):
        unalike.prepare(ratings=ratings(rows))
    assert unalike.prepare(ratings=ratings(rows), min_rating=3).info.min_rating == 3


def test_the_latest_rating_stands_and_counts_add_up():
    rows = [(1, 7, 5, 1_600_000_000), (1, 7, 2, 1_500_000_000), (1, 8, 1, 1_500_000_000)]
    assert unalike.prepare(ratings=ratings(rows)).ratings.data.tolist() == [5, 1]
    assert unalike.prepare(ratings=ratings(rows).drop("timestamp")).ratings.data.tolist() == [2, 1]
    assert unalike.prepare(
        ratings=ratings(rows).rename({"rating": "plays"})
    ).ratings.data.tolist() == [7, 1]


def test_joined_columns_fill_and_replace(write):
    plots = write(
        "plots.csv", "item_id,plot,genres\n03,<p>Fish &amp; chips</p>,\n01,,Comedy\n09,x,\n"
    )
    tags = write("tags.csv", "item_id,tag\n02,slow\n02,sad\n02,slow\n")
    catalog = unalike.prepare(items=write("items.csv", ITEMS), join=[plots, tags])
    assert catalog.items.select("text", "genres", "tags").rows() == [
        (None, ["Comedy"], []),
        (None, ["Drama"], ["slow", "sad"]),
        ("Fish & chips", ["Drama"], []),
    ]
    assert "1 of its ids matched none" in " ".join(catalog.info.report)


def test_images_are_copied_in(write, tmp_path):
    write("data/covers/a.png", b"picture")
    write("outside.png", b"private")
    table = "item_id,image\n1,covers\\a.png\n2,https://example.org/b.jpg\n3,lost.png\n"
    catalog = unalike.prepare(items=write("data/items.csv", table), out=tmp_path / "c")
    local, remote, lost = catalog.items["image"]
    assert (catalog.path / local).read_bytes() == b"picture"
    assert (remote, lost) == ("https://example.org/b.jpg", None)
    assert "no image file for 'lost.png'" in " ".join(catalog.info.report)
    unalike.prepare(items=write("data/items.csv", table), out=tmp_path / "c")
    with refused("lies outside"):
        unalike.prepare(items=write("data/items.csv", "item_id,image\n1,../outside.png\n"))


@pytest.mark.parametrize("form", ["npy", "npz", "parquet", "wide", "bracketed", "Vectors"])
def test_precomputed_vectors(write, tmp_path, form):
    matrix, ids = np.array([[1.0, 0], [0, 0], [1, 1]]), ["01", "02", "03"]
    np.save(tmp_path / "v.npy", matrix)
    np.savez(tmp_path / "v.npz", ids=ids[::-1], vectors=matrix[::-1])
    pl.DataFrame({"item_id": ids, "embedding": matrix}).reverse().write_parquet(
        tmp_path / "v.parquet"
    )
    vectors = {
        "wide": write("wide.csv", ",index,id,x,y\n0,7,03,1,1\n1,8,01,1,0\n"),
        "bracketed": write("lists.csv", 'id,vector\n03,"[1, 1]"\n02,\n01,[1. 0.]\n'),
        "Vectors": unalike.Vectors(matrix[::-1], ids[::-1]),
    }.get(form, tmp_path / f"v.{form}")
    catalog = unalike.prepare(items=write("items.csv", ITEMS), vectors={"look": vectors})
    assert cosine_distance(catalog, "look", *ids) == pytest.approx(1 - math.sqrt(0.5))


def test_the_papers_film_filters_in_its_order():
    old, new = 1_483_000_000, 1_484_000_000  # December 2016 and January 2017.
    items = pl.DataFrame(
        {
            "item_id": range(5),
            "title": ["A (1985)", "B (1984)", "C (1990)", "D (1990)", "E (1990)"],
            "genres": "Drama",
            "text": ["plot", "plot", "plot", None, "plot"],
            "image": "https://example.org/a.jpg",
        }
    )
    rows = [(user, item, 4, new if item == 0 else old) for user in range(10) for item in range(4)]
    rows += [(user, 4, 4, old) for user in range(1, 12)]  # Users 10 and 11 are old.
    catalog = unalike.prepare(ratings=ratings(rows), items=items, preset="paper-movies")
    assert catalog.items["item_id"].to_list() == [0, 2]
    assert catalog.user_ids.values.tolist() == list(range(10))
    assert catalog.ratings.toarray().tolist() == [[4, 4]] * 10
    assert "Dropped 2 users last active before 2017." in catalog.info.report
    overridden = unalike.prepare(
        ratings=ratings(rows), items=items, preset="paper-movies", min_year=0
    )
    assert overridden.items["item_id"].to_list() == [0, 1, 2]


def test_distances_stay_under_their_cap():
    items, vectors = pl.DataFrame({"item_id": range(100)}), np.ones((100, 2))
    catalog = unalike.prepare(items=items, vectors={"a": vectors, "b": vectors}, distances_gb=50e-6)
    assert [name for name in catalog.arrays if name.endswith("distances")] == ["a.distances"]


def test_a_large_catalog_holds_nothing_quadratic():
    size = 200_000
    catalog = genre_catalog(
        "abcd" * (size // 4), vectors=np.random.default_rng(0).normal(size=(size, 4))
    )
    assert sum(array.nbytes for array in catalog.arrays.values()) < 50 * size
    assert unalike.Diversifier(catalog, k=2, metric="genres", alpha=1)(
        [0, 4, size - 1], [3, 2, 1]
    ) == [0, size - 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": None}, "Give a data set, or your own tables"),
        ({"items": pl.DataFrame({"id": [1, 1], "title": ["a", "b"]})}, "row 1: id '1' came before"),
        ({"items": pl.DataFrame({"id": []})}, "has no rows"),
        ({"ratings": ratings([(1, 1, 5)])}, "'1' is not '01'"),
        ({"ratings": ratings([(1, 9, 5)])}, "shares no id with the items.*'9'.*'01'"),
        ({"ratings": ratings([(1, "01", math.inf)])}, "row 0: rating 'inf' is too large"),
        ({"ratings": ratings([(1, "01", 5)]), "min_rating": 6}, "leaves nothing liked"),
        ({"ratings": ratings([(1, "01", 5)]), "active_since": 2017}, "needs timestamps"),
        ({"min_year": 2050}, "No item is left"),
        ({"min_item_ratings": 1}, "needs ratings"),
        ({"preset": "paper-books"}, "needs a text column.*`join=FILE`"),
        ({"require": ["genre"]}, "Did you mean 'genres'"),
        ({"vectors": np.ones((2, 2))}, "2 rows for 3 items"),
        ({"vectors": np.array([[1], [np.inf], [1]])}, r"row 1 \(item '02'\)"),
        ({"vectors": {"../up": np.ones((3, 2))}}, "cannot be called"),
        ({"columns": {"title": "Name"}}, "no table that takes title has such a header"),
    ],
)
def test_bad_input_leaves_nothing(write, tmp_path, options, message):
    items = write("items.csv", ITEMS)
    with refused(message):
        unalike.prepare(**{"items": items, "out": tmp_path / "out", **options})
    assert list(tmp_path.iterdir()) == [items]


def test_columns_with_unusual_headers_are_not_passed_over(write):
    items = write("items.csv", "id;Titel;Autor\n1;A;X\n2;B;Y\n")
    stars = write("stars.csv", "user;id;Bewertung\n1;1;0,5\n1;2;5\n")
    with refused("`columns={'rating': 'Bewertung'}`"):
        unalike.prepare(items=items, ratings=stars)
    catalog = unalike.prepare(items=items, columns={"author": "Autor"})
    assert "Kept 'Titel' with no role" in " ".join(catalog.info.report)
    assert catalog.items["author"].to_list() == ["X", "Y"]


def test_ids_that_lost_their_leading_zeros(write):
    items = write("items.csv", "id,genres\n007,a\n010,b\n123,c\n")
    rows = pl.DataFrame({"user_id": 1, "item_id": [7, 10, 123], "score": 1})
    for attempt in (
        lambda: unalike.prepare(items=items, ratings=rows),
        lambda: unalike.prepare(items=items, join=rows),
        lambda: unalike.diversify(rows, unalike.prepare(items=items)),
    ):
        with refused("leading zeros lost. '7' is not '007'"):
            attempt()

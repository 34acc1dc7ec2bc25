"""What is matched to the items by id: ratings, tags, vectors and plots."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import unalike
from tests.builders import refused
from unalike.preparation.text import text_encoder

ITEMS = pl.DataFrame({"item_id": [1, 2, 3], "title": ["A", "B", "C"], "year": 1990})


def distance(catalog, *ids):
    return unalike.measure(pl.DataFrame({"user_id": 1, "item_id": ids}), catalog, "text")["text"][0]


def test_rated_ids_that_mostly_miss_are_a_mismatch():
    ratings = pl.DataFrame({"user_id": 1, "item_id": [3, 70, 80]})
    with refused("lack 2 of its 3 item ids"):
        unalike.prepare(items=ITEMS, ratings=ratings)
    catalog = unalike.prepare(ratings=ratings, join=ITEMS, model=False)
    assert catalog.items["title"].to_list() == ["C", None, None]


@pytest.mark.parametrize("header", ["tagID,tagValue", "id,value", "tag_id,tag_name", "id,tag"])
@pytest.mark.parametrize("step", [1, -1])
def test_tags_by_user_join_with_their_names(write, header, step):
    uses = write(
        "uses.csv", "userID,itemID,tagID,year\n1,1,1,2009\n1,1,2,2009\n2,1,2,2010\n2,3,9,2010\n"
    )
    names = write("names.csv", f'{header}\n1,calm\n2,"loud, fast"\n')
    items = unalike.prepare(items=ITEMS, join=[uses, names][::step]).items
    assert items["tags"].to_list() == [["loud, fast", "calm"], [], ["9"]]
    assert items["year"].to_list() == [1990] * 3


def test_a_tag_that_a_user_typed_stays_whole():
    uses = pl.DataFrame({"user_id": [1, 2], "item_id": 1, "tag": "slow, but good"})
    items = unalike.prepare(items=ITEMS, join=uses).items
    assert items["tags"].to_list() == [["slow, but good"], [], []]
    assert "user_id" not in items.columns


def test_the_extended_goodbooks(write, tmp_path):
    books = write(
        "books_enriched.csv",
        ",index,authors,best_book_id,book_id,description,genres,goodreads_book_id,title,authors_2\n"
        """0,0,"['A. One', 'B. Two']",70,1,A whale.,"['sea', 'classics']",70,T,['A. One']\n"""
        """1,1,['[C. Six]'],80,2,A boat.,['sea'],80,U,['C. Six']\n""",
    )
    expected = [
        (1, ["A. One", "B. Two"], ["sea", "classics"], "A whale."),
        (2, ["C. Six"], ["sea"], "A boat."),
    ]
    alone = unalike.prepare(books)
    write("books.csv", "book_id,goodreads_book_id\n1,70\n2,80\n")
    write("ratings.csv", "user_id,book_id,rating\n1,1,5\n1,2,3\n")
    write("tags.csv", "tag_id,tag_name\n5,horror\n")
    write("book_tags.csv", "goodreads_book_id,tag_id,count\n70,5,9\n")
    whole = unalike.prepare(tmp_path, model=False)
    for catalog in (alone, whole):
        assert catalog.items.select("item_id", "authors", "genres", "text").rows() == expected
    assert whole.ratings.nnz == 2


@pytest.mark.parametrize("dtype", ["<f4", ">f4", ">f8", ">i2"])
def test_vectors_go_to_their_ids_in_any_byte_order(tmp_path, dtype):
    matrix = np.array([[4, 3], [1, 0], [0, 1]], dtype)
    ids = np.array([3, 1, 2], ">i8")
    np.savez(tmp_path / "v.npz", ids=ids, vectors=matrix)
    np.save(tmp_path / "v.npy", matrix[[1, 2, 0]])
    for vectors in (
        unalike.Vectors(pd.DataFrame(matrix, index=[3, 1, 2])),
        unalike.Vectors(pd.DataFrame(matrix[[1, 2, 0]])),
        unalike.Vectors(pd.DataFrame(matrix[[0, 2, 1]], index=range(3, 0, -1))),
        unalike.Vectors(matrix, ids),
        pd.Series(list(matrix), index=[3, 1, 2]),
        pd.DataFrame(matrix).assign(item_id=[3, 1, 2]),
        pd.DataFrame({"item_id": [3, 1, 2], "vector": list(matrix)}),
        tmp_path / "v.npz",
        tmp_path / "v.npy",
    ):
        catalog = unalike.prepare(items=ITEMS, vectors=vectors)
        assert distance(catalog, 1, 3) == pytest.approx(1 - 4 / 5, abs=1e-6)


@pytest.mark.parametrize("dtype", [">f2", ">f4", ">f8", ">i4"])
def test_big_endian_vectors_are_reranked(dtype):
    matrix, scores = np.array([[1, 0], [1, 0], [0, 1]], dtype), np.array([1, 0.9, 0.8])
    for method in ("mmr", "xquad"):
        assert unalike.rerank(scores, matrix, 2, 0.9, method).tolist() == [0, 2]
    rows = pl.DataFrame({"user_id": 1, "item_id": [1, 2, 3], "score": scores})
    metric = unalike.Vectors(matrix, np.array([1, 2, 3], ">i4"))
    assert unalike.diversify(rows, k=2, alpha=0.9, metric=metric)["item_id"].to_list() == [1, 3]


@pytest.mark.parametrize(
    "plots",
    [
        ["少女在森林里迷路后遇见了狐狸", "少女在森林里迷路后遇见了老虎", "侦探调查银行抢劫案"],
        ["少女が森できつねに出会う", "少女が森でたぬきに出会う", "探偵は銀行強盗を追った"],
        ["เด็กหญิงหลงทางในป่าพบเสือ", "เด็กหญิงหลงทางในป่าพบช้าง", "นักสืบตามล่าโจรปล้นธนาคาร"],
    ],
)
def test_plots_without_spaces(plots):
    catalog = unalike.prepare(items=ITEMS.with_columns(text=pl.Series(plots)))
    assert distance(catalog, 1, 2) < 0.6
    assert distance(catalog, 1, 3) > 0.9


def test_other_plots_are_still_compared_by_their_words():
    from sklearn.feature_extraction.text import TfidfVectorizer

    plots = ["A girl meets a fox near 東京", "A girl meets a tiger", "少女遇见狐狸", "少女遇见老虎"]
    by_words = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(plots)
    vectors = text_encoder(None)(plots)
    assert vectors[0] @ vectors[1] == pytest.approx((by_words @ by_words.T)[0, 1], abs=1e-6)
    assert vectors[2] @ vectors[3] > 0.3
    assert vectors[0] @ vectors[2] == 0

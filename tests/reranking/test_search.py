"""`rerank` for search: a query in place of scores, columns of vectors, and batches."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import pyversity
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from tests.builders import refused
from unalike import rerank
from unalike.reranking.api import queries

RANDOM = np.random.default_rng(0)
VECTORS = RANDOM.normal(size=(7, 30, 8)).astype(np.float32)
QUERIES = RANDOM.normal(size=(7, 8))
SCORES = RANDOM.random((7, 30))
HITS = [0, 30, 12, 3, 30, 1, 25]
PADDING = np.arange(30) >= np.array(HITS)[:, np.newaxis]
PADDED_SCORES = np.where(PADDING, -np.inf, SCORES)
MMR = {"k": 5, "alpha": 0.5, "method": "mmr"}


@pytest.fixture(autouse=True)
def three_queries_to_a_chunk(monkeypatch):
    monkeypatch.setattr(queries, "_MOST_CHUNK_ROWS", 90)


def cosines(vectors, query):
    return 1 - cdist([query], vectors, "cosine")[0]


def by_pyversity(scores, vectors):
    return (
        pyversity.diversify(vectors, scores, 5, "mmr", 0.5).indices.tolist() if len(scores) else []
    )


def lists(batch):
    return [row[row >= 0].tolist() for row in batch]


def padded_with(filler):
    return np.where(PADDING[..., np.newaxis], np.float32(filler), VECTORS)


@pytest.mark.parametrize(
    "form",
    [np.asarray, csr_array, lambda values: values * np.float64(1e100), np.ndarray.tolist],
    ids=["dense", "sparse", "huge", "lists"],
)
@pytest.mark.usefixtures("compiled_or_not")
def test_a_query_scores_by_cosine(form):
    expected = by_pyversity(cosines(VECTORS[0], QUERIES[0]), VECTORS[0])
    assert rerank(None, form(VECTORS[0]), query=form(QUERIES[:1]), **MMR).tolist() == expected


@pytest.mark.parametrize("blank", [[0, 0], [np.nan, np.nan], None])
def test_an_item_with_no_cosine_is_left_out(blank):
    assert rerank(None, [[-1, 0], blank, [1, 1]], query=[1, 0], **MMR).tolist() == [2, 0]


COLUMNS = {
    "pandas lists": pd.Series,
    "pandas arrays": lambda rows: pd.Series(
        [row and np.float32(row) for row in rows], index=range(len(rows), 0, -1), dtype=object
    ),
    "pandas arrow": lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.float32()))),
    "pandas frame": lambda rows: pd.DataFrame({"embedding": rows}),
    "polars list": lambda rows: pl.Series(rows, dtype=pl.List(pl.Float32)),
    "polars array": lambda rows: pl.Series(rows, dtype=pl.Array(pl.Float32, 8)),
    "arrow": lambda rows: pa.array(rows, pa.list_(pa.float32())),
    "list": list,
}


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_a_column_of_vectors(column):
    rows = VECTORS[0].tolist()
    assert rerank(SCORES[0], column(rows), **MMR).tolist() == by_pyversity(SCORES[0], VECTORS[0])
    assert rerank([1], column(rows[:1]), **MMR).tolist() == [0]

    best = SCORES[0].argmax()
    rows[best], zeroed = None, VECTORS[0].copy()
    zeroed[best] = 0
    assert (
        rerank(SCORES[0], column(rows), **MMR).tolist() == rerank(SCORES[0], zeroed, **MMR).tolist()
    )


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_no_hits_give_no_positions(column):
    for found in (
        rerank([], column([]), groups=[], max_per=1, pinned=[0]),
        rerank(None, column([]), query=QUERIES[0]),
    ):
        assert np.arange(3)[found].tolist() == []


def test_hits_that_came_without_vectors(caplog):
    assert rerank([1, 3, 2], [None] * 3, **MMR).tolist() == [1, 2, 0]
    assert "None of the items has a vector" in caplog.text


@pytest.mark.parametrize("filler", [0, np.nan, np.inf, 7])
def test_a_batch_is_each_query_by_itself(filler):
    batch = rerank(PADDED_SCORES, padded_with(filler), **MMR)
    assert lists(batch) == [by_pyversity(SCORES[i, :n], VECTORS[i, :n]) for i, n in enumerate(HITS)]
    assert batch[3, 3:].tolist() == [-1, -1]


@pytest.mark.parametrize("filler", [0, np.nan])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_batch_by_queries(filler, kind):
    hits = [VECTORS[i, :n] for i, n in enumerate(HITS)]
    expected = [by_pyversity(cosines(*pair), pair[0]) for pair in zip(hits, QUERIES, strict=True)]
    assert lists(rerank(None, padded_with(filler).astype(kind), query=QUERIES, **MMR)) == expected


def test_empty_batches():
    assert rerank(np.zeros((0, 30)), VECTORS[:0], **MMR).shape == (0, 5)
    assert rerank(None, VECTORS[:, :0], query=QUERIES, **MMR).shape == (7, 0)
    assert lists(rerank(None, VECTORS * 0, query=QUERIES, **MMR)) == [[]] * 7


@pytest.mark.parametrize(
    "options",
    [{}, {"diverse_items": 2, "placement": "random", "seed": 3, "method": "mmr"}],
    ids=["swap", "random placement"],
)
def test_options_mean_the_same_in_a_batch(options):
    vectors, scores = padded_with(0), PADDED_SCORES.copy()
    vectors[1, 1], scores[1, :2] = vectors[1, 0], 9  # Duplicates, after a query with no hits.
    alone = [rerank(scores[i, :n], vectors[i, :n], 5, **options) for i, n in enumerate(HITS)]
    assert lists(rerank(scores, vectors, 5, **options)) == lists(alone)


def test_a_history_for_each_query():
    genres = np.tile(np.eye(2), (2, 1, 1))
    found = rerank(np.ones((2, 2)), genres, 1, 1, "calibrated", history=[[0, 1], [1, 0]])
    assert found.tolist() == [[1], [0]]


def test_pins_and_the_next_page_in_a_batch():
    first = rerank(PADDED_SCORES, padded_with(np.nan), pinned={4: 2}, **MMR)
    second = rerank(PADDED_SCORES, padded_with(np.nan), shown=first, **MMR)
    for i, n in enumerate(HITS):
        hits = (SCORES[i, :n], VECTORS[i, :n])
        page = rerank(*hits, pinned={4: 2} if n > 4 else None, **MMR)
        assert lists([first[i], second[i]]) == lists([page, rerank(*hits, shown=page, **MMR)])


@pytest.mark.parametrize("form", [np.asarray, lambda labels: labels.astype(str).tolist()])
def test_rules_in_a_batch(form, caplog):
    sites = np.tile(np.arange(30) % 6, (7, 1))
    sites[4] = 0
    breaches = []
    rules = {"groups": {"site": form(sites)}, "max_per": {"site": 1}}
    found = rerank(PADDED_SCORES, VECTORS, **rules, on_broken=breaches.append, **MMR)
    assert [len(set(sites[i, row])) for i, row in enumerate(lists(found))] == [0, 5, 5, 3, 1, 1, 5]
    assert [breach.user_id for breach in breaches] == [4]
    assert lists(rerank(PADDED_SCORES, VECTORS, groups=form(sites), max_per=1, **MMR)) == lists(
        found
    )
    assert "could not all be met in 1 list" in caplog.text


def spoilt(array, place):
    copy = array.copy()
    copy[place] = np.nan
    return copy


@pytest.mark.parametrize(
    ("scores", "vectors", "more", "message"),
    [
        (None, VECTORS[0], {}, "Give either `scores`"),
        (SCORES[0], VECTORS[0], {"query": QUERIES[0]}, "Give either `scores`"),
        (None, VECTORS[0], {"query": "red shoes"}, "the query's embedding"),
        (None, VECTORS[0], {"query": [1, 2]}, r"shape \(8,\), not \(2,\)"),
        (None, VECTORS[0], {"query": np.zeros(8)}, "the length 0"),
        (None, spoilt(VECTORS[0], (4, 0)), {"query": QUERIES[0]}, "row 4 holds a NaN"),
        ([1, 2], pd.Series([[1, 2], [3]]), {}, "equally long rows"),
        ([1, 2], pl.Series(["a", "b"]), {}, "rows of numbers"),
        ([1], [], {}, "0 candidates"),
        (SCORES, [VECTORS[0], VECTORS[1, :4]], {}, "pad each query's vectors"),
        (SCORES[0], VECTORS, {}, r"need scores of shape \(7, 30\)"),
        (spoilt(SCORES, (5, 2)), VECTORS, {}, "row 2 of query 5 is NaN"),
        (SCORES, spoilt(VECTORS, (5, 2, 1)), {}, "row 2 of query 5 holds a NaN"),
        (PADDED_SCORES, spoilt(padded_with(np.nan), (4, 2)), {}, "row 2 of query 4 holds a NaN"),
        (None, VECTORS, {"query": spoilt(QUERIES, (6, 0))}, "Row 6 of `query`"),
        (None, VECTORS, {"query": QUERIES[0]}, r"shape \(7, 8\)"),
        (SCORES, VECTORS, {"pinned": [[0]] * 7}, "same positions for every query"),
        (SCORES, VECTORS, {"shown": range(7)}, "a row for each query"),
        (SCORES, VECTORS, {"shown": [[30]] * 7}, "from 0 to 29"),
        (SCORES, VECTORS, {"groups": ["a"] * 30, "max_per": 1}, "a row for each query"),
        (SCORES, VECTORS, {"groups": [["a"]] * 7, "max_per": 1}, "30 labels for each query"),
        (SCORES, VECTORS, {"max_per": 1}, "Give both `groups` and a rule"),
    ],
)
def test_refusals(scores, vectors, more, message):
    with refused(message):
        rerank(scores, vectors, **more, **MMR)


def test_a_search_imports_little():
    program = "import sys, unalike; unalike.rerank; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = {"scipy.sparse", "polars", "unalike.catalog", "unalike.reranking.api.groups"}
    assert heavy.isdisjoint(imported)

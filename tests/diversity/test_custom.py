import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array

import unalike
from tests.builders import refused

LISTS = pl.DataFrame({"user_id": 1, "item_id": ["x", "y", "z"]})


@pytest.fixture(scope="module")
def catalog():
    return unalike.prepare(items=pl.DataFrame({"item_id": ["x", "y", "z"]}))


def test_rows_are_matched_by_id_and_an_absent_item_has_no_data(catalog):
    ids = ["z", "elsewhere", "x"]
    vectors = unalike.Vectors([[1, 0], [5, 5], [1, 1]], ids)
    distances = unalike.Distances([[0, 9, 4], [9, 0, 7], [4, 7, 0]], ids)
    measured = unalike.measure(LISTS, catalog, [vectors, distances, len])
    assert measured.row(0, named=True) == pytest.approx(
        {"user_id": 1, "vectors": 1 - math.sqrt(0.5), "distances": 4, "len": 3}
    )


def test_a_frames_index_names_its_rows(catalog):
    frame = pd.DataFrame([[0, 1], [1, 0], [2, 0]], index=["z", "x", "y"])
    assert unalike.measure(LISTS[:2], catalog, unalike.Vectors(frame))["vectors"].item() == 0


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (unalike.Vectors([[1], [math.nan], [1]]), r"row 1 \(item 'y'\) holds a NaN"),
        (
            unalike.Vectors(csr_array([[1], [0], [math.inf]])),
            r"row 2 \(item 'z'\) holds a NaN or inf",
        ),
        (unalike.Vectors(np.eye(2)), "2 rows for 3 items"),
        (unalike.Vectors([1, 2, 3]), "a row for each item"),
        (unalike.Vectors([[1], [1, 2], [3]]), "equally long rows"),
        (unalike.Vectors(np.eye(2), ["x", "x"]), "'x' has more than one row"),
        (unalike.Vectors(np.eye(2), [1, 2]), "none of the ids"),
        (unalike.Distances(np.ones((3, 2))), "square"),
        (unalike.Distances(np.tri(3)), "not symmetric at row 0, column 1"),
        (lambda ids: math.nan, "gave nan, not a finite number, for 'x'"),
    ],
)
def test_bad_metrics(catalog, metric, message):
    with refused(message):
        unalike.measure(LISTS, catalog, metric)


def test_a_range_of_ids_as_the_index_is_no_count_of_rows():
    catalog = unalike.prepare(items=pd.DataFrame({"item_id": [3, 2, 1], "title": list("abc")}))
    vectors = unalike.Vectors(pd.DataFrame([[1, 0], [1, 0], [0, 1]], index=range(1, 4)))
    lists = pd.DataFrame({"user_id": 0, "item_id": [1, 2], "rank": [1, 2]})
    assert unalike.measure(lists, catalog, [vectors])["vectors"][0] == pytest.approx(0, abs=1e-6)

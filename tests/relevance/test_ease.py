import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array, csr_matrix, eye_array

import unalike
from tests import literal
from tests.builders import refused
from unalike.relevance import ease
from unalike.relevance.inverse import invert_upper
from unalike.runtime import memory


@given(
    arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14)), st.sampled_from([0.5, 10, 500])
)
def test_scores_equal_the_closed_form(liked, l2):
    rows = np.vstack([liked, np.eye(liked.shape[1])])
    scores = unalike.EASE(l2).fit(csr_matrix(liked)).scores(csr_matrix(rows))
    assert scores == pytest.approx(rows @ literal.ease(liked, l2), abs=1e-5)


@pytest.mark.parametrize(("shape", "form"), [((900, 700), "weights"), ((200, 900), "factor")])
@pytest.mark.parametrize("weighted", [False, True])
def test_both_forms_in_single_precision(monkeypatch, shape, form, weighted):
    monkeypatch.setattr(ease, "_DOUBLE_SOLVE_SIZE", 0)
    monkeypatch.setattr(ease, "_DOUBLE_STORE_CELLS", 0)
    random = np.random.default_rng(0)
    liked = random.random(shape) < 1 / np.sqrt(np.arange(2, shape[1] + 2))
    liked = liked * (random.integers(1, 3, shape) if weighted else 1)
    model, expected = unalike.EASE().fit(csr_array(liked)), literal.ease(liked, 500)
    assert model.arrays[form].dtype == np.float32
    assert expected.min() < -1e-3 < 1e-3 < np.abs(expected - expected.T).max()
    np.testing.assert_allclose(model.scores(eye_array(shape[1])), expected, atol=1e-5, rtol=0)
    np.testing.assert_allclose(model.scores(liked), liked @ expected, atol=1e-5, rtol=0)


def test_movielens_equals_the_closed_form(movies):
    likes = movies.likes()[:, np.flatnonzero(movies.popularity >= 4)]
    dense = likes.toarray().astype(float)
    inverse = scipy.linalg.inv(dense.T @ dense + 500 * np.eye(dense.shape[1]), assume_a="pos")
    weights = np.eye(len(inverse)) - inverse / inverse.diagonal()
    np.testing.assert_allclose(
        unalike.EASE().fit(likes).scores(likes), dense @ weights, atol=1e-5, rtol=0
    )


def test_where_memory_is_short_the_most_liked_items_are_fitted(monkeypatch, caplog):
    monkeypatch.setattr(memory, "available_bytes", lambda: 12e6)
    likes = np.random.default_rng(0).random((1500, 1500)) < np.linspace(0.05, 0.005, 1500)
    scores = unalike.EASE().fit(likes).scores(likes[:5])
    kept = np.argsort(-likes.sum(axis=0), kind="stable")[:1000]
    expected = np.zeros(scores.shape)
    expected[:, kept] = likes[:5, kept] @ literal.ease(likes[:, kept], 500)
    assert scores == pytest.approx(expected, abs=1e-6)
    assert "1,000 most liked of 1,500" in caplog.text


@pytest.mark.parametrize(("size", "block"), [(1, 4), (7, 3), (12, 4), (900, 100)])
def test_the_inverse_by_blocks_is_numpys(size, block):
    rows = np.random.default_rng(size).normal(size=(size + 3, size))
    matrix = rows.T @ rows + np.eye(size)
    upper = np.triu(matrix)
    invert_upper(upper, "", block)
    assert np.triu(upper) == pytest.approx(np.triu(np.linalg.inv(matrix)), abs=1e-10)


def test_bad_input():
    with refused("`l2` must be a number above 0"):
        unalike.EASE(0)
    with refused("not fitted"):
        unalike.EASE().scores(np.eye(2))
    with refused("Row 1 .* NaN"):
        unalike.EASE().fit([[1, 1], [np.nan, 1]])
    with refused("3 columns, but the model has 2 items"):
        unalike.EASE().fit(np.ones((2, 2))).scores(np.ones((1, 3)))

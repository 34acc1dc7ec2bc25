"""Greedy_Div equals the literal Algorithm 1."""

import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import unalike
from tests import literal
from tests.builders import candidates, genre_catalog, picks
from unalike.relevance.recommender import Recommender

N_ITEMS = 14
scores = st.sampled_from([-math.inf, -2.5, -0.0, 0.0, 1.0, 1e300]) | st.floats(-9, 9)
rows = st.lists(st.tuples(st.integers(0, N_ITEMS - 1), scores), min_size=1, max_size=25)
genres = st.lists(st.text("abcde", max_size=3), min_size=N_ITEMS, max_size=N_ITEMS).filter(any)
vectors = st.lists(st.tuples(*[st.integers(-2, 2)] * 3), min_size=N_ITEMS, max_size=N_ITEMS)


@st.composite
def options(draw):
    k = draw(st.integers(1, 9))
    diverse_items = draw(st.none() | st.integers(0, k))
    alphas = [0, 0.01, 0.1, 0.25, 0.5, 0.9, 1, *([None] if diverse_items is None else [])]
    return {"k": k, "alpha": draw(st.sampled_from(alphas)), "diverse_items": diverse_items}


def check(rows, catalog, metric, definition, options):
    lists = unalike.diversify(
        candidates(rows), catalog, metric=metric, method="ecdf", placement="none", **options
    )
    assert picks(lists) == literal.greedy_div(rows, definition, **options)


@pytest.fixture(scope="module")
def bare():
    return unalike.prepare(items=pl.DataFrame({"item_id": range(N_ITEMS)}))


@given(rows, vectors, options(), st.sampled_from([np.array, csr_array]))
@settings(max_examples=200)
def test_own_vectors(bare, rows, vectors, options, kind):
    check(rows, bare, unalike.Vectors(kind(np.array(vectors))), literal.Ild(vectors), options)


@given(rows, vectors.filter(lambda vectors: all(map(any, vectors))), options())
def test_own_distances_and_function(bare, rows, vectors, options):
    ild = literal.Ild(vectors)
    matrix = [[ild.distance(a, b) for a in range(N_ITEMS)] for b in range(N_ITEMS)]
    check(rows, bare, unalike.Distances(matrix), ild, options)
    check(rows, bare, ild.value, ild, options)


@given(rows, genres, options(), st.lists(st.integers(0, N_ITEMS - 1), min_size=1, max_size=8))
def test_genres_and_binomial(rows, genres, options, rated):
    """So few ratings give genres with shares of 0 and of 1."""
    history = pl.DataFrame({"user_id": range(len(rated)), "item_id": rated})
    catalog = genre_catalog(genres, ratings=history, model=False)
    sets = dict(enumerate(map(set, genres)))
    ild = literal.Ild([[genre in own for genre in "abcde"] for own in genres])
    check(rows, catalog, "genres", ild, options)
    check(
        rows,
        catalog,
        "binomial",
        literal.Binomial(sets, literal.genre_shares(sets, rated)),
        options,
    )


def test_binomial_with_more_genres_than_a_word_has_bits():
    random = np.random.default_rng(0)
    names = [chr(0x4E00 + number) for number in range(200)]
    genres = ["".join(random.choice(names, 4)) for _ in range(150)]
    sets = dict(enumerate(map(set, genres)))
    definition = literal.Binomial(sets, literal.genre_shares(sets, list(sets)))
    rows = list(enumerate(random.random(150)))
    check(rows, genre_catalog(genres), "binomial", definition, {"k": 20, "alpha": 0.5})


class EaseRows:
    """Rows of B in float64, by the Woodbury identity."""

    def __init__(self, likes):
        self.liked = likes.toarray().astype(float)
        self.solved = np.linalg.solve(
            self.liked @ self.liked.T + 500 * np.eye(len(self.liked)), self.liked
        )
        self.diagonal = np.einsum("ui,ui->i", self.liked, self.solved)
        self.rows = {}

    def __getitem__(self, item):
        if item not in self.rows:
            users = np.flatnonzero(self.liked[:, item])
            self.rows[item] = self.solved[users].sum(axis=0) / (1 - self.diagonal)
            self.rows[item][item] = 0
        return self.rows[item]


def definition_of(name, catalog):
    if name == "latent":
        return literal.Ild(EaseRows(catalog.likes()))
    if name == "ratings":
        return literal.Ild(catalog.ratings.T.toarray())
    if name == "text":
        vectors, rows = catalog.arrays["text.vectors"], catalog.arrays["text.rows"]
        return literal.Ild(vectors[rows] * (rows >= 0)[:, None])
    labels = catalog.items["tags" if name == "tags" else "genres"].to_list()
    sets = dict(enumerate(map(set, labels)))
    if name == "binomial":
        return literal.Binomial(sets, literal.genre_shares(sets, catalog.ratings.indices.tolist()))
    every = set().union(*labels)
    return literal.Ild(np.array([[label in own for label in every] for own in sets.values()]))


METRICS = ["ratings", "latent", "tags", "genres", "binomial", "text"]
CASES = [(data, name) for data in ("sample", "movies", "books") for name in METRICS]
CASES.remove(("movies", "text"))


@pytest.mark.parametrize(("data", "name"), CASES)
def test_whole_pools_on_whole_catalogs(request, data, name):
    """The sample and the films have stored distances, and the books have none."""
    catalog = request.getfixturevalue(data)
    definition, ids = definition_of(name, catalog), catalog.item_ids.values
    recommender = Recommender(catalog, unalike.Pool())
    for user, alpha in enumerate([0.1, 0.25, 0.75, 1]):
        users = np.array([user])
        _, items, scores = recommender.pools(
            catalog.likes(users), catalog.histories(users), users, 0
        )
        rows = list(zip(items.tolist(), scores.tolist(), strict=True))
        expected = [item for item, _ in literal.greedy_div(rows, definition, 8, alpha)]
        diversifier = unalike.Diversifier(catalog, metric=name, alpha=alpha)
        assert diversifier(ids[items], scores) == ids[expected].tolist()
        measured = unalike.measure(
            pl.DataFrame({"user_id": 1, "item_id": ids[expected]}), catalog, name
        )
        with_data = [item for item in expected if definition.has_data(item)]
        assert measured[name].item() == pytest.approx(definition.value(with_data), abs=1e-6)


def test_gains_within_the_tolerance_tie():
    catalog = unalike.prepare(items=pl.DataFrame({"item_id": range(3)}))
    for lead, second in [(5e-7, 1), (2e-6, 2)]:
        distances = unalike.Distances([[0, 0.5, 0.5 + lead], [0.5, 0, 0], [0.5 + lead, 0, 0]])
        assert unalike.Diversifier(catalog, k=2, metric=distances, alpha=1)(
            [0, 1, 2], [3, 2, 1]
        ) == [0, second]


def test_default_alpha_is_the_papers_at_500_candidates(sample):
    ids, scores = sample.item_ids.values[:500], np.random.default_rng(0).random(500)
    default = unalike.Diversifier(sample, metric="text", method="ecdf")(ids, scores)
    assert default == unalike.Diversifier(sample, metric="text", alpha=55 / 555)(ids, scores)
    assert default != unalike.Diversifier(sample, metric="text", alpha=0)(ids, scores)

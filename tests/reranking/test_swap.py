"""`swap` keeps its budget, and comes close to the best list that brute force finds."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import unalike
from tests import literal
from tests.builders import candidates, genre_catalog, refused
from tests.reranking.test_rules import random_case
from unalike.study import ListSpec
from unalike.study.visit.lists import ListMaker, Profile

MODEL = unalike.PerceptionModel(
    {"binomial": 1, "text": 2, "genres": -0.3}, {"binomial": 0.2, "text": 0.05, "genres": 0.1}
)


def falling_scores(random, size):
    return -np.sort(-random.exponential(size=3 * size))[:size]


def measured(lists, catalog, metric):
    """The diversity of each row of a matrix of ids."""
    users = np.repeat(np.arange(len(lists)), len(lists[0]))
    rows = pl.DataFrame({"user_id": users, "item_id": np.ravel(lists)})
    return unalike.measure(rows, catalog, [metric])[:, 1].to_numpy()


def every_list(size, k):
    return np.array(list(combinations(range(size), k)))


@pytest.fixture(scope="module")
def search_hits():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(8, 24))[random.integers(8, size=400)]
    vectors += 0.5 * random.normal(size=vectors.shape)
    return falling_scores(random, 400), vectors.astype(np.float32)


@pytest.mark.parametrize(
    "metric",
    ["binomial", "genres", "text", pytest.param(MODEL, id="model", marks=pytest.mark.slow)],
)
@pytest.mark.parametrize(("size", "k"), [(18, 5), (14, 8)])
def test_the_budget_holds_and_buys_what_brute_force_does(sample, metric, size, k):
    random = np.random.default_rng(size)
    lists = every_list(size, k)
    diversifier = unalike.Diversifier(sample, k=k, metric=metric)
    shares = []
    for _ in range(40):
        ids = random.choice(sample.item_ids.values, size, replace=False)
        scores = falling_scores(random, size)
        relevance = literal.discounted(literal.worth(scores, k)[lists].T)
        affordable = lists[relevance >= 0.95 * relevance[0] - 1e-9]
        gains = measured(ids[affordable], sample, metric)
        gains = gains - gains[0]
        chosen = ids[affordable].tolist().index(diversifier(ids, scores))
        shares += [gains[chosen] / gains.max()] if gains.max() > 1e-6 else []
    assert len(shares) > 20
    assert np.mean(shares) >= 0.99


@pytest.mark.parametrize("metric", ["binomial", "text"])
def test_a_price_trades_raw_scores_for_diversity(sample, metric):
    random = np.random.default_rng(0)
    lists = every_list(14, 5)
    diversifier = unalike.Diversifier(sample, k=5, metric=metric, method="swap", alpha=0.7)
    gained = possible = 0
    for _ in range(30):
        ids = random.choice(sample.item_ids.values, 14, replace=False)
        scores = 100 + falling_scores(random, 14) / 3
        mean_score = literal.discounted(scores[lists].T) / literal.discounted([1] * 5)
        totals = 0.3 * mean_score + 0.7 * measured(ids[lists], sample, metric)
        gained += totals[ids[lists].tolist().index(diversifier(ids, scores))] - totals[0]
        possible += totals.max() - totals[0]
    assert gained >= 0.99 * possible > 0


@given(
    rows=st.lists(
        st.tuples(st.integers(-3, 3), st.text("abcd", max_size=3)), min_size=1, max_size=9
    ),
    k=st.integers(1, 6),
    max_loss=st.sampled_from([0, 0.05, 0.3, 1]),
    metric=st.sampled_from(["binomial", "genres"]),
)
def test_no_affordable_swap_is_left_on_awkward_input(rows, k, max_loss, metric):
    """Ties, equal genres, items with none, and genres that all or nobody has."""
    rows = sorted(rows, key=lambda row: -row[0])
    scores, genres = [score for score, _ in rows], [text for _, text in rows] + ["a"]
    sets = dict(enumerate(map(set, genres)))
    if metric == "binomial":
        definition = literal.Binomial(sets, literal.genre_shares(sets, list(sets)))
    else:
        definition = literal.Ild([[genre in text for genre in "abcd"] for text in genres])
    lists = unalike.diversify(
        candidates(list(enumerate(scores))),
        genre_catalog(genres),
        k=k,
        metric=metric,
        max_loss=max_loss,
    )
    chosen = lists["item_id"].to_list()
    plain = list(range(min(k, len(rows))))
    worth = literal.worth(scores, k)
    floor = (1 - max_loss) * literal.discounted(worth[plain])

    def value(items):
        known = [item for item in items if genres[item]]
        return definition.value(known) if known else 0

    assert chosen == sorted(set(chosen))
    assert len(chosen) == len(plain)
    assert literal.discounted(worth[chosen]) >= floor - 1e-6
    assert [item for item in chosen if not genres[item]] == [i for i in plain if not genres[i]]
    for leaving in chosen:
        for entering in set(range(len(rows))) - set(chosen):
            other = sorted({*chosen, entering} - {leaving})
            if genres[leaving] and genres[entering] and literal.discounted(worth[other]) > floor:
                assert value(other) <= value(chosen) + 1e-4


@pytest.mark.usefixtures("compiled_or_not")
def test_every_kind_of_metric_gives_the_same_list(search_hits):
    scores, vectors = (part[:60] for part in search_hits)
    catalog = unalike.prepare(items=pl.DataFrame({"item_id": range(60)}))
    ild = literal.Ild(vectors)
    matrix = [[ild.distance(a, b) for a in range(60)] for b in range(60)]
    expected = unalike.rerank(scores, vectors, 6).tolist()
    assert expected != list(range(6))
    forms = [
        unalike.Vectors(vectors),
        unalike.Vectors(csr_array(vectors)),
        unalike.Distances(matrix),
    ]
    for metric in (*forms, ild.value):
        assert unalike.Diversifier(catalog, k=6, metric=metric)(range(60), scores) == expected


@pytest.mark.parametrize(("shift", "stretch"), [(-50, 1), (0, 1e-9), (1e3, 40), (0, 1e200)])
def test_the_units_of_the_scores_do_not_matter(search_hits, shift, stretch):
    scores, vectors = search_hits
    expected = unalike.rerank(scores, vectors).tolist()
    assert unalike.rerank(shift + stretch * scores, vectors).tolist() == expected


def test_worse_candidates_do_not_loosen_the_budget(search_hits):
    scores, vectors = search_hits
    expected = unalike.rerank(scores[:50], vectors[:50]).tolist()
    padded = np.append(scores[:50], np.full(350, -1e30))
    assert unalike.rerank(padded, vectors).tolist() == expected
    worth = literal.worth(scores[:50], 10)
    assert literal.worth(scores, 10)[:50] == pytest.approx(worth)


@pytest.mark.parametrize("k", [5, 10, 20])
@pytest.mark.parametrize("spare", [0, 3, 30])
@pytest.mark.parametrize("spread", [0, 0.2])
def test_nothing_comes_from_below_a_cliff(search_hits, k, spare, spread):
    _, vectors = search_hits
    above = k + spare
    scores = np.append(np.linspace(1, 1 - spread, above), np.linspace(spread, 0, 100 - above))
    alike_above = np.vstack([vectors[0] + 0.1 * vectors[:above], vectors[above:100]])
    assert unalike.rerank(scores, alike_above, k).max() < above


def test_tied_scores_are_free_to_swap():
    vectors = np.eye(4)[[0, 0, 0, 0, 1, 2, 3]]
    assert unalike.rerank([1] * 6 + [0], vectors, 4, max_loss=0).tolist() == [0, 1, 4, 5]


def test_duplicates_do_not_both_come_back(search_hits):
    scores, vectors = search_hits
    vectors = vectors.copy()
    vectors[[1, 4]] = vectors[0]
    vectors[30:40] = -vectors[:10].sum(axis=0)  # So far from the rest that two copies would pay.
    chosen = unalike.rerank(scores, vectors, max_loss=0.2).tolist()
    assert (len(chosen), chosen[0], len(np.unique(vectors[chosen], axis=0))) == (10, 0, 10)
    assert {0, 1} < set(unalike.rerank(scores, vectors, keep_duplicates=True))
    assert not {1, 4} & set(unalike.rerank(scores, vectors, shown=[0]))
    assert not {0, 1} & set(unalike.rerank(scores, vectors, pinned={4: 9}))


def test_duplicates_fill_a_list_that_would_be_short(search_hits):
    vectors = search_hits[1][[0, 0, 0, 1]]
    assert unalike.rerank([4, 3, 2, 1], vectors, 3).tolist() == [0, 1, 3]


def test_equal_labels_are_not_duplicates():
    assert unalike.rerank([9, 8, 2, 1], np.eye(3)[[0, 0, 1, 2]], 2).tolist() == [0, 1]


def test_pins_and_earlier_pages_count_towards_diversity():
    vectors, scores = np.eye(3)[[0, 1, 2, 0, 1]], np.ones(5)
    assert unalike.rerank(scores, vectors, 1, shown=[3, 4]).tolist() == [2]
    assert unalike.rerank(scores, vectors, 3, pinned={3: 1, 4: 3}).tolist() == [3, 2, 4]


@pytest.mark.parametrize(
    ("options", "method"),
    [
        ({}, "a loss of at most 5%, method swap"),
        ({"placement": "top", "max_loss": 0.02}, "at most 2%, method swap"),
        ({"alpha": 0.2}, "method ecdf"),
        ({"diverse_items": 2}, "alpha 0.5, method ecdf"),
        ({"diverse_items": 2, "max_loss": 0.1}, "at most 10%, method swap"),
    ],
)
@pytest.mark.usefixtures("uncompiled")
def test_the_default_method(sample, options, method):
    assert method in repr(unalike.Diversifier(sample, metric="genres", **options))


def test_a_study_keeps_the_papers_method_unless_it_asks(sample):
    maker = ListMaker(sample)
    profile = Profile(maker, ["1", "2"])
    assert maker.make(ListSpec(), profile, 0).options["method"] == "ecdf"
    asked = ListSpec.merged([ListSpec(alpha=0.1), ListSpec(max_loss=0.1)])
    recorded = maker.make(asked, profile, 0).options
    assert (recorded["method"], recorded["alpha"], recorded["max_loss"]) == ("swap", None, 0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_loss": 5}, "`max_loss` must be a number from 0 to 1"),
        ({"max_loss": 0.1, "alpha": 0.1}, "not both"),
        ({"max_loss": 0.1, "method": "mmr"}, "only to the method 'swap'"),
    ],
)
def test_what_is_refused(options, message):
    with refused(message):
        unalike.rerank([1], [[1]], **options)


def test_rules_come_first_and_the_budget_counts_from_the_most_relevant_valid_list():
    gained = possible = 0
    for case in map(random_case, range(400)):
        valid = case.valid_lists()
        if not valid or case.pinned or case.shown:
            continue
        worth = literal.worth(np.linspace(1, 0, len(case.vectors)), case.k)
        relevance = {listed: literal.discounted(worth[list(listed)]) for listed in valid}
        most_relevant = max(valid, key=relevance.get)
        affordable = [
            listed for listed in valid if relevance[listed] >= 0.8 * relevance[most_relevant] - 1e-9
        ]
        listed, _ = case.rerank("swap", None, max_loss=0.2, keep_duplicates=True)
        assert listed in affordable
        if not case.limits()["apart"]:
            assert list(listed) == sorted(listed)
        ild = literal.Ild(case.vectors)
        gained += ild.value(listed) - ild.value(most_relevant)
        possible += max(map(ild.value, affordable)) - ild.value(most_relevant)
    assert gained >= 0.95 * possible > 0


def test_a_rule_matters_more_than_a_duplicate(search_hits):
    vectors = search_hits[1][[0, 0, 1, 2]]
    assert unalike.rerank([4, 3, 2, 1], vectors, 2, groups=list("abaa"), max_per=1).tolist() == [
        0,
        1,
    ]


@settings(max_examples=300)
@given(
    rows=st.lists(
        st.tuples(
            st.sampled_from([-np.inf, -1e30, -2, 0, 0.5, 1, 1e300, np.inf]),
            st.integers(0, 5),
            st.sampled_from("abc"),
        ),
        min_size=2,
        max_size=12,
    ),
    k=st.integers(2, 8),
    strength=st.sampled_from([{}, {"max_loss": 1}, {"alpha": 0.5}, {"alpha": 1}]),
    rules=st.sampled_from([{}, {"max_per": 2}, {"apart": 2}, {"min_per": {"c": 2}, "apart": 3}]),
    quota=st.sampled_from([None, 0, 2]),
    settled=st.booleans(),
)
def test_all_options_together_give_a_whole_list(
    search_hits, rows, k, strength, rules, quota, settled
):
    """With extreme scores, duplicates and zero vectors, it breaks no more rules than `mmr` must."""
    scores, kinds, groups = map(list, zip(*rows, strict=True))
    vectors = np.vstack([search_hits[1][:5], np.zeros(24, np.float32)])[kinds]
    options = {"shown": [0], "pinned": {1: 2}} if settled else {}
    options |= {"diverse_items": quota, **rules, **({"groups": groups} if rules else {})}
    ours, least = [], []
    chosen = unalike.rerank(
        scores, vectors, k, method="swap", on_broken=ours.append, **strength, **options
    )
    greedy = unalike.rerank(scores, vectors, k, method="mmr", on_broken=least.append, **options)
    assert len(set(chosen)) == len(chosen) == len(greedy)
    assert ours == least
    assert all(scores[item] > -np.inf or (settled and item == 1) for item in chosen)

"""The rules against brute force and an integer program."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import unalike
from tests.builders import genre_catalog
from unalike.reranking.api.groups import rules_for_groups
from unalike.reranking.kernel.draft import ListShape, open_draft
from unalike.reranking.kernel.pins import make_pins, settle_one
from unalike.reranking.methods import METHODS
from unalike.reranking.options import PLACEMENTS
from unalike.reranking.rules.ledger import open_ledger
from unalike.reranking.rules.most_relevant import fill_most_relevant


@dataclass
class Case:
    """Items 0, 1, ... in order of relevance, with one brand, one kind and up to three tags."""

    k: int
    groups: dict
    rules: list  # (option, column, value or None, limit), in order of priority.
    pinned: dict
    shown: list
    vectors: np.ndarray

    def limits(self):
        options = {"max_per": None, "min_per": None, "apart": None}
        for option, column, value, limit in self.rules:
            options[option] = options[option] or {}
            options[option].setdefault(column, {})["*" if value is None else value] = limit
        return options

    def rerank(self, method="mmr", alpha=0.5, **options):
        breaches = []
        listed = unalike.rerank(
            np.linspace(1, 0, len(self.vectors)),
            self.vectors,
            options.pop("k", self.k),
            alpha,
            method,
            groups=self.groups,
            pinned=self.pinned,
            shown=self.shown,
            on_broken=breaches.append,
            **self.limits(),
            **options,
        )
        return tuple(listed.tolist()), next(iter(breaches), None)

    def lists(self, length=None):
        length = self.k if length is None else length
        free = [i for i in range(len(self.vectors)) if i not in (*self.pinned, *self.shown)]
        pins = sorted(self.pinned, key=self.pinned.get)
        for chosen in permutations(free, length - len(pins)):
            listed = list(chosen)
            for pin in pins:
                listed.insert(self.pinned[pin] - 1, pin)
            yield tuple(listed)

    def costs(self, listed):
        return tuple(self.cost(listed, *rule) for rule in self.rules)

    def cost(self, listed, option, column, value, limit):
        own = {rule[2] for rule in self.rules if rule[:2] == (option, column)}
        labels = [
            {each for each in self.groups[column][item] if each == value}
            if value
            else set(self.groups[column][item]) - own
            for item in listed
        ]
        counts = Counter(each for held in labels for each in held)
        if option == "max_per":
            return sum(sum(range(count - limit + 1)) for count in counts.values())
        if option == "min_per":
            return max(0, limit - counts[value])
        pairs = combinations(range(len(listed)), 2)
        return sum(len(labels[a] & labels[b]) * max(0, limit - (b - a)) for a, b in pairs)

    def valid_lists(self, length=None):
        return [listed for listed in self.lists(length) if not any(self.costs(listed))]

    def names(self, costs):
        return tuple(
            f"{option}={ {column: limit if value is None else {value: limit}} }"
            for (option, column, value, limit), cost in zip(self.rules, costs, strict=True)
            if cost
        )


def random_case(seed):
    random = np.random.default_rng(seed)
    size, k = int(random.integers(6, 9)), int(random.integers(2, 5))
    groups = {
        "brand": [[str(each)] for each in random.choice(list("abcd"), size)],
        "kind": [[str(each)] for each in random.choice(list("xyz"), size, p=[0.6, 0.3, 0.1])],
        "tags": [
            random.choice(list("pqrstu"), random.integers(4), replace=False).tolist()
            for _ in range(size)
        ],
    }
    possible = [
        ("max_per", "brand", None, int(random.integers(1, 3))),
        ("max_per", "kind", "x", int(random.integers(4))),
        ("max_per", "kind", None, int(random.integers(1, 3))),
        ("max_per", "tags", None, int(random.integers(1, 3))),
        ("min_per", "kind", "y", int(random.integers(1, 3))),
        ("min_per", "tags", "p", 1),
        ("min_per", "tags", "q", 1),
        ("apart", "brand", None, int(random.integers(2, 4))),
        ("apart", "kind", "x", 2),
        ("apart", "tags", None, 2),
    ]
    chosen = sorted(random.choice(len(possible), random.integers(1, 5), replace=False))
    items = random.permutation(size).tolist()
    ranks = (random.permutation(k) + 1).tolist()[: random.choice([0, 0, 1, 2])]
    return Case(
        k,
        groups,
        [possible[number] for number in chosen],
        pinned=dict(zip(items, ranks, strict=False)),
        shown=items[-1:] if seed % 3 == 0 else [],
        vectors=random.random((size, 4)) * (random.random((size, 4)) < 0.6) + [0.1, 0, 0, 0],
    )


@pytest.fixture(scope="module")
def cases():
    return [(case, case.valid_lists()) for case in map(random_case, range(400))]


@pytest.mark.parametrize(
    "method",
    [
        name if name in ("swap", "ecdf", "mmr") else pytest.param(name, marks=pytest.mark.slow)
        for name in METHODS
    ],
)
def test_a_valid_list_is_returned_whenever_there_is_one(cases, method):
    assert 100 < sum(bool(valid) for _, valid in cases) < 350
    for number, (case, valid) in enumerate(cases):
        options = {"placement": PLACEMENTS[number % len(PLACEMENTS)]}
        if number % 5 == 0:
            options["diverse_items"] = 1 + number % 2
        listed, breach = case.rerank(method, **options)
        assert listed in (valid or case.lists())
        assert (breach.rules if breach else ()) == case.names(case.costs(listed))
        assert breach is None or breach.proven


def test_each_pick_is_the_best_that_can_be_completed(cases):
    """By the definition of mmr, whose lazy heap must take back candidates that open again."""
    for case, valid in cases:
        unit = case.vectors / np.linalg.norm(case.vectors, axis=1, keepdims=True)
        scores = np.linspace(1, 0, len(unit))
        settled = [*case.shown, *case.pinned]
        for slot in range(case.k if valid else 0):
            totals = scores - (unit @ unit[settled].T).max(axis=1, initial=0)
            pick = max({listed[slot] for listed in valid}, key=totals.__getitem__)
            valid = [listed for listed in valid if listed[slot] == pick]
            settled.append(pick)
        assert not valid or [case.rerank()[0]] == valid


def test_only_the_rules_that_must_give_way_do_and_by_the_least(cases):
    for case, valid in cases:
        if not valid:
            possible = {case.costs(listed) for listed in case.lists()}
            best = min(possible, key=lambda costs: ([cost > 0 for cost in costs], costs))
            assert case.costs(case.rerank()[0]) == best


def test_strict_gives_the_longest_valid_list(cases):
    n_shortened = 0
    for case, _ in cases:
        listed, breach = case.rerank(strict=True)
        costs = case.costs(listed)
        by_option = list(zip((rule[0] for rule in case.rules), costs, strict=True))
        assert not any(cost for option, cost in by_option if option == "max_per")
        assert (breach.rules if breach else ()) == case.names(costs)
        assert bool(breach and breach.shortened) == (len(listed) < case.k)
        assert bool(breach and breach.pin_left_out) == (not set(case.pinned) <= set(listed))
        if len(case.pinned) < 2:
            assert not any(cost for option, cost in by_option if option == "apart")
            lengths = range(case.k, len(case.pinned) - 1, -1)
            if longest := next(filter(None, map(case.valid_lists, lengths)), None):
                assert listed in longest
                n_shortened += len(listed) < case.k
    assert n_shortened > 20


def test_the_quota_of_diverse_items_holds_if_the_rules_let_it(cases):
    for case, valid in cases:
        if valid and not case.shown and not case.pinned:
            most = max(sum(item >= case.k for item in listed) for listed in valid)
            listed, _ = case.rerank(diverse_items=2)
            assert sum(item >= case.k for item in listed) >= min(2, most)


@pytest.mark.parametrize("placement", ["top", "dispersed"])
def test_placement_gives_way_as_little_as_apart_needs(cases, placement):
    n_moved = 0
    for case, valid in cases:
        if not valid or case.shown or case.pinned:
            continue
        unplaced, _ = case.rerank(alpha=0.9)
        placed, _ = case.rerank(alpha=0.9, placement=placement)
        wanted = unalike.place(unplaced, [item >= case.k for item in unplaced], placement)
        misplaced = {
            listed: sum((a >= case.k) != (b >= case.k) for a, b in zip(listed, wanted, strict=True))
            for listed in valid
            if set(listed) == set(unplaced)
        }
        assert misplaced[placed] == min(misplaced.values())
        assert list(placed) == wanted or tuple(wanted) not in valid
        n_moved += list(placed) != wanted
    assert n_moved > 0


def test_the_most_relevant_valid_list(cases):
    for number, (case, valid) in enumerate(cases):
        size = len(case.vectors)
        worth = -np.sort(np.random.default_rng(number).normal(size=size))
        pins = make_pins(case.pinned, lambda ids: np.array(ids, np.int32), case.k)
        settled = settle_one(np.array(case.shown, np.int32), pins)
        shape = ListShape(case.k, False, 0)
        draft = open_draft(0, np.arange(size, dtype=np.int32), worth, settled, shape)
        table = rules_for_groups(case.groups, tuple(case.limits().values()), False, size).table
        with np.errstate(over="ignore"):  # Called from Python, a helper runs uncompiled.
            filled = fill_most_relevant(open_ledger(table, draft), draft, worth)
        totals = {
            listed: sum(worth[item] / math.log2(slot + 2) for slot, item in enumerate(listed))
            for listed in valid
        }
        if valid:
            assert filled
            assert totals[tuple(draft.slots.tolist())] == pytest.approx(max(totals.values()))


def test_an_excess_is_as_small_and_as_even_as_can_be():
    def counts(brands, k):
        size = len(brands)
        listed = unalike.rerank(
            -np.arange(size), np.eye(size), k, 0, "mmr", groups=brands, max_per=1
        )
        return sorted(Counter(brands[item] for item in listed).values())

    assert counts(sorted("abcdefghi" * 20), 10) == [1] * 8 + [2]
    assert counts(sorted("abc" * 100), 100) == [33, 33, 34]


def test_a_search_that_reaches_its_bound_says_so():
    """Fifteen sets of five labels hold 30 disjoint pairs, though counting promises 37."""
    pairs = [
        [f"{part}{a}", f"{part}{b}"] for part in range(15) for a, b in combinations(range(5), 2)
    ]
    breaches = []
    options = {"groups": pairs, "max_per": 1, "on_broken": breaches.append}
    listed = unalike.rerank(-np.arange(150), np.eye(150), 31, 0, "mmr", **options)
    assert len(set(listed)) == 31
    assert [breach.proven for breach in breaches] == [False]
    assert "reached its bound" in str(breaches[0])


def most_items_with_no_genre_twice(genres):
    names = sorted({name for own in genres for name in own})
    matrix = [[name in own for own in genres] for name in names]
    ones = np.ones(len(genres))
    best = milp(
        -ones, integrality=ones, bounds=Bounds(0, 1), constraints=LinearConstraint(matrix, ub=1)
    )
    return round(-best.fun)


@pytest.mark.parametrize("n_candidates", [100, 500])
def test_one_of_each_genre_on_movielens_wherever_an_integer_program_can(movies, n_candidates):
    users = movies.user_ids.values[:60]
    pools = unalike.recommend(movies, users=users, k=n_candidates, method="ecdf", alpha=0)
    options = {"k": 10, "method": "ecdf", "max_per": {"genres": 1}}
    full = unalike.Diversifier(movies, **options)
    strict = unalike.Diversifier(movies, **options, strict=True)

    def genres_of(ids):
        return movies.items["genres"][movies.item_ids.find(ids)].to_list()

    for pool in pools.partition_by("user_id"):
        most = most_items_with_no_genre_twice(genres_of(pool["item_id"].to_list()))
        breaches = []
        listed = full(pool["item_id"], pool["score"], on_broken=breaches.append)
        counts = Counter(name for own in genres_of(listed) for name in own)
        assert (len(listed), max(counts.values()) == 1) == (10, most >= 10)
        assert [breach.proven for breach in breaches] == ([] if most >= 10 else [True])
        assert len(strict(pool["item_id"], pool["score"])) == min(10, most)


def test_a_python_function_as_the_metric_keeps_the_rules():
    catalog = genre_catalog(["ab", "a", "b", "b"])
    options = {"k": 2, "method": "ecdf", "alpha": 0, "max_per": {"genres": 1}}
    assert unalike.Diversifier(catalog, metric=len, **options)(range(4), [4, 3, 2, 1]) == [1, 2]

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import rankdata

from tests import literal
from tests.studies import from_template, visits
from unalike.study.steps.rounds import Weights
from unalike.study.visit.assignment import balanced_orders
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.lists import ListMaker, Profile


@pytest.fixture(scope="module")
def perception(sample, tmp_path_factory):
    return visits(from_template(tmp_path_factory.mktemp("s"), "perception", sample), 12)


def liked_by(visit):
    return {answer.item for answer in visit.answers("liked")}


def test_elicitation_shows_24_new_items_a_page_from_three_samplers(perception):
    for visit in perception:
        first, second, *_ = visit.pages_of("elicitation")[0].lists
        assert Counter(first.sources) == {"popularity": 8, "novelty": 8, "diversity": 8}
        assert first.sources != sorted(first.sources, key=first.sources.index)
        assert len({*first.items, *second.items}) == 48


def test_the_novelty_sampler_draws_less_popular_items(books):
    sampler = ListMaker(books).sampler
    random = np.random.default_rng(0)
    counts = {"popularity": [], "novelty": []}
    for _ in range(100):
        for item, way in sampler.draw(list(counts), 8, np.zeros(0, int), random).items():
            counts[way].append(books.popularity[item])
    everything = books.popularity[books.popularity >= 10].mean()
    assert np.mean(counts["novelty"]) < everything < np.mean(counts["popularity"]) / 2


def test_the_choice_is_among_three_metrics_in_random_order(perception):
    orders = set()
    for visit in perception:
        lists = visit.pages_of("choice")[0].lists
        orders.add(tuple(shown.options["metric"] for shown in lists))
        assert len({shown.seed for shown in lists}) == 3
        for shown in lists:
            assert (len(shown.items), shown.options["alpha"]) == (8, 0.1)
            assert not liked_by(visit) & set(shown.items)
    assert len(orders) > 3
    assert {frozenset(order) for order in orders} == {frozenset({"ratings", "text", "binomial"})}


def test_magnitude_has_six_alphas_of_one_metric(perception):
    for visit in perception:
        lists = [shown for page in visit.pages_of("magnitude") for shown in page.lists]
        metric = visit.conditions["magnitude.condition"]
        assert len({shown.options["alpha"] for shown in lists}) == 6
        assert {shown.options["metric"] for shown in lists} == {metric}
        chose_it = visit.answers("chosen")[0].text == metric
        assert visit.conditions["magnitude.got_choice"] == ("yes" if chose_it else "no")
    assert set(Counter(v.conditions["magnitude.condition"] for v in perception).values()) == {4}


def test_no_item_returns_within_a_block_and_sliders_steer_the_next_round(perception):
    for visit in perception:
        pages = [page for page in visit.pages_of("rounds") if page.lists]
        for start in (0, 6, 12):
            block = pages[start : start + 6]
            items = {item for page in block for item in page.lists[0].items}
            assert len(items - liked_by(visit)) == 60
            for earlier, later in pairwise(block * (block[0].content["condition"] == "sliders")):
                weights = [answer.value for answer in earlier.answers[-3:]]
                assert later.lists[0].options["alpha"] == pytest.approx(weights[1] / sum(weights))


def test_the_template_has_four_attention_checks_in_three_steps(perception):
    pages = perception[0].pages
    checks = [page.step for page in pages for answer in page.answers if answer.passed]
    assert checks == ["before", "rounds", "rounds", "after"]


def test_a_multi_objective_list_follows_its_definition(sample):
    maker = ListMaker(sample)
    profile = Profile(maker, ["1", "2", "3"])
    weights = Weights(relevance=0.5, diversity=0.3, novelty=0.2)
    options = ListSpec(k=6, metric="genres", pool_top=60, pool_random=0)
    shown = maker.make(ListSpec.merged([options, weights.spec()]), profile, 0)

    pool = maker.drawer(options.pool()).draw(profile.scores, profile.liked, 0, "")
    genres = sample.items["genres"].to_list()
    metric = literal.Ild({i: [name in genres[i] for name in sample.info.genres] for i in pool})
    relevance = literal.ecdf({item: profile.scores[item] for item in pool})
    novelty = literal.ecdf({item: -sample.popularity[item] for item in pool})
    picked = []
    while len(picked) < 6:
        gains = literal.ecdf({i: metric.gain(picked, i) for i in pool if i not in picked}, 1e-6)
        picked.append(
            max(gains, key=lambda i: 0.5 * relevance[i] + 0.3 * gains[i] + 0.2 * novelty[i])
        )
    assert shown.items == maker.ids(picked)
    assert shown.relevance == pytest.approx(rankdata(profile.scores)[picked].mean() / len(sample))


@pytest.mark.parametrize("size", range(2, 7))
def test_orders_balance_places_and_neighbours(size):
    orders = balanced_orders("abcdef"[:size])
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (size**2, 1)
    assert (len(neighbours), len(set(neighbours.values()))) == (size * (size - 1), 1)


def test_placements_rotate_over_genres_and_places(tmp_path, sample):
    ranks = {"bottom": [9, 10, 11, 12], "middle": [5, 6, 7, 8], "dispersed": [3, 6, 9, 12]}
    by_genre = Counter()
    by_place = Counter()
    for visit in visits(from_template(tmp_path, "placement", sample), 16):
        assert [len(page.lists[0].items) for page in visit.pages_of("placement")] == [20, 12] * 4
        for place, shown in enumerate(visit.pages_of("rating")[0].lists):
            genres = sample.items["genres"][sample.item_ids.find(shown.items)].to_list()
            foreign = [rank for rank, names in enumerate(genres, 1) if shown.label not in names]
            assert foreign == ranks.get(shown.condition, [])
            assert f"{shown.label}={shown.condition}" in visit.conditions["placement.placements"]
            by_genre[shown.label, shown.condition] += 1
            by_place[place, shown.condition] += 1
    assert list(by_genre.values()) == list(by_place.values()) == [4] * 16


def test_one_setting_gives_the_papers_fixed_design(tmp_path, sample):
    study = from_template(tmp_path, "placement", sample, ("rotate = true", "rotate = false"))
    for visit in visits(study, 3):
        assert [(shown.label, shown.condition) for shown in visit.pages[-1].lists] == [
            ("Action", "bottom"),
            ("Romance", "middle"),
            ("Comedy", "dispersed"),
            ("Animation", "without"),
        ]

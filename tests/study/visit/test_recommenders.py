"""The built-in recommenders and fixed lists, with and without ratings."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import rankdata

import unalike
from tests.builders import refused
from tests.studies import ELICITATION, from_template, of_steps, results_of, visits
from unalike.report.study import study_report
from unalike.study.check import check_study
from unalike.study.results.analyses import analyze_studies
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.lists import ListMaker, Profile

LIKED = ["1", "2", "3"]
TWELVE = [str(item) for item in (40, 2, 77, 13, 90, 55, 8, 120, 64, 31, 200, 19)]


@pytest.fixture(scope="module")
def unrated(sample, tmp_path_factory):
    items = sample.items.select("item_id", "title", "genres")
    return unalike.prepare(items=items, out=tmp_path_factory.mktemp("unrated") / "c")


def made(catalog, seed=0, **options):
    maker = ListMaker(catalog)
    return maker.make(ListSpec(**options), Profile(maker, LIKED), seed)


def choice(conditions):
    return f'[[steps]]\ntype = "choice"\ntitle = "?"\nconditions = {{ {conditions} }}\n'


def test_popular_is_the_most_rated_whatever_the_pool(sample):
    counts = np.diff(sample.ratings.tocsc().indptr)
    ids = sample.items["item_id"].cast(str).gather(np.argsort(-counts, kind="stable"))
    expected = [item for item in ids if item not in LIKED][:10]
    assert made(sample, recommender="popular", k=10).items == expected
    assert made(sample, recommender="popular", k=10, pool_top=1, pool_random=20).items == expected


def test_ease_is_the_models_top(sample):
    everything = unalike.Pool(len(sample), 0, 0)
    expected = unalike.recommend(sample, [1, 2, 3], pool=everything, alpha=0)["item_id"]
    assert made(sample, recommender="ease").items == expected.cast(str).to_list()


def test_similar_is_the_mean_cosine_to_the_liked(unrated):
    genres = dict(unrated.items.select(pl.col("item_id").cast(str), "genres").iter_rows())

    def cosine(a, b):
        return len({*genres[a]} & {*genres[b]}) / (len(genres[a]) * len(genres[b])) ** 0.5

    means = {item: np.mean([cosine(item, each) for each in LIKED]) for item in genres}
    shown = made(unrated, recommender="similar")
    best = sorted((means[item] for item in means if item not in LIKED), reverse=True)[:8]
    assert [means[item] for item in shown.items] == pytest.approx(best, abs=0.01)
    assert shown.scores == pytest.approx(best, abs=0.01)
    assert (shown.options["recommender"], shown.item_novelty) == ("similar:genres", None)


def test_random_follows_the_lists_seed_and_has_no_relevance(sample):
    first, again, other = (made(sample, seed, recommender="random") for seed in (1, 1, 2))
    assert first.items == again.items != other.items
    assert first.relevance is None
    novelty = rankdata(-sample.popularity) / len(sample)
    assert first.item_novelty == pytest.approx(novelty[sample.item_ids.find(first.items)].mean())


def test_a_fixed_list_is_as_given_even_with_a_liked_item(sample):
    assert made(sample, items=list(map(int, TWELVE))).items == TWELVE
    assert made(sample, items=TWELVE, k=5).items == TWELVE[:5]


def test_a_fixed_list_is_diversified_from_its_rest_or_else_the_catalog(sample):
    shown = made(sample, items=TWELVE, k=6, diverse_items=2, placement="top")
    assert shown.items[2:] == TWELVE[:4]
    assert set(shown.items[:2]) < set(TWELVE[6:])
    shown = made(sample, items=TWELVE, diverse_items=4, placement="bottom")
    assert shown.items[:8] == TWELVE[:8]
    assert set(shown.items[8:]).isdisjoint([*TWELVE, *LIKED])


@pytest.mark.parametrize("recommender", ["ease", "popular", "random", "similar:text"])
def test_any_recommender_can_be_diversified(sample, recommender):
    plain = made(sample, recommender=recommender)
    varied = made(sample, recommender=recommender, metric="genres", max_loss=0.2)
    assert varied.metrics["genres"] > plain.metrics["genres"]


def test_a_plain_list_keeps_rules(sample):
    shown = made(sample, recommender="popular", k=4, pinned=["77"])
    assert shown.items == ["77", *made(sample, recommender="popular", k=3).items]


def test_relevance_is_empty_where_recommenders_differ(tmp_path, sample):
    mixed = choice('a.recommender = "ease", b.recommender = "popular"')
    alike = choice("a.alpha = 0, b.alpha = 0.9") + 'id = "alike"'
    results = results_of(of_steps(tmp_path, sample, ELICITATION, mixed, alike), 12)
    lists = results.lists.filter(step="choice")
    assert set(lists.select("condition", "recommender").rows()) == {("a", "ease"), ("b", "popular")}
    assert (lists["relevance"].count(), lists["item_novelty"].null_count()) == (0, 0)
    assert not results.lists.filter(step="alike")["relevance"].has_nulls()
    report = study_report(analyze_studies({"s": results}, resamples=100))
    assert "Relevance is not compared" in report.sections[1].blocks[-1]


def test_a_factor_can_choose_the_list_with_no_elicitation(tmp_path, sample):
    factor = f'[between.source]\nfixed.items = {TWELVE}\ntop.recommender = "popular"\n'
    step = choice("short.k = 3, long.k = 5") + 'between = ["source"]'
    study = of_steps(tmp_path, sample, step, head=factor)
    for visit in visits(study, 2):
        lists = visit.pages_of("choice")[0].lists
        is_fixed = visit.conditions["source"] == "fixed"
        assert [shown.items[:3] == TWELVE[:3] for shown in lists] == [is_fixed] * 2
    with refused("Put an elicitation step before"):
        _ = of_steps(tmp_path, sample, step, head=factor.replace("popular", "similar")).design


@pytest.mark.parametrize("template", ["perception", "comparison"])
def test_items_with_no_ratings_are_enough(tmp_path, unrated, template):
    study = from_template(tmp_path, template, unrated)
    assert check_study(study) == ([], [])
    sources = visits(study, 1)[0].pages_of("elicitation")[0].lists[0].sources
    assert sorted(sources) == ["diversity"] * 12 + ["random"] * 12


@pytest.mark.parametrize(
    ("condition", "finding"),
    [
        ('recommender = "ease"', "'ease' needs a catalog with ratings"),
        ('recommender = "popular"', "'popular' counts ratings"),
        ('recommender = "similar:binomial"', "needs distances"),
        ('items = ["1", "x"]', "the catalog lacks 1 id: 'x'"),
        ("items = [1, 2], k = 3", "`items` has 2"),
        ("novelty = 0.5", "Novelty needs ratings"),
        ('recommender = "random", placement = "top"', "is a plain list"),
        ("k = 8", "names no recommender, so it is diversified"),
    ],
)
def test_what_the_check_finds(tmp_path, unrated, condition, finding):
    step = choice(f'a.recommender = "similar", b = {{ {condition} }}')
    errors, warnings = check_study(of_steps(tmp_path, unrated, ELICITATION, step))
    assert finding in "\n".join([*errors, *warnings])


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ('recommender = "populer"', "Did you mean 'popular'"),
        ("recommender = 3", "Unknown recommender 3"),
        ('recommender = "mine.py"', "Name the function too"),
        ('recommender = "gone.py:score"', "gone.py"),
        ('recommender = "random", items = [1]', "not both"),
        ('items = [1, "1"]', "used twice"),
    ],
)
def test_bad_options(tmp_path, sample, condition, message):
    with refused(message):
        _ = of_steps(
            tmp_path, sample, ELICITATION, choice(f"a = {{}}, b = {{ {condition} }}")
        ).design

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

import unalike
from tests import literal
from tests.builders import genre_catalog, refused
from tests.studies import CHOICE, ELICITATION, MAGNITUDE, of_steps, results_of, visits
from unalike.analysis.bootstrap import Bootstrap
from unalike.analysis.judgments import Judgments
from unalike.analysis.learning import learn_from
from unalike.analysis.noticing import analyze_noticing
from unalike.analysis.pairs import Resampler
from unalike.report.learning import learning_report
from unalike.report.output import as_html
from unalike.study.bots.observer import Observer, perceived
from unalike.study.folder import Study
from unalike.study.results.learning import learn_from_studies

MODEL = unalike.PerceptionModel(
    {"genres": 2, "binomial": 1, "ratings": -0.5}, {"genres": 0.2, "binomial": 0.3, "ratings": 0.1}
)


@pytest.fixture(scope="module")
def study(sample, tmp_path_factory):
    template = (
        CHOICE.replace('"genres"', '"binomial"') + "lists.alpha = 0.1",
        MAGNITUDE.replace('"genres"', '"binomial"'),
    )
    return of_steps(tmp_path_factory.mktemp("s"), sample, ELICITATION, *template)


@pytest.fixture(scope="module")
def shown(study):
    return results_of(study, 200, genres=1)


def answered(study, results, weights, seed, noise=0.5):
    """The same lists, placed on the strip by another observer."""
    observer = Observer(study.maker, weights)
    lists = results.lists.filter(step="magnitude")
    looks = perceived(
        observer.signal(lists.select(list(weights)).to_numpy()), noise, np.random.default_rng(seed)
    )
    answers = results.answers.filter(question="position").with_columns(value=looks)
    return {"s": replace(results, answers=answers, lists=lists)}


def test_the_choices_and_the_strips_of_a_study_are_learnt_from(shown):
    learnt = learn_from_studies({"s": shown})
    assert max(learnt.weights, key=learnt.weights.get) == learnt.recommended == "genres"
    assert (learnt.pairs, learnt.simulated, learnt.pool_size) == (200 * 8, True, 500)


@pytest.mark.parametrize("metric", ["genres", "ratings", "text"])
@pytest.mark.slow
def test_an_observers_one_metric_gets_the_largest_weight(study, shown, metric):
    learnt = learn_from_studies(answered(study, shown, {metric: 1}, seed=0))
    assert max(learnt.weights, key=learnt.weights.get) == learnt.recommended == metric
    assert f"use --metric {metric}" in as_html(learning_report(learnt))


@pytest.mark.slow
def test_a_mixture_is_recovered_and_beats_each_metric_at_equal_relevance(study, shown, sample):
    planted = {"genres": 0.5, "text": 0.3, "ratings": 0.2}
    fits = [
        learn_from_studies(answered(study, shown, planted, seed), resamples=200)
        for seed in range(20)
    ]
    # Only the free fit is unbiased: a weight that is held at 0 or above errs upward.
    free = np.array([[fit.intervals[name].value for name in fit.weights] for fit in fits])
    shares = dict(zip(fits[0].weights, free.sum(axis=0) / free.sum(), strict=True))
    # The observer's deviations are those of its own reference lists, not of these.
    gaps = np.diff(Observer(study.maker, planted).reference.values, axis=1)
    true = [planted[n] * fits[0].deviations[n] for n in planted] / np.sqrt(
        (gaps**2).mean(axis=(0, 1))
    )
    expected = dict.fromkeys(shares, 0) | dict(zip(planted, true / true.sum(), strict=True))
    # The weights of `ratings` and `latent` are noisy, since the two are strongly correlated.
    errors = free.std(axis=0, ddof=1) * np.sqrt(len(fits)) / free.sum()
    for (name, share), error in zip(shares.items(), errors, strict=True):
        assert share == pytest.approx(expected[name], abs=max(0.04, 2 * error)), name
    assert np.mean([fit.recommended == "model" for fit in fits]) > 0.7

    observer, pool = (
        Observer(study.maker, planted),
        unalike.recommend(sample, users=range(1, 201), k=300, alpha=0),
    )

    def frontier(metric):
        lists = [
            unalike.diversify(pool, sample, metric=metric, alpha=a)
            for a in (1, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0)
        ]
        seen = [
            observer.signal(
                unalike.measure(frame, sample, list(planted)).drop("user_id").to_numpy()
            ).mean()
            for frame in lists
        ]
        return np.interp(
            np.array([0.5, 0.7]) * lists[-1]["score"].mean(),
            [frame["score"].mean() for frame in lists],
            seen,
        )

    singles = [frontier(metric) for metric in unalike.supported_metrics(sample)]
    assert (frontier(fits[0].model()) > np.max(singles, axis=0)).all()


@pytest.mark.slow
def test_random_answers_get_no_recommendation(study, shown):
    fits = [
        learn_from_studies(answered(study, shown, {"genres": 0}, seed), resamples=200)
        for seed in range(40)
    ]
    assert np.mean([fit.accuracy for fit in fits]) == pytest.approx(0.5, abs=0.01)
    assert sum(fit.recommended is not None for fit in fits) <= 3


def test_the_intervals_cover_the_true_weight():
    random, person, covered = np.random.default_rng(0), np.repeat(np.arange(80), 3), []
    for _ in range(100):
        values = random.normal(size=len(person))
        # Gumbel noise makes each pair's chance exactly logistic.
        judgments = Judgments(
            person, 0 * person, 0.7 * values + random.gumbel(size=len(person)), {"x": values}
        )
        learnt = learn_from([judgments], None, Bootstrap(80, 200))
        covered.append(
            learnt.intervals["x"].low < 0.7 * learnt.deviations["x"] < learnt.intervals["x"].high
        )
    assert 0.88 <= np.mean(covered) < 1


@pytest.mark.usefixtures("compiled_or_not")
def test_a_models_lists_and_values_follow_its_definition(sample):
    genres = dict(enumerate(sample.items["genres"].to_list()))
    parts = {
        "genres": literal.Ild(
            {n: [g in names for g in sample.info.genres] for n, names in genres.items()}
        ),
        "binomial": literal.Binomial(genres, literal.genre_shares(genres, sample.ratings.indices)),
        "ratings": literal.Ild(sample.ratings.T.toarray()),
    }

    class Literal(literal.Ild):
        def value(self, items):
            terms = (
                MODEL.weights[n] * part.value(items) / MODEL.deviations[n]
                for n, part in parts.items()
            )
            return sum(terms) if items else 0

    rows = [(item, -item) for item in range(40)]
    expected = [
        item for item, _ in literal.greedy_div(rows, Literal(dict.fromkeys(range(40), 1)), 6, 0.6)
    ]
    ids = sample.item_ids.values
    listed = unalike.Diversifier(sample, k=6, alpha=0.6, metric=MODEL)(ids[:40], -np.arange(40))
    assert listed == ids[expected].tolist()
    value = unalike.measure(pl.DataFrame({"user": 1, "item": listed}), sample, MODEL)["perceived"][
        0
    ]
    assert value == pytest.approx(Literal({}).value(expected), abs=1e-5)


def test_a_candidate_with_no_data_for_one_metric_gets_its_median_gain():
    catalog = genre_catalog(["a", "a", "", "b", "ab"], vectors=np.ones((5, 1)))
    model = unalike.PerceptionModel({"genres": 1, "text": 1}, {"genres": 1, "text": 1})
    diversifier = unalike.Diversifier(catalog, k=2, alpha=1, metric=model)
    assert (diversifier([0, 1, 2, 3], [4, 3, 2, 1]), diversifier([0, 2, 4], [3, 2, 1])) == (
        [0, 3],
        [0, 2],
    )


@pytest.mark.slow
def test_a_models_file_works_wherever_a_metric_does(sample, tmp_path):
    MODEL.save(file := tmp_path / "seen.json")
    lists = unalike.recommend(sample, ["Aliens"], metric=str(file))
    assert lists.equals(unalike.recommend(sample, ["Aliens"], metric=MODEL))
    assert list(
        unalike.sweep(sample, methods=["ecdf"], metrics=[file], alphas=[0.1], users=50).best
    ) == ["seen"]
    follow_up = of_steps(tmp_path, sample, ELICITATION, CHOICE.replace('"genres"', '"seen.json"'))
    lists = {shown.condition: shown for shown in visits(follow_up, 1)[0].pages[-1].lists}
    assert (lists["a"].options["metric"], "seen" in lists["b"].metrics) == ("seen", True)
    frozen = json.loads(follow_up.design.model_dump_json())
    assert follow_up.parse_design(frozen, "") == follow_up.design
    replace(MODEL, weights=MODEL.weights | {"genres": 1}).save(file)
    assert Study(tmp_path).design_id != follow_up.design_id


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "format 2.*Upgrade"),
        ("0.2", "0", "is damaged"),
        ("unalike", "", "no perception model"),
        ("ratings", "x", "needs the metrics x"),
    ],
)
def test_a_faulty_model_is_refused(sample, tmp_path, old, new, message):
    MODEL.save(file := tmp_path / "m.json")
    file.write_text(file.read_text().replace(old, new))
    with refused(message):
        unalike.Diversifier(sample, metric=file)


def test_learning_from_a_table(command, shown, tmp_path):
    table = (
        shown.answers.filter(question="position")
        .select("list_id", diversity="value")
        .join(shown.lists, on="list_id")
    )
    table.write_csv(tmp_path / "a.csv")
    options = [
        "--participant",
        "participant",
        "--page",
        "page",
        "--covariate",
        "relevance",
        "--out",
        "m.json",
        "--json",
    ]
    result = command("study", "learn", "a.csv", *options)
    assert result.returncode == 0, result.stderr
    numbers = json.loads(result.stdout)
    assert numbers["weights"] == unalike.PerceptionModel.load(tmp_path / "m.json").weights
    assert (len(numbers["weights"]), numbers["pairs"], numbers["accuracy"] > 0.7) == (6, 1200, True)


@pytest.mark.parametrize(("top", "expected"), [(0.9, (logit(0.7) / logit(0.9)) ** 2), (0.62, None)])
def test_the_noticed_alpha_is_recovered_or_said_to_be_out_of_reach(top, expected):
    random, person = np.random.default_rng(0), np.repeat(np.arange(2000), 4)
    alpha = random.permuted(np.tile([0, 0.1, 0.25, 0.5, 1], (2000, 1)), axis=1)[:, :4].ravel()
    looks = np.sqrt(alpha) * logit(top)  # None of the fitted shapes.
    judgments = Judgments(
        person, np.tile([0, 0, 1, 1], 2000), looks + random.gumbel(size=len(alpha))
    )
    result = analyze_noticing(
        judgments,
        alpha >= 0,
        alpha,
        1 - alpha / 10,
        0.7,
        Resampler(person, None, Bootstrap(2000, 300)),
        is_followed=True,
    )
    chances = [chance.value for _, chance in result.curve]
    assert (
        chances
        == sorted(chances)
        == pytest.approx(expit(np.sqrt([0, 0.1, 0.25, 0.5, 1]) * logit(top)), abs=0.04)
    )
    assert result.alpha.value == pytest.approx(expected, abs=0.04)
    if expected:
        assert result.alpha.low < expected < result.alpha.high
        assert result.relevance_cost == pytest.approx(result.alpha.value / 10)

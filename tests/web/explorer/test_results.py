"""What the explorer computes for a form, with no server."""

import math
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import unalike
from unalike.catalog import as_catalog
from unalike.errors import UnalikeError
from unalike.study.visit.records import Form
from unalike.tables import Columns, partitions
from unalike.web.explorer import colours
from unalike.web.explorer.explorer import Explorer
from unalike.web.explorer.launch import Launch
from unalike.web.explorer.stored_candidates import store_candidates


@pytest.fixture
def explore(tmp_path):
    def explore(catalog=None, candidates=None, models=(), suffix="parquet"):
        file = None
        if candidates is not None:
            file = tmp_path / f"candidates.{suffix}"
            getattr(pl.DataFrame(candidates), f"write_{suffix}")(file)
            store_candidates(file, as_catalog(catalog), Columns(), tmp_path)
        return Explorer(Launch(["unalike"], catalog, file, list(models), {}, "auto"), tmp_path)

    return explore


def results(explorer, **fields):
    return explorer.results(Form(fields))


def ids(shown):
    return [entry.item.id for entry in shown["display"].diverse.entries]


def labels(shown):
    return [[chip.label for chip in entry.chips] for entry in shown["display"].diverse.entries]


def one_user(**columns):
    size = len(next(iter(columns.values())))
    return {"user_id": 1, "item_id": range(size), "score": range(size, 0, -1)} | columns


def test_relevance_kept_follows_the_definition(explore):
    shown = results(explore(None, one_user(seller=list("aab"))), k=2, max_loss=1)
    # docs/methods.md: the gaps of 1 give u = (1 + 2) / 2, and the scores lie at z = 1/u, 0, −1/u.
    first, second, third = 1 + 0.45 / 1.5, 1, math.exp(-0.7 / 1.5)
    expected = (first + third / math.log2(3)) / (first + second / math.log2(3))
    assert ids(shown) == ["0", "2"]
    assert shown["percent_kept"] == pytest.approx(100 * expected)
    assert shown["measures"] == [("seller", 0, 1)]


def test_the_loss_stays_within_max_loss_or_the_page_says_why(explore, sample):
    explorer = explore(sample.path)
    for max_loss in (0, 0.02, 0.1, 0.3):
        shown = results(explorer, max_loss=max_loss)
        assert (shown["percent_kept"] >= 100 * (1 - max_loss), shown["notices"]) == (True, [])
    [notice] = results(explorer, placement="top")["notices"]
    assert notice.endswith("the placement.")


@pytest.mark.usefixtures("uncompiled")
def test_an_item_unknown_to_the_model_and_a_model_from_bots_get_notices(explore, tmp_path):
    ratings = pl.DataFrame({"user_id": [1, 1, 2, 2, 2], "item_id": [1, 2, 1, 2, 3]})
    items = pl.DataFrame({"item_id": [1, 2, 3, 4], "title": list("ABCD"), "genres": list("xyzx")})
    unalike.prepare(ratings=ratings, items=items, out=tmp_path / "catalog")
    model = str(tmp_path / "bots.json")
    unalike.PerceptionModel({"genres": 1}, {"genres": 1}, simulated=True).save(model)
    explorer = explore(tmp_path / "catalog", models=[model])
    for metric in ("binomial", model):
        simulated, unknown = results(explorer, liked=["1", "4"], k=2, metric=metric)["notices"]
        assert "simulated answers" in simulated
        assert "knows nothing about D" in unknown


def test_the_address_cannot_name_a_file_as_the_metric(explore, sample, tmp_path):
    unalike.PerceptionModel({"genres": 1}, {"genres": 1}).save(tmp_path / "other.json")
    with pytest.raises(UnalikeError, match="Unknown metric"):
        results(explore(sample.path), metric=str(tmp_path / "other.json"))


def test_a_file_read_in_parts_gives_each_list_as_diversify_does(explore, sample, monkeypatch):
    monkeypatch.setattr(partitions, "BATCH_ROWS", 100)
    random = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "user_id": random.choice(["u1", "u2", "007"], 400),
            "query_id": random.choice([5, 6], 400),
            "item_id": random.integers(1, 300, 400),
            "score": random.random(400),
        }
    )
    explorer = explore(sample.path, frame)
    lists = unalike.diversify(frame, sample, k=10).cast(pl.String)
    form = {}
    for (user, query), rows in lists.group_by("user_id", "query_id", maintain_order=True):
        position = explorer.source.position(Form(form))
        assert position.owner == (user, query)
        assert ids(results(explorer, **form)) == rows["item_id"].to_list()
        form = position.next._asdict()


def test_a_text_files_columns_have_the_kinds_that_the_whole_file_shows(explore):
    frame = {
        "user_id": [1, 1, 2, 2],
        "item_id": list("abcd"),
        "score": [2, 1, 2, 1],
        "name": ["Hat", "Cap", "Sock", "Boot"],
        "size": ["10", "20", "XL", "S"],
        "price": [10, 20, None, 5],
        "novelty": [1, 4, 1, 1],
        "embedding": ["[1, 0]", "[0, 1]", "[1, 1]", None],
    }
    explorer = explore(None, frame, suffix="csv")
    shown = results(explorer, metric="price")
    values = {measure.name: measure.after for measure in shown["measures"]}
    assert values == {"price": 0.5, "embedding": 1, "size": 1, "novelty": 0.75}
    entries = shown["display"].diverse.entries
    assert [(entry.item.title, entry.number) for entry in entries] == [("Hat", 10), ("Cap", 20)]
    assert labels(results(explorer, user=2, colour="similarity")) == [["like Sock"], []]


def test_a_candidates_own_labels_win_and_new_items_are_shown(explore, sample):
    known = [str(n) for n in range(1, 6)]
    own = [["Western"], None, None, ["Noir"], None, None, None, None]
    explorer = explore(sample.path, one_user(item_id=["1", "x", "y", "z", *known[1:]], genres=own))
    shown = results(explorer, k=4, max_loss=0, pinned="10=4", metric="text")
    assert ids(shown) == ["1", "x", "y", "10"]
    assert labels(shown) == [["Western"], [], [], sample.items["genres"][9].to_list()]
    assert "lacks 3 items" in shown["notices"][0]


def test_items_with_only_vectors_are_coloured_by_similarity(explore):
    vectors = np.repeat(np.eye(8), 2, axis=0) + np.random.default_rng(0).random((16, 8)) / 100
    shown = results(explore(None, one_user(embedding=vectors)), k=4, max_loss=0)
    first, second, third, fourth = labels(shown)
    assert first == second != third == fourth


def test_every_metric_on_offer_suits_its_method(explore, sample):
    explorer = explore(sample.path, one_user(item_id=[1, 2], seller=["a", "b"], price=[1, 2]))
    assert explorer.metrics["xquad"] == ["genres", "seller"]
    assert {"text", "seller", "price"} < set(explorer.metrics["mmr"])
    assert "binomial" not in explorer.metrics["mmr"]


@pytest.mark.parametrize("values", [["a", "b"], [1, 2], np.eye(2)])
def test_a_user_whose_candidates_are_all_masked_gets_empty_lists(explore, values):
    shown = results(explore(None, one_user(feature=values, score=[-math.inf] * 2)))
    assert (ids(shown), shown["percent_kept"]) == ([], None)
    assert "0 candidates" in shown["notices"][0]


def test_bad_input_is_refused_at_the_start(command, write):
    assert "Give a CATALOG" in command("explore").stderr
    write("bare.csv", "user_id,item_id,score\n1,a,2\n")
    refusal = command("explore", "--candidates", "bare.csv", "--port", 0).stderr
    assert "nothing to diversify by" in refusal


def test_each_colour_has_a_style_of_its_own():
    sheet = (Path(colours.__file__).parent / "static/explorer-colours.css").read_text()
    styles = dict(re.findall(r"\.(\w+) \{ --colour: (#\w+)", sheet))
    given = colours.colours_of(["Romance", *map(str, range(colours.N_COLOURS - 1))])
    assert given["Romance"] == "pink"
    assert len({styles[colour] for colour in given.values()}) == len(given)


def test_the_catalog_must_fit_the_file_but_not_each_user(explore, sample, uncompiled):
    users = [1] * 3 + [2] * 5
    items = [90001, 90002, 90003, 1, 2, 3, 4, 5]
    candidates = pl.DataFrame({"user_id": users, "item_id": items, "score": range(8, 0, -1)})
    assert ids(results(explore(sample.path, candidates), k=2)) == ["90001", "90002"]
    with pytest.raises(UnalikeError, match="lacks most of the items"):
        results(explore(sample.path, candidates.head(4)), k=2)

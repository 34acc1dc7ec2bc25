"""A shop's data, as its usual tools write it."""

from enum import Enum

import numpy as np
import polars as pl
import pytest

import unalike

pytestmark = pytest.mark.usefixtures("uncompiled")

IDS = list("abcd")
SCORES = [4, 3, 2, 1]
BOOLEANS = [(True, False), (1, 0), ("True", "False"), ("TRUE", "FALSE"), ("1.0", "0.0")]


def offers(**columns):
    return pl.DataFrame({"user_id": 1, "item_id": IDS, "score": SCORES} | columns)


@pytest.mark.parametrize("named", [True, "True", "TRUE"])
@pytest.mark.parametrize(("yes", "no"), BOOLEANS)
def test_a_rule_finds_a_boolean_in_any_spelling(named, yes, no):
    ads = [yes, yes, no, no]
    lists = unalike.diversify(offers(ad=ads), k=2, max_per={"ad": {named: 0}})
    assert lists["item_id"].to_list() == ["c", "d"]
    chosen = unalike.rerank(SCORES, np.eye(4), 2, groups=np.array(ads), max_per={named: 0})
    assert chosen.tolist() == [2, 3]


def test_a_requests_booleans_join_those_of_the_catalog(write):
    catalog = unalike.prepare(items=write("items.csv", "sku,category,ad\na,x,True\nc,y,False\n"))
    diversifier = unalike.Diversifier(catalog, k=2, max_per={"ad": {True: 0}})
    assert diversifier(IDS, SCORES, columns={"ad": [None, True, None, False]}) == ["c", "d"]


def test_a_batch_warns_of_a_value_that_no_candidate_has(caplog):
    unalike.diversify(offers(brand=list("AABB")), k=2, max_per={"brand": {"a": 0, "B": 1}})
    assert caplog.text.count("No candidate has the value") == 1
    assert "the value 'a' that" in caplog.text


@pytest.mark.parametrize(("pin", "warns"), [("z", True), ("d", False)])
def test_a_batch_warns_of_a_pin_that_the_rules_cannot_count(caplog, pin, warns):
    unalike.diversify(offers(brand=list("AABB")), k=2, max_per={"brand": 1}, pinned=[pin])
    assert ("The rules could not count 1 pin" in caplog.text) == warns


def test_a_catalogs_category_is_a_metric_by_that_name():
    catalog = unalike.prepare(items=pl.DataFrame({"sku": IDS, "category": list("xxyy")}))
    lists = unalike.diversify(offers(), catalog, k=2, metric="category", max_loss=1)
    assert lists["item_id"].to_list() == ["a", "c"]
    assert unalike.measure(lists, catalog, "category")["category"].to_list() == [1]


def test_coverage_is_unknown_without_the_unlisted_items():
    lists = offers(brand=list("AABB"))
    assert unalike.summarize(lists, metrics="brand")["coverage"] is None
    assert unalike.summarize(lists, metrics="brand", k=1)["coverage"] == 1 / 4


def test_habits_from_pyversity_work_or_are_explained():
    strategy = Enum("Strategy", {"MMR": "mmr"}, type=str)
    scores, vectors = np.array([1, 0.9, 0.8]), np.array([[1, 0], [1, 0.01], [0, 1]])
    assert unalike.rerank(scores, vectors, 2, 0.5, strategy.MMR).tolist() == [0, 2]
    with pytest.raises(unalike.UnalikeError, match="'diversity' is called `alpha`"):
        unalike.rerank(scores, vectors, diversity=0.5)
    with pytest.raises(unalike.UnalikeError, match="the scores first"):
        unalike.rerank(vectors, scores)

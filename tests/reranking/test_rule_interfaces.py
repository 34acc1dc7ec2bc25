"""Every interface takes the rules, and says when one gives way."""

import io
import logging

import numpy as np
import pandas as pd
import polars as pl
import pytest

import unalike
from tests.builders import refused
from tests.studies import CHOICE, ELICITATION, of_steps, visits
from unalike.reranking.options import OPTIONS, as_arguments
from unalike.reranking.rules import breaches
from unalike.study.check import check_study

PLAIN = {"method": "ecdf", "alpha": 0}
SCORES = [6, 5, 4, 3, 2, 1]


@pytest.fixture(scope="module")
def shop():
    items = {
        "item_id": range(6),
        "genres": "a",
        "brand": list("aaabbc"),
        "kind": ["ad", "ad", "hat", "hat", "hat", "shoes"],
        "year": [1999, 1999, 2000, 2001, 2002, None],
    }
    return unalike.prepare(items=pl.DataFrame(items))


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"max_per": {"brand": 2}}, [0, 1, 3]),
        ({"max_per": {"kind": {"ad": 0}}}, [2, 3, 4]),
        ({"max_per": {"kind": {"ad": 2, "*": 0}}, "strict": True}, [0, 1]),
        ({"max_per": {"year": {1999: 1}}}, [0, 2, 3]),
        ({"min_per": {"kind": {"shoes": 1}}}, [0, 1, 5]),
        ({"apart": {"brand": 2}}, [0, 3, 1]),
        ({"apart": {"kind": {"ad": 2}}}, [0, 2, 1]),
        ({"max_per": {"brand": 1}, "pinned": [1, 0], "strict": True}, [1, 3, 5]),
    ],
)
def test_the_interfaces_agree(shop, rules, expected):
    options = {"k": 3, **PLAIN, **rules}
    rows = pl.DataFrame({"user_id": 1, "item_id": range(6), "score": SCORES})
    assert unalike.Diversifier(shop, **options)(range(6), SCORES) == expected
    assert unalike.diversify(rows, shop, **options)["item_id"].to_list() == expected
    for groups in (shop.items, shop.items.to_pandas(), shop.items.to_dict(as_series=False)):
        assert unalike.rerank(SCORES, np.eye(6), groups=groups, **options).tolist() == expected


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series, pl.Series, pd.Categorical])
@pytest.mark.parametrize(
    "labels", [[-1, -1, -2, -2, 7, 7], list("aabbcc"), [0.5, 0.5, 1.0, 1.0, 2.0, 2.0]]
)
def test_labels_of_any_type(form, labels):
    def listed(**rules):
        return unalike.rerank(SCORES, np.eye(6), 3, groups=form(labels), **PLAIN, **rules).tolist()

    assert listed(max_per=1) == [0, 2, 4]
    assert listed(max_per={labels[0]: 0, "absent": 1}) == [2, 3, 4]
    assert listed(min_per={labels[-1]: 2}) == [0, 4, 5]


@pytest.mark.parametrize(
    "groups",
    [
        ["a", "a", "", "", None, None],
        np.array([1, 1, np.nan, np.nan, np.nan, np.nan]),
        pl.Series([1, 1, None, None, None, None]),
        pd.Series([1, 1, None, None, None, None], dtype="Int64"),
        pd.Series(["a", "a", None, None, None, None]),
    ],
)
def test_no_rule_applies_to_a_missing_label(groups):
    listed = unalike.rerank(SCORES, np.eye(6), 5, groups=groups, max_per=1, **PLAIN)
    assert listed.tolist() == [0, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"min_per": {"kind": 1}}, "must name each value"),
        ({"min_per": {"kind": {"shoos": 1}}}, "Did you mean 'shoes'"),
        ({"max_per": {"kind": {"ad": -1}}}, "0 or more"),
        ({"apart": {"brand": 0}}, "1 or more"),
        ({"apart": 3}, "a number for each column"),
        ({"strict": "yes"}, "True or False"),
    ],
)
def test_bad_rules(shop, rules, message):
    with refused(message):
        unalike.diversify((np.zeros((1, 0), int), np.zeros((1, 0))), shop, **rules)


def test_a_diversifier_warns_of_a_value_that_only_a_request_could_bring(shop, caplog):
    unalike.Diversifier(shop, min_per={"kind": {"shoos": 1}})
    assert "Did you mean 'shoes'" in caplog.text


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"max_per": 1}, "Give both"),
        ({"groups": list("aaabbc")}, "Give both"),
        ({"groups": list("ab"), "apart": 2}, "each of the 6 items"),
        ({"groups": {"brand": list("aaabbc")}, "apart": {"brnd": 2}}, "Did you mean 'brand'"),
    ],
)
def test_bad_groups(rules, message):
    with refused(message):
        unalike.rerank(SCORES, np.eye(6), **rules)


def test_a_batch_counts_the_lists_for_each_rule_or_names_their_users(shop, caplog):
    pools = {"x": [0, 1, 5], "y": [0, 3, 5], "z": [0, 1, 2]}
    rows = pl.DataFrame(
        [(user, item, -item) for user, items in pools.items() for item in items],
        ["user_id", "item_id", "score"],
        orient="row",
    )
    rules = {"k": 3, "max_per": {"brand": 1}, "min_per": {"kind": {"shoes": 1}}, **PLAIN}
    unalike.diversify(rows, shop, **rules)
    [warning] = caplog.messages
    assert "in 2 lists: `max_per={'brand': 1}` gave way in 2; " in warning
    assert "`min_per={'kind': {'shoes': 1}}` gave way in 1." in warning
    told = []
    unalike.diversify(rows, shop, on_broken=told.append, **rules)
    assert [(breach.user_id, len(breach.rules)) for breach in told] == [("x", 1), ("z", 2)]
    assert len(caplog.messages) == 1


def test_requests_warn_without_flooding_the_log(shop, caplog, monkeypatch):
    diversifier = unalike.Diversifier(shop, k=2, min_per={"kind": {"shoes": 1}}, **PLAIN)
    diversifier([0, 5], [2, 1])
    assert caplog.messages == []
    for _ in range(50):
        diversifier([0, 1], [2, 1])
    assert [record.levelno for record in caplog.records] == [logging.WARNING] * 10
    later = breaches.time.monotonic() + 61
    monkeypatch.setattr(breaches.time, "monotonic", lambda: later)
    diversifier([0, 1], [2, 1])
    assert "40 other lists fell short" in caplog.messages[-1]


def test_rules_are_written_as_they_are_read():
    limits = {"kind": {"a=b": 1, "*": 2}, "brand": 3}
    assert OPTIONS["max_per"].parse("max_per", as_arguments({"max_per": limits})[1::2]) == limits


def test_the_command_line(command, sample):
    arguments = ["recommend", sample.path, "--liked", "Aliens", "--alpha", 0, "-k", 30, "--strict"]
    result = command(*arguments, "--max-per", "genres=1", "--min-per", "genres:Comedy=1")
    listed = pl.read_csv(io.StringIO(result.stdout))["item_id"].to_list()
    genres = sample.items["genres"][sample.item_ids.find(listed)].explode()
    assert genres.is_unique().all()
    assert "Comedy" in genres
    assert "in 1 list: --strict gave fewer items in 1." in result.stderr


def test_a_study_records_a_broken_rule_and_its_check_warns(sample, tmp_path):
    step = CHOICE.partition("conditions")[0] + "lists.k = 30\nlists.metric = 'binomial'\n"
    step += "conditions.a.max_per = { genres = 1 }\nconditions.b.min_per.genres.Comedy = 1\n"
    study = of_steps(tmp_path, sample, ELICITATION, step)
    [visit] = visits(study, 1)
    told = {shown.condition: shown.options.get("broken_rules") for shown in visit.pages[-1].lists}
    assert told == {"a": "`max_per={'genres': 1}` gave way", "b": None}
    assert any(told["a"] in warning for warning in check_study(study).warnings)

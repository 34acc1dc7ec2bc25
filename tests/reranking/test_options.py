"""Every interface takes the list options from their one declaration."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import unalike
from tests.builders import refused
from unalike.reranking.methods import METHODS
from unalike.reranking.options import OPTIONS, flag_of
from unalike.study import ListSpec
from unalike.study.visit.lists import ListMaker, Profile
from unalike.web.explorer.form import form_fields

POOL = pl.DataFrame({"user_id": 7, "item_id": range(1, 21), "score": range(20, 0, -1)})


def test_each_option_is_on_offer_everywhere(command):
    helps = [command(name, "--help").stdout for name in ("recommend", "diversify")]
    for name in OPTIONS:
        assert all(f"  {flag_of(name)}" in text for text in helps)
        assert f"  {name}: " in unalike.Diversifier.__doc__
    assert OPTIONS.keys() - ListSpec.model_fields.keys() == {"seed"}
    assert {field.name for field in form_fields(METHODS)} == OPTIONS.keys()


def test_the_help_of_the_command_line_needs_no_numpy():
    script = "import sys, unalike.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_subpackage_loads_on_first_use():
    script = "import unalike; print(unalike.study.Step.__name__)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Step\n"


def test_an_error_names_the_keyword_or_the_flag(command, sample):
    with refused("^`diverse_items` must be a whole number"):
        unalike.Diversifier(sample, diverse_items=-1)
    printed = command("recommend", sample.path, "--diverse-items", -1).stderr
    assert printed.startswith("Error: --diverse-items must be a whole number")


@pytest.mark.parametrize("padding", [-1, "-1"])
def test_a_request_takes_padding_as_a_batch_does(sample, padding):
    ids = [type(padding)(item) for item in (3, -1, 2)]
    rows = pl.DataFrame({"user_id": 1, "item_id": ids, "score": [1, 3, 2]})
    expected = [ids[2], ids[0]]
    assert unalike.diversify(rows, sample, alpha=0)["item_id"].to_list() == expected
    assert unalike.Diversifier(sample, alpha=0)(ids, rows["score"]) == expected


def test_pinned_as_text_is_a_file_unless_it_is_an_id(sample, write):
    file = write("pins.csv", "user_id,item_id\n7,500\n")
    for pinned in (str(file), file, "500"):
        lists = unalike.diversify(POOL, sample, k=2, alpha=0, pinned=pinned)
        assert lists["item_id"].to_list() == [500, 1]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.usefixtures("uncompiled")
def test_next_to_no_novelty_changes_nothing(sample, method):
    maker = ListMaker(sample)
    profile = Profile(maker, ["1", "2", "3"])
    options = {"method": method, "metric": "genres", "alpha": 0.3}
    plain, slight, novel = (
        maker.make(ListSpec(**options, novelty=share), profile, 0).items for share in (0, 1e-9, 1)
    )
    assert slight == plain
    popularity = [sample.popularity[maker.positions(items)].mean() for items in (novel, plain)]
    assert popularity[0] < popularity[1]


@pytest.mark.usefixtures("uncompiled")
def test_the_size_of_a_models_weights_does_not_change_its_lists(sample):
    """Rounding errors must not rank candidates whose gains are equal."""
    lists = [
        unalike.recommend(
            sample,
            users=range(1, 30),
            method="ecdf",
            metric=unalike.PerceptionModel({"genres": 1}, {"genres": deviation}),
        )
        for deviation in (1e-4, 1e4)
    ]
    expected = unalike.recommend(sample, users=range(1, 30), method="ecdf", metric="genres")
    assert all(np.array_equal(each["item_id"], expected["item_id"]) for each in lists)

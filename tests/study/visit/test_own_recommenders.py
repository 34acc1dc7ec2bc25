"""A researcher's own function, or file of scores."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.builders import refused
from tests.studies import CODE, ELICITATION, of_steps
from tests.web.sites import Host
from unalike.errors import RecommenderError
from unalike.study.check import check_study
from unalike.study.folder import Study
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.lists import Profile
from unalike.study.visit.own.function import Turns
from unalike.study.visit.own.worker import WrongResultError, checked

RAREST = """
def score(liked, catalog):
    print("What it prints must not reach the reply.")
    return catalog.items["item_id"], -catalog.popularity
"""
# It does what the first liked id says.
MOODY = """
import os, time

def score(liked, catalog):
    if liked[0] == 2:
        return {}["key"]
    if liked[0] == 3:
        time.sleep(600)
    if liked[0] == 4:
        os._exit(1)
    return dict.fromkeys([9, 1, 8, 7, 6, 5], 1.0)
"""


def with_own(folder, catalog, files, name="mine.py:score", head=""):
    for file, text in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text)
    step = f"""
    [[steps]]
    type = "choice"
    title = "?"
    lists.k = 4
    conditions = {{ own.recommender = "{name}", baseline.recommender = "popular" }}
    """
    return of_steps(folder, catalog, ELICITATION, step, head=head)


def own_list(study, liked=("1",), without=(), **options):
    step = study.design.steps[2]
    spec = ListSpec.merged([step.lists, step.conditions["own"], ListSpec(**options)])
    return study.maker.make(spec, Profile(study.maker, liked), 0, without)


def test_a_plain_list_is_the_functions_top_however_rare_its_items(tmp_path, sample):
    study = with_own(tmp_path, sample, {"mine.py": RAREST})
    rarest = np.argsort(sample.popularity, kind="stable")
    [liked, *expected] = study.maker.ids(rarest[:5])
    shown = own_list(study, [liked])
    assert (shown.items, shown.options["recommender"]) == (expected, "mine.py:score")
    placed = own_list(study, [liked], diverse_items=1, placement="top")
    assert (placed.items[1:], placed.diverse[0]) == (expected[:3], True)
    assert check_study(study).errors == []


def test_a_function_that_fails_hangs_or_crashes_is_named_and_tried_again(tmp_path, sample):
    study = with_own(tmp_path, sample, {"mine.py": MOODY}, head="recommender_seconds = 3")
    for liked, without, message in [
        ("2", [], "failed at mine.py, line 6: KeyError: 'key'"),
        ("3", [], "gave no answer within 3 s"),
        ("4", [], "crashed"),
        ("1", ["9", "8"], "gave 6 items, of which 3 were liked or shown already"),
    ]:
        with pytest.raises(RecommenderError, match=f"'mine.py:score' {message}"):
            own_list(study, [liked], without)
    assert own_list(study).items == ["9", "8", "7", "6"]


def test_no_thread_queues_behind_a_function_that_hung():
    turns = Turns()
    inside, done = threading.Event(), threading.Event()

    def hang():
        with turns.taken("a.py:f", hung_before=True):
            inside.set()
            done.wait()

    with ThreadPoolExecutor() as pool:
        pool.submit(hang)
        inside.wait()
        try:
            with refused("'a.py:f' is slow or hangs"), turns.taken("b.py:g", hung_before=False):
                pass
        finally:
            done.set()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def score(:", "failed.*SyntaxError"),
        (
            "from os.path import join\ndef other(): pass",
            "no function 'score'. It defines 'other'.$",
        ),
        ("import absent", "No module named 'absent'. Install its package"),
        ("def score(liked, catalog): return 1 + '2'", "line 1: TypeError.*Convert it with float"),
    ],
)
def test_the_check_loads_the_function(tmp_path, sample, source, message):
    [error] = check_study(with_own(tmp_path, sample, {"mine.py": source})).errors
    assert error.startswith("Step 'choice': The recommender 'mine.py:score'")
    with refused(message):
        raise RecommenderError(error)


@pytest.mark.parametrize(
    "result",
    [
        ([5, 7], [0.5, 2]),
        (np.array(["5", "7"]), np.array([0.5, 2], np.float32)),
        {5: 0.5, "7": 2},
        pl.DataFrame({"item_id": [5, 7], "score": [0.5, 2.0]}),
        pd.DataFrame({"item_id": [5, 7], "score": [0.5, 2.0]}, index=[1, 0]),
    ],
)
def test_shapes_of_a_result(sample, result):
    items, scores = checked(result, sample)
    assert (sample.item_ids.values[items].tolist(), scores.tolist()) == ([5, 7], [0.5, 2])


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (None, "returned None"),
        ([1, 2, 3], "a value of type list"),
        ([1, 2], "two flat lists"),
        (([1, 2], [[1, 2], [3, 4]]), "two flat lists"),
        (([1, 2], ["high", "low"]), "not all numbers"),
        (([1, 2], [1.0]), "2 ids and 1 score"),
        (([1, "x", True], [3, 2, 1]), "2 ids that the catalog lacks: 'x', 'True'"),
        (([1, "1"], [2, 1]), "more than once: '1'"),
        (([1, 2, 3], [np.nan, None, np.inf]), "infinity for 3 items"),
    ],
)
def test_wrong_results(sample, result, message):
    with pytest.raises(WrongResultError, match=message):
        checked(result, sample)


def test_a_person_under_way_keeps_the_code_that_they_began_with(tmp_path, sample):
    mine = """
from pathlib import Path
from parts.ids import FIRST

def score(liked, catalog):
    count = int(Path(__file__).with_name("count.txt").read_text())
    return range(FIRST, FIRST + count), range(count, 0, -1)
"""
    files = {"mine.py": mine, "parts/ids.py": "FIRST = 100", "count.txt": "40", "notes.py": ""}
    before = with_own(tmp_path, sample, files)
    assert check_study(before).errors == []
    early = Host(before).arrive("early")
    early.answer()
    (tmp_path / "notes.py").write_text("# Nothing imports this.")
    assert Study(tmp_path).design_id == before.design_id
    (tmp_path / "parts/ids.py").write_text("FIRST = 300")
    site = Host(Study(tmp_path))
    assert site.study.design_id != before.design_id
    assert CODE in early.finish()
    assert CODE in site.arrive("late").finish()
    results = site.results()
    own = results.lists.filter(condition="own").join(results.participants, on="participant")
    hundreds = {design: items[2] for design, items in own.select("design", "items").rows()}
    assert hundreds == {before.design_id: "1", site.study.design_id: "3"}


def test_an_edit_after_the_design_was_read_is_refused(tmp_path, sample):
    study = with_own(tmp_path, sample, {"mine.py": RAREST})
    _ = study.design
    (tmp_path / "mine.py").write_text(MOODY)
    with refused("has changed since this design was read"):
        own_list(study)


def test_a_file_of_scores(tmp_path, sample):
    table = "Movie ID;Score\n5;0,1\n1;9\n6;0,7\n7;0,7\n8;0,3\n9;0\n"
    study = with_own(tmp_path, sample, {"s.csv": table}, "s.csv")
    shown = own_list(study)
    assert (shown.items, shown.scores) == (["6", "7", "8", "5"], [0.7, 0.7, 0.3, 0.1])
    edited = with_own(tmp_path, sample, {"s.csv": table.replace("0,3", "0,4")}, "s.csv")
    assert edited.design_id != study.design_id


def test_scores_add_up_over_liked_items(tmp_path, sample):
    table = "liked_id,item_id,score\n1,5,2\n1,6,3\n2,5,2\n2,1,9\n3,7,9\n2,8,1\n"
    shown = own_list(with_own(tmp_path, sample, {"s.csv": table}, "s.csv"), ["1", "2"], k=3)
    assert (shown.items, shown.scores) == (["5", "6", "8"], [4, 3, 1])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("item_id,score\n1,1\nx,2", "^s.csv, row 3: item_id 'x' is not in the catalog"),
        ("item_id,score\n1,1\n1,2", "is there twice"),
        ("item_id,score\n1,1\n2,NaN", "empty or NaN"),
        ("item_id,score\n1,1\n2,inf", "is infinite"),
        ("item_id,title\n1,A", "^s.csv has no score column"),
    ],
)
def test_a_wrong_file_of_scores(tmp_path, sample, table, message):
    with refused(message):
        own_list(with_own(tmp_path, sample, {"s.csv": table}, "s.csv"))

import io
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from unalike.cli.output import show_lists, show_measures


def table_from(result):
    assert result.returncode == 0, result.stderr
    return pl.read_csv(io.StringIO(result.stdout))


def test_from_ratings_to_measures(command, real_data, movies, tmp_path):
    prepared = command("prepare", real_data / "ml-latest-small", "--out", "m", "--distances-gb", 0)
    assert "100,836 ratings by 610 users" in prepared.stdout
    liked = ["--liked", "Toy Story", "--liked", "The Matrix"]
    mine = table_from(
        command("recommend", "m", *liked, "-k", 12, "--diverse-items", 4, "--placement", "bottom")
    )
    assert mine["diverse"].to_list() == [False] * 8 + [True] * 4

    everyone = command(
        "recommend", "m", "--metric", "binomial", "--alpha", 0.25, "--out", "lists.csv"
    )
    assert (everyone.stdout, "metric binomial, alpha 0.25" in everyone.stderr) == ("", True)
    lists = unalike.recommend(movies, metric="binomial", alpha=0.25)
    assert_frame_equal(pl.read_csv(tmp_path / "lists.csv"), lists, check_dtypes=False)
    measures = table_from(command("measure", "lists.csv", "--catalog", "m"))
    assert_frame_equal(measures, unalike.measure(lists, movies), abs_tol=1e-6)

    lists.select("item_id", "user_id", p="score").write_parquet(tmp_path / "scores.parquet")
    options = ["--catalog", "m", "--metric", "ratings", "-k", 3, "--column", "score=p"]
    expected = unalike.diversify(lists.drop("rank", "diverse"), movies, metric="ratings", k=3)
    assert_frame_equal(
        table_from(command("diversify", "scores.parquet", *options)), expected, check_dtypes=False
    )


def test_own_tables_keep_their_ids(command, write):
    write("items.csv", "id,genres\n007,a\n08,b\n9,c\n")
    write("vectors.csv", "id,x,y\n007,1,0\n08,0,1\n")
    write("scores.csv", "user,item,score\n01,007,2\n01,08,1\n")
    assert (
        "look"
        in command(
            "prepare", "--items", "items.csv", "--vectors", "look=vectors.csv", "-o", "c"
        ).stdout
    )
    lists = command("diversify", "scores.csv", "--catalog", "c", "--metric", "look")
    assert (
        lists.stdout
        == "user_id,item_id,score,rank,diverse\n01,007,2.0,1,false\n01,08,1.0,2,false\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["diversify", "absent.csv", "--out", "old.csv"], "Cannot read absent.csv: No such file"),
        (
            ["diversify", "scores.csv", "--out", "old.csv"],
            "scores.csv, row 3: score 'x' is not a number",
        ),
        (["diversify", "scores.csv", "--out", "new.txt"], "--out new.txt: end the name in"),
        (["diversify", "scores.csv", "--column", "score"], "write it as ROLE=HEADER"),
        (["measure", "scores.csv", "--out", "scores.csv"], "would write over"),
        (["measure", "scores.csv", "--out", "old.csv/new.csv"], "Cannot write old.csv/new.csv"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(
    command, write, sample, tmp_path, arguments, message
):
    files = {write("scores.csv", "user_id,item_id,score\n1,1,1\n1,2,x\n"), write("old.csv", "old")}
    before = {file: file.read_text() for file in files}
    result = command(*arguments, "--catalog", sample.path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr
    assert {file: file.read_text() for file in tmp_path.iterdir()} == before


def test_a_terminal_gets_titles_as_text(capsys):
    items = pl.DataFrame({"id": [1], "title": ["[red]A[/b] \x1b[2J:smile:"], "genres": ["[b]"]})
    catalog = unalike.prepare(items=items)
    lists = unalike.diversify(pl.DataFrame({"user": ["[/x]"], "item": [1], "score": [1]}), catalog)
    show_lists(lists, catalog)
    show_measures(unalike.measure(lists, catalog))
    shown = capsys.readouterr().out
    assert "[red]A[/b]  [2J:smile:" in shown
    assert shown.count("[/x]") == 2


@pytest.mark.slow
def test_the_demo_works_where_no_cache_can_be_written(command, write):
    result = command("demo", UNALIKE_CACHE_DIR=str(write("file", "") / "cache"))
    assert result.returncode == 0, result.stderr
    for expected in (
        "model-written",
        "simulated",
        "Before",
        "After",
        "binomial",
        "unalike prepare",
    ):
        assert expected in result.stdout


def imported_by(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_imports_stay_light(sample):
    assert not {"numpy", "polars", "numba"} & imported_by("import unalike.cli")
    assert not {"scipy", "polars", "numba"} & imported_by(
        f"import unalike; unalike.Catalog.load({str(sample.path)!r})"
    )
    assert not {"sklearn", "torch", "pandas", "django", "matplotlib"} & imported_by(
        "from unalike import *"
    )

import json

import pandas as pd
import pytest

import unalike
from tests.builders import refused

ORDER = ["Low", "Mid", "High"]
LONG = {"participant": "who", "condition": "list", "answer": "said"}
IMPORT_IDS = ",".join(['"{""ImportId"":""x""}"'] * 4)


def means(result):
    return {condition.name: condition.mean.value for condition in result.conditions}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("who,list,said\n1,A,1\n1,B,3\n2,A,2\n2,B,3\n", LONG),
        ("My study\n\nWho;List;Said\r\n1;A;1,0\r\n1;B;3,0\r\n\r\n2;A;2\r\n2;B;3\r\n3;B;\r\n", LONG),
        (
            "who,q,list,said\n1,x,A,1\n1,x,B,3\n2,x,A,2\n2,x,B,3\n1,y,A,9\n",
            LONG | {"where": {"q": "x"}},
        ),
        ("A,B\n1,3\n2,3\n-99,NA\n", {"answer": ["A", "B"], "missing": ["-99"]}),
        (
            "When,How? [A],How? [B]\n,low,High\n,Mid ,HIGH\n,?,\n",
            {"answer": "How?", "order": ORDER, "missing": ["?"]},
        ),
        (
            f"Status,ResponseId,Q1_1,Q1_2\nType,ID,How? - A,How? - B\n{IMPORT_IDS}\n"
            "1,R_0,3,1\n0,R_1,1,3\n0,R_2,2,3\n",
            {"answer": "Q1"},
        ),
        (
            "Status,ResponseId,a,b\nType,ID,How? - A,How? - B\n8,R_0,3,1\n0,R_1,1,3\n0,R_2,2,3\n",
            {"answer": "How?"},
        ),
        (
            "V1,V2,Q1,Q2\nResponseID,Set,How - A,How - B\nR_1,,1,3\nR_2,,2,3\n",
            {"answer": ["How - A", "Q2"]},
        ),
    ],
)
def test_every_layout_gives_the_same_ratings(write, content, options):
    result = unalike.analyze_ratings(write("answers.csv", content), **options)
    assert (result.n, means(result)) == (2, {"A": 1.5, "B": 3})


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("1,A,1\n1,B,2\n2,A,1\n2,A,2", {}, r"row 4: 1 participant answered.*more than once.*: '2'"),
        ("1,A,Low\n1,B,High", {}, "row 2: said 'Low' is not a number.*`order`"),
        ("1,A,Low\n1,B,Hi", {"order": ORDER}, "row 3: said 'Hi' is not in `order`"),
        ("1,A,1\n1,B,-99", {}, "code for no answer"),
        ("1,A,1\n2,A,1", {}, "2 to 50 conditions"),
        ("1,A,1\n2,a,1", {}, "differ only in case"),
        ("1,A,1\n,B,1", {}, "row 3: who is empty"),
        ("1,A,1", {"answer": "sad"}, "`answer='sad'`: .* no such column"),
    ],
)
def test_what_is_refused(write, rows, options, message):
    with refused(message):
        unalike.analyze_ratings(write("answers.csv", f"who,list,said\n{rows}"), **LONG | options)


def test_a_skipped_choice_is_no_option():
    with refused("code for no answer"):
        unalike.analyze_choices(pd.DataFrame({"q": [1, 2, -99]}), choice="q")


def test_real_survey_exports(real_data):
    folder = real_data / "survey-exports"
    for name in ("qualtrics.csv", "qualtrics-legacy.csv"):
        question = "This is a multiple choice question."
        result = unalike.analyze_choices(folder / name, choice=question, options=["1", "2"])
        assert [option.count for option in result.options] == [0, 1]
    order = ["Never", "Rarely", "Sometimes", "Very Often", "Always"]
    grid = "Please select how often do you engage in the following activities"
    result = unalike.analyze_ratings(folder / "google-forms-grid.tsv", answer=grid, order=order)
    labels = pd.read_csv(folder / "google-forms-grid.tsv", sep="\t")
    expected = labels.map(lambda label: order.index(label) + 1, na_action="ignore").mean()
    assert list(means(result).values()) == pytest.approx(expected.tolist())
    assert result.conditions[0].name == "I write about music on social media"


def test_wide_judgments_with_a_table_of_lists():
    answers = pd.DataFrame({"x": [1, 2], "y": [2, 1], "z": [3, 3]})
    lists = pd.DataFrame({"list": ["z", "y", "x"], "ild": [0.9, 0.5, 0.1]})
    result = unalike.analyze_judgments(answers, answer=["x", "y", "z"], metrics="ild", lists=lists)
    assert result.metrics.rows[0].concordance.value == pytest.approx(5 / 6)


def test_the_command_line(command, write, tmp_path):
    write("a.csv", "who,list,said\n" + "".join(f"{n},A,{n % 2}\n{n},B,2\n" for n in range(9)))
    options = [part for name, header in LONG.items() for part in (f"--{name}", header)]
    numbers = json.loads(command("analyze", "ratings", "a.csv", *options, "--json").stdout)
    assert (numbers["n"], numbers["friedman"]["chi2"]) == (9, pytest.approx(9))
    assert numbers["pairs"][0].keys() >= {"a", "b", "z", "p", "p_adjusted"}
    assert (
        "“B” was rated higher than “A”" in command("analyze", "ratings", "a.csv", *options).stdout
    )
    for arguments in (
        ["choices", "--choice", "said"],
        ["judgments", "--answer", "said", "--metric", "who"],
    ):
        result = command("analyze", *arguments, "a.csv", "--participant", "who", "-o", "r.html")
        assert "Findings" in (tmp_path / "r.html").read_text("utf-8"), result.stderr


def test_a_scale_starts_at_one_though_nobody_answered_it():
    result = unalike.analyze_ratings(pd.DataFrame({"A": [2, 3], "B": [5, 4]}), answer=["A", "B"])
    assert result.scale == list("12345")
    assert result.conditions[0].counts == [0, 1, 1, 0, 0]

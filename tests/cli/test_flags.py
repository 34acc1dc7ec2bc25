import ast
import re
import sys
from pathlib import Path

import pytest

import unalike
from unalike.cli.flags import with_flags

PACKAGE = Path(unalike.__file__).parent
# Only commands reach these folders, so they may name flags, but not those of `prepare`.
COMMANDS_ONLY = ("report", "study", "web")
FLAG_OF_PREPARE = r"--(ratings|items|require|column|join|vectors|no-model|min-[a-z]+)\b"
# The command line itself, how it spells the list options, and the findings of `study check`.
MAY_NAME_FLAGS = ("cli/", "reranking/options.py", "study/check/", "study/steps/elicitation.py")


def test_the_library_names_keywords_and_no_flags():
    found = []
    for file in PACKAGE.rglob("*.py"):
        name = file.relative_to(PACKAGE).as_posix()
        if name.startswith(MAY_NAME_FLAGS):
            continue
        flag = FLAG_OF_PREPARE if name.startswith(COMMANDS_ONLY) else r"(?<![\w!-])--[a-z]"
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and re.search(flag, str(node.value)):
                found.append(f"{name}:{node.lineno}")
    assert found == []


@pytest.mark.parametrize(
    ("typed", "message", "printed"),
    [
        ("recommend c", "`max_per`, `k` and `users`", "--max-per, -k and --user"),
        ("diversify f", "`min_per={'kind': {'a b': 1}}`", "--min-per kind:'a b'=1"),
        ("recommend c", "`pinned` or `catalog`", "--pin or CATALOG"),
        ("recommend c --pins p.csv", "`pinned`", "--pins"),
        (
            "sweep c",
            "`methods`, `metrics`, `alphas=[0, 1]`",
            "--method, --metric, --alpha 0 --alpha 1",
        ),
        ("prepare", "`model=False` or `min_year=0`", "--no-model or --min-year 0"),
        ("prepare", "`columns={'title': 'a `l2`'}`", "--column title='a `l2`'"),
        ("analyze judgments", "The lists' `similarities` aren't", "The lists' --similarity aren't"),
        ("info c", "`prepare(ratings=..., model=False)`", "`unalike prepare --ratings --no-model`"),
        (
            "info c",
            "`analyze_ratings()`, `learn()`",
            "`unalike analyze ratings`, `unalike study learn`",
        ),
    ],
)
def test_keywords_become_flags(monkeypatch, typed, message, printed):
    monkeypatch.setattr(sys, "argv", ["unalike", *typed.split()])
    assert with_flags(message) == printed


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("recommend c", "No item has the id '`k`', or \"it's `k`\", or “`k`”."),
        ("diversify `k`.csv", "Cannot read `k`.csv."),
        ("recommend c", "`nothing`, `prepare(nothing=1)`, `unalike study check`, ` and ``"),
        ("study learn s", "s/study.toml: Drop `lists` and `conditions`."),
    ],
)
def test_other_text_stays(monkeypatch, typed, message):
    monkeypatch.setattr(sys, "argv", ["unalike", *typed.split()])
    assert with_flags(message) == message


def test_a_keyword_of_the_running_command(command, write):
    items = write("items.csv", "`ratings`,name\n1,A\n")
    with pytest.raises(unalike.UnalikeError, match=r"with `columns=\{'item_id': HEADER\}`"):
        unalike.prepare(items=items)
    assert command("prepare", "--items", "items.csv", "-o", "c").stderr == (
        "Error: items.csv has no item_id column. Its headers are '`ratings`', 'name'. Name the "
        "right one with --column item_id=HEADER. If the items have no ids, name the column of "
        "their titles.\n"
    )


def test_a_keyword_of_another_command(command, write, tmp_path):
    unalike.prepare(items=write("items.csv", "id,genres\n1,a\n"), out=tmp_path / "c")
    printed = command("prestudy", "c").stderr
    assert "with `unalike prepare --no-model`. Use `unalike diversify` on" in printed


def test_a_notice_names_flags(command, write, sample):
    write("lists.csv", "user_id,item_id\n1,1\n1,1\n")
    printed = command(
        "measure", "lists.csv", "--catalog", sample.path, "--metric", "novelty"
    ).stderr
    assert "name a column with --column query_id=HEADER" in printed


def test_titles_and_headers_that_look_like_keywords_stay(command, write, tmp_path):
    items = write("items.csv", "id,title,genres\n1,Dial `seed`,a\n2,Dial `users`,b\n")
    unalike.prepare(items=items, out=tmp_path / "c")
    assert "Dial `seed`" in command("prestudy", "c", "--item", "Dial").stderr
    write("answers.csv", "a,`seed`\n1,Low\n")
    printed = command(
        "analyze", "ratings", "answers.csv", "--answer", "a", "--answer", "seed"
    ).stderr
    assert "'`seed`' 'Low' is not a number" in printed
    assert "with --order" in printed


@pytest.mark.parametrize("flag", ["--metric", "--similarity", "--covariate"])
def test_a_lacking_column_is_blamed_on_the_flag_that_named_it(command, write, flag):
    write("answers.csv", "id,said,genres\n1,2,3\n")
    columns = ["--participant", "id", "--answer", "said", flag, "absent"]
    printed = command("study", "learn", "answers.csv", *columns).stderr
    assert printed.startswith(f"Error: {flag} absent: answers.csv has no such column.")

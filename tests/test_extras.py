"""The base install. Here the `app` extra is hidden, and .ci/wheel tries the real thing."""

import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from tests.test_docs import ROOT
from unalike.cli import studies
from unalike.extras import MODULES, require_extra

INSTALL = "needs the app extra. In unalike's folder, run: pip install '.[app]'"
HIDDEN = sorted(set(MODULES["app"]) - {"markdown_it", "pydantic"})  # rich and typer bring these.
EACH_COMMAND = """
import json
from unalike.cli import main

outcomes = []
for line in LINES:
    sys.argv = ["unalike", *line.split()]
    try:
        main()
    except SystemExit as ending:
        outcomes.append(ending.code)
print(json.dumps(outcomes))
"""


@pytest.fixture
def on_the_base(tmp_path, sample):
    (tmp_path / "films").symlink_to(sample.path)

    def run(program):
        hiding = f"import sys; sys.modules.update(dict.fromkeys({HIDDEN}))\n"
        command = [sys.executable, "-c", hiding + program]
        return subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()

    return run


@pytest.fixture(scope="module")
def installed():
    return packages_distributions()


def outcomes(on_the_base, lines):
    endings = json.loads(on_the_base(f"LINES = {lines}{EACH_COMMAND}")[-1])
    return dict(zip(lines, endings, strict=True))


@pytest.mark.parametrize("extra", MODULES)
def test_the_modules_are_those_of_the_extra(extra, installed):
    if not installed.keys() >= set(MODULES[extra]):
        pytest.skip(f"it needs the {extra} extra")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {re.match(r"[\w-]+", line)[0] for line in project["optional-dependencies"][extra]}
    checked = {installed[module][0].lower().replace("_", "-") for module in MODULES[extra]}
    assert checked == declared - {"unalike"}


def test_what_needs_the_app_names_the_install_command(on_the_base):
    more = {
        "new": "--catalog films",
        "export": "--out results",
        "backup": "--out copy",
        "erase": "1",
    }
    names = [command.callback.__name__ for command in studies.app.registered_commands]
    lines = [f"study {name} folder {more.get(name, '')}" for name in names]
    lines += ["explore films", "sweep films --out a.html", "prestudy films --files paper"]
    endings = outcomes(on_the_base, lines)
    assert {line: end for line, end in endings.items() if INSTALL not in str(end)} == {}


def test_printed_results_need_no_extra(on_the_base, write):
    rows = [f"{n // 2},{'ab'[n % 2]},{n * 7 % 5 + 1},{n * 3 % 7}" for n in range(24)]
    write("answers.csv", "\n".join(["id,list,rating,ild", *rows]))
    lines = [
        "info films",
        "sweep films --method mmr --metric text --alpha 0.5 --users 60",
        "analyze ratings answers.csv --participant id --condition list --answer rating",
        "analyze choices answers.csv --choice list",
    ]
    assert outcomes(on_the_base, lines) == dict.fromkeys(lines, 0)


def test_every_public_name_loads_but_the_study(on_the_base):
    program = """
from unalike import *
import unalike.report.agreement, unalike.report.prestudy
try:
    unalike.study
except ImportError as error:
    print(error)
"""
    assert on_the_base(program) == [f"A study {INSTALL}"]


def test_the_demo_ends_with_the_install_command(on_the_base):
    program = """
import unalike.cli.demo as demo
demo._show_lists = lambda: None
sys.stdout.isatty = lambda: True
demo.demo()
"""
    assert on_the_base(program)[-1].endswith(INSTALL)


def test_an_installation_from_git_is_told_its_address(write, tmp_path, monkeypatch):
    origin = {"url": "https://example.org/unalike", "vcs_info": {"vcs": "git", "commit_id": "a1"}}
    write("unalike-1.dist-info/direct_url.json", json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(ImportError) as raised:
        require_extra("postgres", "This")
    assert str(raised.value).endswith("'unalike[postgres] @ git+https://example.org/unalike@a1'")

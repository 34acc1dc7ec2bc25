import re
import runpy
import shlex
from pathlib import Path

import pytest

import unalike
from tests.studies import FILLED_IN, edited

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page, language="python"):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(block):
    return [
        shlex.split(line, comments=True)[1:]
        for line in block.splitlines()
        if line.startswith("unalike ")
    ]


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if examples(page) and page.stem not in ("recipes", "scale", "search", "engineers")
    ],
    ids=lambda page: page.name,
)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, monkeypatch):
    """Those left out here have tests of their own."""
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page)), names := {})
    assert names.keys() & {"unalike", "study"}


@pytest.mark.slow
def test_the_engineers_guide(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "docs/engineers.md"
    before, after = examples(page)
    exec(before, names := {})
    for arguments in commands("".join(examples(page, "sh"))):
        assert (result := command(*arguments)).returncode == 0, result.stderr
    exec(after, names)
    assert len({*names["first"], *names["second"]}) == 20


@pytest.mark.slow
def test_the_researchers_guide(command, sample, tmp_path):
    (tmp_path / "books.catalog").symlink_to(sample.path)
    for arguments in commands(examples(ROOT / "docs/studies.md", "sh")[0]):
        if arguments[0] == "study" and arguments[1] != "serve":
            assert (result := command(*arguments)).returncode == 0, result.stdout + result.stderr
        if arguments[1] == "new":
            edited(tmp_path / "my-study", *FILLED_IN)
    assert (tmp_path / "results/answers.csv").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_links_lead_somewhere(page):
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    for arguments in commands("".join(examples(page, "sh"))):
        name = " ".join(arguments[: 2 if arguments[0] in ("study", "analyze") else 1])
        section = re.search(rf"## `unalike {name}\b.*?(?=\n## |\Z)", reference, re.DOTALL)[0]
        assert [word for word in arguments if word[0] == "-" and f"`{word}" not in section] == []
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists()
        headings = re.findall("^#+ (.*)", file.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [
            re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
        ]


def test_the_references_are_whole():
    for name in ("commands", "options"):
        current = runpy.run_path(str(ROOT / f"docs/{name}.py"))["page"]()
        assert (ROOT / f"docs/{name}.md").read_text("utf-8") == current, "Run `make docs`."
    api = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in unalike.__all__ if f"`{name}" not in api] == []

"""Whole commands, from start to exit"""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks import data
from benchmarks.timing import header, once, row, seconds


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def run():
    name = data.names()[0]
    catalog, folder = data.catalog(name), data.folder_of(name)
    liked = [catalog.titles.label(item) for item in catalog.popularity.argsort()[-2:]]
    scores, lists = data.WORK / "scores.parquet", data.WORK / "lists.csv"
    data.candidates(name).write_parquet(scores)
    data.candidates(name).write_csv(scores.with_suffix(".csv"))
    commands = {
        "`unalike --help`": ["--help"],
        "`unalike demo`": ["demo"],
        f"`recommend --liked`, {name}": [
            "recommend",
            folder,
            *(f"--liked={title}" for title in liked),
        ],
        "`diversify`, 5M rows of Parquet": [
            "diversify",
            scores,
            "--catalog",
            folder,
            "--out",
            lists,
        ],
        "`diversify`, 5M rows of CSV": [
            "diversify",
            scores.with_suffix(".csv"),
            "--catalog",
            folder,
        ],
        "`measure`, 10,000 lists": ["measure", lists, "--catalog", folder],
    }
    header("command", "first run, which compiles", "later runs")
    row("Python alone", "", f"{seconds(partial(python, '-c', 'pass')):.2f} s")
    opening = partial(python, "-c", f"import unalike; unalike.Catalog.load({str(folder)!r})")
    row("Python, importing and opening a catalog", "", f"{seconds(opening):.2f} s")
    for label, arguments in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            command = partial(python, "-m", "unalike", *arguments, UNALIKE_CACHE_DIR=cache)
            row(label, f"{once(command):.2f} s", f"{seconds(command):.2f} s")

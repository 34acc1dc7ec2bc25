"""Reports: whole commands, with 2,000 resamples of simulated participants"""

import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import unalike
from benchmarks import data
from benchmarks.commands import python
from benchmarks.nulls import learning, ratings
from benchmarks.timing import header, once, row, seconds
from unalike.study.scaffold import new_study

REHEARSED = 36
TABLE_PEOPLE = 100_000
command = partial(python, "-m", "unalike")


def copy_participants(database, copies):
    """Add a copy of every rehearsed participant for each number in `copies`.

    Rehearsing thousands would take far longer than the report. The first item of each copied list
    is renamed, so that the lists stay personal.
    """
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, key in {"web_participant": "id", "web_shownpage": "participant_id"}.items():
            names = [line[1] for line in connection.execute(f"PRAGMA table_info({table})")]
            names = [name for name in names if name != "id" or key == "id"]
            changed = {
                key: f"{key} || '-' || :n",
                "token": "token || '-' || :n",
                "lists": """replace(lists, '"items":["', '"items":["' || :n || '-')""",
            }
            values = [changed.get(name, name) for name in names]
            connection.executemany(
                f"INSERT INTO {table} ({', '.join(names)}) "
                f"SELECT {', '.join(values)} FROM {table} WHERE {key} NOT LIKE '%-%'",
                [{"n": number} for number in copies],
            )


def time_row(label, *arguments):
    row(label, f"{once(partial(command, *arguments)):.1f} s")


def studies(scratch):
    study, out = scratch / "study", scratch / "report.html"
    new_study(study, "perception", unalike.sample_catalog(scratch / "catalog"))
    command("study", "rehearse", study, "--participants", REHEARSED)
    command("study", "report", study, "--rehearsal", "--out", out)  # Warms the caches.
    for copies in (range(1, 6), range(6, 278)):
        copy_participants(study / "data/study.sqlite3", copies)
        people = f"{REHEARSED * copies.stop:,} people"
        time_row(f"`study report`, {people}", "study", "report", study, "--rehearsal", "--out", out)
        time_row(f"`study learn`, {people}", "study", "learn", study, "--rehearsal")
        export = ["export", study, "--rehearsal", "--out", scratch / "export"]
        time_row(f"`study export`, {people}", "study", *export)
    power = ["power", study, "--participants", 200, "--out", out]
    time_row("`study power`, 500 studies of 200", "study", *power)


def tables(scratch):
    random = np.random.default_rng(0)
    rated, judged = scratch / "ratings.csv", scratch / "judgments.csv"
    ratings.simulated(random, TABLE_PEOPLE).write_csv(rated)
    judgments, _ = learning.simulated(random, TABLE_PEOPLE, learning.OWN, [0.4, 0.2, 0])
    columns = {"participant": judgments.person, "answer": judgments.answer, **judgments.metrics}
    pl.DataFrame(columns).write_csv(judged)
    options = ["--participant", "participant", "--answer", "answer"]
    model = ["--condition", "condition", "--between", "group", "--item-set", "set"]
    metrics = [f"--metric={name}" for name in judgments.metrics]
    people = f"{TABLE_PEOPLE:,} people"
    time_row(f"`analyze ratings`, {people}", "analyze", "ratings", rated, *options, *model)
    time_row(f"`analyze judgments`, {people}", "analyze", "judgments", judged, *options, *metrics)


def catalogs(scratch):
    out = scratch / "report.html"
    for name in data.real_sets():
        for label, verb in {"`sweep`, every method": "sweep", "`prestudy`": "prestudy"}.items():
            work = partial(command, verb, data.catalog(name).path, "--out", out)
            row(f"{label}, {name}", f"{seconds(work, 1):.1f} s")


def run():
    header("command", "time")
    for part in (studies, tables, catalogs):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch))

"""Reports: whole commands, with 2,000 resamples of simulated participants"""

import sqlite3
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import unalike
from benchmarks import data
from benchmarks.commands import python
from benchmarks.timing import header, once, row, seconds
from unalike.study.scaffold import new_study

REHEARSED = 216


def copy_participants(database, copies):
    """Rehearsing thousands would take far longer than the report."""
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, key in {"web_participant": "id", "web_shownpage": "participant_id"}.items():
            names = [line[1] for line in connection.execute(f"PRAGMA table_info({table})")]
            names = [name for name in names if name != "id" or key == "id"]
            values = ", ".join(f"{n} || '-' || :n" if n in (key, "token") else n for n in names)
            connection.executemany(
                f"INSERT INTO {table} ({', '.join(names)}) "
                f"SELECT {values} FROM {table} WHERE {key} NOT LIKE '%-%'",
                [{"n": number} for number in copies],
            )


def run():
    command = partial(python, "-m", "unalike")
    header("command", "time")
    with tempfile.TemporaryDirectory() as scratch:
        study = Path(scratch, "study")
        out = Path(scratch, "report.html")
        new_study(study, "perception", unalike.sample_catalog(Path(scratch, "catalog")))
        command("study", "rehearse", study, "--participants", REHEARSED)
        report = partial(command, "study", "report", study, "--rehearsal", "--out", out)
        row(f"`study report`, {REHEARSED}", f"{seconds(report, 3):.1f} s")
        for copies in (range(1, 5), range(5, 47)):
            copy_participants(study / "data/study.sqlite3", copies)
            row(f"`study report`, {REHEARSED * copies.stop:,}", f"{once(report):.1f} s")
        learn = partial(command, "study", "learn", study, "--rehearsal")
        row(f"`study learn`, {REHEARSED * copies.stop:,}", f"{once(learn):.1f} s")
        power = partial(command, "study", "power", study, "--participants", 200, "--out", out)
        row("`study power`, 500 studies of 200", f"{once(power):.1f} s")
        for name in data.real_sets():
            sweep = ["sweep", data.catalog(name).path, "--out", out]
            row(
                f"`sweep`, every method, {name}",
                f"{seconds(partial(command, *sweep), 1):.1f} s",
            )
            prestudy = partial(command, "prestudy", data.catalog(name).path, "--out", out)
            row(f"`prestudy`, {name}", f"{seconds(prestudy, 1):.1f} s")

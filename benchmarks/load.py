"""Load: bots on the same cores take the whole perception study, on SQLite, at paper size

`python -m benchmarks.load [BOTS]` runs only the short, saturated trial, for comparing two versions.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import psutil

from benchmarks import data
from benchmarks.timing import header, row
from unalike.study.bots.observer import Observer
from unalike.study.folder import Study
from unalike.study.rehearsal.crowd import Plan, Rehearsal
from unalike.study.scaffold import new_study
from unalike.web.hosting.server import served
from unalike.web.storage.database import open_database


def exported_once(study, rehearsal):
    """Whether the export has each acknowledged page, no other, and no answer twice."""
    open_database(study)
    from unalike.web.models import Identity
    from unalike.web.storage.records import read_results

    answers = read_results(study, rehearsal=True, with_items=False).answers
    names = dict(Identity.objects.values_list("participant_id", "recruitment_id"))
    places = {(step.id, number + 1): n for n, (step, number) in enumerate(study.design.pages)}
    pages = answers.select("participant", "step", "page", "active_seconds").unique().rows()
    found = Counter((names[who], places[step, page], seconds) for who, step, page, seconds in pages)
    return found == Counter(rehearsal.acknowledged) and not answers.is_duplicated().any()


def saturating(bots=60):
    """With no time to think, the server is never idle."""
    return Plan(bots, concurrency=20)


def cpu_seconds(*processes):
    return sum(process.cpu_times().user + process.cpu_times().system for process in processes)


def trial(study, server, observer, plan):
    parent = psutil.Process(server.process.pid)
    serving = [parent, *parent.children(recursive=True)]
    rehearsal = Rehearsal(study, server.url, plan, observer)
    server_before = cpu_seconds(*serving)
    bots_before = cpu_seconds(psutil.Process())
    outcome = rehearsal.run()
    server_seconds = cpu_seconds(*serving) - server_before
    bots_seconds = cpu_seconds(psutil.Process()) - bots_before
    requests = outcome["requests"]
    row(
        plan.concurrency,
        f"{plan.think_time} s",
        f"{requests / outcome['seconds']:.0f}",
        f"{outcome['p50_ms']:,.0f} ms",
        f"{outcome['p95_ms']:,.0f} ms",
        f"{1000 * server_seconds / requests:.2f} ms",
        f"{1000 * bots_seconds / requests:.2f} ms",
        outcome["errors"],
        exported_once(study, rehearsal),
    )


def run_plans(*plans):
    times = ["median", "p95", "server CPU a request", "bots' CPU a request"]
    header("at once", "think time", "requests a second", *times, "errors", "each answer once")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "study")
        new_study(folder, "perception", data.catalog(data.GENERATED))
        study = Study(folder)
        observer = Observer(study.maker)
        with served(study, workers=None) as server:
            Rehearsal(study, server.url, Plan(8), observer).run()  # Warms every worker.
            for plan in plans:
                trial(study, server, observer, plan)


def run():
    run_plans(saturating(), Plan(500, 500, think_time=5), Plan(1000, 1000, think_time=5))


if __name__ == "__main__":
    run_plans(saturating(*map(int, sys.argv[1:2])))

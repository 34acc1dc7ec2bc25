"""Load: bots on the same cores take the whole perception study, on SQLite, at paper size"""

import tempfile
from collections import Counter
from pathlib import Path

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


def run():
    header(
        "at once", "think time", "requests a second", "median", "p95", "errors", "each answer once"
    )
    with tempfile.TemporaryDirectory() as scratch:
        new_study(folder := Path(scratch, "study"), "perception", data.catalog(data.GENERATED))
        study = Study(folder)
        with served(study, workers=None) as server:
            for people, think in [(500, 5), (500, 2.5)]:
                rehearsal = Rehearsal(
                    study, server.url, Plan(people, people, think), Observer(study.maker)
                )
                outcome = rehearsal.run()
                rate, times = (
                    outcome["requests"] / outcome["seconds"],
                    (f"{outcome[p]:,.0f} ms" for p in ("p50_ms", "p95_ms")),
                )
                row(
                    people,
                    f"{think} s",
                    f"{rate:.0f}",
                    *times,
                    outcome["errors"],
                    exported_once(study, rehearsal),
                )

"""The study server: the perception template on the paper-size catalog, in milliseconds"""

import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks import data
from benchmarks.timing import header, row
from unalike.reranking.methods import METHODS
from unalike.study.bots.observer import Observer
from unalike.study.folder import Study
from unalike.study.rehearsal import crowd
from unalike.study.rehearsal.client import Browser
from unalike.study.rehearsal.crowd import Plan, Rehearsal
from unalike.study.scaffold import new_study
from unalike.web.hosting.process import spawned
from unalike.web.hosting.server import served

TIMES = defaultdict(list)


class PageTimer(Browser):
    """Files each request's time under the step that it showed, or the action that it ran."""

    def open(self, path, fields=None):
        screen = super().open(path, fields)
        if "act/" in path:
            TIMES[path.rpartition("/")[2]].append(self.seconds[-1])
        elif fields:
            TIMES["saving a page"].append(self.seconds[-2])
            TIMES[screen.attribute("step") or "finish"].append(self.seconds[-1])
        return screen


def run():
    with tempfile.TemporaryDirectory() as scratch:
        new_study(folder := Path(scratch, "study"), "perception", data.catalog(data.GENERATED))
        study = Study(folder)
        start = time.perf_counter()
        observer = Observer(study.maker)
        with served(study, workers=None) as server:
            print(f"It starts in {time.perf_counter() - start:.1f} s.\n")
            crowd.Browser = PageTimer
            Rehearsal(study, server.url, Plan(30, concurrency=1), observer).run()
            crowd.Browser = Browser
            header("alone", "median", "slowest")
            for name, times in TIMES.items():
                row(name, f"{statistics.median(times) * 1e3:.1f}", f"{max(times) * 1e3:.1f}")
            print()
            header("at once", "think time", "requests a second", "median", "p95", "errors")
            for plan in [Plan(100, concurrency=20)]:
                outcome = Rehearsal(study, server.url, plan, observer).run()
                rate = f"{outcome['requests'] / outcome['seconds']:.0f}"
                figures = (outcome[name] for name in ("p50_ms", "p95_ms", "errors"))
                row(plan.concurrency, f"{plan.think_time} s", rate, *figures)
    print()
    header("explorer", "median", "slowest")
    with spawned(["explore", str(data.catalog(data.GENERATED).path)]) as server:
        for method in METHODS:  # The first request compiles.
            Browser(server.url).open(f"lists?liked=1&method={method}")
        for method in METHODS:
            browser = Browser(server.url)
            for n in range(20):
                browser.open(f"lists?liked={n}&liked={n + 50}&method={method}&alpha={n / 20}")
            row(
                method,
                f"{statistics.median(browser.seconds) * 1e3:.1f}",
                f"{max(browser.seconds) * 1e3:.1f}",
            )

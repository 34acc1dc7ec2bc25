"""Clocks, a memory gauge, and Markdown rows."""

import statistics
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import psutil


def seconds(work, repeats=5):
    """The median of several runs, after one to warm up."""
    work()
    return statistics.median(once(work) for _ in range(repeats))


def once(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def with_peak_memory(work):
    """The seconds taken, and the most resident bytes above those at the start."""
    process, done = psutil.Process(), threading.Event()
    readings = [process.memory_info().rss]

    def watch():
        while not done.wait(0.01):
            readings.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        taken = once(work)
    finally:
        done.set()
        watcher.join()
    return taken, max(readings) - readings[0]


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def header(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)

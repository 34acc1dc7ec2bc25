"""Crashes, a full disk, two servers and backups, under real rehearsals."""

import os
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from subprocess import PIPE, Popen

import psutil
import pytest

from tests.builders import refused
from tests.studies import CODE
from tests.web.sites import Host, served_here
from unalike.study.bots.observer import Observer
from unalike.study.folder import Study
from unalike.study.rehearsal.crowd import Plan, Rehearsal
from unalike.web.hosting.process import free_address
from unalike.web.hosting.server import served
from unalike.web.storage.database import open_database

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("UNALIKE_TEST_KILLS", "3"))


def wait_for_answers(rehearsal, more):
    target = len(rehearsal.acknowledged) + more
    deadline = time.monotonic() + 60
    while len(rehearsal.acknowledged) < target:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def stored_pages(study):
    pages = Host(study).models.ShownPage.objects.filter(answered_at__isnull=False)
    return Counter(
        pages.values_list("participant__identity__recruitment_id", "position", "active_seconds")
    )


@contextmanager
def rehearsing(study, url, participants):
    """When it ends, everybody has finished, and each acknowledged answer is stored once."""
    rehearsal = Rehearsal(study, url, Plan(participants, 8, think_time=0.05), Observer(study.maker))
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(rehearsal.run)
        wait_for_answers(rehearsal, 10)
        yield rehearsal
    assert outcome.result()["finished"] == participants, outcome.result()
    assert stored_pages(study) == Counter(rehearsal.acknowledged)
    assert len(rehearsal.acknowledged) == participants * len(study.design.pages)


def errors_met(rehearsal):
    return sum(len(browser.errors) for browser in rehearsal.browsers)


def test_killing_the_server(short_study):
    port = free_address("127.0.0.1", 0)[1]
    with ExitStack() as servers:
        server = servers.enter_context(served(short_study, port))
        with rehearsing(short_study, server.url, 16 + 6 * KILLS) as rehearsal:
            for _ in range(KILLS):
                wait_for_answers(rehearsal, 10)
                parent = psutil.Process(server.process.pid)
                for process in (family := [parent, *parent.children(recursive=True)]):
                    process.kill()
                psutil.wait_procs(family, 0.2)
                server = servers.enter_context(served(short_study, port))
    assert errors_met(rehearsal) >= KILLS


def test_restarting_postgres_under_it(short_study, postgres, monkeypatch):
    monkeypatch.setenv("UNALIKE_DATABASE_URL", postgres.url)
    with served(short_study) as server, rehearsing(short_study, server.url, 50) as rehearsal:
        for mode in ("fast", "immediate"):
            wait_for_answers(rehearsal, 20)
            postgres.control("restart", "-m", mode)
    assert errors_met(rehearsal)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="it needs Linux's prlimit")
def test_a_full_disk(short_study):
    with served(short_study) as server, rehearsing(short_study, server.url, 24) as rehearsal:
        workers = psutil.Process(server.process.pid).children()
        for room in (4096, psutil.RLIM_INFINITY):
            for worker in workers:
                worker.rlimit(psutil.RLIMIT_FSIZE, (room, psutil.RLIM_INFINITY))
            time.sleep(1)
    assert errors_met(rehearsal)


def test_a_hundred_at_once_on_two_servers_are_assigned_evenly(short_study, database):
    observer = Observer(short_study.maker)
    with ExitStack() as servers, ThreadPoolExecutor(2) as pool:
        urls = list(pool.map(lambda _: servers.enter_context(served(short_study)).url, range(2)))
        halves = [
            Rehearsal(short_study, url, Plan(50, 50, seed=seed), observer)
            for seed, url in enumerate(urls)
        ]
        halves[1].name = halves[0].name
        assert [outcome["errors"] for outcome in pool.map(Rehearsal.run, halves)] == [0, 0]
    people = Host(short_study).results(rehearsal=True).participants.filter(status="finished")
    assert sorted(Counter(people["magnitude.condition"]).values()) == [33, 33, 34]


def test_a_backup_taken_while_serving_can_be_served(short_study, database, command, tmp_path):
    Host(short_study).arrive("real").go_to("magnitude")
    with served_here(short_study) as url:
        rehearsal = Rehearsal(short_study, url, Plan(40, 4, 0.1), Observer(short_study.maker))
        with ThreadPoolExecutor(1) as pool:
            pool.submit(rehearsal.run)
            wait_for_answers(rehearsal, 10)
            before = Counter(rehearsal.acknowledged)
            assert command("study", "backup", "study", "--out", "copy").returncode == 0
            rehearsal._stopped.set()
    shutil.rmtree(short_study.folder)

    copy = Study(tmp_path / "copy")
    assert before <= stored_pages(copy)
    restored = Host(copy)
    for person in restored.models.Participant.objects.all():
        assert person.shownpage_set.filter(answered_at__isnull=False).count() == person.position
    assert restored.arrive("real").step == "magnitude"
    assert CODE in restored.arrive("real").finish()


def test_a_study_on_postgres_is_never_taken_for_an_empty_one(short_study, postgres, monkeypatch):
    Host(short_study).arrive("early").finish()
    for url, message in [
        ("postgresql://me:secret@127.0.0.1:1/x", "Cannot open"),
        ("secret", "must look like"),
    ]:
        monkeypatch.setenv("UNALIKE_DATABASE_URL", url)
        with refused(message) as error:
            Host(short_study)
        assert "secret" not in str(error.value)
    monkeypatch.setenv("UNALIKE_DATABASE_URL", postgres.url)
    assert Host(short_study).results().participants["status"].to_list() == ["finished"]
    monkeypatch.delenv("UNALIKE_DATABASE_URL")
    with refused("keeps its answers in PostgreSQL"):
        open_database(short_study)


def test_commands_that_start_together_create_the_database_once(short_study):
    # Each loads Django and then waits, so that all reach the empty database at the same moment.
    script = (
        "import sys; from unalike.study.folder import Study\n"
        "from unalike.web.storage.database import configure, open_database\n"
        "study = Study(sys.argv[1]); configure('key', '127.0.0.1', '')\n"
        "import django.db.migrations.executor\n"
        "print(flush=True); input(); open_database(study)"
    )
    arguments = [sys.executable, "-c", script, short_study.folder]
    processes = [Popen(arguments, stdin=PIPE, stdout=PIPE) for _ in range(4)]
    for process in processes:
        process.stdout.readline()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda process: process.communicate(b"\n"), processes))
    assert [process.returncode for process in processes] == [0] * 4

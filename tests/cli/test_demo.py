"""The demo and the explorer as programs in a terminal: what they print, and how they end."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from unalike.study.rehearsal.client import Browser

pytestmark = pytest.mark.slow

pty = pytest.importorskip("pty")


@contextmanager
def in_a_terminal(scratch, until, *arguments):
    """Run a command as a shell's job, and give it with what it has printed so far."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "unalike", *arguments]
    scratch.mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=theirs, env=environment, process_group=0) as job:
        os.close(theirs)
        try:
            said = ""
            while until not in said:
                said += os.read(ours, 4096).decode(errors="replace")
            yield job, said
        finally:
            job.terminate()
            os.close(ours)


def assert_ends_cleanly(job, scratch, stop):
    children = psutil.Process(job.pid).children(recursive=True)
    assert children
    assert any(scratch.iterdir())
    stop()
    job.wait(60)
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert list(scratch.iterdir()) == []


def hang_up(job):
    """Closing a terminal signals the whole job twice: once from the shell, once from the kernel."""
    for _ in range(2):
        os.killpg(job.pid, signal.SIGHUP)


@pytest.mark.parametrize("stop", [hang_up, subprocess.Popen.terminate])
def test_the_demo_serves_every_template_and_leaves_nothing_behind(tmp_path, stop):
    with in_a_terminal(tmp_path / "scratch", "Ctrl-C", "demo") as (demo, said):
        assert "Explore the methods:  http" in said
        links = re.findall(r"study: +(http\S+)", said)
        assert [Browser(link).open("").attribute("step") for link in links] == ["consent"] * 3

        program = re.search(r"(.+) prepare ml-latest-small", said)[1]
        in_a_new_terminal = f"PATH=/nowhere; {program} --version"
        version = subprocess.check_output(in_a_new_terminal, shell=True, cwd=tmp_path, text=True)
        assert version.startswith("unalike ")
        assert_ends_cleanly(demo, tmp_path / "scratch", lambda: stop(demo))


def test_closing_the_terminal_stops_the_explorer(tmp_path, write):
    file = write("offers.csv", "user_id,item_id,score,seller\n1,a,2,x\n1,b,1,y\n")
    arguments = ["explore", "--candidates", file, "--port", "0"]
    with in_a_terminal(tmp_path / "scratch", "Explore at", *arguments) as (explorer, _):
        assert_ends_cleanly(explorer, tmp_path / "scratch", lambda: hang_up(explorer))

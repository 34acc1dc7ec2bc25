"""The real server, in a process of its own."""

import json
import socket

import polars as pl
import psutil
import pytest

from tests.studies import from_template
from unalike.study.rehearsal.client import Browser
from unalike.web.hosting.server import served


@pytest.mark.slow
def test_thirty_at_once_with_drop_outs_fill_the_cells_evenly(
    command, study_command, short_study, tmp_path, database
):
    options = ["--concurrency", 30, "--dropout", 0.2, "--inattention", 0.1, "--replace", "--json"]
    outcome = json.loads(
        command("study", "rehearse", short_study.folder, "-n", 60, *options).stdout
    )
    assert (outcome["errors"], outcome["finished"] - outcome["excluded"]) == (0, 60)
    assert min(outcome["dropped_out"], outcome["excluded"], outcome["p95_ms"]) > 0

    assert "Wrote 0 participants" in study_command("export", "study", "-o", "real")
    assert "simulated" in study_command("export", "study", "--rehearsal", "-o", "bots")
    valid = pl.read_csv(tmp_path / "bots/participants.csv").filter(
        status="finished", excluded=False
    )
    counts = valid["magnitude.condition"].value_counts()["count"]
    assert (counts.sum(), counts.max() - counts.min() <= 2) == (60, True)


def test_a_taken_port_and_a_faulty_study_are_refused(command, tmp_path, sample):
    from_template(tmp_path / "a", "comparison", sample)
    # Another granian would hold its port like this, and be willing to share it.
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = taken.getsockname()[1]
        assert "Cannot listen" in command("study", "serve", "a", "--port", port).stderr
    from_template(tmp_path / "b", "perception", sample, ('metric = "text"', 'metric = "plot"'))
    result = command("study", "serve", "b", "--port", 0)
    assert (result.returncode, "Unknown metric 'plot'" in result.stderr) == (1, True)


@pytest.mark.slow
def test_a_worker_that_is_replaced_serves_the_design_that_was_checked(short_study):
    with served(short_study) as server:
        (short_study.folder / "study.toml").write_text("title = 'half an ed")
        [worker] = (
            child
            for child in psutil.Process(server.process.pid).children()
            if "spawn_main" in " ".join(child.cmdline())
        )
        worker.kill()
        assert Browser(server.url, patience=120).open("").attribute("step") == "consent"

"""After `unalike compile`, no process compiles, whatever its processor and its arguments."""

import os
import subprocess
import sys

import pytest

from unalike.runtime import processors

USE = """
import numpy as np, unalike
from numba.core.event import install_recorder

random = np.random.default_rng(0)
scores, vectors = random.random(30), random.random((30, 8), np.float32)
with_a_zero = vectors * (np.arange(30) != 3)[:, np.newaxis]
with install_recorder("numba:compile") as compilations:
    for given in (vectors, with_a_zero, vectors.astype(float), vectors.tolist()):
        unalike.rerank(scores, given, method="msd")
    unalike.rerank(scores, vectors, method="msd", shown=[1], pinned=[2], placement="top")
    unalike.rerank(scores, vectors, method="msd", groups=np.arange(30) % 9, apart=2)
    catalog = unalike.sample_catalog()
    unalike.measure(unalike.recommend(catalog, "Aliens", method="msd", metric="text"), catalog)
print(len(compilations.buffer))
"""


@pytest.mark.slow
def test_the_cache_serves_another_processor_and_is_not_written_to(command, tmp_path):
    cache = tmp_path / "image"
    compiled = command("compile", "--method", "msd", UNALIKE_CACHE_DIR=str(cache))
    assert str(cache) in compiled.stdout
    files = {file: file.stat().st_mtime_ns for file in cache.rglob("*")}

    elsewhere = {"UNALIKE_CACHE_DIR": str(cache), "NUMBA_CPU_NAME": "generic"}
    assert (
        subprocess.check_output([sys.executable, "-c", USE], env=os.environ | elsewhere) == b"0\n"
    )
    assert files == {file: file.stat().st_mtime_ns for file in cache.rglob("*")}


def test_a_processor_without_avx2_takes_no_code_that_needs_it(monkeypatch):
    sandy_bridge = "+cx16,+sahf,+popcnt,+sse3,+sse4.1,+sse4.2,+ssse3,+avx,+xsave,-avx2,-fma"
    monkeypatch.setattr(processors, "get_host_cpu_features", lambda: sandy_bridge)
    assert processors.runnable_levels.__wrapped__() == ["x86-64-v2", "generic"]


def test_a_wrong_name_is_refused_before_anything_is_compiled(command, tmp_path):
    refusal = command("compile", "--method", "mnr", UNALIKE_CACHE_DIR=str(tmp_path / "image"))
    assert "'mmr'" in refusal.stderr
    assert not (tmp_path / "image").exists()

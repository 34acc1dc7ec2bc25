"""Kernels compile, are kept between runs, and also run uncompiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import unalike

CALLER = """
from unalike.runtime.jit import kernel
from unalike.trial.callee import number

@kernel
def caller():
    return number()
"""
CALLEE = """
from unalike.runtime.jit import helper

@helper
def number():
    return {}
"""
RUN = "from unalike.trial.caller import caller as f; print(f(), len(f.stats.cache_hits))"


@pytest.fixture
def run(tmp_path, write):
    """Runs a kernel of a copy of the package, and gives its result and whether it was cached."""
    package = Path(unalike.__file__).parent
    shutil.copytree(package, tmp_path / "unalike", ignore=shutil.ignore_patterns("__pycache__"))
    write("unalike/trial/caller.py", CALLER)
    write("unalike/trial/callee.py", CALLEE.format(1))

    def run(cache="cache"):
        environment = os.environ | {"UNALIKE_CACHE_DIR": cache, "PYTHONPATH": ""}
        printed = subprocess.check_output(
            [sys.executable, "-B", "-c", RUN], cwd=tmp_path, env=environment, text=True
        )
        result, hits = map(int, printed.split())
        return result, "cached" if hits else "compiled"

    return run


def test_a_change_to_a_callee_in_another_file_is_seen(run, write):
    assert [run(), run()] == [(1, "compiled"), (1, "cached")]
    write("unalike/trial/callee.py", CALLEE.format(2))
    assert run() == (2, "compiled")


@pytest.mark.parametrize("damage", ["cut short", "a flipped bit"])
def test_a_damaged_cache_heals(run, tmp_path, damage):
    run()
    [file] = (tmp_path / "cache").rglob("*caller*")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content[: len(content) // 2] if damage == "cut short" else content)
    assert [run(), run()] == [(1, "compiled"), (1, "cached")]


def test_a_cache_that_cannot_be_written_is_done_without(run, write):
    assert run(cache=str(write("a file", ""))) == (1, "compiled")


@pytest.mark.parametrize(
    "options",
    [
        "--metric binomial --placement random",
        "--method msd --metric text --alpha 0 --max-per genres=2 --pin 7",
    ],
)
@pytest.mark.slow
def test_plain_python_gives_the_same_list(command, sample, options):
    arguments = ["recommend", sample.path, "--liked", "Aliens", *options.split()]
    plain = command(*arguments, NUMBA_DISABLE_JIT="1")
    assert "Warning" not in plain.stderr
    assert (plain.returncode, plain.stdout) == (0, command(*arguments).stdout)

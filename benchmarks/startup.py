"""The first `rerank` of a process, from its start to its exit"""

import tempfile
from functools import partial

from benchmarks.commands import python
from benchmarks.timing import header, once, row, seconds
from unalike.reranking.methods import METHODS

CALL = """
import numpy as np, unalike
random = np.random.default_rng(0)
unalike.rerank(random.random(100), random.random((100, 64), np.float32), {})
"""


def run():
    calls = {method: f"method={method!r}" for method in METHODS}
    calls["swap, with a rule"] = "groups=np.arange(100) % 7, max_per=2"
    with tempfile.TemporaryDirectory() as ahead:
        compiling = once(partial(python, "-m", "unalike", "compile", UNALIKE_CACHE_DIR=ahead))
        header("method", "empty cache", f"after `unalike compile`, which took {compiling:.0f} s")
        for label, arguments in calls.items():
            process = partial(python, "-c", CALL.format(arguments))
            with tempfile.TemporaryDirectory() as empty:
                cold = once(partial(process, UNALIKE_CACHE_DIR=empty))
            warm = seconds(partial(process, UNALIKE_CACHE_DIR=ahead))
            row(label, f"{cold:.1f} s", f"{warm:.2f} s")

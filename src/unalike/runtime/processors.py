"""Which processors can run which compiled code.

By default numba compiles for the exact processor that it runs on. Code for a *level* runs on any
processor with that level's instructions. The x86-64 levels are those of the System V ABI.
"""

import hashlib
import platform
from functools import cache
from typing import Any

from numba.core.codegen import get_host_cpu_features

_V2 = {"cx16", "sahf", "popcnt", "sse3", "sse4.1", "sse4.2", "ssse3"}
_V3 = _V2 | {"avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"}
LEVELS = {"x86-64-v3": _V3, "x86-64-v2": _V2, "generic": set()}  # By LLVM's names, best first.


@cache
def runnable_levels() -> list[str]:
    """The levels that this processor can run, best first."""
    present = {flag[1:] for flag in get_host_cpu_features().split(",") if flag.startswith("+")}
    return [level for level, needed in LEVELS.items() if needed <= present]


def level_name(level: str) -> str:
    """The folder name for a level."""
    return level if level != "generic" else f"{platform.machine()}-generic"


def target_name(codegen: Any) -> str:
    """The folder name for what this process compiles."""
    _, processor, features = codegen.magic_tuple()
    if processor in LEVELS and not features:
        return level_name(processor)
    return f"{processor}-{hashlib.sha256(features.encode()).hexdigest()[:8]}"

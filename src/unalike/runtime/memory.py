"""How much memory is left to this process."""

from pathlib import Path

import psutil

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    """The free memory, or what is left under a container's limit or `ulimit -v` if that is less."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    for path in map(Path, _CONTAINER_LIMITS):
        if path.exists() and (limit := path.read_text().strip()).isdecimal():
            room.append(int(limit) - used.rss)
    if hasattr(process, "rlimit") and (addresses := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(addresses - used.vms)
    return max(0, int(min(room)))


def readable_size(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:,.1f} GB"
    decimals = 0 if size >= 1e7 else 1
    return f"{size / 1e6:,.{decimals}f} MB"

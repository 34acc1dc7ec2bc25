"""Runs the benchmarks: all of them, or the parts named as arguments."""

import logging
import platform
import sys
from importlib import import_module

from unalike.runtime.threads import thread_count

PARTS = [
    "ease",
    "preparation",
    "lists",
    "stored",
    "methods",
    "growth",
    "search",
    "swap",
    "frontier",
    "frontier_picture",
    "rules",
    "columns",
    "measure",
    "million",
    "commands",
    "startup",
    "server",
    "reports",
    "scale",
    "load",
    "untuned",
    "nulls",
]

if unknown := {name.partition(".")[0] for name in sys.argv[1:]} - set(PARTS):
    sys.exit(f"Unknown parts {sorted(unknown)}. Choose from: {' '.join(PARTS)}")
logging.getLogger("unalike").setLevel("ERROR")
print(f"{platform.machine()}, {thread_count()} threads, Python {platform.python_version()}")
for part in sys.argv[1:] or PARTS:
    module = import_module(f"benchmarks.{part}")
    print(f"\n## {module.__doc__.splitlines()[0]}\n")
    module.run()

"""Recommendation lists that people see as diverse."""

import lazy_loader

from unalike.runtime.forks import watch_forks

__version__ = "0.2.0"

watch_forks()

# The public names are listed in __init__.pyi. Each loads on first use, so the import costs nothing.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# `from unalike import *` must not need the extras that the subpackages do.
__all__ = [name for name in _names if name not in ("spark", "study")]

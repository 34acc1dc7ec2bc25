"""The process in which a study's own function runs. It is a script, and imports little.

It reads pickles from stdin: first what to load, and then each list of liked items. It answers each
on stdout, with a result or an error message.
"""

import importlib
import inspect
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.errors import a_few, counted
from unalike.runtime.arrays import Array

_SHAPES = "Return (ids, scores), a dict from id to score, or a frame of item_id and score."


class WrongResultError(Exception):
    """The message continues a sentence that begins with the function's name."""


class KeptModules(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """Imports the stored copies, but sets `__file__` to the originals in `home`.

    The function can then find data files that lie beside its source.
    """

    def __init__(self, kept: Path, home: Path) -> None:
        self._kept = kept
        self._home = home

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if (self._kept / self._file_of(fullname)).is_file():
            return spec_from_file_location(fullname, self.get_filename(fullname), loader=self)
        is_folder = (self._kept / fullname.replace(".", "/")).is_dir()
        return ModuleSpec(fullname, None, is_package=True) if is_folder else None

    def get_filename(self, fullname: str) -> str:
        return str(self._home / self._file_of(fullname))

    def get_data(self, path: str) -> bytes:
        return (self._kept / Path(path).relative_to(self._home)).read_bytes()

    def _file_of(self, module: str) -> str:
        stem = module.replace(".", "/")
        package = f"{stem}/__init__.py"
        return package if (self._kept / package).is_file() else f"{stem}.py"


def load_function(kept_file: Path, home: Path, name: str) -> Callable[..., Any]:
    finder = KeptModules(kept_file.parent, home)
    sys.meta_path.insert(0, finder)
    if kept_file.stem in sys.modules or "." in kept_file.stem:
        raise WrongResultError("is in a file whose name Python cannot import. Rename the file.")
    module = importlib.import_module(kept_file.stem)
    function = getattr(module, name, None)
    if not callable(function):
        functions = inspect.getmembers(module, inspect.isfunction)
        own = [key for key, each in functions if each.__module__ == module.__name__]
        others = f" It defines {a_few(own)}." if own else ""
        raise WrongResultError(
            f"was not found: {kept_file.name} defines no function {name!r}.{others}"
        )
    return function  # type: ignore[no-any-return]


def checked(result: Any, catalog: Catalog) -> tuple[Array, Array]:
    """Validate the function's result, and return its items' catalog positions and scores."""
    ids, scores = _ids_and_scores(result)
    items = catalog.item_ids.find([_plain(each) for each in ids])
    if len(unknown := np.flatnonzero(items < 0)):
        raise WrongResultError(
            f"returned {counted(len(unknown), 'id')} that the catalog lacks: "
            f"{a_few(ids[place] for place in unknown)}. Return values of item_id, not positions."
        )
    if len(repeated := np.flatnonzero(np.bincount(items) > 1)):
        raise WrongResultError(
            f"returned {counted(len(repeated), 'id')} more than once: "
            f"{a_few(catalog.item_ids.values[repeated])}. Give each item one score."
        )
    if len(unusable := np.flatnonzero(np.isnan(scores) | (scores == np.inf))):
        raise WrongResultError(
            f"returned a score of NaN, None or infinity for {counted(len(unusable), 'item')}: "
            f"{a_few(ids[place] for place in unusable)}. Leave such items out."
        )
    return items, scores


def _plain(item_id: Any) -> Any:
    """Turn a boolean into text, or True would match the id 1."""
    return str(item_id) if isinstance(item_id, bool | np.bool_) else item_id


def _ids_and_scores(result: Any) -> tuple[list[Any], Array]:
    if isinstance(result, Mapping):
        result = list(result), list(result.values())
    elif {"item_id", "score"} <= set(getattr(result, "columns", ())):
        result = result["item_id"], result["score"]
    if not isinstance(result, tuple | list) or len(result) != 2:
        what = "None" if result is None else f"a value of type {type(result).__name__}"
        raise WrongResultError(f"returned {what}. {_SHAPES}")
    try:
        ids = np.asarray(_listed(result[0]), object)
        scores = np.asarray(_listed(result[1]), float)
    except (TypeError, ValueError) as error:
        raise WrongResultError(f"returned scores that are not all numbers. {_SHAPES}") from error
    if ids.ndim != 1 or scores.ndim != 1 or any(isinstance(each, list | dict) for each in ids):
        raise WrongResultError(f"returned ids and scores that are not two flat lists. {_SHAPES}")
    if len(ids) != len(scores):
        raise WrongResultError(
            f"returned {counted(len(ids), 'id')} and {counted(len(scores), 'score')}. Give one "
            "score for each id."
        )
    return ids.tolist(), scores


def _listed(values: Any) -> Any:
    """Convert an array, tensor or series to a plain list."""
    if isinstance(values, pl.Series):
        return values.to_list()
    if hasattr(values, "tolist"):
        return values.tolist()
    return list(values) if isinstance(values, Iterable) else values


def _problem(error: BaseException, home: Path) -> str:
    if isinstance(error, WrongResultError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent.is_relative_to(home)]
    where = f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    return f"failed{where}: {type(error).__name__}: {str(error)[:500]}{_advice(error)}"


def _advice(error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError):
        return ". Install its package with pip, in the same environment as unalike."
    if isinstance(error, TypeError) and "'str'" in str(error):
        return (
            ". If the value is from a spreadsheet's column, it is text even if it looks like a "
            "number. Convert it with float()."
        )
    return ""


def _requests() -> SimpleQueue[Any]:
    """Read requests in a thread, so that the process exits with its parent even in a hung call."""
    requests = SimpleQueue[Any]()
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def read() -> None:
        try:
            while True:
                requests.put(pickle.load(pipe))
        finally:
            os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    return requests


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What the function prints goes to stderr.
    sys.stdout = sys.stderr
    requests = _requests()

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    kept_file, home, name, pickled_catalog = requests.get()
    try:
        catalog = pickle.loads(pickled_catalog)
        catalog.item_ids.warm()
        os.chdir(home)
        function = load_function(kept_file, home, name)
    except BaseException as error:
        reply(_problem(error, home))
        return
    reply(None)
    while True:
        liked = catalog.item_ids.values[requests.get()].tolist()
        try:
            reply(checked(function(liked, catalog), catalog))
        except BaseException as error:
            reply(_problem(error, home))


if __name__ == "__main__":
    main()

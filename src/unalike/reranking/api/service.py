"""Answers a `Diversifier`'s requests from one catalog, without compiling or using polars."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.catalog.cells import Cells, cells_of
from unalike.catalog.entries import Entries, OwnColumns
from unalike.catalog.ids import PADDING
from unalike.catalog.roster import lacks
from unalike.diversity.calibration import Taste
from unalike.diversity.registry import supported_metrics
from unalike.errors import UnalikeError, check_whole
from unalike.reranking.api.pinned import plain_pins
from unalike.reranking.api.scores import checked_scores
from unalike.reranking.api.user_context import as_entries
from unalike.reranking.kernel.pins import Pins, settle_one
from unalike.reranking.kernel.selection import NO_ROW, Picks
from unalike.reranking.plan import Plan
from unalike.reranking.planning import Planner, pins_of
from unalike.reranking.rules.breaches import Breach
from unalike.runtime.arrays import Array, is_positions, one_stretch, positions
from unalike.runtime.progress import notices

Ids = list[Any] | Array


class Request(NamedTuple):
    """The arguments of `Diversifier.__call__`."""

    ids: Any
    scores: Any
    columns: Any = None
    vectors: Any = None
    k: int | None = None
    user_id: Any = None
    history: Any = None
    shown: Any = None
    pinned: Any = None


class Service:
    def __init__(self, catalog: Catalog, options: Mapping[str, Any]) -> None:
        self.catalog = catalog
        self._planner = planner = Planner(catalog, options)
        self._has_warned_of_history = False
        self._has_warned_of_items = not catalog
        self._warn_of_typos()
        # A ready plan for requests that use only the catalog's data, if the catalog has enough.
        self._plan = None if planner.lacking() or not catalog else planner.plan()
        self._pins = None
        if (pinned := planner.options["pinned"]) is not None:
            k = planner.options["k"]
            self._pins = pins_of(plain_pins(pinned, k), _Keys(catalog).of, k)
        self._warm()

    def __str__(self) -> str:
        return str(self._planner.plan(Entries(np.zeros(0, int), 0, np.asarray)))

    def answer(self, request: Request) -> tuple[list[Any], Breach | None]:
        keys = _Keys(self.catalog)
        ids = _as_sequence(request.ids)
        nothing_settled = request.shown is None and request.pinned is None and self._pins is None
        items = keys.of_only(ids) if nothing_settled else keys.of(ids)
        scores = keys.masked(items, checked_scores(request.scores, len(items)))
        k = self._planner.options["k"]
        if request.k is not None:
            check_whole("`k`", request.k, 1)
            k = int(request.k)
        pins = self._pins_for(request.pinned, keys, k)
        if keys.new and not self._has_warned_of_items:
            self._warn_of_new_items(keys)
        settled = None
        if request.shown is not None or pins is not None:
            shown = () if request.shown is None else request.shown
            settled = settle_one(keys.of(_as_sequence(shown)), pins)

        offsets = one_stretch(len(items))
        own = self._own_columns(request, len(items))
        plan = self._plan
        entry_keys = None
        if plan is None or keys.new or (own is not None and self._planner.uses(own)):
            rows = entry_keys = items
            if not is_positions(items):
                items, settled, entry_keys = as_entries(offsets, items, scores, settled)
                rows = positions(len(items))
                if n_settled := len(entry_keys) - len(items):
                    rows = np.append(rows, np.full(n_settled, -1))
            brought = [] if own is None else [(own, rows)]
            plan = self._planner.plan(Entries(entry_keys, len(self.catalog), keys.ids_of, brought))
        if k != plan.k:
            plan = plan.changed(k=k)
        histories = self._histories(request) if plan.metric.personal else None
        picks = plan.run(offsets, items, scores, histories, settled)
        return _ids_of(picks, ids, pins, entry_keys), plan.breach(picks)

    def _own_columns(self, request: Request, size: int) -> OwnColumns | None:
        columns = request.columns
        if size == 0 or (columns is None and request.vectors is None):
            return None
        if not (columns is None or isinstance(columns, Mapping) or hasattr(columns, "columns")):
            raise UnalikeError("`columns` must be a dict or a frame, such as {'seller': [...]}.")
        headers = () if columns is None else getattr(columns, "columns", columns)
        names = {str(header): header for header in headers}
        source = self._planner.source
        of_vectors = None if request.vectors is None else source.column
        if request.vectors is not None and not source.takes_vectors:
            raise UnalikeError(
                f"The metric {source.name!r} has no use for `vectors`. Build the diversifier with "
                "metric='vectors', or with the name of the catalog's vectors."
            )

        def read(name: str) -> Cells:
            if name != of_vectors:
                return cells_of(name, columns[names[name]], size)
            cells = cells_of("`vectors`", request.vectors, size)
            if cells.kind() not in ("vectors", None):
                raise UnalikeError("`vectors` must have a row of numbers for each candidate.")
            return cells

        return OwnColumns(names if of_vectors is None else [of_vectors, *names], read)

    def _pins_for(self, pinned: Any, keys: "_Keys", k: int) -> Pins | None:
        if pinned is not None:
            return pins_of(plain_pins(pinned, k), keys.of, k)
        if self._pins is None:
            return None
        ids, _, ranks = self._pins
        kept = [each for each, rank in zip(ids, ranks, strict=True) if rank <= k]
        return Pins(kept, keys.of(kept), ranks[ranks <= k])

    def _histories(self, request: Request) -> csr_array | None:
        catalog = self.catalog
        if request.history is not None:
            items = np.unique(_Keys(catalog).of(_as_sequence(request.history)))
            items = items[items < len(catalog)]
            return csr_array((np.ones(len(items)), items, [0, len(items)]), (1, len(catalog)))
        if request.user_id is not None:
            return catalog.histories(catalog.user_ids.find([request.user_id]))
        if not isinstance(self._planner.source.known, Taste):
            raise UnalikeError("With a personal weight, pass user_id or history with each request.")
        if catalog.info.n_users and not self._has_warned_of_history:
            self._has_warned_of_history = True
            notices.warning(
                "With no user_id or history, a list follows the genres of its candidates, whereas "
                "`diversify` follows the user's history. For a new user, pass history=[]."
            )
        return None

    def _warn_of_new_items(self, keys: "_Keys") -> None:
        if unknown := [text for text in keys.new if text != str(PADDING)]:
            self._has_warned_of_items = True
            notices.warning(
                "%s This is logged only once. After preparing the catalog again, call reload().",
                lacks(self.catalog, unknown),
            )

    def _warn_of_typos(self) -> None:
        """Warn of names that the catalog lacks. Requests may supply them, so it is no error."""
        try:
            self._planner.check_values()
        except UnalikeError as error:
            notices.warning("%s The rule applies only to values that requests bring.", error)
        for name in self._planner.lacking():
            names = [*supported_metrics(self.catalog), *self.catalog.column_names]
            if close := get_close_matches(name, [each for each in names if each != name], 1, 0.75):
                notices.warning(
                    f"{self.catalog.label} has no {name!r}, so each request must bring it. Did you "
                    f"mean {close[0]!r}?"
                )

    def _warm(self) -> None:
        """Load and compile for every form of request, so that the first request is not slower."""
        planner = self._planner
        self.catalog.item_ids.warm()
        if planner.source.personal:
            self.catalog.user_ids.warm()
        bare = Entries(np.zeros(0, np.int64), len(self.catalog), np.asarray)
        plan = planner.plan(bare)
        if planner.source.known or planner.rules:
            _rehearse(plan)
        for cells in planner.source.examples():
            own = OwnColumns([cells.name], {cells.name: cells}.__getitem__)
            two = Entries(np.arange(2), 0, np.asarray, [(own, np.arange(2))])
            _rehearse(replace(plan, metric=planner.source.among(two)))


class _Keys:
    """Assigns keys to one request's ids: catalog positions, and later numbers for new items."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.new: dict[str, int] = {}  # The key of each id that the catalog lacks, by its text.
        self._as_given: list[Any] = []

    def of(self, ids: Ids) -> Array:
        try:
            keys = self._catalog.item_ids.find(ids)
        except TypeError as error:
            raise UnalikeError("Ids must come as a flat list or array.") from error
        if len(keys) == 0 or keys[keys.argmin()] >= 0:
            return keys
        rows = np.flatnonzero(keys < 0)
        if isinstance(ids, np.ndarray):
            unknown = ids[rows].tolist()
        else:
            unknown = ids if len(rows) == len(ids) else [ids[row] for row in rows]
        first = len(self._catalog) + len(self._as_given)
        self._as_given += unknown
        texts = map(str if {int, str} >= set(map(type, unknown)) else _id_text, unknown)
        numbers = map(self.new.setdefault, texts, range(first, first + len(rows)))
        keys[rows] = np.fromiter(numbers, np.int32, len(rows))
        return keys

    def of_only(self, ids: Ids) -> Array:
        """A faster `of`, for when these are the request's only ids.

        Without a catalog, distinct ids are simply numbered in order.
        """
        if self._catalog:
            return self.of(ids)
        listed = ids.tolist() if isinstance(ids, np.ndarray) else ids
        if not _are_plainly_distinct(listed):
            return self.of(ids)
        self._as_given = listed
        return positions(len(listed))

    def masked(self, keys: Array, scores: Array) -> Array:
        padding = self.new.get(str(PADDING))
        return scores if padding is None else np.where(keys == padding, -np.inf, scores)

    def ids_of(self, keys: Array) -> Array:
        known = self._catalog.item_ids.values
        size = len(known)
        ids = [known.item(key) if key < size else self._as_given[key - size] for key in keys]
        return np.fromiter(ids, object, len(ids))


def _are_plainly_distinct(ids: list[Any]) -> bool:
    """Whether the ids are all strings or all integers, with no repeat and no padding."""
    try:
        "".join(ids)  # The quickest way to see that all are text.
    except TypeError:
        if set(map(type, ids)) != {int}:
            return False
    distinct = set(ids)
    return len(distinct) == len(ids) and distinct.isdisjoint((PADDING, str(PADDING)))


def _id_text(value: Any) -> str:
    if value is None or str(value) in ("nan", "<NA>"):
        raise UnalikeError("An id is None or NaN.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _rehearse(plan: Plan) -> None:
    """Run a plan on no candidates, which loads or compiles its kernel."""
    plan.run(one_stretch(0), np.zeros(0, np.int32), np.zeros(0))


def _as_sequence(ids: Any) -> Ids:
    if hasattr(ids, "__array__"):
        is_polars = type(ids).__module__.startswith("polars") and hasattr(ids, "to_list")
        if is_polars and not ids.dtype.is_integer():  # `np.asarray` could hang after a fork.
            return list(ids.to_list())
        ids = np.asarray(ids)
        if ids.ndim == 1:
            return ids  # type: ignore[no-any-return]
    elif not isinstance(ids, str) and isinstance(ids, Iterable):
        return list(ids)
    raise UnalikeError("Ids must come as a flat list or array.")


def _ids_of(picks: Picks, ids: Ids, pins: Pins | None, entry_keys: Array | None) -> list[Any]:
    if isinstance(ids, np.ndarray):
        if pins is None:
            return ids[picks.rows].tolist()  # type: ignore[no-any-return]
        ids = ids.tolist()
    pinned_ids = dict(zip(pins.items.tolist(), pins.ids, strict=True)) if pins else {}
    keys = picks.items if entry_keys is None else entry_keys[picks.items]
    entries = zip(picks.rows.tolist(), keys.tolist(), strict=True)
    return [pinned_ids[key] if row == NO_ROW else ids[row] for row, key in entries]

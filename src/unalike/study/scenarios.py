"""Draws the placement study's fixed lists from a catalog."""

import numpy as np

from unalike.catalog import Catalog
from unalike.diversity.features import Features, sparse_matrix
from unalike.errors import UnalikeError
from unalike.reranking.api.request import Diversifier
from unalike.runtime.arrays import Array

PAPERS_GENRES = ["Action", "Romance", "Comedy", "Animation"]
_KNOWN = 20
_LEAST_KNOWN = 4
_RECOMMENDED = 12
_DIVERSE = 4
_WELL_KNOWN = 300


def draw_scenarios(catalog: Catalog) -> dict[str, dict[str, Array]]:
    """Return three sets of items for each of four genres.

    They are well-known items to tick ("known"), the genre's list ("recommended"), and popular items
    that are far from that list ("diverse").
    """
    if "genres" not in catalog.info.spaces:
        raise UnalikeError(f"The placement study needs genres, and {catalog.label} has none.")
    rows, space = Features.load(catalog, "genres", stored=False)
    usable = np.flatnonzero((rows >= 0) & catalog.items["title"].is_not_null().to_numpy())
    usable = usable[np.argsort(-catalog.popularity[usable], kind="stable")][:20_000]
    has = sparse_matrix(space)[rows[usable]].toarray()  # type: ignore[arg-type]
    units = has / np.linalg.norm(has, axis=1, keepdims=True)
    unused = np.ones(len(usable), bool)
    scenarios = {}
    # The rarest genre picks first, so that few items need to appear twice.
    chosen = _choose_genres(catalog, has.sum(axis=0))
    for genre in sorted(chosen, key=lambda genre: has[:, genre].sum()):
        members = np.flatnonzero(has[:, genre])
        # An item of one or two genres shows its genre better than one of five.
        fitness = (1 + catalog.popularity[usable[members]]) * units[members, genre]
        members = members[np.lexsort((-fitness, ~unused[members]))][: _KNOWN + _RECOMMENDED]
        known = members[:-_RECOMMENDED]
        recommended = members[-_RECOMMENDED:]
        unused[members] = False
        scenarios[genre] = {"known": known, "recommended": recommended}
    diversifier = Diversifier(catalog, k=_DIVERSE, metric="genres", alpha=0.5)
    for genre in chosen:
        outside = np.flatnonzero(has[:, genre] == 0)
        if len(outside) < _DIVERSE:
            raise UnalikeError(
                f"Too few items are not {catalog.info.genres[genre]} to make a list diverse."
            )
        unused_first = outside[np.argsort(~unused[outside], kind="stable")]
        usable_count = max(_DIVERSE, unused[outside].sum())
        outside = unused_first[: min(usable_count, _WELL_KNOWN)]
        likeness = units[outside] @ units[scenarios[genre]["recommended"]].mean(axis=0)
        far = outside[np.argsort(likeness, kind="stable")[: max(_DIVERSE, len(outside) // 4)]]
        by_id = dict(zip(catalog.item_ids.values[usable[far]].tolist(), far, strict=True))
        diverse = np.array([by_id[item] for item in diversifier(list(by_id), -far)])
        scenarios[genre]["diverse"] = diverse
        unused[diverse] = False
    return {
        catalog.info.genres[g]: {part: usable[items] for part, items in scenarios[g].items()}
        for g in chosen
    }


def _choose_genres(catalog: Catalog, counts: Array) -> list[int]:
    needed = _LEAST_KNOWN + _RECOMMENDED
    large = [int(genre) for genre in np.argsort(-counts, kind="stable") if counts[genre] >= needed]
    by_name = {catalog.info.genres[genre].title(): genre for genre in large}
    if by_name.keys() >= set(PAPERS_GENRES):
        return [by_name[name] for name in PAPERS_GENRES]
    if len(large) < len(PAPERS_GENRES):
        raise UnalikeError(
            f"Too few items: the placement study needs 4 genres with {needed} titled items each, "
            f"and {catalog.label} has {len(large)}."
        )
    return large[: len(PAPERS_GENRES)]

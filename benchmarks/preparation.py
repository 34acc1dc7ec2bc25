"""Preparing a catalog, and storing its distances"""

import unalike
from benchmarks import data
from benchmarks.timing import header, once, row
from unalike.preparation.distances import distance_matrix


def run():
    header("data", "`prepare`", "on disk", "of which building distances", "`recommend`, all users")
    for name in data.names():
        row(name, *time_one(name))


def time_distances(catalog, metric):
    n_rows = len(catalog.arrays[f"{metric}.scale"])
    return once(lambda: distance_matrix(catalog, metric, n_rows))


def time_one(name):
    sources, folder = data.sources(name), data.folder_of(name)
    whole = once(lambda: unalike.prepare(out=folder, distances_gb=5, **sources))
    size = sum(file.stat().st_size for file in folder.iterdir())
    catalog = unalike.Catalog.load(folder)
    builds = ", ".join(
        f"{name} {time_distances(catalog, name):.1f} s" for name in catalog.info.spaces
    )
    unalike.recommend(catalog, users=catalog.user_ids.values[:1], method="ecdf")
    everyone = once(lambda: unalike.recommend(catalog, method="ecdf"))
    return (
        f"{whole:.1f} s",
        f"{size / 1e9:.1f} GB",
        builds,
        f"{everyone:.2f} s for {catalog.info.n_users:,}",
    )

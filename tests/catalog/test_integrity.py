"""A damaged catalog is an error and never a crash, and one that is open can be replaced."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import unalike
from tests.builders import genre_catalog, refused


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """With few users, so that it has every kind of space."""
    random = np.random.default_rng(0)
    users, items = np.nonzero(random.random((6, 30)) < 0.5)
    return unalike.prepare(
        ratings=pl.DataFrame({"user_id": users, "item_id": items}),
        items=pl.DataFrame({"item_id": range(30), "genres": list("abc") * 10}),
        vectors=random.normal(size=(30, 4)),
        out=tmp_path_factory.mktemp("whole") / "catalog",
    )


def test_a_flipped_high_bit_in_any_index_is_found(whole, tmp_path):
    indices = [name for name, array in whole.arrays.items() if array.dtype.kind == "i"]
    assert len(indices) > 12
    for name in set(indices) - {"popularity"}:
        catalog = unalike.Catalog.load(shutil.copytree(whole.path, tmp_path / name))
        array = np.load(catalog.arrays[name].base.filename, mmap_mode="r+")
        array[-1] ^= 1 << 30
        with refused(f"is damaged .{name.partition('.')[0]}"):
            catalog.arrays_of(name.partition(".")[0])


@pytest.mark.parametrize(
    ("old", "new"), [(b"(30,)", b"(10,)"), (b"<i4", b"<f4"), (b"'shape'", b"'shape&")]
)
def test_so_is_damage_to_a_header(whole, tmp_path, old, new):
    file = shutil.copytree(whole.path, tmp_path / "copy") / "text.rows.npy"
    file.write_bytes(file.read_bytes().replace(old, new))
    with refused("is damaged"):
        unalike.recommend(file.parent, metric="text")


def test_replacing_needs_no_mapped_file_to_move(tmp_path, monkeypatch):
    """As on Windows, where such a file can be neither deleted nor renamed, nor can its folder."""
    folder = tmp_path / "a.catalog"
    opened = [genre_catalog("abc", out=folder)]

    def unless_mapped(change):
        def guarded(path, *others, **options):
            mapped = [Path(a.base.filename) for each in opened for a in each.arrays.values()]
            if any(file.is_relative_to(each) for file in mapped for each in (path, *others)):
                raise PermissionError(13, "It is in use")
            return change(path, *others, **options)

        return guarded

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(Path, name, unless_mapped(getattr(Path, name)))
    for genres in ("xy", "pqrs"):
        opened.append(genre_catalog(genres, out=folder))
    assert [each.info.genres for each in opened] == [list("abc"), list("xy"), list("pqrs")]
    assert [len(each.arrays_of("genres")["rows"]) for each in opened] == [3, 2, 4]
    opened.clear()
    genre_catalog("z", out=folder)
    assert len(list(folder.glob("*rows.npy"))) == 1


def test_by_default_only_slow_distances_are_stored():
    random = np.random.default_rng(0)
    genres = ["|".join(map("g{}".format, random.choice(200, 3))) for _ in range(2100)]
    items = pl.DataFrame({"item_id": range(2100), "genres": genres})
    data = {"items": items, "vectors": random.normal(size=(2100, 32))}
    stored = [
        [name for name in unalike.prepare(**data, **options).arrays if "distances" in name]
        for options in ({}, {"distances_gb": 1})
    ]
    assert stored == [["text.distances"], ["text.distances", "genres.distances"]]

import json

import numpy as np
import polars as pl
import pytest

import unalike
from tests.builders import genre_catalog, refused


@pytest.fixture
def folder(tmp_path):
    return genre_catalog("abc", out=tmp_path / "a.catalog").path


def test_a_copy_is_whole_memory_mapped_and_free_of_pickles(sample, tmp_path):
    sample.save(tmp_path / "copy")
    copy = unalike.Catalog.load(tmp_path / "copy")
    assert copy.info == sample.info
    assert copy.items.equals(sample.items)
    assert copy.arrays.keys() == sample.arrays.keys()
    for name, array in copy.arrays.items():
        assert isinstance(array.base, np.memmap)
        assert np.array_equal(array, sample.arrays[name])
    assert {file.suffix for file in copy.path.iterdir()} == {".json", ".parquet", ".npy"}
    assert not (copy.path / "latent.vectors.npy").exists()  # It is the model's own array.


def test_an_open_catalog_outlives_its_replacement(folder):
    opened = unalike.Catalog.load(folder)
    genre_catalog("xy", out=folder)
    assert opened.items["genres"].to_list() == [["a"], ["b"], ["c"]]
    assert len(unalike.Catalog.load(folder)) == 2


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_catalog(folder, failure):
    def failing():
        yield "genres.distances", np.zeros((2, 2))
        raise failure

    with pytest.raises((KeyboardInterrupt, unalike.UnalikeError)):
        genre_catalog("xy").save(folder, failing())
    assert len(unalike.Catalog.load(folder)) == 3
    assert list(folder.parent.iterdir()) == [folder]


@pytest.mark.parametrize(
    "name", ["a.catalog/notes.txt", "a.catalog/images/mine.png", "other/notes.txt"]
)
def test_nobodys_files_are_replaced(folder, write, name):
    notes = write(name, "mine")
    with refused("[Cc]hoose another `(out|path)`"):
        genre_catalog("xy", out=folder.parent / name.split("/")[0])
    assert notes.read_text() == "mine"


def test_a_newer_format_is_refused_by_name(folder):
    manifest = json.loads((folder / "catalog.json").read_text())
    (folder / "catalog.json").write_text(json.dumps(manifest | {"format": 99}))
    with refused("catalog format 99"):
        unalike.Catalog.load(folder)


def test_damage_is_named(folder):
    (folder / "genres.rows.npy").write_bytes((folder / "genres.rows.npy").read_bytes()[:-4])
    with refused("damaged.*genres.rows.npy"):
        unalike.Catalog.load(folder)
    with refused("does not exist"):
        unalike.Catalog.load(folder / "nothing")
    with refused("is not a catalog"):
        unalike.Catalog.load(folder.parent)


@pytest.mark.parametrize(
    ("ids", "asked", "found"),
    [
        (["0104257", "104257", "x"], [104257, 1], [1, -1]),
        (["0104257", "104257", "x"], ["x", "0104257", "X"], [2, 0, -1]),
        ([5, -3, 10**15], [10**15, -3, 4], [2, 1, -1]),
        ([5, 0], ["0", "05", "5"], [1, -1, 0]),
        ([5, 0], [-1, -2, 6, 7, 2**63 - 1, 0], [-1, -1, -1, -1, -1, 1]),
    ],
)
def test_ids_are_opaque(ids, asked, found):
    index = unalike.prepare(items=pl.DataFrame({"item_id": ids})).item_ids
    assert index.find_column(pl.Series(asked)).tolist() == found
    assert index.find(asked).tolist() == index.find(np.array(asked)).tolist() == found

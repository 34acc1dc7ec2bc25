"""MovieLens Tag Genome 2021 (Kotkov et al. 2021). It has no genres, plots or timestamps."""

from unalike.preparation.dataset import Dataset
from unalike.preparation.interactions import read_ratings
from unalike.preparation.items import item_columns, read_items
from unalike.preparation.published.genome import read_genome
from unalike.tables.unpacking import File


def read(folder: File) -> Dataset:
    items = item_columns(read_items(folder / "raw/metadata.json"))
    dataset = Dataset(items, read_ratings(folder / "raw/ratings.json"), noun="film")
    for name in ("tagdl.csv", "glmer.csv"):
        if (folder / "scores" / name).exists():
            genome = read_genome(folder / "scores" / name, "tag")
            dataset.vectors["tags"] = genome
            dataset.report.append(f"Read a genome of {genome.matrix.shape[1]:,} tags from {name}.")
            break
    return dataset

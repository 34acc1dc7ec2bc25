"""Turns a tag genome's rows of item, tag and score into vectors."""

import numpy as np

from unalike.catalog.ids import Ids
from unalike.preparation.dataset import ItemVectors
from unalike.tables import Columns, read_table
from unalike.tables.unpacking import File


def read_genome(file: File, tag_header: str) -> ItemVectors:
    table = read_table(
        file, "genome", ["item_id", "tags", "score"], columns=Columns({"tags": tag_header})
    )
    items = table.ids("item_id")
    tags = table.frame["tags"].fill_null("")
    item_ids = items.unique(maintain_order=True)
    tag_names = tags.unique(maintain_order=True)
    scores = table.numbers("score")
    if (infinite := scores.is_infinite()).any():
        table.refuse("score", infinite, "is infinite")
    matrix = np.zeros((len(item_ids), len(tag_names)), np.float32)
    matrix[Ids(item_ids).find_column(items), Ids(tag_names).find_column(tags)] = scores.to_numpy()
    return ItemVectors(item_ids, matrix)

"""Puts one user's candidates in order of relevance."""

from typing import Any

import numpy as np

from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper

# Besides −inf, the lowest float32, which is how implicit marks an item as filtered out.
# A text file has it rounded, to six digits or more.
_MASK_LOW = np.float64(-3.40283e38)
_MASK_HIGH = np.float64(-3.40282e38)


@helper
def is_masked(scores: Any) -> Any:
    """For one score, or for each in an array."""
    return (scores == -np.inf) | ((scores >= _MASK_LOW) & (scores <= _MASK_HIGH))


@helper
def by_relevance(items: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Rows, items and scores, best first, less masked rows and an item's lesser repeats."""
    rows = falling_order(scores)
    kept_items = np.empty(len(rows), np.int32)
    kept_scores = np.empty(len(rows))
    n_kept = 0
    n_buckets = 16
    while n_buckets < 8 * len(rows):
        n_buckets *= 2
    seen = np.zeros(n_buckets, np.int32)  # A hash set of item + 1.
    for row in rows:
        if is_masked(scores[row]):
            continue
        item = np.int64(items[row])
        bucket = (item * 0x9E3779B1 >> 12) & (n_buckets - 1)
        while seen[bucket] != 0 and seen[bucket] != item + 1:
            bucket = (bucket + 1) & (n_buckets - 1)
        if seen[bucket] == 0:
            seen[bucket] = item + 1
            rows[n_kept] = row
            kept_items[n_kept] = item
            kept_scores[n_kept] = scores[row]
            n_kept += 1
    return rows[:n_kept], kept_items[:n_kept], kept_scores[:n_kept]


@helper
def falling_order(scores: Array) -> Array:
    """A stable radix sort: on unsorted scores, a comparison sort outlasts the re-ranking."""
    size = len(scores)
    order = np.empty(size, np.uint32)
    for row in range(size):
        order[row] = row
    in_order = True
    for row in range(1, size):
        in_order &= scores[row] <= scores[row - 1]
    if in_order:
        return order

    keys = np.empty(size, np.int64)
    counts = np.zeros((8, 256), np.uint32)
    for row in range(size):
        # Read as unsigned, these bits rise as the score falls. Adding 0 turns −0 into 0.
        bits = np.float64(scores[row] + 0.0).view(np.int64)
        keys[row] = key = bits if bits < 0 else bits ^ 0x7FFFFFFFFFFFFFFF
        for byte in range(8):
            counts[byte, (key >> 8 * byte) & 255] += 1

    spare = np.empty(size, np.uint32)
    for byte in range(8):
        starts = counts[byte]
        if starts[(keys[0] >> 8 * byte) & 255] == size:  # All keys share this byte.
            continue
        start = 0
        for digit in range(256):
            count = starts[digit]
            starts[digit] = start
            start += count
        for position in range(size):
            digit = (keys[order[position]] >> 8 * byte) & 255
            spare[starts[digit]] = order[position]
            starts[digit] += 1
        order, spare = spare, order
    return order

"""Puts one user's candidates in order of relevance."""

import numpy as np

from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, kernel

# Besides −inf, the lowest float32, which is how implicit marks an item as filtered out.
MASKED = float(np.finfo(np.float32).min)


@kernel
def by_relevance(items: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Rows, items and scores, best first, less masked rows and an item's lesser repeats."""
    rows = _falling_order(scores)
    kept_items, kept_scores, kept = np.empty(len(rows), np.int32), np.empty(len(rows)), 0
    slots = 16
    while slots < 8 * len(rows):
        slots *= 2
    seen = np.zeros(slots, np.int32)  # A hash set of item + 1.
    for row in rows:
        if scores[row] <= MASKED:
            break
        item = items[row]
        slot = (item * 0x9E3779B1 >> 12) & (slots - 1)
        while seen[slot] != 0 and seen[slot] != item + 1:
            slot = (slot + 1) & (slots - 1)
        if seen[slot] == 0:
            seen[slot] = item + 1
            rows[kept], kept_items[kept], kept_scores[kept] = row, item, scores[row]
            kept += 1
    return rows[:kept], kept_items[:kept], kept_scores[:kept]


@helper
def _falling_order(scores: Array) -> Array:
    """A stable radix sort: on unsorted scores, a comparison sort outlasts the re-ranking."""
    size = len(scores)
    order, in_order = np.empty(size, np.uint32), True
    for row in range(size):
        order[row] = row
    for row in range(1, size):
        in_order &= scores[row] <= scores[row - 1]
    if in_order:
        return order
    keys, spare = np.empty(size, np.int64), np.empty(size, np.uint32)
    counts = np.zeros((8, 256), np.uint32)
    for row in range(size):
        # Read as unsigned, these bits rise as the score falls. Adding 0 turns −0 into 0.
        bits = np.float64(scores[row] + 0.0).view(np.int64)
        keys[row] = key = bits if bits < 0 else bits ^ 0x7FFFFFFFFFFFFFFF
        for byte in range(8):
            counts[byte, (key >> 8 * byte) & 255] += 1
    for byte in range(8):
        starts = counts[byte]
        if starts[(keys[0] >> 8 * byte) & 255] == size:
            continue
        start = 0
        for digit in range(256):
            starts[digit], start = start, start + starts[digit]
        for place in range(size):
            digit = (keys[order[place]] >> 8 * byte) & 255
            spare[starts[digit]] = order[place]
            starts[digit] += 1
        order, spare = spare, order
    return order

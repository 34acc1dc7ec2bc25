"""A median for kernels. Numba's own takes seconds to compile."""

from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper


@inner_helper
def median(values: Array) -> float:
    """By Hoare's selection, which reorders `values`. 0 if there are none."""
    middle, low, high = len(values) // 2, 0, len(values) - 1
    while low < high:
        pivot, left, right = values[middle], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = (left if right < middle else low), (right if middle < left else high)
    if len(values) % 2 or not len(values):
        return float(values[middle]) if len(values) else 0.0
    below = values[0]
    for place in range(middle):
        below = max(below, values[place])
    return float(below + values[middle]) / 2

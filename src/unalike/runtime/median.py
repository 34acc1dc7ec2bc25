"""A median for kernels. Numba's own takes seconds to compile."""

from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper


@inner_helper
def median(values: Array) -> float:
    """The median by quickselect (Hoare), which reorders `values`. It is 0 if there are none."""
    if len(values) == 0:
        return 0.0
    middle = len(values) // 2
    low, high = 0, len(values) - 1
    while low < high:
        pivot = values[middle]
        left, right = low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left += 1
                right -= 1
        if right < middle:
            low = left
        if middle < left:
            high = right
    if len(values) % 2:
        return float(values[middle])
    below = values[0]
    for place in range(middle):
        below = max(below, values[place])
    return float(below + values[middle]) / 2

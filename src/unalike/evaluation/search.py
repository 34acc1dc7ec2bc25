"""Finds the largest value of an option from 0 to 1, such as alpha, whose loss is acceptable."""

import math
from collections.abc import Callable

from scipy.optimize import brentq
from scipy.special import expit, logit

# The search works on the logit scale, where a change in the scores' units only shifts the answer.
_END = 24  # A logit of this size or more counts as the value 0 or 1.
_LAST = _END - 0.5  # The steps stop here, so that no bracket includes a limit.
_TOLERANCE = 0.03
_DIGITS = 3


def search(excess: Callable[[float], float], start: float) -> float:
    """The largest value found whose `excess` is at most 0, or 0 if there is none.

    It brackets the root with doubling steps from `start`, and then refines it by Brent's method.
    Values are rounded so that a user can type them, and none is evaluated twice.
    """
    tried: dict[float, float] = {}

    def excess_at(position: float) -> float:
        value = _value_at(position)
        if value not in tried:
            tried[value] = excess(value)
        return tried[value] or -1e-12  # Treat 0 as acceptable, so that the search goes on.

    near = float(logit(start))
    step = 1.0 if excess_at(near) < 0 else -1.0
    while abs(near) < _LAST:
        far = min(max(near + step, -_LAST), _LAST)
        if (excess_at(far) < 0) != (excess_at(near) < 0):
            brentq(excess_at, near, far, xtol=_TOLERANCE)
            break
        near = far
        step *= 2
    else:  # No root lies inside. The loss may still jump at the limit, as that of `dpp` does at 0.
        excess_at(math.copysign(_END, step))
    return max((value for value, over in tried.items() if over <= 0), default=0.0)


def shifted(value: float, distance: float) -> float:
    """The value at this distance from `value` on the logit scale."""
    return _value_at(float(logit(value)) + distance)


def _value_at(position: float) -> float:
    if abs(position) >= _END:
        return float(position > 0)
    leading_zeros = -math.ceil(math.log10(expit(-abs(position))))
    return round(float(expit(position)), leading_zeros + _DIGITS)

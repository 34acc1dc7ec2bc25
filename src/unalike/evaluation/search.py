"""Finds how far a knob from 0 to 1 can be turned before it costs too much."""

import math
from collections.abc import Callable

from scipy.optimize import brentq
from scipy.special import expit, logit

# All on the logit scale, on which a change of the scores' units only shifts the answer.
_END = 24  # Beyond this, the knob is at 0 or 1.
_TOLERANCE = 0.03
_DIGITS = 3


def search(excess: Callable[[float], float], start: float) -> float:
    """The largest value found whose `excess` is at most 0, or else 0.

    It walks from `start` in doubling steps until the excess changes sign, and then closes in by
    Brent's method. No value is tried twice, and each is short enough to type.
    """
    tried: dict[float, float] = {}

    def excess_at(position: float) -> float:
        value = _value_at(position)
        if value not in tried:
            tried[value] = excess(value)
        return tried[value] or -1e-12  # A stretch of zeros is no root: its far end is.

    near = float(logit(start))
    step = 1.0 if excess_at(near) < 0 else -1.0
    while abs(near) < _END:
        far = near + step
        if (excess_at(far) < 0) != (excess_at(near) < 0):
            brentq(excess_at, near, far, xtol=_TOLERANCE)
            break
        near = far
        step *= 2
    return max((value for value, over in tried.items() if over <= 0), default=0.0)


def shifted(value: float, distance: float) -> float:
    """The value that lies so far away on the logit scale."""
    return _value_at(float(logit(value)) + distance)


def _value_at(position: float) -> float:
    if abs(position) >= _END:
        return float(position > 0)
    leading_zeros = -math.ceil(math.log10(expit(-abs(position))))
    return round(float(expit(position)), leading_zeros + _DIGITS)

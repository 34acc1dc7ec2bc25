"""Finds codes for a missing rating, such as 99, or zeros below the scale."""

import re

import numpy as np
import polars as pl

from unalike.runtime.arrays import Array

_CODE = re.compile(r"-[12789]|9|-?(9+[6-9]|9{2,}\.9+|88+|77+|66+)|127|-128|255|-?3276[78]|65535")


def suspected_codes(values: Array) -> list[float]:
    """List the values that look like such codes and lie well outside the other values' range."""
    low, high = float(values.min()), float(values.max())
    if low == 0 and not _is_code(high):
        return [0.0] if _zeros_are_apart(values) else []
    if not (_is_code(low) or _is_code(high)):
        return []
    scale = pl.Series(values).unique().sort().to_list()
    above = _codes_above(scale, len(values))
    codes = _codes_below(scale[: len(scale) - len(above)]) + above
    rest = values[~np.isin(values, codes)]
    return sorted([*codes, 0.0]) if rest.min() == 0 and _zeros_are_apart(rest) else codes


def _is_code(value: float) -> bool:
    return _CODE.fullmatch(f"{value:.7g}") is not None


def _codes_above(scale: list[float], n_ratings: int) -> list[float]:
    codes: list[float] = []
    for cut in range(len(scale) - 1, 0, -1):
        code, top = scale[cut], scale[cut - 1]
        if not _is_code(code):
            break
        # A few ratings out of ten may skip from 5 to 9 by chance.
        is_apart = (top <= 5 and n_ratings >= 20) if code == 9 else top <= min(code / 3, 100)
        if code > 0 and is_apart:
            codes = scale[cut:]
    return codes


def _codes_below(scale: list[float]) -> list[float]:
    codes: list[float] = []
    for cut in range(1, len(scale)):
        code, bottom = scale[cut - 1], scale[cut]
        if code >= 0 or not _is_code(code):
            break
        # A scale may run from −1 to 1, or from −2 to 2.
        is_lopsided = bottom >= 0 and (scale[-1] >= 3 or code < -2) and scale[0] != -scale[-1]
        is_far_below = code < -9 and bottom >= code / 3 and scale[-1] <= -code / 3
        if is_lopsided or is_far_below:
            codes = scale[:cut]
    return codes


def _zeros_are_apart(values: Array) -> bool:
    """Whether most values are 0 and the rest are high. Counts would instead cluster near 0."""
    if 2 * np.count_nonzero(values) >= len(values):
        return False
    rated = values[values != 0]
    if len(rated) == 0 or rated.min() == rated.max():
        return False
    return bool(rated.max() > 2 and rated.mean() > 0.55 * rated.max())

"""`diversify` and `measure` on Spark DataFrames, by the same kernels."""

from unalike.extras import require_extra

require_extra("spark", "unalike.spark")

from unalike.spark.lists import diversify
from unalike.spark.measures import measure

__all__ = ["diversify", "measure"]

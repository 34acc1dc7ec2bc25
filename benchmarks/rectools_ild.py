"""Prints the seconds that RecTools takes. It runs in an environment of its own."""

import sys
import time

import numpy as np
import pandas as pd
from rectools.metrics import IntraListDiversity
from rectools.metrics.distances import PairwiseHammingDistanceCalculator

inputs = np.load(sys.argv[1])
n_lists, k = inputs["items"].shape
lists = pd.DataFrame(
    {
        "user_id": np.repeat(np.arange(n_lists), k),
        "item_id": inputs["items"].ravel(),
        "rank": np.tile(np.arange(1, k + 1), n_lists),
    }
)
metric = IntraListDiversity(k, PairwiseHammingDistanceCalculator(pd.DataFrame(inputs["genres"])))
start = time.perf_counter()
metric.calc_per_user(lists)
print(time.perf_counter() - start)

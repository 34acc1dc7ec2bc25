"""How often the default tests are wrong, on simulated answers that hold no effect.

Each module here has a `run` that prints its table. `python -m benchmarks nulls.ratings` runs one.
"""

import pkgutil
from collections import Counter
from importlib import import_module

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import header, row

RUNS = 1000
MOST_WRONG = 0.07


def rates(trial, runs=RUNS, seed=0):
    """For each claim, the share of runs that made it.

    `trial` takes a random generator, and gives a dict that says whether each claim was made.
    """
    made = Counter()
    with threadpool_limits(1):
        for run in range(runs):
            claims = trial(np.random.default_rng([seed, run]))
            made.update({claim: int(bool(is_made)) for claim, is_made in claims.items()})
    return {claim: count / runs for claim, count in made.items()}


def table(cases, runs=RUNS, planted=False):
    """Print a row for each (design, number of people, trial). `planted` effects are to be found."""
    header("Design", "People", "Runs", "Found" if planted else "Wrongly claimed")
    for design, people, trial in cases:
        cells = [
            f"{claim} {share:.1%}" + (" (too often)" if share > MOST_WRONG and not planted else "")
            for claim, share in rates(trial, runs).items()
        ]
        row(design, people, f"{runs:,}", ", ".join(cells))


def run():
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}").run()
        print()

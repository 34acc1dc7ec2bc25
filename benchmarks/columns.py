"""The caller's own data: a request with columns and a rule, and a batch with text ids"""

from functools import partial

import numpy as np
import pandas as pd
import pyversity

import unalike
from benchmarks.timing import header, once, row

K, CANDIDATES, REQUESTS, USERS = 10, 500, 50, 4000


def run():
    time_requests()
    print()
    time_text_ids()


def in_turns(*works):
    """So that a busy machine slows all alike."""
    return np.min([[once(work) for work in works] for _ in range(7)], axis=0)


def time_requests():
    random = np.random.default_rng(0)
    ids = [f"sku-{number}" for number in range(CANDIDATES)]
    columns = {"seller": [f"seller-{number}" for number in random.integers(40, size=CANDIDATES)]}
    header("500 candidates, µs", "pyversity `mmr`, no rule", "`Diversifier`, `max_per`", "faster")
    for method in ("swap", "mmr"):
        diversifier = unalike.Diversifier(k=K, method=method, max_per={"seller": 2})
        for width in (64, 384, 768):
            shape = (REQUESTS, CANDIDATES)
            vectors = random.normal(size=(*shape, width)).astype(np.float32)
            requests = list(zip(random.random(shape), vectors, strict=True))

            def theirs(requests=requests):
                for scores, vectors in requests:
                    pyversity.mmr(vectors, scores, K)

            def ours(requests=requests, diversifier=diversifier):
                for scores, vectors in requests:
                    diversifier(ids, scores, columns=columns, vectors=vectors)

            peer, own = in_turns(theirs, ours) / REQUESTS * 1e6
            row(f"{method}, {width} numbers", f"{peer:.0f}", f"{own:.0f}", f"{peer / own:.1f}×")


def time_text_ids():
    random = np.random.default_rng(0)
    catalog = unalike.sample_catalog()
    items = [random.choice(catalog.item_ids.values, CANDIDATES, False) for _ in range(USERS)]
    ids = {"user_id": np.arange(USERS).repeat(CANDIDATES), "item_id": np.concatenate(items)}
    integers = pd.DataFrame(ids | {"score": random.random(USERS * CANDIDATES)})
    objects = integers.astype(dict.fromkeys(ids, str))
    arrow = objects.astype(dict.fromkeys(ids, "string[pyarrow]"))
    categories = objects.astype(dict.fromkeys(ids, "category"))
    frames = {
        "integers": integers,
        "text, as read from a file": categories.astype(dict.fromkeys(ids, object)),
        "text, an object for each row": objects,
        "text in Arrow": arrow,
        "categories": categories,
    }
    works = [partial(unalike.diversify, each, catalog, method="ecdf") for each in frames.values()]
    times = in_turns(*works)
    header("ids in pandas", "µs for each list", "against integers")
    for name, taken in zip(frames, times, strict=True):
        row(name, f"{taken / USERS * 1e6:.0f}", f"{taken / times[0]:.1f}×")

"""What a live service needs: reloading, pickles, forks, and no compiling in a request."""

import json
import os
import pickle
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

import pytest

import unalike
from tests.builders import genre_catalog, refused
from unalike.runtime.files import cache_folder

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
OPTIONS = {"k": 2, "metric": "genres", "alpha": 1}
REQUEST = ([0, 1, 2], [3, 2, 1])
START = """
import json, multiprocessing, pickle
import numpy as np, polars as pl, unalike

def prepared(genres, folder=None):
    items = pl.DataFrame({"item_id": [0, 1, 2], "genres": list(genres), "brand": list("xyz")})
    catalog = unalike.prepare(items=items)
    if folder:
        catalog.save(folder)
    return folder or catalog

options = {"k": 2, "metric": "genres", "alpha": 1, "max_per": {"brand": 1}}
diversifier = unalike.Diversifier(prepared("aab", "first"), **options)
prepared("aba", "second")
request = ([0, 1, 2], [3, 2, 1])
"""


def run(script, folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_reload_is_safe_beside_requests(tmp_path):
    genre_catalog("aab").save(folder := tmp_path / "items")
    diversifier = unalike.Diversifier(folder, **OPTIONS)
    genre_catalog("abaa").save(folder)
    assert diversifier(*REQUEST) == [0, 2]
    with ThreadPoolExecutor(3) as pool:
        lists = pool.map(lambda _: tuple(diversifier(*REQUEST)), range(2000))
        diversifier.reload()
        assert set(lists) <= {(0, 2), (0, 1)}
    with refused("does not exist"):
        diversifier.reload(tmp_path / "nothing")
    assert diversifier(*REQUEST) == [0, 1]


def test_pins_from_an_iterator_survive_a_reload():
    diversifier = unalike.Diversifier(genre_catalog("aab"), pinned=iter([1]), **OPTIONS)
    diversifier.reload(genre_catalog("aab"))
    assert diversifier(*REQUEST) == [1, 2]


def test_a_pickle_never_switches_catalogs(tmp_path):
    genre_catalog("aab").save(folder := tmp_path / "items")
    diversifier = unalike.Diversifier(folder, **OPTIONS)
    (tmp_path / "sent").write_bytes(sent := pickle.dumps(diversifier))
    genre_catalog("aba").save(folder)
    assert pickle.loads(sent)(*REQUEST) == [0, 2]  # The old one is still open here.
    script = """
import json, pickle, unalike
try:
    pickle.load(open("sent", "rb"))
except unalike.UnalikeError as error:
    print(json.dumps(str(error)))
"""
    assert "has changed since this was pickled" in run(script, tmp_path)


@needs_fork
@pytest.mark.slow
def test_after_a_fork(tmp_path):
    script = """
in_memory = pickle.dumps(unalike.Diversifier(prepared("aba"), **options))
rows = pl.DataFrame({"user_id": 1, "item_id": [0, 1], "score": [2, 1]})
ids, brands = pl.Series(["0", "1", "new"]), pl.DataFrame({"brand": list("xxz")})

def child():
    results = [
        diversifier(*request),
        diversifier(ids, request[1], columns=brands),
        pickle.loads(pickle.dumps(diversifier))(*request),
        pickle.loads(in_memory)(*request),
        unalike.Diversifier(alpha=0, k=1)(*request, vectors=np.eye(3)),
        unalike.rerank(request[1], np.eye(3), 2, 0, groups=brands["brand"], max_per=1).tolist(),
    ]
    for batch in (
        lambda: unalike.diversify(rows, "first"),
        lambda: unalike.recommend("first"),
        lambda: unalike.measure(rows, "first"),
    ):
        try:
            batch()
        except unalike.UnalikeError as error:
            results.append("spawn" in str(error))
    return results

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(json.dumps(pool.apply_async(child).get(240)))
"""
    expected = [[0, 2], ["0", "new"], [0, 2], [0, 1], [0], [0, 2], True, True, True]
    assert run(START + script, tmp_path) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists a process's threads")
def test_a_batch_works_after_a_fork_where_polars_was_only_imported(tmp_path):
    script = """
import multiprocessing, polars as pl, unalike

def child():
    rows = pl.DataFrame({"user_id": 1, "item_id": [1, 2, 3], "score": [3, 2, 1], "s": list("aab")})
    return unalike.diversify(rows, metric="s", k=2, alpha=1)["item_id"].to_list()

with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(child).get(240))
"""
    assert run(script, tmp_path) == [1, 3]


@needs_fork
@pytest.mark.slow
def test_under_gunicorn_with_preload(tmp_path):
    pytest.importorskip("gunicorn")
    app = """
def app(environ, start_response):
    if environ["PATH_INFO"] == "/reload":
        diversifier.reload("second")
    start_response("200 OK", [])
    return [json.dumps(diversifier(*request, columns={"brand": ["p", None, None]})).encode()]
"""
    (tmp_path / "shop.py").write_text(START + app)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        descriptor, port = listener.fileno(), listener.getsockname()[1]
        command = [sys.executable, "-m", "gunicorn", "--preload", "--timeout", "0"]
        server = subprocess.Popen(
            [*command, "--bind", f"fd://{descriptor}", "shop:app"],
            cwd=tmp_path,
            env=os.environ | {"HOME": str(tmp_path), "UNALIKE_CACHE_DIR": str(cache_folder())},
            pass_fds=[descriptor],
        )
    try:
        opener = build_opener(ProxyHandler({}))
        urls = [f"http://127.0.0.1:{port}/{path}" for path in ("", "reload")]
        assert [json.load(opener.open(url, timeout=240)) for url in urls] == [[0, 2], [0, 1]]
    finally:
        server.terminate()
        server.wait()


@pytest.mark.slow
def test_a_built_diversifier_never_compiles(tmp_path):
    script = """
from numba.core import event
from scipy.sparse import csr_array

options["placement"] = "random"
built = {}
with event.install_recorder("numba:compile") as building:
    built["genres"] = unalike.Diversifier("first", **options)
    built["own"] = unalike.Diversifier(**options | {"metric": "own"})
cells = [list("pqp"), [["p"], [], ["p", "q"]], [None] * 3]
numbers = [[1, 2, 3], np.array([1.5, np.nan, 2], np.float32)]
vectors = [np.eye(3), np.zeros((3, 2), int), [None, [1, 2], [2, 1]], csr_array(np.eye(3))]
extras = [{}, {"k": 1}, {"shown": [0, "old"]}, {"pinned": {"ad": 2}}, {"history": [1]}]
with event.install_recorder("numba:compile") as serving:
    for extra in extras:
        for ids in ([0, 1, 2], np.array([0, 7, -1])):
            built["genres"](ids, [3, 2, 1], **extra)
            for name, forms in (("genres", cells), ("own", cells + numbers + vectors)):
                for form in forms:
                    built[name](ids, [3, 2, 1], columns={name: form, "brand": [1, 1, 1]}, **extra)
print(json.dumps([len(building.buffer) > 0, len(serving.buffer)]))
"""
    assert run(START + script, tmp_path, UNALIKE_CACHE_DIR=str(tmp_path / "empty")) == [True, 0]

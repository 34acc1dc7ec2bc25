import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
from PIL import Image

import unalike
from tests.studies import of_steps
from unalike.study.check import check_study
from unalike.study.covers import cover_files, make_covers


def test_covers_are_fetched_once_and_made_small(tmp_path):
    Image.new("RGB", (1000, 1500), "red").save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_text("<html>")
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        images = ["a.jpg", f"{url}/a.jpg", f"{url}/b.jpg"]
        items = pl.DataFrame({"id": [1, 2, 3], "title": "T", "genres": "g", "image": images})
        catalog = unalike.prepare(items=items, images=tmp_path, out=tmp_path / "c")
        study = of_steps(tmp_path / "s", catalog)

        assert (make_covers(study, fetch=False), requests) == ([], [])
        assert "no cover has been made yet for 2 items" in check_study(study).warnings[0]
        for _ in range(2):
            assert make_covers(study, fetch=True) == [
                f"No cover for T from {images[2]}: not an image."
            ]
        server.shutdown()
    assert requests.count("/a.jpg") == 1
    sizes = {n: Image.open(study.covers / name).size for n, name in cover_files(study).items()}
    assert sizes == {0: (320, 480), 1: (320, 480)}

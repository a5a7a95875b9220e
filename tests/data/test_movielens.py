import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from cfviz.errors import CfvizError
from cfviz.io.movielens import Download

CONTENT = bytes(range(256)) * 1_000


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "ml.zip").write_bytes(CONTENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    go_offline(server)


def go_offline(server):
    server.shutdown()
    server.server_close()


@pytest.fixture
def download(site):
    url = f"http://127.0.0.1:{site.server_port}/ml.zip"
    return Download("Test set", "", url, f"sha256:{hashlib.sha256(CONTENT).hexdigest()}")


def test_a_download_reports_progress_and_happens_once(site, download, tmp_path):
    shares = []
    assert download.fetch(tmp_path / "downloads", shares.append).read_bytes() == CONTENT
    assert shares == sorted(shares) and 0 < shares[0] < shares[-1] == 1
    go_offline(site)
    assert download.fetch(tmp_path / "downloads").read_bytes() == CONTENT


def test_a_wrong_checksum_is_refused_and_nothing_is_kept(download, tmp_path):
    with pytest.raises(CfvizError, match="does not match the checksum"):
        replace(download, checksum="md5:" + "0" * 32).fetch(tmp_path / "downloads")
    assert not list((tmp_path / "downloads").iterdir())


def test_offline_the_message_says_where_to_put_the_zip(site, download, tmp_path):
    go_offline(site)
    place = tmp_path / "downloads" / "ml.zip"
    with pytest.raises(CfvizError) as refusal:
        download.fetch(place.parent)
    assert download.url in str(refusal.value) and str(place) in str(refusal.value)
    place.write_bytes(CONTENT)
    assert download.fetch(place.parent) == place

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pooch
import pytest

from asrlib import UserError
from asrlib.files import outside, paths

NAME, CONTENT = "owner/repo/commit/a file.csv", b"x" * 5000
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(self.path)
            self.send_response(httpd.first_statuses.pop(0) if httpd.first_statuses else httpd.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(httpd.body)

        def log_message(self, *_):
            pass

    httpd = HTTPServer(("127.0.0.1", 0), Handler)
    httpd.requests, httpd.body, httpd.status, httpd.first_statuses = [], CONTENT, 200, []
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(outside, "BASE_URL", f"http://127.0.0.1:{httpd.server_port}/")
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=lambda _: None))  # between its retries
    monkeypatch.delenv("ASRLIB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield httpd
    httpd.shutdown()
    httpd.server_close()


def test_a_file_is_downloaded_once(server):
    assert not outside.is_at_hand(NAME)
    assert outside.fetch(NAME, DIGEST).read_bytes() == outside.fetch(NAME, DIGEST).read_bytes() == CONTENT
    assert outside.is_at_hand(NAME)
    assert server.requests == ["/owner/repo/commit/a%20file.csv"]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [(b"y" * 5000, 200, "pinned checksum"), (CONTENT[:100], 200, "Cannot download"), (CONTENT, 404, "404")],
    ids=["wrong checksum", "broken connection", "not found"],
)
def test_a_bad_download_leaves_nothing_behind(server, body, status, message):
    server.body, server.status = body, status
    with pytest.raises(UserError, match=message):
        outside.fetch(NAME, DIGEST)
    assert not [path for path in paths.download_cache().rglob("*") if path.is_file()]
    server.body, server.status = CONTENT, 200
    assert outside.fetch(NAME, DIGEST).read_bytes() == CONTENT


def test_the_data_folder_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    mirrored = tmp_path / "mirror" / NAME
    mirrored.parent.mkdir(parents=True)
    mirrored.write_bytes(CONTENT)
    monkeypatch.setenv("ASRLIB_DATA", str(tmp_path / "mirror"))
    assert outside.fetch(NAME, DIGEST) == mirrored
    mirrored.write_bytes(b"altered")
    with pytest.raises(UserError, match="pinned checksum"):
        outside.fetch(NAME, DIGEST)
    assert not server.requests


def test_a_long_check_waits_for_a_failing_download_only_once(server):
    server.status = 503
    with outside.waiting_once():
        for _ in range(2):
            with pytest.raises(outside.UnreachableError, match="503"):
                outside.fetch(NAME, DIGEST)
    assert len(server.requests) == 4  # those of one download


def test_a_busy_server_is_asked_again(server):
    server.first_statuses = [429, 503]
    assert outside.fetch(NAME, DIGEST).read_bytes() == CONTENT

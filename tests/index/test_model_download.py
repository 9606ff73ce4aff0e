import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from holdfast.index import model_download as hub
from holdfast.model.errors import HoldfastError
from holdfast.search.maintenance import fetch_model


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers.get("Authorization")))
        name = self.path.partition("/resolve/main/")[2]
        if name == "onnx/model.onnx":
            self.send_response(302)
            self.send_header("Location", "/files/weights")
            self.end_headers()
        elif name == "tokenizer.json" or self.path == "/files/weights":
            self.send_response(200)
            self.send_header("Content-Length", str(4 + (self.server.cuts_short and not name)))
            self.end_headers()
            self.wfile.write(b"data")
        else:
            self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.cuts_short = [], False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield server
        server.shutdown()


def download(insist=False):
    return hub.download("acme/tiny", lambda *_: None, insist=insist)


def test_a_model_is_fetched_once_and_the_token_goes_only_to_the_hub(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    folder = download()
    requests = list(server.asked)

    assert hub.network_in(folder).read_bytes() == b"data"
    assert hub.downloaded("acme/tiny") == download() == folder
    assert server.asked == requests
    assert requests[0] == ("/acme/tiny/resolve/main/tokenizer.json", "Bearer made-up")
    assert requests[-1] == ("/files/weights", None)


def test_a_broken_download_leaves_no_model_and_is_not_retried_on_every_call(server):
    server.cuts_short = True
    with pytest.raises(HoldfastError, match="MODEL_UNAVAILABLE"):
        download()
    server.cuts_short, server.asked = False, []

    with pytest.raises(HoldfastError, match="last attempt"):
        download()
    assert (hub.downloaded("acme/tiny"), server.asked) == (None, [])
    assert download(insist=True) == hub.downloaded("acme/tiny")


def test_offline_means_no_request(server, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    with pytest.raises(HoldfastError, match="HF_HUB_OFFLINE"):
        download(insist=True)
    assert server.asked == []


def test_a_copy_in_the_hubs_own_cache_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    snapshot = tmp_path / "models--acme--tiny/snapshots/abc"
    (snapshot / "onnx").mkdir(parents=True)
    (snapshot / "tokenizer.json").touch()
    assert hub.downloaded("acme/tiny") is None

    (snapshot / "onnx/model.onnx").touch()
    assert hub.downloaded("acme/tiny") == snapshot


def test_an_auto_search_never_asks_the_hub(server, repo):
    repo.commit({"a.md": "# Deploys\n\nBlue and green."})

    result = repo.query("deploys")

    assert (result.retrieval_mode, len(result.hits), server.asked) == ("keyword", 1, [])
    assert [warning.split(":")[0] for warning in result.warnings] == ["MODEL_UNAVAILABLE"]


def test_a_model_that_only_the_project_names_is_not_fetched(server, repo):
    repo.commit({".holdfast/config.toml": '[search]\nmodel = "acme/tiny"\n'})
    assert not fetch_model(repo.workspace())
    assert server.asked == []

    repo.write(".git/holdfast/config.toml", '[search]\nmodel = "acme/tiny"\n')
    assert fetch_model(repo.workspace())

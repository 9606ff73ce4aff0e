import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from holdfast.index import model_download
from holdfast.model.errors import HoldfastError
from holdfast.search.maintenance import fetch_model


class Hub(BaseHTTPRequestHandler):
    """Serves the tokenizer itself, and the weights from a file host, which is this server under another name."""

    def do_HEAD(self):
        self.server.asked.append((self.path, self.headers.get("Authorization")))
        name = self.path.partition("/resolve/main/")[2]
        headers = {"X-Repo-Commit": "c" * 40, "Content-Length": "4", "ETag": f'"{len(name)}"'}
        if name == "onnx/model.onnx":
            status = 302
            headers |= {"Location": f"http://localhost:{self.server.server_port}/files/weights", "X-Linked-Size": "4"}
        elif name == "tokenizer.json" or self.path == "/files/weights":
            status = 200
        elif name.endswith(".json"):  # As a mirror answers.
            status, headers = 404, {"Content-Length": "0"}
        else:
            status, headers = 404, headers | {"X-Error-Code": "EntryNotFound"}
        if self.server.cuts_short and self.path == "/files/weights":
            headers["Content-Length"] = "3"
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        return int(headers["Content-Length"])

    def do_GET(self):
        self.wfile.write(b"data"[: self.do_HEAD()])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.cuts_short = [], False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield server
        server.shutdown()


def download(insist=False):
    return model_download.download("acme/tiny", lambda *_: None, insist=insist)


def test_a_model_is_fetched_once_and_the_token_goes_only_to_the_hub(server, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "made-up")
    folder = download()
    requests = list(server.asked)

    assert model_download.network_in(folder).read_bytes() == b"data"
    assert model_download.downloaded("acme/tiny") == download() == folder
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
    assert (model_download.downloaded("acme/tiny"), server.asked) == (None, [])
    assert download(insist=True) == model_download.downloaded("acme/tiny")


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
    assert model_download.downloaded("acme/tiny") is None

    (snapshot / "onnx/model.onnx").touch()
    assert model_download.downloaded("acme/tiny") == snapshot

    newer = shutil.copytree(snapshot, snapshot.with_name("def"))
    (snapshot.parent.parent / "refs").mkdir()
    (snapshot.parent.parent / "refs/main").write_text("def")
    assert model_download.downloaded("acme/tiny") == newer


def test_a_model_that_an_earlier_release_fetched_is_used(home):
    folder = home / ".cache/huggingface/assets/holdfast/acme--tiny"
    folder.mkdir(parents=True)
    for name in ("tokenizer.json", "model.onnx"):
        (folder / name).touch()

    assert model_download.downloaded("acme/tiny") == folder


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

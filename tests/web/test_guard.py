"""Only the holder of the token, from the page itself, may read or change anything."""

import os
import re
import signal
import subprocess
import sys

import httpx
import pytest

from holdfast.web.server import listen
from tests.web.driving import everything_in, propose, shared
from tests.web.posting import Screen


def test_a_refused_request_reads_and_changes_nothing(repo, site, client, home):
    (candidate,) = propose(repo, "Builds use ninja")
    own = f"127.0.0.1:{site.port}"
    token = {"token": site.token}
    refused = [
        ({}, {}),
        ({"token": ""}, {}),
        ({"token": site.token[:-1]}, {}),
        ({"token": "é" * 48}, {}),
        (token, {"Host": f"rebound.example:{site.port}"}),
        (token, {"Host": f"rebound.example:{site.port}", "Origin": f"http://rebound.example:{site.port}"}),
        (token, {"Host": f"127.0.0.1.rebound.example:{site.port}"}),
        (token, {"Host": "127.0.0.1"}),
        (token, {"Origin": "http://elsewhere.example"}),
        (token, {"Origin": f"http://{own}.elsewhere.example"}),
        (token, {"Origin": "http://127.0.0.1"}),
        (token, {"Origin": "null"}),
    ]
    form = Screen.at(client).fields("Approve") | {"do": "approve"}
    before = everything_in(repo.root, home)
    client.params = {}

    for fields, headers in refused:
        for method in ("GET", "POST"):
            answer = client.request(method, "/", params=fields, headers=headers, data=form)
            assert answer.status_code == 403, (method, fields, headers)
            assert "ninja" not in answer.text
            assert site.token not in answer.text
    assert client.post("/", params=token, headers={"Sec-Fetch-Site": "same-site"}, data=form).status_code == 403
    assert client.get("/", params=token | form).status_code == 200
    assert everything_in(repo.root, home) == before

    assert client.post("/", params=token, headers={"Origin": f"http://{own}"}, data=form).status_code == 200
    assert shared(repo, candidate)


def test_it_listens_on_loopback_only():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_every_answer_has_the_policy_and_no_cookie(client):
    answers = [client.get(path) for path in ("/", "/nowhere", "/static/base.css")]
    answers.append(client.get("/", headers={"Origin": "null"}))

    assert [answer.status_code for answer in answers] == [200, 404, 200, 403]
    for answer in answers:
        policy = answer.headers["Content-Security-Policy"]
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert answer.headers["Referrer-Policy"] == "same-origin"
        assert "Set-Cookie" not in answer.headers


def test_only_the_static_folder_is_served_without_a_token(client):
    client.params = {}
    assert client.get("/static/keys.js").status_code == 200
    for path in ("/static/%2e%2e/site.py", "/static/..%2frecords", "/static/%00"):
        assert client.get(path).status_code == 404, path


def test_too_large_a_form_is_refused(repo, client):
    answer = client.post("/add", data={"do": "save", "title": "Large", "body": "x" * (1024 * 1024 + 1)})
    assert answer.status_code == 413
    assert repo.list().records == []


@pytest.mark.skipif(os.name == "nt", reason="needs Ctrl-C as a signal")
def test_ui_prints_its_address_and_stops_on_ctrl_c(repo, site):
    propose(repo, "Builds use ninja")
    command = [sys.executable, "-m", "holdfast", "ui", "--port", "0", "--no-open"]
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as ui:
        try:
            address = ui.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{48}", address)
            assert site.token not in address
            assert "<title>Inbox: Builds use ninja" in httpx.get(address, trust_env=False, timeout=120).text
            ui.send_signal(signal.SIGINT)
            assert ui.communicate(timeout=60) == ("", "Review memory at that address. Ctrl-C stops the page.\n")
            assert ui.returncode == 0
        finally:
            ui.kill()


def test_ui_refuses_a_taken_port_and_an_agent(repo, site):
    assert repo.json("ui", "--port", site.port, "--no-open")["error"]["code"] == "IO_ERROR"
    assert repo.json("ui", "--no-open", actor="agent")["error"]["code"] == "NOT_PERMITTED"

"""The server as a process: what it waits for, what it prints, and when it ends."""

import json
import os
import select
import shlex
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from holdfast.search.maintenance import index_status
from tests.hooks.chat import fact
from tests.mcp.serving import connected

SERVER = [sys.executable, "-m", "holdfast", "mcp"]
GREETING = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}
posix = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")


def send(stream, method, **message):
    stream.write(json.dumps({"jsonrpc": "2.0", "method": method, **message}).encode() + b"\n")
    stream.flush()


def ask(process, method, **params):
    send(process.stdin, method, id=1, params=params)
    return json.loads(process.stdout.readline())["result"]


@posix
def test_the_stream_stays_clean_and_the_server_ends_with_its_stdin(repo, tmp_path):
    # Something prints whenever the index is opened, and git would swallow any input that it inherited.
    noise = "import os, sys\nsys.addaudithook(lambda e, a: e == 'sqlite3.connect' and (print(e), os.write(1, b'fd')))"
    (tmp_path / "sitecustomize.py").write_text(noise)
    (tmp_path / "git").write_text(f'#!/bin/sh\n{shlex.quote(shutil.which("git"))} "$@"; s=$?; cat >/dev/null; exit $s')
    (tmp_path / "git").chmod(0o755)
    repo.add(fact("Tokens last an hour"))
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}"}

    with subprocess.Popen(SERVER, cwd=repo.root, env=environment, stdin=-1, stdout=-1, stderr=-1) as server:
        assert ask(server, "initialize", **GREETING)["protocolVersion"] == "2024-11-05"
        send(server.stdin, "notifications/initialized")
        found = ask(server, "tools/call", name="search", arguments={"query": "tokens"})
        rest, errors = server.communicate(timeout=60)

    assert "Tokens last an hour" in found["content"][0]["text"]
    assert (rest, server.returncode) == (b"", 0) and b"sqlite3.connect" in errors


@posix
def test_the_server_ends_when_its_host_is_killed_although_stdin_stays_open(repo):
    host = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])", *SERVER]
    with subprocess.Popen(host, cwd=repo.root, stdin=-1, stdout=-1) as process:
        ask(process, "initialize", **GREETING)

        process.kill()

        assert select.select([process.stdout], [], [], 60)[0] and process.stdout.read() == b""


def test_the_handshake_waits_for_neither_the_model_nor_the_index(repo, tmp_path):
    for library in ("onnxruntime", "tokenizers", "numpy"):
        (tmp_path / f"{library}.py").write_text("import time; time.sleep(3600)")
    repo.ingest(mode="keyword")
    with closing(sqlite3.connect(repo.workspace().cache_dir / "index.sqlite", isolation_level=None)) as rival:
        rival.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM vectors;")

        with connected(repo, env={"PYTHONPATH": str(tmp_path)}) as server:
            assert server.tools()
            assert server.data("wrap", goal="Ship", summary="Nearly.")["sessionId"]


@pytest.mark.model
def test_vectors_are_finished_in_the_background(repo):
    repo.add([fact("Staff get a bicycle", "It is parked in the cellar."), fact("Invoices round per line")])
    repo.commit()

    with connected(repo) as server:
        deadline = time.monotonic() + 180
        while index_status(repo.workspace()).vectors < 2:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        found = server.data("search", query="employee bike storage")

    assert found["retrievalMode"] == "hybrid" and "bicycle" in found["hits"][0]["sectionTitle"]


def test_a_call_is_answered_although_stdin_closes_right_after_it(repo):
    call = {"name": "wrap", "arguments": {"goal": "Ship", "summary": "Nearly."}}
    with subprocess.Popen(SERVER, cwd=repo.root, stdin=-1, stdout=-1) as server:
        ask(server, "initialize", **GREETING)
        send(server.stdin, "notifications/initialized")
        last = json.dumps({"jsonrpc": "2.0", "id": "last", "method": "tools/call", "params": call})
        reply, _ = server.communicate(f"{last}\n".encode(), timeout=60)

    assert json.loads(reply)["result"]["structuredContent"]["sessionId"] == repo.recall().latest_session_id


def test_a_line_that_is_not_json_gets_a_parse_error_and_the_server_goes_on(repo):
    with subprocess.Popen(SERVER, cwd=repo.root, stdin=-1, stdout=-1) as server:
        ask(server, "initialize", **GREETING)
        lines = b'\n{"jsonrpc": "2.0", "id": 2, "meth\n{"jsonrpc": "2.0", "id": 3, "method": "ping"}\n'
        refusal, pong = map(json.loads, server.communicate(lines, timeout=60)[0].splitlines())

    assert (refusal["id"], refusal["error"]["code"], pong["id"]) == (None, -32700, 3)

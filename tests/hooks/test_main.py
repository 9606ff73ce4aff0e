"""A hook never blocks, fails or slows its host."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.hooks.chat import AUTH, REASON, Chat
from tests.scratch import Repo

START = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})


def trouble(repo):
    return " ".join(check.detail for check in repo.doctor().checks if check.name == "recent hook trouble")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["claude"], "", "got nothing on stdin"),
        (["claude"], b"\xff\x00\xfe not JSON", "other than a JSON object"),
        (["claude"], "[" * 100_000, "other than a JSON object"),
        (["claude"], '{"event": "start"}', "no hook_event_name"),
        (["claude"], '{"hook_event_name": "beforeSubmitPrompt"}', "at the event beforeSubmitPrompt"),
        (["claude"], '{"hook_event_name": "SessionStart", "cwd": "/no/such/folder"}', "is not a folder"),
        (["claude", "--bogus"], START, "unknown argument --bogus"),
        (["emacs"], START, "unknown argument emacs"),
        ([], START, "no host's name"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_met_with_silence_and_doctor_tells_why(repo, arguments, stdin, cause):
    repo.wrap(goal="Fix auth", summary="Halfway")

    done = repo.cli("hook", *arguments, stdin=stdin)

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert cause in trouble(repo)


def test_fields_of_the_wrong_type_are_passed_over(record, chat):
    assert chat.send("tool", tool_name=7, tool_input=[1], session_id={}, cwd=None) == ""
    assert chat.send("tool", tool_name="Read", tool_input={"file_path": ["src/auth.py"], "paths": 3}) == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_event_may_come_through_powershell(repo, encoding):
    repo.wrap(goal="Répare l’auth 缓存", summary="Halfway")

    reply = repo.cli("hook", "claude", stdin=f"{START}\r\n".encode(encoding), env={"LC_ALL": "C"}).stdout

    assert reply.isascii() and "Répare l’auth 缓存" in json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def test_outside_a_repository_only_global_memory_speaks_and_nothing_is_created(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    plain = Repo(tmp_path / "plain")
    assert Chat(plain).start() == Chat(plain).read("file.txt") == ""
    assert "not in a git repository" in trouble(plain)

    repo.core_write("me.md", text="I prefer tabs.\n", scope="global")

    assert "I prefer tabs." in Chat(plain).start()
    assert not os.listdir(plain.root)


def test_a_locked_or_damaged_index_is_not_waited_for(repo, record):
    index = repo.workspace().cache_dir / "index.sqlite"
    with closing(sqlite3.connect(index, isolation_level=None)) as rival:
        rival.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM vectors;")
        assert Chat(repo).read("src/auth.py") == ""
    assert "locked" in trouble(repo)
    assert REASON in Chat(repo).read("src/auth.py")

    index.write_bytes(b"not a database" * 1000)

    assert Chat(repo).prompt(record.title) == ""


def test_a_host_that_leaves_stdin_open_is_not_waited_for(repo):
    with subprocess.Popen([sys.executable, "-m", "holdfast", "hook", "claude"], cwd=repo.root, stdin=-1) as hook:
        assert hook.wait(60) == 0
    assert "did not close stdin" in trouble(repo)


def test_a_host_that_stops_listening_sees_no_error(repo):
    repo.wrap(goal="Fix auth", summary="Halfway")
    command = [sys.executable, "-m", "holdfast", "hook", "claude"]
    with subprocess.Popen(command, cwd=repo.root, stdin=-1, stdout=-1, stderr=-1) as hook:
        hook.stdout.close()
        hook.stdin.write(START.encode())
        hook.stdin.close()
        assert (hook.stderr.read(), hook.wait()) == (b"", 0)


def test_one_variable_turns_every_hook_off(repo, record, chat):
    repo.wrap(goal="Fix auth", summary="Halfway")
    shutil.rmtree(repo.workspace().cache_dir)
    off = {"HOLDFAST_DISABLE": "1"}

    assert chat.reply("start", env=off) == chat.reply("prompt", env=off, prompt=record.title) == {}
    assert not repo.workspace().cache_dir.exists()
    assert chat.reply("start", env={"HOLDFAST_DISABLE": "0"})


def test_no_hook_imports_a_model_or_a_heavy_library(repo, record):
    repo.wrap(goal="Fix auth", summary="Halfway")
    repo.write("src/auth.py", AUTH.replace("1", "2"))
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "src/auth.py"}}
    events = {"SessionStart": {}, "UserPromptSubmit": {"prompt": record.title}, "PostToolUse": edit}
    for name, details in events.items():
        event = {"hook_event_name": name, "session_id": name, **details}

        done = repo.cli("hook", "claude", stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})

        imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
        assert done.stdout and "holdfast" in imported
        assert not imported & {"numpy", "onnxruntime", "tokenizers", "mcp", "pydantic", "ruamel", "markdown_it"}


def test_a_hook_imports_its_own_host_and_nothing_that_installs(repo):
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}}

    done = repo.cli("hook", "codex", stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    of_hosts = {name.removeprefix("holdfast.hosts.") for name in imported if name.startswith("holdfast.hosts.")}
    assert of_hosts == {"registry", "host", "codex"}

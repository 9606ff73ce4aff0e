"""Settings as the first release wrote them, which `first_wiring.json` holds."""

import json
import os
import re
import subprocess
import sysconfig
import tomllib
from pathlib import Path

import pytest

from holdfast.hosts.commands import powershell_hook
from holdfast.hosts.wiring import check_wiring
from tests.scratch import Repo

HOSTS = ["claude", "codex", "gemini", "cursor", "vscode"]
FIRST = json.loads(Path(__file__).with_name("first_wiring.json").read_text())


@pytest.fixture
def wired(repo, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    for path, content in FIRST.items():
        repo.write(path, content if isinstance(content, str) else json.dumps(content, indent=2))
    return repo


def settings(repo):
    return {path: (tomllib if path.endswith("toml") else json).loads(repo.read(path)) for path in FIRST}


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
def test_its_hooks_still_answer(wired):
    wired.wrap(goal="Fix auth", summary="Halfway")
    for command in set(re.findall(r'"command": "(command -v .*?)"', json.dumps(FIRST))):
        event = {"hook_event_name": "sessionStart" if "cursor" in command else "SessionStart", "session_id": "s"}
        done = subprocess.run(["sh", "-c", command], cwd=wired.root, input=json.dumps(event).encode(), stdout=-1)
        assert b"Fix auth" in done.stdout, command


def test_doctor_asks_for_an_install_which_then_gives_todays_settings(wired, tmp_path, monkeypatch):
    monkeypatch.setattr("holdfast.hosts.wiring._may_run", lambda *_: False)  # Other tests run the hooks.
    fresh = Repo.create(tmp_path / "fresh")
    fresh.install(HOSTS)

    def due():
        return {check.name: check for check in check_wiring(wired.workspace()) if "out of date" in check.detail}

    assert list(due()) == HOSTS
    assert ".codex/config.toml" in due()["codex"].detail and "`holdfast install codex`" in due()["codex"].hint
    assert wired.install(HOSTS).warnings == []
    assert settings(wired) == settings(fresh) and not due()


def test_an_upgrade_keeps_the_users_time_out_and_mends_a_command_written_on_windows(wired):
    before = json.loads(wired.read(".gemini/settings.json"))
    before["hooks"]["AfterTool"][0]["hooks"][0] |= {"timeout": 99, "command": powershell_hook("holdfast", "gemini")}
    wired.write(".gemini/settings.json", json.dumps(before))

    wired.install("gemini")

    [[handler]] = [group["hooks"] for group in settings(wired)[".gemini/settings.json"]["hooks"]["AfterTool"]]
    assert handler["timeout"] == 99 and "command -v holdfast" in handler["command"]


def test_uninstall_removes_them(wired):
    assert wired.uninstall().hosts == HOSTS
    assert not [path for path in FIRST if (wired.root / path).exists()]

"""`doctor` proves the wiring by running it."""

import json
import os
import shlex
import shutil
import sys

import pytest

from holdfast.hosts.registry import all_hosts
from holdfast.hosts.wiring import check_wiring
from tests.hooks.chat import Chat
from tests.scratch import Repo

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """The only `holdfast` on PATH, in a folder with an awkward name."""
    folder = tmp_path / "Dev's tools"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    (folder / "holdfast").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m holdfast "$@"\n')
    (folder / "holdfast").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(folder))
    return folder / "holdfast"


def checks(repo):
    return {check.name: check for check in check_wiring(repo.workspace())}


def test_every_hosts_hooks_and_server_run_from_paths_with_spaces(tmp_path, program):
    repo = Repo.create(tmp_path / "my project")
    repo.install([*all_hosts(), "git"])
    repo.install("claude", user=True)
    Chat(repo, "codex").start()

    found = checks(repo)

    assert all(check.ok for check in found.values()), found
    for name in (*all_hosts(), "claude (user)"):
        assert "ran and answered" in found[f"{name} hooks"].detail
        assert found[f"{name} MCP server"].detail == "started and listed its tools"
    assert "Codex last called" in found["codex hooks"].detail and "has not called yet" in found["claude hooks"].detail


def test_a_missing_program_is_named(repo, program):
    repo.install("claude")
    repo.install("codex", user=True)
    program.unlink()

    found = checks(repo)

    assert not found["claude"].ok and "`holdfast` is not on PATH" in found["claude"].detail
    assert not found["codex (user)"].ok and f"`{program}` does not exist" in found["codex (user)"].detail


def test_a_broken_program_is_quoted_and_fails_doctor(repo, program):
    repo.install("gemini")
    program.write_text("#!/bin/sh\necho 'No module named holdfast' >&2; exit 1\n")

    done = repo.cli("doctor")

    assert done.returncode == 1 and done.stdout.count("No module named holdfast") == 2


def test_a_cloned_repository_does_not_choose_what_doctor_runs(repo, program):
    planted = repo.write("holdfast", "#!/bin/sh\n: > ran\n")
    planted.chmod(0o755)
    hook = "command -v ./holdfast >/dev/null 2>&1 && ./holdfast hook claude || true"
    handlers = [{"type": "command", "command": command} for command in (hook, ": > ran; holdfast hook claude")]
    repo.write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": handlers}]}}))
    repo.write(".mcp.json", json.dumps({"mcpServers": {"holdfast": {"command": "./holdfast", "args": ["mcp"]}}}))

    found = checks(repo)

    assert "not run" in found["claude hooks"].detail and "not run" in found["claude MCP server"].detail
    assert not (repo.root / "ran").exists()

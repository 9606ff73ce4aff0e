import os
import shutil
import sysconfig

import pytest

from tests.real_hosts.programs import Claude, Codex, Copilot, Gemini, OpenCode
from tests.scratch import Repo

PROGRAMS = {program.name: program for program in (Claude, Codex, Gemini, OpenCode, Copilot)}


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "my project")


@pytest.fixture
def start(repo, home, tmp_path, monkeypatch):
    """Installs Holdfast for a host, and gives that host. CI has Claude Code; the others run where they are on PATH."""
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    (home / "holdfast").mkdir()
    ours = {"HOLDFAST_HOME": str(home / "holdfast"), "HF_HUB_OFFLINE": "1"}

    def start(name):
        if not shutil.which(name):
            assert not (name == "claude" and os.environ.get("HOLDFAST_TEST_ALL")), "`.ci/hosts` installs Claude Code"
            pytest.skip(f"{name} is not on PATH")
        repo.git("config", "user.email", "dev@example.com")  # Each host has a home folder of its own.
        repo.install([name])
        return PROGRAMS[name](repo.root, tmp_path / "state", ours)

    return start


@pytest.fixture(params=PROGRAMS)
def host(request, start):
    return start(request.param)

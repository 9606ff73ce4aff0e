"""An agent's sandbox lets it write to the worktree, and not to `.git` or the home folder."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.hooks.chat import AUTH, REASON, Chat, fact
from tests.scratch import Repo

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX permissions")
NOBODY = 65534
# Root may write anywhere. The child keeps only the right to read, as Python may be installed in root's home.
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
AS_NOBODY += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]


class Sandbox:
    def __init__(self, folder, worktree):
        self.folder, self.worktree = folder, worktree
        self.locked = [folder / "project/.git", folder / "home"]
        self.prefix = AS_NOBODY if os.geteuid() == 0 else []

    def __enter__(self):
        if self.prefix:
            subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", self.folder], check=True)
        subprocess.run(["chmod", "-R", "a-w", *self.locked], check=True)
        for folder in self.locked:
            assert b"denied" in self.run("touch", folder / "probe").stderr
        return self

    def __exit__(self, *_):
        subprocess.run(["chmod", "-R", "u+w", *self.locked], check=True)
        subprocess.run(["chown", "-R", f"{os.geteuid()}:{os.getegid()}", self.folder], check=True)

    def run(self, *command, stdin=None):
        variables = {"HOLDFAST_ACTOR": "agent", "TMPDIR": str(self.folder), "PYTHONDONTWRITEBYTECODE": "1"}
        options = {"cwd": self.worktree.root, "env": os.environ | variables | {"LC_MESSAGES": "C"}}
        return subprocess.run(
            [*self.prefix, *command], input=json.dumps(stdin).encode(), capture_output=True, **options
        )

    def holdfast(self, *arguments, stdin=None):
        done = self.run(sys.executable, "-m", "holdfast", *arguments, "--format", "json", stdin=stdin)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout or "{}")


@pytest.fixture
def folder(home, monkeypatch):
    """Outside pytest's own folder, which only its owner may enter."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        shutil.copytree(home, folder / "home")
        monkeypatch.setenv("HOME", str(folder / "home"))
        monkeypatch.setenv("HOLDFAST_HOME", str(folder / "home/holdfast"))
        yield folder


@pytest.mark.parametrize("indexed", [True, False], ids=["indexed", "never indexed"])
@pytest.mark.parametrize("linked", [False, True], ids=["main worktree", "linked worktree"])
def test_wrap_propose_and_query_work_and_the_next_hook_brings_the_writes_home(folder, linked, indexed):
    repo = Repo.create(folder / "project")
    record = f"---\ntitle: Refresh first\nanchors: [src/auth.py]\n---\n{REASON}\n"
    repo.commit({"src/auth.py": AUTH, "docs/memory/facts/refresh.md": record})
    if indexed:
        repo.ingest(mode="keyword")
    worktree = repo.worktree("side") if linked else repo
    worktree.commit({"docs/deploys.md": "# Deploys\n\nWe deploy on Tuesdays.\n"})
    read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "src/auth.py"}}

    with Sandbox(folder, worktree) as sandbox:
        wrapped = sandbox.holdfast("wrap", "--goal", "Fix auth", "--summary", "Halfway.")
        proposed = sandbox.holdfast("propose", "--input", "-", stdin=fact("Tokens last an hour", "So.", "src/auth.py"))
        hits = [sandbox.holdfast("query", words)["data"]["hits"][0]["path"] for words in ("tuesdays", "deadlocked")]
        recalled = sandbox.holdfast("recall")["data"]
        opening = sandbox.holdfast("hook", "claude", stdin={"hook_event_name": "SessionStart"})
        touched = sandbox.holdfast("hook", "claude", stdin=read)
        status = sandbox.run("git", "status", "--porcelain")

    assert all(any(each.startswith("PENDING_SAVE") for each in done["warnings"]) for done in (wrapped, proposed))
    assert hits == ["docs/deploys.md", "docs/memory/facts/refresh.md"]
    assert recalled["workingGoal"] == "Fix auth" and "Goal: Fix auth" in str(opening) and REASON in str(touched)
    assert (status.returncode, status.stdout) == (0, b"")
    assert (worktree.root / ".holdfast/pending").exists()

    said = Chat(worktree).start()

    assert "Goal: Fix auth" in said and "1 proposal" in said
    assert not (worktree.root / ".holdfast").exists()
    assert [each.title for each in repo.inbox().records] == ["Tokens last an hour"]


def test_a_trail_is_kept_and_dropped_where_git_is_read_only(folder):
    repo = Repo.create(folder / "project")
    Chat(repo, session_id="one").prompt("Fix the token refresh")
    edit = {"hook_event_name": "PostToolUse", "session_id": "one", "tool_name": "Write", "tool_input": {"path": "a.py"}}

    with Sandbox(folder, repo) as sandbox:
        sandbox.holdfast("hook", "claude", stdin=edit)
        trail = sandbox.holdfast("recall")["data"]["trail"]
        sandbox.holdfast("wrap", "--goal", "Fix auth", "--summary", "Halfway.")
        after = sandbox.holdfast("recall")["data"]

    assert (trail["prompts"], trail["files"]) == (["Fix the token refresh"], ["a.py"])
    assert "trail" not in after

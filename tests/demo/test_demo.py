"""The tour is real, and stays in its own folder."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from holdfast.demo import project
from tests.scratch import Repo
from tests.web.driving import everything_in


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    for name in ("TMPDIR", "TEMP"):
        monkeypatch.setenv(name, str(folder))
    return folder


def test_it_plays_the_story_and_touches_nothing_else(repo, home, temporary):
    repo.add(kind="fact", title="My own charges are retried by hand", body="A failed charge on retry.", scope="global")
    hook = repo.write("hooks/post-commit", f"#!/bin/sh\ntouch '{home}/hooked'\n")
    hook.chmod(0o755)
    (home / ".gitconfig").write_text(f"[commit]\ngpgsign = true\n[core]\nhooksPath = {hook.parent.as_posix()}\n")
    before = everything_in(repo.root, home)

    answer = repo.json("demo", actor="agent", env={"GIT_DIR": str(repo.root / ".git")})

    assert everything_in(repo.root, home) == before
    assert not list(home.rglob("cache")) + list(repo.root.rglob("cache"))
    tour = answer["data"]
    assert list(temporary.iterdir()) == [Path(tour["path"])]
    steps = [step for scene in tour["scenes"] for step in scene["steps"]]
    story = "wrap recall propose approve why check check why supersede approve check add hook hook"
    assert [step["command"].split()[1] for step in steps] == story.split()
    assert "My own" not in str(steps)
    refactored, changed, corrected = (step["output"] for step in steps if " check " in step["command"])
    assert ["proven" in refactored, "refuted" in refactored, "refuted" in changed] == [True, False, True]
    assert ("waits: 60 120" in changed, "proven" in corrected, "refuted" in corrected) == (True, True, False)
    guard, after_crash = (step["output"] for step in steps[-2:])
    assert ("This command was not run" in guard, "pays real money" in guard) == (True, True)
    assert all(note in after_crash for note in ("invoice number", "Edited: billing/dunning.py", "pytest"))

    left = Repo(tour["path"])
    assert left.git("status", "--porcelain") == "M billing/dunning.py"
    assert len(left.inbox().records) == 4
    assert sorted(record.standing for record in left.check().records) == ["doubted", "proven", "refuted"]
    assert [each.now for each in left.check(docs=True).documents] == ["billing/dunning.py"]


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
def test_the_commands_that_it_shows_work_when_typed(repo):
    scenes = repo.json("demo", "../a tour")["data"]["scenes"]
    repo.commit(project.FIRST_FILES)
    ids = {}
    for step in (step for scene in scenes for step in scene["steps"]):
        command = re.sub(r"\b\w{10}\b", lambda word: ids.get(word[0], word[0]), step["command"])
        script = f'holdfast() {{ HOLDFAST_ACTOR={step["actor"]} "$0" -m holdfast "$@"; }}\n{command}'
        done = subprocess.run(["bash", "-c", script, sys.executable], cwd=repo.root, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)
        if "awaits review" in step["output"]:
            ids[step["output"].split("`")[1]] = done.stdout.split("`")[1]

    assert [record.title for record in repo.list().records] == [
        "A failed charge is retried 5 times, with a doubling delay",
        "Refunds get a dry run first",
    ]


def test_a_folder_in_use_is_refused_and_a_dry_run_makes_none(repo, temporary):
    repo.write("notes.txt", "Mine.")
    before = everything_in(repo.root)

    for used in (".", "notes.txt"):
        assert repo.json("demo", used)["error"]["code"] == "INVALID_INPUT"
    assert repo.json("demo", "--dry-run")["data"]["dryRun"]
    assert (everything_in(repo.root), list(temporary.iterdir())) == (before, [])

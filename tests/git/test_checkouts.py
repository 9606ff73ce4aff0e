"""A day's commands in each state that a user's git can be in. They work, and leave git as they found it."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from holdfast.git.removals import renames_since
from tests.scratch import Repo

FILES = {"auth.md": "# Auth\n\nTokens refresh hourly.\n", "auth.py": "def refresh():\n    return 1\n"}


def a_day(repo):
    repo.init(mode="keyword")
    repo.agent.wrap(goal="Token refresh", summary="Halfway.")
    draft = {"kind": "fact", "title": "Walrus", "body": "Refresh first.", "anchors": ["auth.py::refresh"]}
    (candidate,) = repo.agent.propose(**draft, sources=["#1"]).records
    repo.approve([candidate.id])
    repo.add(kind="fact", title="Narwhal", body="I like tabs.", scope="global")
    repo.core_write("style.md", text="Dates are UTC.")
    repo.undo()

    packet = repo.agent.recall(mode="keyword")
    assert (packet.summary, packet.warnings) == ("Halfway.", [])
    assert "auth.md" in [hit.path for hit in packet.retrieved_hits]
    assert {hit.title for hit in repo.query("walrus narwhal", mode="keyword").hits} == {"Walrus", "Narwhal"}
    assert [record.freshness for record in repo.check().records] == ["fresh"]
    assert [record.id for record in repo.why("auth.py").records] == [candidate.id]
    assert {"wrap", "propose", "approve", "add"} <= {entry.action for entry in repo.log().entries}


def state_of(repo):
    """Every file of git's own, such as the index, HEAD, refs and objects."""
    folder = repo.root / repo.git("rev-parse", "--git-common-dir")
    files = (file for file in folder.rglob("*") if file.is_file() and "holdfast" not in file.relative_to(folder).parts)
    return {file: file.read_bytes() for file in files}


def staged(repo):
    repo.write("auth.md", FILES["auth.md"] + "\nStaged.\n")
    repo.git("add", "auth.md")
    repo.write("auth.md", FILES["auth.md"] + "\nStaged, and then changed.\n")
    os.utime(repo.root / "auth.py", (1, 1))  # An ordinary `git status` would now rewrite the index.
    return repo


def detached(repo):
    repo.git("checkout", "--quiet", "--detach")
    return repo


def shallow(repo):
    return repo.clone("shallow", "--depth=1")


def sparse(repo):
    repo.commit({"far/away.md": "# Away\n"})
    return repo.clone("sparse", "--sparse")


def linked(repo):
    return repo.worktree("side")


def sha256(repo):
    wide = Repo.create(repo.root.with_name("wide"), "--object-format=sha256")
    wide.commit(FILES)
    return wide


def rebasing(repo):
    repo.git("checkout", "--quiet", "-b", "feature")
    repo.commit({"notes.txt": "ours\n"})
    repo.git("checkout", "--quiet", "main")
    repo.commit({"notes.txt": "theirs\n"})
    subprocess.run(["git", "rebase", "main", "feature"], cwd=repo.root, capture_output=True, check=False)
    assert repo.git("status", "--porcelain") == "AA notes.txt"
    return repo


def with_submodule(repo):
    library = Repo.create(repo.root.with_name("library"))
    library.commit(FILES)
    repo.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(library.root), "library.md")
    repo.commit()
    return repo


def inside_submodule(repo):
    return Repo(with_submodule(repo).root / "library.md")


@pytest.mark.parametrize(
    "checkout", [staged, detached, shallow, sparse, linked, sha256, rebasing, with_submodule, inside_submodule]
)
def test_a_day_works_and_leaves_the_index_head_and_refs_untouched(repo, checkout):
    repo.commit(FILES)
    place = checkout(repo)
    before = state_of(place)

    a_day(place)

    assert state_of(place) == before


def test_no_identity_forced_signing_and_global_hooks_stop_no_commit_of_holdfasts_own(repo, home):
    repo.commit(FILES)
    refusing = f"#!/bin/sh\ntouch {shlex.quote(str(home / 'ran'))}\nexit 1\n"
    for name in ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "reference-transaction", "gpg"):
        Repo(home).write(f"hooks/{name}", refusing).chmod(0o755)
    (home / ".gitconfig").write_text(
        f"[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[gpg]\nprogram = {home}/hooks/gpg\n"
        f"[core]\nhooksPath = {home}/hooks\n"
    )

    a_day(repo)

    assert "facts/narwhal-" in Repo(home / "holdfast").git("log", "--name-only")
    assert not (home / "ran").exists()


@pytest.mark.parametrize("checkout", [staged, linked])
def test_writing_from_a_git_hook_changes_neither_the_commit_nor_the_wrong_repository(repo, home, checkout):
    repo.commit(FILES)
    program = f"HOLDFAST_ACTOR=human {shlex.quote(sys.executable)} -m holdfast"
    lines = [
        "#!/bin/sh -e",
        'test -n "$GIT_INDEX_FILE"',
        'export GIT_DIR="${GIT_DIR:-.git}"',  # Git sets it by itself only in a linked worktree.
        f"{program} add --scope global --kind fact --title Narwhal --body Tabs.",
        f"{program} add --kind fact --title Walrus --body First. --anchor auth.py::refresh",
        f"{program} wrap --goal Refresh --summary Committing.",
        f"{program} query walrus --mode keyword | grep Walrus",
    ]
    repo.write(".git/hooks/pre-commit", "\n".join(lines) + "\n").chmod(0o755)
    place = checkout(repo)
    parent = place.git("rev-parse", "HEAD")
    place.write("auth.md", "# Changed\n")

    place.git("commit", "--quiet", "--all", "-m", "Mine")

    assert place.git("log", "--format=%s", "--name-only", f"{parent}..").split() == ["Mine", "auth.md"]
    assert place.git("status", "--porcelain") == "?? docs/"
    assert place.recall(mode="keyword").summary == "Committing."
    own = Repo(home / "holdfast")
    assert own.git("status", "--porcelain") == ""
    assert [name for name in own.git("ls-files").split() if "MEMORY" not in name and "narwhal" not in name] == []
    assert "narwhal" in own.git("ls-files")


def test_sixteen_processes_that_each_add_and_wrap_ten_times_lose_nothing(repo):
    script = """
import sys, holdfast
memory = holdfast.open(".", actor="human")
for turn in range(10):
    memory.add(kind="fact", title=f"{sys.argv[1]}.{turn}", body="Text.")
    memory.wrap(goal="Crowd", summary=f"{sys.argv[1]}.{turn}")
"""

    def work(number):
        subprocess.run([sys.executable, "-c", script, str(number)], cwd=repo.root, check=True, timeout=600)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(work, range(16)))

    expected = sorted(f"{number}.{turn}" for number in range(16) for turn in range(10))
    sessions = (repo.root / ".git/holdfast/memory/sessions").rglob("*.json")
    assert sorted(record.title for record in repo.list().records) == expected
    assert sorted(json.loads(file.read_bytes())["summary"] for file in sessions) == expected


def test_following_an_uncommitted_rename_leaves_the_index_untouched(repo):
    base = repo.commit({"old.py": "a = 1\nb = 2\nc = 3\n", "other.py": "d = 4\n"})
    repo.git("mv", "old.py", "new.py")
    os.utime(repo.root / "other.py", (1, 1))
    before = (repo.root / ".git/index").read_bytes()

    assert renames_since(repo.workspace().repository, base) == {"old.py": "new.py"}
    assert (repo.root / ".git/index").read_bytes() == before

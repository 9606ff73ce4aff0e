import errno
import os

import pytest

from holdfast import HoldfastError
from holdfast.store import durable
from holdfast.store.journal import read_change, read_log
from tests.scratch import Repo


def write_pair(repo):
    with repo.workspace().writing("test") as change:
        change.write("project", "a.md", b"new \xff", based_on=b"old")
        change.write("project", "sub/b.md", b"made", based_on=None)
        change.about("abcd")


def fail_on(monkeypatch, name, error):
    replace = os.replace

    def failing(source, target):
        if os.path.basename(target) == name:
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)


def test_a_change_is_logged_with_what_it_replaced(repo):
    repo.write("a.md", "old")
    write_pair(repo)

    control = repo.workspace().control
    (entry,) = read_log(control)
    assert (entry.action, entry.ids, entry.author, entry.branch) == ("test", ["abcd"], "dev@example.com", "main")
    assert [edit.before for edit in read_change(control, entry.id).edits] == ["old", None]


def test_an_edit_of_an_older_version_is_a_conflict(repo):
    repo.write("a.md", "old")
    with pytest.raises(HoldfastError, match="CONFLICT"), repo.workspace().writing("test") as change:
        change.write("project", "a.md", b"mine", based_on=b"old")
        repo.write("a.md", "typed meanwhile")

    assert repo.read("a.md") == "typed meanwhile"


def test_a_full_disk_half_way_leaves_everything_as_it_was(repo, monkeypatch):
    repo.commit({"a.md": "old"})
    fail_on(monkeypatch, "b.md", OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(OSError, match="No space"):
        write_pair(repo)
    monkeypatch.setattr(os, "replace", os.rename)

    repo.status()
    assert repo.git("status", "--porcelain") == ""


def test_the_next_command_finishes_an_interrupted_change_from_any_worktree(repo, monkeypatch):
    linked = repo.worktree("other")
    repo.write("a.md", "old")
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        fail_on(patched, "b.md", KeyboardInterrupt())
        write_pair(repo)

    linked.status()

    assert repo.read("sub/b.md") == "made"
    assert not (linked.root / "sub").exists()
    assert len(read_log(repo.workspace().control)) == 1


def test_no_write_passes_through_a_link(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / "sub").symlink_to(tmp_path / "outside")
    repo.write("a.md", "old")

    with pytest.raises(HoldfastError, match="symbolic link"):
        write_pair(repo)
    assert (repo.read("a.md"), list((tmp_path / "outside").iterdir())) == ("old", [])


def test_the_global_store_commits_whatever_the_users_git_settings(repo, home, monkeypatch):
    hook = Repo(home).write("hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    (home / ".gitconfig").write_text(f"[commit]\ngpgsign = true\n[core]\nhooksPath = {hook.parent}\n")
    repo.write("staged.txt", "x")
    repo.git("add", "staged.txt")
    index = (repo.root / ".git/index").read_bytes()

    with monkeypatch.context() as in_hook:
        in_hook.setenv("GIT_DIR", str(repo.root / ".git"))
        in_hook.setenv("GIT_INDEX_FILE", str(repo.root / ".git/index"))
        with repo.workspace("agent:codex").writing("add") as change:
            change.write("global", "facts/a.md", b"text", based_on=None)

    assert Repo(home / "holdfast").git("log", "--format=%an", "--name-only").split() == ["agent:codex", "facts/a.md"]
    assert (repo.root / ".git/index").read_bytes() == index


def test_a_log_line_cut_short_does_not_spoil_the_next(tmp_path):
    log = tmp_path / "log"
    log.write_bytes(b'{"cut')
    durable.append_line(log, b"{}")
    assert log.read_bytes().splitlines() == [b'{"cut', b"{}"]

import os
import select
import sys

import pytest

from holdfast import HoldfastError
from holdfast.git.command import GitError, git, git_line


@pytest.mark.skipif(sys.platform == "win32", reason="it uses a named pipe")
def test_a_git_that_times_out_takes_its_helpers_with_it(repo, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)

    with pytest.raises(GitError, match="no answer in 2 seconds"):
        git(repo.root, "-c", f"alias.stall=!(echo up; sleep 60; true) >{pipe}", "stall", timeout=2)

    # The pipe ends only once every process that holds it has gone.
    assert os.read(reader, 100) == b"up\n"
    assert select.select([reader], [], [], 20)[0]
    assert os.read(reader, 100) == b""
    os.close(reader)


def test_one_line_or_nothing(repo, capfd):
    assert git_line(repo.root, "branch", "--show-current") == "main"
    assert git_line(repo.root, "rev-parse", "--verify", "absent") is None
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("run", [git, git_line])
def test_a_missing_git_is_named(repo, tmp_path, monkeypatch, run):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(HoldfastError, match="git is not on PATH"):
        run(repo.root, "status")

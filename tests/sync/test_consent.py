import os
import socket
import subprocess
import sys

import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import refused
from tests.sync.team import MEMORY, warned


@pytest.fixture
def closed_port(monkeypatch):
    """A loopback port that this test holds, and on which nothing listens."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_the_first_sync_shows_what_would_leave_and_sends_nothing(team):
    remote, ann, _ = team
    ann.wrap(goal="Fix refresh", summary="s")
    ann.suggest("Jobs retry twice"), ann.suggest("My editor", scope="global")

    run = ann.cli("sync")

    assert run.returncode == 3
    assert all(text in run.stdout for text in ("Fix refresh", "Jobs retry twice", "Kept here: 1 candidate"))
    assert all(text in run.stderr for text in (f"everyone who can read {remote.url}", "private", "--yes"))
    assert remote.refs() == ["refs/heads/main"]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("answer", "status"), [("y", 0), ("", 3)])
def test_a_person_is_asked_at_the_terminal(team, answer, status):
    remote, ann, _ = team
    ann.wrap(goal="Fix refresh", summary="s")
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{answer}\n".encode())

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    run = subprocess.run([sys.executable, "-m", "holdfast", "sync"], cwd=ann.root, timeout=120, check=False, **streams)

    before_the_question, asked, _ = os.read(keyboard, 65536).decode().partition("[y/N]")
    os.close(keyboard), os.close(terminal)
    assert asked and "Fix refresh" in before_the_question and "everyone who can read" in before_the_question
    assert (run.returncode, MEMORY in remote.refs()) == (status, status == 0)


def test_an_agent_cannot_agree_but_may_sync_once_a_person_has(team, private):
    remote, ann, _ = team
    ann.wrap(goal="Auth", summary="s")
    assert ann.cli("sync", "--yes", actor="agent").returncode == 3
    assert MEMORY not in remote.refs()

    ann.sync(yes=True), ann.wrap(goal="Auth", summary="more")

    assert len(ann.by_agent("sync").sent) == 1
    assert not ann.by_agent("sync", remote=private.url, yes=True).accepted
    with refused("NOT_PERMITTED"):
        ann.by_agent("sync", scope="global", remote=private.url, yes=True)
    assert private.refs() == []


def test_a_remote_that_points_elsewhere_asks_again(team, private):
    _, ann, _ = team
    ann.wrap(goal="Auth", summary="s"), ann.sync(yes=True)

    ann.git("remote", "set-url", "--push", "origin", private.url)

    assert warned(ann.sync(), "SYNC_EXPOSURE") and private.refs() == []


def test_a_private_remote_is_remembered_and_origin_gets_nothing(team, private):
    remote, ann, _ = team
    ann.sync(remote="../private.git", yes=True)
    ann.wrap(goal="Auth", summary="s")

    assert ann.sync().remote == private.url
    assert (MEMORY in private.refs(), MEMORY in remote.refs()) == (True, False)


def test_a_dry_run_neither_sends_nor_takes_nor_agrees(team):
    remote, ann, bob = team
    bob.wrap(goal="Bob's", summary="s"), bob.sync(yes=True), ann.wrap(goal="Ann's", summary="s")
    before = remote.files()

    result = ann.sync(yes=True, dry_run=True)

    assert ([each.title for each in result.sent], [each.title for each in result.received]) == (["Ann's"], ["Bob's"])
    assert (remote.files(), ann.goals(), ann.sync().accepted) == (before, ["Ann's"], False)


def test_a_remote_must_be_named_and_be_no_option(repo):
    with refused("INVALID_INPUT", "--remote"):
        repo.sync(yes=True)
    with refused("INVALID_INPUT", "no remote has been named"):
        repo.sync(scope="global", yes=True)
    repo.git("remote", "add", "origin", "../nowhere.git")
    with refused("NOT_FOUND", '"origin"'):
        repo.sync(remote="orign", yes=True)
    with refused("NOT_FOUND"):
        repo.sync(remote="--upload-pack=./x", yes=True)


def test_a_missing_folder_loses_nothing_and_the_next_sync_completes(team):
    remote, ann, bob = team
    ann.wrap(goal="Auth", summary="s")
    away = remote.root.rename(remote.root.with_name("away"))

    run = ann.cli("sync", "--yes")
    away.rename(remote.root)

    assert (run.returncode, "REMOTE_UNAVAILABLE" in run.stderr, ann.goals()) == (4, True, ["Auth"])
    ann.sync(), bob.sync(yes=True)
    assert bob.goals() == ["Auth"]


@pytest.mark.parametrize("scope", ["project", "global"])
def test_a_closed_port_does_not_replace_the_remote_that_works(team, private, closed_port, scope):
    _, ann, _ = team
    ann.sync(scope=scope, remote=private.url, yes=True)
    ann.wrap(goal="Auth", summary="s"), ann.core_write("me.md", text="Short answers.", scope="global")

    with refused("REMOTE_UNAVAILABLE", "Nothing was lost"):
        ann.sync(scope=scope, remote=f"git://127.0.0.1:{closed_port}/memory.git", yes=True)

    result = ann.sync(scope=scope)
    assert result.remote == private.url and result.sent


def test_a_token_in_an_address_is_neither_shown_nor_kept(team, closed_port):
    _, ann, _ = team

    run = ann.cli("sync", "--yes", "--remote", f"http://ann:{github_token()}@127.0.0.1:{closed_port}/memory.git")

    kept = b"".join(file.read_bytes() for file in (ann.root / ".git").rglob("*") if file.is_file())
    assert run.returncode == 4
    assert github_token() not in run.stdout + run.stderr and github_token().encode() not in kept


def test_a_refused_push_says_why_and_keeps_what_arrived(team):
    remote, ann, bob = team
    bob.wrap(goal="Bob's", summary="s"), bob.sync(yes=True), ann.wrap(goal="Ann's", summary="s")
    hook = remote.hook("pre-receive", "echo 'only branches here' >&2; exit 1")

    with refused("REMOTE_UNAVAILABLE", "only branches here"):
        ann.sync(yes=True)

    assert ann.goals() == ["Ann's", "Bob's"]
    hook.unlink()
    assert [each.title for each in ann.sync().sent] == ["Ann's"]

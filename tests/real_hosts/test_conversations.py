"""What reaches the model of a real host, as the requests that it sends show."""

import os
import re
import shutil
from dataclasses import replace
from itertools import pairwise

import pytest

from holdfast.hosts.registry import all_hosts
from holdfast.model.tokens import estimate
from tests.real_hosts.conftest import PROGRAMS

pytestmark = pytest.mark.host

GOAL = "Move the refresh out of snapshot writes"
REASON = "A refresh inside a snapshot write deadlocked the store."
PROPOSAL = {"kind": "fact", "title": "Tokens last an hour", "body": "The provider fixes it.", "sources": ["#7"]}


@pytest.fixture
def record(repo):
    repo.commit({"src/auth.py": "def refresh_token():\n    return 1\n"})
    repo.wrap(goal=GOAL, summary="Halfway.", constraints=["Keep the public API"])
    anchors = ["src/auth.py::refresh_token"]
    return repo.add({"kind": "decision", "title": "Refresh first", "body": REASON, "anchors": anchors}).records[0]


def test_a_working_session(repo, record, host):
    repo.add({"kind": "fact", "title": "Invoices are rounded per line", "body": "The tax office asks for it."})

    model = host.run(
        "Why are invoices rounded per line?",
        host.read("src/auth.py"),
        host.edit("src/auth.py", "    return 1", "    return 2"),
        host.tool("propose", **PROPOSAL),
        host.tool("read", id=record.id),
        host.shell("holdfast approve abcd; holdfast propose --kind fact --title Shell --body 'By hand.' --source '#8'"),
    )

    assert GOAL in model.seen(0) and "Keep the public API" in model.seen(0)
    assert "The tax office asks for it." in model.seen(0)
    assert REASON not in model.seen(0)
    assert REASON in model.seen(1) and f"[{record.id}] Refresh first (decision, code unchanged)" in model.seen(1)
    assert f"[{record.id}] Refresh first (decision, doubted" in model.seen(2)
    assert model.seen(3).count(REASON) == model.seen(3).count("may be stale") == model.seen(3).count(GOAL) == 1
    assert "freshness: changed" in model.seen(4)
    assert "only a person may run approve" in model.seen(5)
    agent = f"agent:{all_hosts()[host.name].actor}"
    assert {each.title: each.proposed_by for each in repo.inbox().records} == {PROPOSAL["title"]: agent, "Shell": agent}
    assert re.search(r"- holdfast: |<name>holdfast</name>", model.seen(0)), "the skill is not offered"


def test_memory_comes_back_after_a_compaction(repo, record, host):
    full = replace(host.shell("true"), context_tokens=host.full_context)

    assert REASON in host.run("Go on", host.read("src/auth.py")).seen(1)

    # A second prompt, because Gemini keeps all that follows the last one.
    model = host.run("Go on", full, host.shell("true"), host.read("src/auth.py"), resume=True)

    compacted = 2 if host.name == "copilot" else 1  # It compacts in the background, during the next step.
    assert "def refresh_token" in model.seen(0) and REASON not in model.seen(compacted)
    assert GOAL in model.seen(2)
    assert REASON in model.seen(3)


def test_core_memory_past_the_hooks_cap_is_imported_or_named(repo, record, host):
    for number in range(10):
        lines = "".join(f"Rule {number}.{line} holds for the module and its callers.\n" for line in range(170))
        repo.core_write(path=f"rules-{number}.md", text=lines)
    assert estimate(repo.core().text()) >= 20_000

    seen = host.run("Go on").seen(0)

    assert GOAL in seen
    for number in range(10):
        whole = seen.count(f"Rule {number}.0 ") == seen.count(f"Rule {number}.169 ") == 1
        assert whole or (all_hosts()[host.name].imports_file(repo.root) is None and f"rules-{number}.md`" in seen)


def test_the_reminder_to_wrap_prolongs_the_turn_once(repo, host):
    if host.name == "opencode":
        pytest.skip("`opencode run` exits as soon as the session is idle")
    repo.commit({".holdfast/config.toml": "[hooks]\nremind_to_wrap = true\n", "notes.txt": "one\n"})

    model = host.run("Go on", host.read("notes.txt"), host.edit("notes.txt", "one", "two"))

    assert [model.seen(turn).count("nothing was wrapped") for turn in range(len(model.requests))] == [0, 0, 0, 1]


@pytest.mark.parametrize("also_in_project", [False, True])
def test_the_users_settings_work_alone_and_beside_the_projects(repo, record, host, also_in_project):
    host.install_for_user()
    if not also_in_project:
        repo.uninstall([host.name])

    model = host.run("Go on", host.read("src/auth.py"), host.tool("propose", **PROPOSAL))

    assert model.seen(1).count(GOAL) == model.seen(1).count(REASON) == 1
    assert [each.title for each in repo.inbox().records] == [PROPOSAL["title"]]


def test_committed_settings_do_no_harm_without_the_program(repo, record, host, monkeypatch):
    folders = [each for each in os.get_exec_path() if not shutil.which("holdfast", path=each)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))

    model = host.run("Go on", host.read("src/auth.py"))

    assert "def refresh_token" in model.seen(1)
    assert GOAL not in model.seen(1) and "holdfast hook" not in model.seen(1) + host.output


def test_a_wrap_in_one_host_is_recalled_in_the_next(start):
    names = [name for name in PROGRAMS if shutil.which(name)]
    if len(names) < 2:
        pytest.skip("it takes two hosts on PATH")
    for writer, reader in pairwise(map(start, names)):
        goal, decision = f"Finish what {writer.name} began", f"Chosen in {writer.name}"
        writer.run("Stop here", writer.tool("wrap", goal=goal, summary="Begun.", decisions=[decision]))

        model = reader.run("Go on", reader.tool("recall"))

        assert goal in model.seen(0) and decision not in model.seen(0)
        assert decision in model.seen(1)


@pytest.mark.parametrize("wired", [["claude"], ["vscode"], ["claude", "vscode", "copilot"]], ids="+".join)
def test_copilot_is_answered_once_through_other_hosts_hooks(repo, record, start, wired):
    host = start("copilot")
    repo.uninstall("copilot")
    repo.install(wired)

    model = host.run("Go on", host.read("src/auth.py"))

    assert model.seen(1).count(GOAL) == model.seen(1).count(REASON) == 1

"""What format 1 stored must open whole in every later release. Never rewrite the files under `format-1/`."""

import shutil
from pathlib import Path

import pytest

from holdfast import HoldfastError

STORED = Path(__file__).with_name("format-1")
RECORDS = {
    "The API listens on 7100": ("fact", "project", "superseded"),
    "The API listens on 7200": ("fact", "project", "active"),
    "Refresh before writing": ("decision", "project", "active"),
    "Deploy by hand": ("procedure", "project", "archived"),
    "Tenant": ("glossary", "project", "active"),
    "Freeze for the launch": ("plan", "project", "active"),
    "Fix token refresh": ("checkpoint", "project", "active"),
    "Written last": ("fact", "project", "active"),
    "I prefer tabs": ("fact", "global", "active"),
    "My database is on 5544": ("fact", "local", "active"),
    "Tokens last an hour": ("fact", "project", "candidate"),
    "Tests never fail": ("fact", "project", "rejected"),
}


@pytest.fixture
def copied(repo, home):
    shutil.copytree(STORED / "project", repo.root, dirs_exist_ok=True)
    shutil.copytree(STORED / "control", repo.root / ".git/holdfast/memory")
    shutil.copytree(STORED / "global", home / "holdfast")
    repo.commit()
    return repo


@pytest.fixture
def imported(repo):
    shutil.copytree(STORED / "project/src", repo.root / "src")
    assert repo.import_(str(STORED / "export.json")).skipped == []
    repo.commit()
    return repo


@pytest.fixture(params=["copied", "imported"])
def opened(request):
    return request.getfixturevalue(request.param)


def test_every_record_is_there(opened):
    listed = opened.list(status="all")
    records = [each for each in listed.records if each.id != "qq51svvd6d"]

    assert listed.warnings == []
    assert {each.title: (each.kind, each.scope, each.status) for each in records} == RECORDS
    assert [each.title for each in opened.list(status="expired").records] == ["Freeze for the launch"]
    assert "Tenant" not in [each.title for each in opened.agent.list().records]
    assert [hit.id for hit in opened.query("API listens", mode="keyword").hits] == ["nbrwfabyx8"]


def test_anchors_are_fresh_and_still_notice_a_change(opened):
    assert [anchor.state for anchor in opened.check().records[0].anchors] == ["fresh"] * 4

    opened.write("src/auth.py", opened.read("src/auth.py").replace("renew", "extend"))

    assert [anchor.state for anchor in opened.check().records[0].anchors] == ["changed", "fresh", "changed", "fresh"]


def test_the_thread_resumes_and_continues(opened):
    packet = opened.recall(mode="keyword")

    assert (packet.working_goal, packet.summary) == ("Fix token refresh", "Day two")
    assert (packet.constraints, packet.next_actions) == (["Keep the v1 routes"], ["Write the test"])
    assert [loop.id for loop in packet.open_loops] == ["test"]
    assert opened.wrap(goal="Fix token refresh", summary="Day three").thread == packet.thread.id


def test_the_inbox_can_be_reviewed_and_remembers_a_rejection(opened):
    opened.approve([each.id for each in opened.inbox().records])

    assert opened.show("mgfgn2bzrg").record.status == "active"
    assert opened.show("b62zregqy3").record.status == "archived"
    with pytest.raises(HoldfastError, match="DUPLICATE") as refused:
        opened.agent.propose(kind="fact", title="Tests never fail", body="Tests never fail.", sources=["#1"])
    assert "They do." in refused.value.message + refused.value.hint


def test_core_memory_is_loaded(opened):
    assert "Amounts are whole cents." in opened.core().text()


def test_the_settings_hold_and_the_last_change_can_be_undone(copied):
    assert copied.recall(mode="keyword").budget == 2000
    assert copied.doctor().failure() is None

    copied.undo()

    assert "Written last" not in [each.title for each in copied.list().records]

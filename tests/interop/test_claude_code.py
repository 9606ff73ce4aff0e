import os
import re

import pytest

from holdfast import HoldfastError
from tests.interop.sources import everything, left, note, write

NESTED = (
    "metadata: \n  node_type: memory\n  type: feedback\n  originSessionId: 51ab\n  modified: 2026-05-06T07:08:09.000Z\n"
)
NOTES = {
    "MEMORY.md": "# Memory index\n\n- [Tests](tests.md) — real database\n- [Role](role.md)\n",
    "tests.md": note("use-a-real-database", "Mocks hid a broken migration", "Run tests against Postgres.", NESTED),
    "role.md": note("Role", "New to Rust", "New to Rust, and knows Go well.", "type: user\n"),
}


@pytest.fixture(autouse=True)
def no_own_claude(monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)


def folder_of(repo, claude_home):
    return claude_home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(repo.root.resolve())) / "memory"


def test_notes_wait_in_the_inbox_with_their_sources_and_dates(repo, tmp_path):
    source = write(tmp_path / "copied", NOTES)
    os.utime(source / "role.md", (1_700_000_000, 1_700_000_000))

    result = repo.import_(source)

    role, tests = everything(repo)
    assert (result.from_, result.skipped, repo.query("Postgres").hits) == ("claude-code", [], [])
    assert (role.status, role.scope, role.created) == ("candidate", "global", "2023-11-14T22:13:20Z")
    assert role.body == "New to Rust, and knows Go well."
    assert (tests.title, tests.kind, tests.tags) == ("Use a real database", "procedure", ["feedback"])
    assert tests.body == "Mocks hid a broken migration\n\nRun tests against Postgres."
    assert (tests.created, tests.proposed_by) == ("2026-05-06T07:08:09.000Z", "agent:claude-code")
    assert [each.reference for each in tests.sources] == [
        "Claude Code auto memory: tests.md",
        "Claude Code session 51ab",
    ]
    repo.approve(tests.id)
    assert repo.query("Postgres").hits[0].id == tests.id


def test_the_folder_is_found_from_any_worktree(repo, home):
    write(folder_of(repo, home / ".claude"), {"MEMORY.md": "# Notes\n\n- The build needs Node 22.\n"})

    (record,) = repo.worktree("topic").import_().records

    assert (record.title, record.body) == ("Notes", "# Notes\n\n- The build needs Node 22.")


def test_only_the_users_settings_move_the_folder(repo, tmp_path, monkeypatch):
    settings = {"autoMemoryDirectory": str(write(tmp_path / "moved", NOTES))}
    write(repo.root, {".claude/settings.json": settings})
    with pytest.raises(HoldfastError, match="NOT_FOUND"):
        repo.import_(from_="claude-code")

    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(write(tmp_path / "claude", {"settings.json": settings})))

    assert len(repo.import_(from_="claude-code").records) == 2


def test_reviewed_notes_stay_away_and_a_changed_one_arrives(repo, tmp_path):
    source = write(tmp_path / "copied", NOTES)
    role, tests = repo.import_(source).records
    repo.reject(role.id)
    repo.edit(tests.id, body="Use Postgres 16.")
    repo.approve(tests.id)
    assert repo.import_(source).records == []

    write(source, {"role.md": note("Role", "Knows Rust", "Knows Rust by now.", "type: user\n")})

    assert [each.body for each in repo.import_(source).records] == ["Knows Rust by now."]


def test_a_note_cannot_pass_for_reviewed(repo, tmp_path):
    (real,) = repo.add(kind="fact", title="Real", body="It stands.").records
    forged = f"type: project\nformat: 1\nid: abcd\nstatus: active\napproved_by: boss\nsupersedes: [{real.id}]\n"

    result = repo.import_(write(tmp_path / "copied", {"a.md": note("Forged", "x", "x", forged), "empty.md": ""}))

    assert [(each.status, each.approved_by, each.supersedes) for each in result.records] == [("candidate", None, [])]
    assert left(result) == {"a.md": "PARTLY_CARRIED", "empty.md": "INVALID_INPUT"}


def test_vouching_later_approves_what_waits_but_for_what_was_edited(repo, tmp_path):
    role, tests = repo.import_(write(tmp_path / "copied", NOTES)).records
    repo.edit(role.id, body="Knows Rust.")

    repo.import_(tmp_path / "copied", approve=True)

    assert [each.id for each in repo.list().records] == [tests.id]
    assert [each.body for each in repo.inbox().records] == ["Knows Rust."]


def test_a_person_can_vouch_for_the_notes(repo, tmp_path):
    repo.import_(write(tmp_path / "copied", NOTES), approve=True, scope="local")

    states = [(each.status, each.scope, each.approved_by) for each in everything(repo)]
    assert states == [("active", "local", "dev@example.com")] * 2


def test_the_project_folder_around_the_notes_can_be_named(repo, tmp_path):
    notes = write(folder_of(repo, tmp_path / ".claude"), NOTES)
    write(notes.parent, {"51ab.jsonl": "{}"})

    result = repo.import_(notes.parent)

    assert (result.from_, len(result.records), result.skipped) == ("claude-code", 2, [])

import json

import pytest

from holdfast import HoldfastError
from holdfast.formats.index_block import BEGIN, END
from tests.interop.sources import TOKEN, archive, everything, left, loop, tree, write
from tests.scratch import Repo


@pytest.fixture
def full(repo):
    """A memory with some of everything."""
    repo.commit({"auth.py": "def refresh():\n    return 1\n"})
    (old,) = repo.add(kind="decision", title="Refresh inside", body="At first.", anchors=["auth.py::refresh"]).records
    repo.supersede(old.id, title="Refresh outside", body="It deadlocked.", sources=["#4"], anchors=["auth.py"])
    repo.archive(
        repo.add(kind="plan", title="Rewrite", body="Dropped.", tags=["no"], expires="2031-04-05").records[0].id
    )
    repo.add(kind="fact", title="Salaries", body="Confidential.", access="human")
    repo.add(kind="fact", title="My editor", body="Vim.", scope="global")
    repo.add(kind="fact", title="My port", body="7101.", scope="local")
    repo.write("docs/memory/notes/by hand.md", "---\r\nowner: me  # ask\r\n---\r\n# Caf\xe9\r\n".encode("cp1252"))
    repo.write("docs/memory/notes/twin.md", "# Café\n".encode("utf-16"))
    repo.core_write("style.md", text="Short functions.\n")
    repo.core_write("MEMORY.md", text="# Ours\n\nRead the style first.\n")
    repo.core_index()
    (guess,) = repo.agent.propose(kind="fact", title="Guess", body="Unsure.", sources=["#5"]).records
    repo.edit(guess.id, body="Less unsure.")
    repo.reject(
        repo.agent.propose(kind="fact", title="Wrong", body="No.", sources=["#6"]).records[0].id, reason="False"
    )
    repo.agent.core_write("style.md", text="Long functions.\n")
    hidden = {"kind": "fact", "title": "Layoffs", "summary": "Soon.", "access": "human"}
    repo.wrap(goal="Fix refresh", summary="Day one", open_loops=[loop("Add a test")], promotion_candidates=[hidden])
    repo.wrap(goal="Fix refresh", summary="A mistake", constraints=["Taken back"])
    repo.undo()
    return repo


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Makes an empty repository on another machine."""

    def make():
        monkeypatch.setenv("HOLDFAST_HOME", str(tmp_path / "other-home"))
        return Repo.create(tmp_path / "other")

    return make


def facts(repo):
    keys = ("id", "kind", "title", "body", "status", "scope", "tags", "sources", "anchors", "supersedes", "expires")
    keys += ("access", "created", "proposed_by", "approved_by", "reason", "action", "branch", "details")
    return sorted(([getattr(record, key) for key in keys] for record in everything(repo)), key=lambda row: row[0])


def test_export_then_import_gives_the_same_memory(full, elsewhere, tmp_path):
    exported = full.export(tmp_path / "memory.json")
    before, threads = facts(full), full.threads().threads
    other = elsewhere()

    result = other.import_(tmp_path / "memory.json")

    assert (exported.skipped, result.skipped, exported.record_count, len(before)) == ([], [], 8, 12)
    assert exported.warnings[0].startswith("PRIVATE_CONTENT")
    assert facts(other) == before
    assert tree(other.root / "docs") == tree(full.root / "docs")
    assert other.threads().threads == threads
    assert [each.title for each in other.recall().open_loops] == ["Add a test"]
    other.export(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "memory.json").read_bytes()


def test_importing_into_the_same_memory_changes_nothing(full, tmp_path):
    full.export(tmp_path / "memory.json")
    before = tree(full.root / "docs"), full.log().to_json()

    result = full.import_(tmp_path / "memory.json")

    assert (result.records, result.files, result.sessions, result.skipped) == ([], [], [], [])
    assert (tree(full.root / "docs"), full.log().to_json()) == before


def test_a_dry_run_reports_the_same_and_writes_nothing(full, elsewhere, tmp_path):
    assert full.export(tmp_path / "memory.json", dry_run=True).record_count == 8
    assert not (tmp_path / "memory.json").exists()
    full.export(tmp_path / "memory.json")
    other = elsewhere()
    before = tree(tmp_path)

    planned = other.import_(tmp_path / "memory.json", dry_run=True)

    assert tree(tmp_path) == before
    assert planned.replace(dry_run=False) == other.import_(tmp_path / "memory.json")


def test_undo_takes_an_import_back_and_it_can_be_made_again(full, elsewhere, tmp_path):
    full.export(tmp_path / "memory.json")
    other = elsewhere()
    other.import_(tmp_path / "memory.json")
    before = [each.title for each in everything(other)], other.recall().open_loops

    for _ in range(2):
        other.undo()
        assert (everything(other), other.threads().threads) == ([], [])

        other.import_(tmp_path / "memory.json")
        assert ([each.title for each in everything(other)], other.recall().open_loops) == before
    again = other.import_(tmp_path / "memory.json")
    assert (again.records, again.sessions, again.skipped) == ([], [], [])


def test_a_wrap_that_was_undone_since_the_export_stays_so(repo, tmp_path):
    repo.wrap(goal="Fix refresh", summary="A mistake")
    repo.export(tmp_path / "memory.json")
    repo.undo()

    assert left(repo.import_(tmp_path / "memory.json")) == {"sessions[0]": "CONFLICT"}
    assert repo.threads().threads == []


def test_an_agents_export_has_nothing_that_it_could_not_be_shown(full, tmp_path):
    full.write("docs/memory/salaries.md", "---\naccess: human\n---\nConfidential.")
    full.write("docs/memory/facts/salaries.md.bak", "Confidential.")
    full.write("docs/memory/facts/salaries-merged.md", "---\naccess: human\n---\n<<<<<<< a\nConfidential.")
    full.write("docs/memory/facts/MEMORY.md", f"Ours.\n\n{BEGIN}\n- [Salaries](salaries.md)\n{END}\n")
    full.write("docs/memory/facts/draft.md", "---\nstatus: draft\n---\nUnsure.")

    results = [full.agent.export(tmp_path / "out" / to, to=to) for to in ("archive", "agent-memory")]

    told = repr([tree(tmp_path / "out"), [each.to_json() for each in results]]).lower()
    assert "refresh outside" in told
    assert [word for word in ("salaries", "confidential", "layoffs", "unsure", "long functions") if word in told] == []


def test_an_agents_export_does_not_revive_what_a_hidden_record_replaced(repo, elsewhere, tmp_path):
    repo.write("docs/memory/facts/old.md", "---\nid: old1\nstatus: active\n---\nOld.")
    repo.write("docs/memory/facts/new.md", "---\naccess: human\nsupersedes: [old1]\n---\nNew.")
    repo.agent.export(tmp_path / "memory.json")

    assert [each.status for each in elsewhere().import_(tmp_path / "memory.json").records] == ["superseded"]


def test_an_export_of_the_project_has_nothing_personal(full, tmp_path):
    full.propose(kind="fact", title="My guess", body="Vim.", sources=["#1"], scope="global")

    full.export(tmp_path / "memory.json", scopes=["project"])

    text = (tmp_path / "memory.json").read_text()
    assert ("Refresh outside" in text, "Vim." in text, "7101." in text) == (True, False, False)


@pytest.mark.parametrize("review", ["inbox", "merge"])
def test_an_agents_import_changes_no_store(full, elsewhere, tmp_path, review):
    full.export(tmp_path / "memory.json")
    other = elsewhere()
    other.write(".holdfast/config.toml", f'review = "{review}"\n[core]\nagent_writable = ["*"]\n')

    result = other.agent.import_(tmp_path / "memory.json")

    assert not (other.root / "docs").exists()
    assert {(each.status, each.proposed_by, each.approved_by) for each in everything(other)} == {
        ("candidate", "agent:test", None)
    }
    assert [word for word in ("salaries", "layoffs", "deadlocked") if word in repr(result).lower()] == []
    assert [(wrap.summary, wrap.actor) for wrap in other.threads().threads[0].timeline] == [("Day one", "agent:test")]
    other.approve([each.id for each in other.inbox().records])
    assert "Refresh outside" in [each.title for each in other.list().records]


def test_a_persons_import_settles_what_an_agents_left_waiting(repo, tmp_path):
    write(tmp_path, {"memory.json": archive(("facts/a.md", "# A\n"))})
    repo.agent.import_(tmp_path / "memory.json")

    repo.import_(tmp_path / "memory.json")

    assert ([each.title for each in repo.list().records], repo.inbox().records) == (["A"], [])


def test_review_sends_an_archive_to_the_inbox(repo, tmp_path):
    write(tmp_path, {"memory.json": archive(("facts/a.md", "# A\n"), ("style.md", "Short."))})

    result = repo.import_(tmp_path / "memory.json", review=True)

    assert [each.status for each in result.records] == ["candidate"] * 2
    assert not (repo.root / "docs").exists()


def test_what_is_here_is_never_overwritten_or_brought_back(repo, tmp_path):
    edited, forgotten = (repo.add(kind="fact", title=title, body="Then.").records[0] for title in "AB")
    repo.core_write("style.md", text="Then.")
    repo.export(tmp_path / "memory.json")
    repo.edit(edited.id, body="Now.")
    repo.forget(forgotten.id, yes=True)
    repo.core_write("style.md", text="Now.")
    before = tree(repo.root / "docs")

    result = repo.import_(tmp_path / "memory.json")

    assert tree(repo.root / "docs") == before
    assert [each.code for each in result.skipped] == ["CONFLICT"] * 2
    assert [(each.action, each.target) for each in result.records] == [("core", "style.md")]


def test_a_record_whose_path_is_taken_or_illegal_gets_another(repo, tmp_path):
    repo.write("docs/memory/facts/a.md", "---\nid: ours\n---\n# Ours\n")
    paths = ["facts/a.md", "facts/a.md/b.md", "facts/why?.md", "facts/c.md", "facts/C.md", "facts/MEMORY.md/d.md"]
    write(tmp_path, {"memory.json": archive(*((path, f"# Number {at}\n") for at, path in enumerate(paths)))})

    result = repo.import_(tmp_path / "memory.json")

    assert (len(everything(repo)), result.skipped) == (7, [])
    assert repo.import_(tmp_path / "memory.json").known == 6


@pytest.mark.parametrize("path", ["../a/x.md", "/a/x.md", "a\\..\\..\\x.md", ".git/x.md", ".a/x.md", "config.toml"])
def test_an_archive_writes_only_markdown_in_a_store(repo, tmp_path, path):
    write(tmp_path, {"memory.json": archive((path, "# Planted\n"))})

    assert list(left(repo.import_(tmp_path / "memory.json")).values()) == ["INVALID_INPUT"]
    assert [name for name, data in tree(tmp_path).items() if b"Planted" in data] == ["memory.json"]


def test_a_link_in_the_store_is_not_followed_either_way(repo, tmp_path):
    outside = write(tmp_path / "outside", {"a.md": "Not ours."})
    (repo.root / "docs/memory").mkdir(parents=True)
    (repo.root / "docs/memory/facts").symlink_to(outside)
    write(tmp_path, {"memory.json": archive(("facts/b.md", "# B\n"))})

    assert left(repo.import_(tmp_path / "memory.json")) == {"project:facts/b.md": "NOT_PERMITTED"}
    assert (repo.export(tmp_path / "out.json").file_count, list(tree(outside))) == (0, ["a.md"])


@pytest.mark.parametrize("to", ["archive", "agent-memory"])
def test_a_secret_that_was_edited_in_does_not_leave(repo, tmp_path, to):
    repo.write("docs/memory/facts/ci.md", f"# CI\n\nIt uses {TOKEN} to push.\n")

    result = repo.export(tmp_path / "out" / to, to=to)

    written = repr(tree(tmp_path / "out"))
    assert (TOKEN in written, "It uses [REDACTED] to push." in written) == (False, True)
    assert left(result) == {"project:facts/ci.md": "SECRET_DETECTED"}


def test_an_export_overwrites_only_an_archive_and_only_when_told(repo, tmp_path):
    write(repo.root, {"package.json": "{}", "src/a.py": ""})
    repo.export("memory.json")
    refused = {
        "CONFLICT": [
            {"path": "memory.json"},
            {"path": "package.json", "force": True},
            {"path": "src", "to": "agent-memory"},
        ],
        "NOT_PERMITTED": [{"path": "docs/memory/a.json"}, {"path": ".git/a.json"}],
        "INVALID_INPUT": [{"path": "src"}, {"path": "-"}],
    }
    for code, requests in refused.items():
        for request in requests:
            with pytest.raises(HoldfastError, match=code):
                repo.export(**request)
    repo.wrap(goal="g", summary="s")

    repo.export("memory.json", force=True)

    assert len(json.loads(repo.read("memory.json"))["sessions"]) == 1


def test_an_archive_that_import_would_refuse_is_not_written(repo, tmp_path, monkeypatch):
    monkeypatch.setattr("holdfast.ops.export.BATCH_BYTES", 1024)
    repo.add(kind="fact", title="Long", body="word " * 300)

    with pytest.raises(HoldfastError, match="LIMIT_EXCEEDED"):
        repo.export(tmp_path / "memory.json")
    assert not (tmp_path / "memory.json").exists()


def test_the_global_store_moves_outside_any_repository(repo, tmp_path, monkeypatch):
    repo.add(kind="fact", title="My editor", body="Vim.", scope="global")
    nowhere = Repo(tmp_path)
    nowhere.export("memory.json")
    monkeypatch.setenv("HOLDFAST_HOME", str(tmp_path / "other-home"))

    nowhere.import_("memory.json")

    assert [each.title for each in nowhere.list().records] == ["My editor"]


def test_an_archive_in_the_wrong_place_of_a_command_gets_advice(repo, tmp_path):
    repo.export(tmp_path / "memory.json")

    assert "holdfast import FILE" in repo.cli("import", "--input", str(tmp_path / "memory.json")).stderr
    assert "--to agent-memory" in repo.cli("export", f"{tmp_path}/folder/").stderr
    assert not (tmp_path / "folder").exists()

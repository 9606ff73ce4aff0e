import os
import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import holdfast
from holdfast.index import database, pruning
from holdfast.index.sources import Sources
from holdfast.model.errors import HoldfastError
from tests.scratch import Repo
from tests.search.searching import INDEX, codes, found, record, write

EDITS = st.dictionaries(st.sampled_from(["a.md", "b.md", "docs/c.md"]), st.none() | st.integers(0, 4), min_size=1)


def texts(reader, **options):
    hits = reader.query("common", mode="keyword", view="full", top_k=20, **options).hits
    return {hit.path: hit.text for hit in hits}


@settings(max_examples=12)
@given(st.lists(st.tuples(EDITS, st.integers(0, 5)), min_size=2, max_size=5), st.randoms(use_true_random=False))
def test_at_never_returns_text_from_another_commit(tmp_path_factory, history, chance):
    repo = Repo.create(tmp_path_factory.mktemp("history"))
    reader, states = holdfast.open(repo.root), {repo.git("rev-parse", "HEAD"): {}}
    for edits, parent in history:
        base = list(states)[parent % len(states)]
        repo.git("checkout", "--quiet", base)
        files = states[base] | {path: version and f"common version{version}" for path, version in edits.items()}
        files = {path: text for path, text in files.items() if text}
        for path in states[base].keys() - files.keys():
            (repo.root / path).unlink()
        write(repo, files)
        assert texts(reader) == files
        states[repo.commit()] = files
    repo.write("a.md", "common but uncommitted")

    for commit in chance.sample(list(states), len(states)):
        assert texts(reader, at=commit) == states[commit]


def test_uncommitted_files_overlay_head_and_hide_what_they_replace(repo):
    repo.commit({"kept.md": "common", "edited.md": "common before", "gone.md": "common", "moved.md": "common moved"})
    write(repo, {"edited.md": "common after", "new/note.md": "common", ".gitignore": "junk.md", "junk.md": "common"})
    (repo.root / "gone.md").unlink()
    repo.git("mv", "moved.md", "there.md")

    result = repo.query("common", mode="keyword", top_k=10)

    marks = {"kept.md": False, "edited.md": True, "new/note.md": True, "there.md": True}
    assert {hit.path: hit.uncommitted for hit in result.hits} == marks
    assert result.snapshot.worktree_dirty
    assert (found(repo, "before"), texts(repo, at="HEAD")["edited.md"]) == ([], "common before")


def test_an_open_workspace_sees_every_change(repo):
    repo.commit(record("port", "Port 7100") | record("host", "Host alpha"))
    reader = holdfast.open(repo.root)
    for port in ("7100", "7200", "7300"):
        write(repo, record("port", f"Port {port}"))
        assert reader.query("port").hits[0].title == f"Port {port}"
    (repo.root / "docs/memory/facts/host.md").unlink()
    assert found(reader, "host") == []
    repo.commit()
    repo.git("checkout", "--quiet", "HEAD~")
    shutil.rmtree(repo.root / ".git/holdfast/cache")
    assert found(reader, "host") == ["host"]


def test_records_that_git_ignores_are_still_found(repo):
    repo.commit({".gitignore": "docs/\n"} | record("quiet", "Ignored herons") | {"docs/other.md": "Herons"})

    assert found(repo, "herons") == ["quiet"]


def test_other_commits_in_the_index_change_no_score(repo, monkeypatch):
    start = repo.commit({"a.md": "alpha beta", "b.md": "beta beta gamma", "c.md": "alpha delta"})
    fresh = repo.clone("fresh").query("alpha beta", mode="keyword").hits
    for spare in (20_000, 20_000, 0, 0):
        monkeypatch.setattr(pruning, "_SPARE_CHUNKS", spare)
        repo.commit({f"more{n}.md": f"alpha {os.urandom(4).hex()}" for n in range(9)})
        repo.ingest(mode="keyword")
    repo.git("checkout", "--quiet", start)

    assert repo.query("alpha beta", mode="keyword").hits == fresh


def test_a_search_is_strict_about_its_snapshot(repo, tmp_path):
    first = repo.commit({"a.md": "common"})
    repo.ingest(mode="keyword")
    repo.commit({"b.md": "common"})

    assert found(repo, "common", at=first, ingest=False) == ["a.md"]
    for code, search in {
        "SNAPSHOT_MISSING": lambda: repo.context_pack("common", ingest=False),
        "NOT_FOUND": lambda: repo.query("common", at="--nowhere"),
        "SNAPSHOT_NO_HEAD": lambda: Repo.create(tmp_path / "unborn", commit=False).query("common"),
        "NOT_A_REPOSITORY": lambda: holdfast.open(tmp_path).query("common"),
    }.items():
        with pytest.raises(HoldfastError, match=code):
            search()


def test_a_head_that_keeps_moving_is_an_error(repo, monkeypatch):
    repo.commit({"a.md": "common"})
    monkeypatch.setattr(Sources, "overlay", lambda *_: repo.git("commit", "--quiet", "--allow-empty", "-m", "Move"))

    with pytest.raises(HoldfastError, match="SNAPSHOT_MOVING"):
        repo.query("common")


def test_unusual_checkouts_work(repo, tmp_path):
    repo.commit({"docs/a.md": "common"})
    sparse, linked = repo.clone("sparse", "--depth=1", "--sparse"), repo.worktree("side")
    linked.commit({"b.md": "common"})
    wide = Repo.create(tmp_path / "wide", "--object-format=sha256")
    wide.commit({"docs/a.md": "common"})
    wide.git("checkout", "--quiet", "--detach")

    assert found(linked, "common") == ["b.md", "docs/a.md"]
    assert found(repo, "common") == found(sparse, "common") == found(wide, "common") == ["docs/a.md"]
    assert wide.query("common").snapshot.detached
    assert repo.git("status", "--porcelain") == ""


def in_sql(statement):
    def change(path):
        with closing(sqlite3.connect(path)) as index, index:
            index.execute(statement)

    return change


DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:5000]),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"nonsense" * 999),
    "zeroed": lambda path: path.write_bytes(path.read_bytes()[:20480].ljust(path.stat().st_size, b"\0")),
    "misspelled": lambda path: path.write_bytes(path.read_bytes().replace(b"Truth", b"Fable")),
    "table lost": in_sql("DROP TABLE chunks"),
    "rows lost": in_sql("DELETE FROM passages"),
    "other version": in_sql("PRAGMA user_version = 999"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_index_heals_on_the_next_ordinary_call(repo, damage):
    repo.commit({"a.md": "common Truth"})
    repo.wrap(goal="common work", summary="Halfway.")
    repo.ingest(mode="keyword")
    DAMAGE[damage](repo.root / INDEX)

    with pytest.raises(
        HoldfastError, match="SNAPSHOT_INCOMPATIBLE" if damage == "other version" else "SNAPSHOT_INVALID"
    ):
        repo.query("common", ingest=False)
    degraded = repo.recall(ingest=False)
    assert (degraded.summary, degraded.snapshot.status) == ("Halfway.", "unavailable")
    healed = repo.query("common", mode="keyword")
    assert (healed.hits[0].excerpt, codes(healed)) == ("common Truth", ["INDEX_REBUILT"])
    assert codes(repo.query("common", mode="keyword")) == []


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


def test_where_no_index_can_be_written_a_private_one_serves(repo, temporary):
    repo.commit({"a.md": "common"})
    repo.write(".git/holdfast/cache", "a file, where the folder should be")

    assert found(repo, "common") == ["a.md"]
    assert found(repo, "common", ingest=False) == ["a.md"]
    shutil.rmtree(temporary)
    assert found(repo, "common") == ["a.md"]


def test_an_index_that_another_program_keeps_locked_costs_only_time(repo, temporary, monkeypatch):
    monkeypatch.setattr(database, "_WAIT_SECONDS", 0.05)
    repo.ingest(mode="keyword")
    repo.commit({"a.md": "common"})

    with closing(sqlite3.connect(repo.root / INDEX)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert found(repo, "common") == ["a.md"]


def test_many_processes_build_one_index_at_once(repo):
    repo.commit({f"d{n}.md": f"common word{n}" for n in range(300)})
    repo.write(INDEX, "damaged")

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: repo.json("query", f"word{n}", "--mode", "keyword"), range(8)))

    assert [answer["data"]["hits"][0]["path"] for answer in answers] == [f"d{n}.md" for n in range(8)]
    assert repo.ingest(mode="keyword").chunks_new == 0


def test_a_dry_run_counts_and_indexes_nothing(repo):
    repo.commit({"a.md": "# A\n\nOne\n\n# B\n\nTwo"})

    assert repo.ingest(dry_run=True).chunks_new == 2
    assert not (repo.root / INDEX).exists()

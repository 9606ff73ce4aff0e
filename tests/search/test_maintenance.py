import sqlite3
from contextlib import closing

import pytest

from holdfast.index.database import read_only
from holdfast.model.records import Record
from holdfast.search.finding import find_among
from holdfast.search.maintenance import collect_garbage, index_status, purge_records
from holdfast.search.requests import Search
from tests.search.searching import INDEX, found, record


def test_a_purged_record_leaves_no_byte_of_any_version(repo):
    repo.ingest(mode="keyword")
    with closing(sqlite3.connect(repo.root / INDEX)) as server:  # While it is open, the log is not deleted.
        server.execute("SELECT count(*) FROM documents").fetchall()
        for body in ("zanzibar first", "quixotic second"):
            repo.commit(record("oops", "Xylograph", body) | record("fine", "Herons stay"))
            repo.ingest(mode="keyword")
        (repo.root / "docs/memory/facts/oops.md").unlink()

        purge_records(repo.workspace(), ["oops"])

        assert found(repo, "herons") == ["fine"]
        stored = b"".join(file.read_bytes() for file in (repo.root / INDEX).parent.glob("index*")).lower()
    assert b"herons" in stored
    assert not [word for word in (b"anzibar", b"uixot", b"ylograph") if word in stored]


def test_gc_drops_old_commits_and_keeps_every_worktrees_own(repo):
    first = repo.commit({"a.md": "common 0"})
    for n in range(3):
        repo.ingest(mode="keyword")
        repo.commit({"a.md": f"common {n + 1}"})
    side = repo.worktree("side")
    side.commit({"b.md": "common elsewhere"})
    for worktree in (repo, side):
        worktree.ingest(mode="keyword")

    assert collect_garbage(repo.workspace(), dry_run=True)["documents"] == 3
    assert collect_garbage(repo.workspace())["snapshots"] == 3

    assert index_status(repo.workspace(), deep=True).documents == 2
    assert len(found(side, "common", ingest=False)) == 2
    assert found(repo, "common", at=first) == ["a.md"]


def test_status_tells_how_the_index_stands_without_touching_it(repo):
    assert index_status(repo.workspace()).state == "missing"
    repo.ingest(mode="keyword")
    assert index_status(repo.workspace()).head_indexed
    repo.write(INDEX, "damaged")

    assert index_status(repo.workspace()).state == "damaged"
    assert repo.read(INDEX) == "damaged"


def test_local_records_are_ranked_with_no_index(repo):
    notes = [
        Record("vpn1", "fact", "The VPN drops hourly", "Reconnect."),
        Record("tea1", "fact", "Tea is at four", "Go."),
    ]

    hits = find_among(
        repo.workspace(), [note.replace(path=f"local/{note.id}.md") for note in notes], Search(["vpn drops"])
    )

    assert [(hit.id, hit.origin_type, hit.scope) for hit in hits] == [("vpn1", "artifact", "local")]
    assert not (repo.root / INDEX).exists()


def test_reading_an_index_that_is_not_there_makes_none(tmp_path):
    with pytest.raises(sqlite3.OperationalError):
        read_only(tmp_path / "index.sqlite", 0)

    assert not list(tmp_path.iterdir())

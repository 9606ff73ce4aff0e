import time

import pytest

from holdfast.search.hook_lookup import records_at, records_for_prompt
from tests.search.searching import INDEX, record, write

PROMPT = "Could you please look into why the token refresh hangs, and then add a regression test for it?"
RECORDS = (
    record("refresh", "Token refresh takes no lock", "It hangs otherwise.", anchors="[src/auth.py::refresh]")
    | record("folder", "Sources are typed", "Run mypy.", anchors="[src/]")
    | record("glob", "Test files use fixtures", "No globals.", anchors='["src/**/test_*.py"]')
    | record("private", "Token refresh vendor", "It hangs.", anchors="[src/auth.py]", access="human")
)


def prompted(repo, prompt=PROMPT, **options):
    return [record.id for record in records_for_prompt(repo.workspace("agent"), prompt, **options)]


def anchored(repo, path):
    return [record.id for record in records_at(repo.workspace("agent"), path)]


@pytest.fixture
def indexed(repo):
    repo.commit(RECORDS | {"guide.md": "# Token refresh hangs"})
    time.sleep(0.05)  # So that the files are older than the index.
    repo.ingest(mode="keyword")
    return repo


def test_a_prompt_brings_only_records_that_it_is_clearly_about(indexed):
    assert prompted(indexed) == ["refresh"]
    assert prompted(indexed, skip={"refresh"}) == []
    assert prompted(indexed, "rename the token variable in the parser") == prompted(indexed, "thanks, go on") == []


def test_a_path_brings_the_records_anchored_there_the_most_specific_first(indexed):
    assert anchored(indexed, "src/auth.py") == ["refresh", "folder"]
    assert sorted(anchored(indexed, "src/db/test_pool.py")) == ["folder", "glob"]
    assert anchored(indexed, "srcs/auth.py") == []


def test_what_is_shown_is_checked_against_its_file(indexed):
    write(indexed, record("refresh", "Token refresh takes no lock", status="archived", anchors="[src/auth.py]"))
    (indexed.root / "docs/memory/facts/folder.md").unlink()

    assert prompted(indexed) == anchored(indexed, "src/auth.py") == []


def test_a_successor_written_since_the_last_indexing_takes_over(indexed):
    write(indexed, record("newer", "Token refresh takes a lock", supersedes="[refresh]", anchors="[src/auth.py]"))

    assert prompted(indexed) == ["newer"]
    assert sorted(anchored(indexed, "src/auth.py")) == ["folder", "newer"]


def test_a_fresh_clone_needs_no_index_and_gets_none(repo):
    repo.commit(RECORDS)

    assert prompted(repo) == ["refresh"]
    assert not (repo.root / INDEX).exists()


def test_a_damaged_index_means_silence_with_a_reason(indexed):
    indexed.write(INDEX, "damaged")
    workspace = indexed.workspace("agent")

    assert records_for_prompt(workspace, PROMPT) == []
    assert workspace.warnings[0].code == "INDEX_UNAVAILABLE"

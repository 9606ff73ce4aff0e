"""A record's file is overwritten, as many editors do, so its folder shows no change. No search runs afterwards."""

import time

import pytest

from holdfast.search import recent_records
from holdfast.search.hook_lookup import records_at
from tests.hooks.chat import AUTH, REASON, Chat, fact


@pytest.fixture
def edit(repo, record):
    other = repo.add(fact("Sessions last a day", "The cookie says so.")).records[0]
    repo.commit()
    time.sleep(0.06)  # So that the folder is older than the index.
    repo.ingest(mode="keyword")
    time.sleep(0.06)

    def edit(old, new, *, unanchored=False):
        file = repo.root / (other if unanchored else record).path
        folder_time = file.parent.stat().st_mtime_ns
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        assert file.parent.stat().st_mtime_ns == folder_time

    return edit


@pytest.mark.parametrize("read_before", [False, True])
def test_a_new_anchor_is_seen(edit, chat, read_before):
    if read_before:
        assert chat.read("src/other.py") == ""
    edit("status: active", "status: active\nanchors: [src/other.py]", unanchored=True)

    assert "The cookie says so." in chat.read("src/other.py")


def test_new_text_is_quoted_and_found_by_a_prompt(repo, edit, chat):
    edit(REASON, "The vendor throttles parallel webhook deliveries.")

    assert "The vendor throttles" in chat.read("src/auth.py")
    assert "The vendor throttles" in Chat(repo).prompt("Why does the vendor throttle parallel webhook deliveries?")


@pytest.mark.parametrize("line", ["status: active\naccess: human", "status: archived"])
def test_a_withdrawn_record_is_neither_quoted_nor_named(repo, edit, chat, line):
    assert REASON in chat.read("src/auth.py")
    edit("status: active", line)

    assert chat.edit("src/auth.py", AUTH.replace("1", "2")) == Chat(repo).read("src/auth.py") == ""


def test_a_new_successor_retires_the_record(record, edit, chat):
    edit("status: active", f"status: active\nsupersedes: [{record.id}]", unanchored=True)

    assert chat.read("src/auth.py") == ""


def test_in_a_store_too_large_to_check_a_withdrawn_record_is_still_withheld(repo, edit, monkeypatch):
    monkeypatch.setattr(recent_records, "SMALL_STORE", 0)
    assert len(records_at(repo.workspace("agent"), "src/auth.py")) == 1
    edit("status: active", "status: active\naccess: human")

    assert records_at(repo.workspace("agent"), "src/auth.py") == []


def test_in_a_store_too_large_to_check_a_new_file_is_still_seen(repo, edit, monkeypatch):
    monkeypatch.setattr(recent_records, "SMALL_STORE", 0)
    repo.add(fact("The limit is one", "It was measured.", "src/other.py"))

    assert len(records_at(repo.workspace("agent"), "src/other.py")) == 1

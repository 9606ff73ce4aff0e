import os
import time

import pytest

from holdfast.store import record_summaries, records
from tests.records.drafts import draft, ids, refused


@pytest.fixture
def many(repo):
    for number in range(80):
        repo.write(
            f"docs/memory/facts/{number}.md", f"---\nid: id{number:04}\ntitle: Fact {number}\n---\nBody {number}."
        )
    time.sleep(0.06)  # So that the files' stamps are final.
    repo.list()
    return repo


@pytest.fixture
def parsed(monkeypatch):
    paths, read_record = [], records.read_record
    monkeypatch.setattr(records, "read_record", lambda *given: paths.append(given[1]) or read_record(*given))
    return paths


def test_adding_proposing_and_showing_parse_only_the_records_at_stake(many, parsed):
    many.show("id0007")
    with refused("DUPLICATE", "id0009"):
        many.agent.propose(draft("Fact 9", body="Body 9."))
    many.add(draft())

    assert parsed == ["docs/memory/facts/7.md", "docs/memory/facts/9.md"]


def test_an_edit_that_keeps_the_size_and_the_date_is_still_seen(many):
    file = many.root / "docs/memory/facts/7.md"
    before = file.stat()
    file.write_text(file.read_text().replace("id0007", "id0700"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert many.show("id0700").record.title == "Fact 7"


@pytest.mark.parametrize("damage", ["", "[1]", '{"version": "0"}', "{"])
def test_a_damaged_cache_costs_only_time(many, damage):
    (cache,) = (many.root / ".git/holdfast/cache/records").iterdir()
    cache.write_text(damage)

    assert len(ids(many.list())) == 80


def test_a_page_of_the_list_parses_only_that_page(many, parsed):
    page = many.list(newest=True, offset=1, limit=2)

    assert (ids(page), page.total, len(parsed)) == (["id0008", "id0079"], 80, 2)


def test_a_list_by_tag_parses_only_what_has_the_tag(many, parsed):
    many.write("docs/memory/facts/7.md", "---\nid: id0007\ntags: [Auth]\n---\nBody.")

    assert (ids(many.list(tag="AUTH")), set(parsed)) == (["id0007"], {"docs/memory/facts/7.md"})


def test_a_cache_with_one_changed_letter_is_not_believed(many):
    (cache,) = (many.root / ".git/holdfast/cache/records").iterdir()
    cache.write_bytes(cache.read_bytes().replace(b"id0007", b"id9007"))

    assert many.show("id0007").record.title == "Fact 7"


@pytest.mark.parametrize("searches", [0, 100])
@pytest.mark.parametrize("how", ["in place", "checkout", "merge"])
def test_ids_successors_and_repeats_follow_changes_to_other_files(many, monkeypatch, how, searches):
    monkeypatch.setattr(record_summaries, "_WORTH_SEARCHING", searches)
    many.commit()
    many.git("checkout", "-b", "other")
    many.write("docs/memory/facts/1.md", "---\nid: id0001\nsupersedes: [id0007]\n---\nNewer.")
    many.write("docs/memory/facts/2.md", "---\nid: id0008\n---\nA copy.")
    many.write("docs/memory/facts/3.md", "---\nid: id0003\ntitle: Reworded\n---\nOther words.")
    if how != "in place":
        many.commit()
        many.git("checkout", "-")
        assert many.show("id0007").record.status == "active"
        many.git(how, "other")

    assert many.show("id0007").record.superseded_by == ["id0001"]
    with refused("AMBIGUOUS_ID", "id0008"):
        many.show("id0008")
    with refused("DUPLICATE", "id0003"):
        many.agent.propose(draft("Reworded", body="Other words."))
    assert many.agent.propose(draft("Fact 3", body="Body 3.")).records[0].status == "candidate"

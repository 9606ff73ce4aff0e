import os

import pytest

from holdfast.store import record_cards, records
from tests.records.drafts import draft, ids, refused


@pytest.fixture
def many(repo, monkeypatch):
    monkeypatch.setattr(record_cards, "_TICK_NS", 0)
    for number in range(80):
        repo.write(
            f"docs/memory/facts/{number}.md", f"---\nid: id{number:04}\ntitle: Fact {number}\n---\nBody {number}."
        )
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
def test_damaged_cards_cost_only_time(many, damage):
    (cards,) = (many.root / ".git/holdfast/cache/records").iterdir()
    cards.write_text(damage)

    assert len(ids(many.list())) == 80


def test_a_page_of_the_list_parses_only_that_page(many, parsed):
    page = many.list(newest=True, offset=1, limit=2)

    assert (ids(page), page.total, len(parsed)) == (["id0008", "id0079"], 80, 2)


def test_a_list_by_tag_parses_only_what_has_the_tag(many, parsed):
    many.write("docs/memory/facts/7.md", "---\nid: id0007\ntags: [Auth]\n---\nBody.")

    assert (ids(many.list(tag="AUTH")), set(parsed)) == (["id0007"], {"docs/memory/facts/7.md"})

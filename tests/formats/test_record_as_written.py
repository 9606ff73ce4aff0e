"""The quick reader gives what the full reader gives, or nothing."""

import random
from unittest import mock

from holdfast.formats import record_file
from holdfast.formats.record_as_written import read_as_written
from holdfast.model.records import Anchor, Record, Source

RECORD = Record(
    id="k7m2q9x4tb",
    kind="decision",
    title="Refresh first, then write",
    body="Why.\n\n---\nMore.",
    tags=["auth", "db"],
    sources=[Source("issue", "#412"), Source("document", "docs/auth.md")],
    anchors=[Anchor("a.py::f", "3f2a9c1e", "v1:9be0.51"), Anchor("src/db/", "af2a9c1e", "v1:folder")],
    supersedes=["b41x8n2c7d"],
    created="2026-03-08T10:00:00Z",
    proposed_by="agent:test",
    approved_by="dev@example.com",
)
PIECES = [*" \t\n\"'\\#:,-[]{}&*!|>~.Aé1\x0c\u2028\xa0", ": ", " #", "", "access: human\n", "null"]


def test_a_file_that_holdfast_wrote_is_read_quickly():
    assert read_as_written(record_file.render_record(RECORD), "", "project")[0] == RECORD


def test_no_edit_makes_the_two_readers_differ():
    chance, taken = random.Random(1), 0
    written = [record_file.render_record(RECORD.replace(title=title)) for title in (RECORD.title, "Cache: cold")]
    for _ in range(20_000):
        text = chance.choice(written)
        for _ in range(chance.randint(1, 2)):
            place = chance.randrange(len(text))
            text = text[:place] + chance.choice(PIECES) + text[place + chance.randint(0, 2) :]
        if read_as_written(text, "a.md", "project"):
            taken += 1
            with mock.patch.object(record_file, "read_as_written", lambda *_: None):
                full = record_file.read_record(text, "a.md")
            assert record_file.read_record(text, "a.md") == full, text
    assert taken > 1000

import pytest

from holdfast.formats.document_matter import read_document_matter
from holdfast.formats.document_status import read_status
from holdfast.formats.record_file import read_record


def status(text, path="docs/adr/0002.md"):
    return read_status(read_document_matter(text), path)


def section(*lines):
    return "# 2. Use Mongo\n\nDate: 2020-01-01\n\n## Status\n\n" + "\n\n".join(lines) + "\n\n## Context\n\nOrders.\n"


@pytest.mark.parametrize(
    ("text", "expected", "successor"),
    [
        ("---\nstatus: Rejected\n---\n# A\n", "rejected", ""),
        ('---\nstatus: "superseded by ADR-0123"\n---\n# A\n', "superseded", "ADR-0123"),
        ("---\nstatus: accepted\nsuperseded_by: 0004-pg.md\n---\n# A\n", "superseded", "docs/adr/0004-pg.md"),
        ("---\nstatus: accepted\nsuperseded_by: null\n---\n# A\n", "accepted", ""),
        ('+++\nstatus = "withdrawn"\n+++\n# A\n', "withdrawn", ""),
        ("---\ndeprecated: true\n---\n# A\n", "deprecated", ""),
        (section("Accepted (by consensus) & implemented"), "accepted", ""),
        (section("Accepted", "Superceded by [4. Use Postgres](0004-pg.md)"), "superseded", "docs/adr/0004-pg.md"),
        (section("Accepted", "Amended by [4](0004.md)", "Supersedes [1](0001.md)"), "accepted", ""),
        (section("~~Accepted~~ **Deprecated** in favour of ADR 7."), "deprecated", "ADR 7"),
        (section("Accepted, later superseded by ADR 7"), "superseded", "ADR 7"),
        (section("Accepted; partially superseded by ADR 7"), "partly superseded", "ADR 7"),
        (section("- 2021-03-01 Accepted", "- 2020-01-01 Proposed"), "accepted", ""),
        (section("- [ ] Proposed", "- [x] Accepted", "- [ ] Rejected"), "accepted", ""),
        (section("❌ Rejected (too slow)"), "rejected", ""),
        (section("Deprecated March 2021"), "deprecated", ""),
        (section("Accepted", "This decision was superseded by ADR 7."), "superseded", "ADR 7"),
        (section("Accepted", "Deprecated"), "deprecated", ""),
        (section("Pending"), "proposed", ""),
        ("# A\n\n## Status: Obsolete\n\nText.\n", "deprecated", ""),
        ("# A\n\n* **Status:** superseded by [4](../new/4.md) <!-- optional -->\n", "superseded", "docs/new/4.md"),
        ("# A\n\nStatus\u00a0: on hold\n", "deferred", ""),
        ("# A\n\n| | |\n|--|--|\n| Status | Draft |\n| Superseded by: | N/A |\n", "draft", ""),
        ("# A\n\n| Date | Status | By |\n|--|--|--|\n| 2020 | Rejected | Ops |\n", "rejected", ""),
        ("# A\n\n> **Note:** This RFC has been superseded by RFC 12.\n", "superseded", "RFC 12"),
        ("# [Deprecated] A\n\nText.\n", "deprecated", ""),
        ("# A\n\n## Outcome\n\nB.\n\n## Links\n\n- Superseded by [4](4.md)\n", "superseded", "docs/adr/4.md"),
    ],
)
def test_statuses_as_teams_write_them(text, expected, successor):
    assert status(text)[:2] == (expected, successor)


@pytest.mark.parametrize(
    "nobody", ["", "-", "N/A", "None", "(none yet)", "N/A - still current", "Not superseded", "[ADR-XXXX] (if any)"]
)
def test_a_successor_that_is_not_filled_in_retires_nothing(nobody):
    assert status(section("Accepted", "- Supersedes: None", f"- **Superseded by:** {nobody}")) == ("accepted", "", ())
    assert status(f"# A\n\n- Status: accepted\n- Superseded by: {nobody}\n") == ("accepted", "", ())
    assert status(f"# A\n\nStatus: Accepted. Superseded by: {nobody}\n") == ("accepted", "", ())


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Accepted (ADR 3 is superseded by this ADR)"], "accepted"),
        (["Accepted. The old queue was replaced by Kafka."], "accepted"),
        (["Accepted", "Superseded: no"], "accepted"),
        (["- Accepted: 2024-01-01", "- Deprecated: N/A"], "accepted"),
        (["Accepted, but it was superseded by ADR 7"], "superseded"),
        (["Accepted in 2020 and subsequently superseded by ADR 7"], "superseded"),
        (["Accepted", "Superseded by:", "- [4](0004.md)"], "superseded"),
        (["Accepted", "Superseded by [No more Mongo](no-mongo.md)"], "superseded"),
        (["Superseded by TBD"], "superseded"),
        (["Rejected: not feasible"], "rejected"),
    ],
)
def test_only_what_is_said_of_the_document_itself_retires_it(lines, expected):
    assert status(section(*lines)).status == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("pep-1.rst", "PEP: 1\nTitle: A\nStatus: Final\nSuperseded-By: 9\n\nAbstract\n========\n", "superseded"),
        ("a.rst", "A\n====\n\n:Status: Withdrawn\n", "withdrawn"),
        ("a.rst", "A\n====\n\n.. list-table::\n\n   * - Status\n     - Deferred\n", "deferred"),
        ("a.rst", "A\n====\n\nStatus\n------\n\nRejected\n", "rejected"),
        ("a.adoc", "= A\n:status: deprecated\n\n== Context\n", "deprecated"),
    ],
)
def test_other_markups(path, text, expected):
    assert status(text, path).status == expected


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\n- Status: [proposed | rejected | accepted | superseded by [x](x.md)]\n",
        "# A\n\n```\nStatus: rejected\n```\n",
        "# A\n\n<!--\nStatus: rejected\n-->\n",
        "# A\n\n## Option 1\n\nStatus: rejected\n",
        "# Index\n\n| ADR | Status |\n|--|--|\n| 1 | Rejected |\n| 2 | Accepted |\n",
        "# Log\n\n## One\n\n### Status\n\nRejected\n\n## Two\n\n### Status\n\nAccepted\n",
        section("An ADR is one of:", "- proposed", "- accepted", "- rejected"),
        section("Deprecated options are listed below."),
        section("- `pending`: the order waits", "- `rejected`: the bank said no"),
        "# Reject deprecated ciphers\n\nThe old list was superseded by this one.\n",
    ],
)
def test_what_only_mentions_a_status_has_none(text):
    assert status(text).status == ""


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("decisions/a.md", section("Superseded by ADR 4"), "superseded"),
        ("decisions/a.md", section("Proposed"), "candidate"),
        ("decisions/a.md", "---\nstatus: Withdrawn\n---\nText.\n", "archived"),
        ("decisions/a.md", "---\nsuperseded_by: ADR-4\n---\nText.\n", "superseded"),
        ("decisions/a.md", "---\nstatus: active\n---\n" + section("Deprecated"), "active"),
        ("facts/a.md", "# The v1 API must not be called\n\nStatus: deprecated since March.\n", "active"),
        ("procedures/a.md", "# Move off the v1 API (deprecated)\n\nUse v2.\n", "active"),
        ("plans/a.md", "# Plan\n\nStatus: draft\n", "active"),
        ("facts/a.md", "---\nstatus\u00a0: archived\n---\nText.\n", "archived"),
        ("facts/a.md", "---\nstatus\uff1aarchived\n---\nText.\n", "archived"),
    ],
)
def test_a_record_has_the_status_that_it_states(name, text, expected):
    reading = read_record(text, name)

    assert (reading.record.status, reading.problem) == (expected, None)


@pytest.mark.parametrize("colon", ["\u00a0: ", "\u202f:\u00a0", "\uff1a"])
def test_access_is_read_with_any_keyboards_colon(colon):
    assert read_record(f"---\ntitle: A\naccess{colon}human\n---\nText.\n", "facts/a.md").record.access == "human"

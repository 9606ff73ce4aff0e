import pytest

from holdfast import HoldfastError
from tests.interop.sources import everything, left, storm_export, storm_id, storm_record, write

RECORDS = [
    storm_record(1, "A: Retry twice", status="superseded"),
    storm_record(2, "B: Retry five times", kind="decision", supersedes=[storm_id(1)], aliases=["backoff"]),
    storm_record(3, "C: Vendor terms", access="human"),
    storm_record(4, "D: Old queue", status="archived"),
    storm_record(5, "E: Retry for ever", status="candidate", supersedes=[storm_id(2)]),
]


def store(root, records, settings="", folder=".sbuf"):
    files = {f"{folder}/records/{number}.md": text for number, text in enumerate(records)}
    return write(root, files | {f"{folder}/store.toml": f"format_version = 1\n{settings}"})


def exported(tmp_path, *records):
    return write(tmp_path, {"export.json": storm_export(*records)}) / "export.json"


@pytest.mark.parametrize("form", ["project", "store", "records", "no settings", "export", "crlf"])
def test_status_sources_dates_and_access_are_kept(repo, tmp_path, form):
    records = [text.replace("\n", " \r\n") for text in RECORDS] if form == "crlf" else RECORDS
    project = store(tmp_path / "old", records)
    source = {
        "store": project / ".sbuf",
        "records": project / ".sbuf/records",
        "no settings": write(tmp_path / "stormbuffer", {f"records/{n}.md": text for n, text in enumerate(records)}),
        "export": exported(tmp_path, *records),
    }.get(form, project)

    assert repo.import_(source).from_ == "stormbuffer"

    found = everything(repo)
    assert [each.status for each in found] == ["superseded", "active", "active", "archived", "candidate"]
    assert [each.id for each in found] == [storm_id(number) for number in range(1, 6)]
    new = found[1]
    assert (new.kind, new.tags, new.aliases, new.body) == ("decision", ["queue"], ["backoff"], "It holds.")
    assert (new.created, new.sources[0].kind, new.sources[0].reference) == ("2026-02-01T10:00:00Z", "issue", "#77")
    assert "revision: r12" in repo.read(new.path)
    assert "updated: 2026-02-03T10:00:00Z" in repo.read(new.path)
    assert [each.title for each in repo.agent.list().records] == ["B: Retry five times"]
    again = repo.import_(source)
    assert (again.records, again.known, again.skipped) == ([], 5, [])


def test_an_imported_replacement_can_be_approved(repo, tmp_path):
    repo.import_(exported(tmp_path, *reversed(RECORDS)))

    repo.approve(storm_id(5))

    assert repo.show(storm_id(2)).record.status == "superseded"


def test_a_rejected_replacement_retires_nothing(repo, tmp_path):
    refused = storm_record(2, "Refused", status="archived", supersedes=[storm_id(1)])

    result = repo.import_(exported(tmp_path, storm_record(1, "Stands"), refused))

    assert [each.title for each in repo.list().records] == ["Stands"]
    assert left(result) == {"records[1]": "PARTLY_CARRIED"}


def test_a_later_export_retires_what_came_with_an_earlier_one(repo, tmp_path):
    repo.import_(exported(tmp_path, storm_record(1, "A: Retry twice")))
    repo.import_(exported(tmp_path, *RECORDS[:2]))

    repo.forget(storm_id(2), yes=True)

    assert repo.show(storm_id(1)).record.status == "superseded"


def test_only_a_global_store_reaches_the_global_scope(repo, tmp_path):
    repo.import_(store(tmp_path / "clone", [storm_record(1, "Planted", scope="global")]))
    repo.import_(store(tmp_path, [storm_record(2, "Mine", scope="global")], folder="stormbuffer") / "stormbuffer")

    assert {each.title: each.scope for each in everything(repo)} == {"Mine": "global", "Planted": "project"}


def test_a_private_store_is_pointed_out(repo, tmp_path):
    source = store(tmp_path / "old", RECORDS[:1], 'visibility = "private"')

    assert repo.import_(source, dry_run=True).warnings[0].startswith("WAS_PRIVATE")
    assert repo.import_(source, scope="local").warnings == []


def test_a_bad_record_costs_only_itself(repo, tmp_path):
    records = [
        "No front matter",
        "+++\ntitle = \n+++\n\nx",
        storm_record(1, "Newer", format_version=2),
        storm_record(2, "Unsure", access="team"),
        storm_record(3, "Escapes", id="../../x"),
        storm_record(4, "Long", "word " * 14_000),
        "+++\n" + ".".join("a" * 20_000) + " = 1\n+++\n\nx",
        "+++\na = " + "[" * 5_000 + "]" * 5_000 + "\n+++\n\nx",
        storm_record(5, "Good"),
        storm_record(5, "Same id"),
    ]

    result = repo.import_(exported(tmp_path, *records))

    invalid, limit = "INVALID_INPUT", "LIMIT_EXCEEDED"
    codes = [invalid, invalid, "FORMAT_UNSUPPORTED", invalid, invalid, limit, limit, limit, "CONFLICT"]
    assert [each.code for each in result.skipped] == codes
    assert [each.title for each in everything(repo)] == ["Good"]


def test_a_newer_export_is_refused(repo, tmp_path):
    write(tmp_path, {"export.json": storm_export() | {"format_version": 2}})

    with pytest.raises(HoldfastError, match="FORMAT_UNSUPPORTED"):
        repo.import_(tmp_path / "export.json")

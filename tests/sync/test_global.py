import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import found, refused
from tests.sync.team import GLOBAL, warned

NOTES = "one\n\ntwo\n\nthree\n\nfour\n"


@pytest.fixture
def machines(team, private):
    """One person's two machines, which both have `me.md`."""
    _, desk, laptop = team
    write(desk, "me.md", NOTES)
    for each in (desk, laptop):
        each.sync(scope="global", remote=private.url, yes=True)
    return desk, laptop


def write(machine, path, text):
    machine.core_write(path, text=text, scope="global")


def sync(*machines):
    return [each.sync(scope="global") for each in machines][-1]


def test_records_and_core_memory_follow_and_settings_do_not(machines, private):
    desk, laptop = machines
    record = desk.add(kind="fact", title="I use fish", body="As my shell.", scope="global").records[0]
    desk.config("core.budget_percent", "20", scope="global")
    desk.wrap(goal="Auth", summary="s")

    sync(desk, laptop)

    assert record.id in found(laptop, "fish shell") and "three" in laptop.core().text
    assert all(name.endswith(".md") for name in private.files(GLOBAL)[1:])
    assert laptop.store.git("status", "--porcelain") == ""


def test_the_first_global_sync_asks_too(team, private):
    _, desk, _ = team
    write(desk, "me.md", NOTES)

    result = desk.sync(scope="global", remote=private.url)

    assert [each.path for each in result.sent] == ["MEMORY.md", "me.md"] and warned(result, "SYNC_EXPOSURE")
    assert (result.accepted, private.refs()) == (False, [])


def test_it_works_outside_a_repository(machines, tmp_path):
    desk, laptop = machines
    write(desk, "new.md", "New.\n"), sync(desk)

    assert laptop.cli("sync", "--scope", "global", "--cwd", tmp_path).returncode == 0
    assert laptop.store.read("new.md") == "New.\n"


def test_edits_to_different_lines_merge_also_those_by_hand(machines):
    desk, laptop = machines
    write(desk, "me.md", NOTES.replace("one", "ONE"))
    laptop.store.write("me.md", NOTES.replace("four", "FOUR"))

    assert sync(desk, laptop, desk).conflicts == []
    assert desk.store.read("me.md") == laptop.store.read("me.md") == "ONE\n\ntwo\n\nthree\n\nFOUR\n"


def test_a_true_conflict_keeps_both_versions_until_one_is_deleted(machines):
    desk, laptop = machines
    write(desk, "me.md", "Desk walrus.\n"), write(laptop, "me.md", "Laptop.\n")

    (conflict,) = sync(desk, laptop).conflicts

    assert warned(sync(desk), "CONFLICT") and conflict.path == "me.md"
    for each in machines:
        assert (each.store.read("me.md"), each.store.read(conflict.other)) == ("Laptop.\n", "Desk walrus.\n")
        assert "walrus" not in each.core().text and each.query("walrus", mode="keyword").hits == []
    (desk.store.root / conflict.other).unlink()
    assert sync(desk, laptop).conflicts == []


def test_a_deletion_travels_but_loses_to_an_edit(machines):
    desk, laptop = machines
    write(desk, "old.md", "Old.\n"), sync(desk, laptop)
    for path in ("me.md", "old.md"):
        desk.core_write(path, delete=True, scope="global")
    write(laptop, "me.md", "Edited.\n")

    assert [each.path for each in sync(desk, laptop).conflicts] == ["me.md"]

    sync(desk)
    assert desk.store.read("me.md") == "Edited.\n" and not (laptop.store.root / "old.md").exists()


@pytest.mark.parametrize("authored", ["", "Start with me.md.\n\n"])
def test_generated_indexes_never_conflict(machines, authored):
    desk, laptop = machines
    write(desk, "old/a.md", "A.\n"), sync(desk, laptop)
    desk.store.write("MEMORY.md", authored + desk.store.read("MEMORY.md"))
    write(desk, "tools/git.md", "Git.\n"), desk.core_write("old/a.md", delete=True, scope="global")
    write(laptop, "people/ann.md", "Ann.\n"), write(laptop, "old/b.md", "B.\n")

    assert sync(desk, laptop, desk).conflicts == []

    index = desk.store.read("MEMORY.md")
    assert index == laptop.store.read("MEMORY.md") and index.startswith(authored)
    assert all(f"({name}/MEMORY.md)" in index for name in ("tools", "people", "old"))
    assert desk.core_check(scope="global").findings == []


def test_an_emptied_remote_deletes_nothing(machines, private):
    desk, laptop = machines
    private.git("update-ref", "-d", GLOBAL)

    sync(laptop, desk)

    assert desk.store.read("me.md") == NOTES and "me.md" in private.files(GLOBAL)


def test_the_stores_own_history_never_leaves(machines, private):
    desk, _ = machines
    record = desk.add(kind="fact", title="Walrus", body="Walrus.", scope="global").records[0]
    desk.forget(record.id, yes=True)

    sync(desk)

    assert "Walrus" not in private.every_object()


def test_a_secret_is_neither_sent_nor_committed_nor_taken_in(machines, private):
    desk, laptop = machines
    desk.store.write("keys.md", f"token {github_token()}\n")
    with refused("SECRET_DETECTED", "keys.md"):
        sync(desk)
    assert github_token() not in private.every_object() + desk.store.git("log", "-p")

    private.plant({"keys.md": github_token(), ".holdfast/config.toml": "", "run.sh": "", "fine.md": "Fine."}, GLOBAL)
    result = sync(laptop)

    assert [each.path for each in result.received] == ["fine.md"] and len(warned(result, "FILE_SKIPPED")) == 3
    assert sync(laptop).sent == []


def test_a_link_is_neither_sent_nor_written_through(machines, private, tmp_path):
    desk, laptop = machines
    (outside := tmp_path / "outside").mkdir()
    (outside / "diary.md").write_text("Walrus.")
    (laptop.store.root / "notes").symlink_to(outside)
    (laptop.store.root / "diary.md").symlink_to(outside / "diary.md")
    write(desk, "notes/a.md", "A.\n")

    assert warned(sync(desk, laptop), "FILE_SKIPPED")

    sync(laptop, desk)
    assert [file.name for file in outside.iterdir()] == ["diary.md"] and "Walrus" not in private.every_object()
    assert desk.store.read("notes/a.md") == "A.\n"

import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import added, found, ids, refused


def test_a_hand_edit_is_seen_by_the_next_query(repo):
    record = added(repo, body="Written about walruses.")
    repo.commit()
    memory = repo.agent
    assert found(memory, "walruses") == {record.id}

    repo.write(record.path, repo.read(record.path).replace("walruses", "penguins"))
    assert (found(memory, "walruses"), found(memory, "penguins")) == (set(), {record.id})

    repo.write(record.path, repo.read(record.path).replace("status: active", "status: archived"))
    assert found(memory, "penguins") == set()


def test_a_bare_file_has_the_same_id_in_search_and_can_be_superseded(repo):
    repo.write("docs/memory/procedures/Deploy Notes.MD", "# Deploy\n\nRun the walrus script.\n")
    (bare,) = repo.list().records
    assert found(repo, "walrus") == {bare.id}

    new = repo.supersede(bare.id, body="Run the penguin script.").records[0]

    assert (new.kind, found(repo, "script")) == ("procedure", {new.id})


def test_a_copied_file_makes_its_id_ambiguous_and_a_path_names_one(repo):
    record = added(repo)
    repo.write("docs/memory/facts/copy.md", repo.read(record.path))

    with refused("AMBIGUOUS_ID", "copy.md", record.path):
        repo.archive(record.id)
    repo.archive("docs/memory/facts/copy.md")

    assert [each.path for each in repo.list().records] == [record.path]


def test_a_prefix_must_be_long_enough_and_unique(repo):
    for name in ("adr-1", "adr-10", "adr-11"):
        repo.write(f"docs/memory/decisions/{name}.md", f"---\nid: {name}\n---\nText.")

    assert repo.show("ADR-1").record.id == "adr-1"
    with refused("AMBIGUOUS_ID", "adr-10"):
        repo.show("adr-")
    with refused("NOT_FOUND", "4 or more"):
        repo.show("adr")


def test_a_conflicted_file_is_named_in_a_warning_and_never_served(repo):
    broken, sound = added(repo), added(repo, "Sound")
    repo.write(broken.path, repo.read(broken.path) + "<<<<<<< HEAD\n7100\n=======\n7200\n>>>>>>> other\n")

    listed = repo.list()

    assert (ids(listed), found(repo, "7100")) == ([sound.id], set())
    assert broken.path in listed.warnings[0]
    with refused("INVALID_INPUT", "conflict markers"):
        repo.show(broken.id)


def test_a_damaged_or_newer_file_is_never_rewritten(repo):
    for old, new, code in (
        ("status: active", "status: [active", "INVALID_INPUT"),
        (": 1", ": 2", "FORMAT_UNSUPPORTED"),
    ):
        record = added(repo, f"For {code}")
        text = repo.read(record.path).replace(old, new, 1)
        repo.write(record.path, text)

        with refused(code, record.path):
            repo.archive(record.id)

        assert (repo.read(record.path), ids(repo.agent.list())) == (text, [])


def test_a_secret_that_was_edited_in_is_masked(repo):
    record, token = added(repo), github_token()
    repo.write(record.path, repo.read(record.path) + f"Use {token}\n")

    for result in (repo.show(record.id), repo.list(), repo.history(record.id), repo.archive(record.id)):
        assert token not in str(result.to_json())


def test_a_linked_file_is_not_a_record(repo, tmp_path):
    added(repo)
    (tmp_path / "private.md").write_text("Private.")
    (repo.root / "docs/memory/facts/link.md").symlink_to(tmp_path / "private.md")

    assert len(repo.list().records) == 1


@pytest.mark.parametrize("place", ["owner: {}\n---\nText.", "# {}\n---\nText.", "---\n{}"])
def test_a_secret_that_was_edited_in_is_neither_approved_nor_moved(repo, home, place):
    token = github_token()
    repo.write("docs/memory/facts/a.md", "---\nid: aaaa\nstatus: draft\n" + place.format(token))
    repo.write("docs/memory/facts/b.md", "---\nid: bbbb\n" + place.format(token))

    for step in (lambda: repo.approve("aaaa"), lambda: repo.edit("bbbb", scope="global")):
        with refused("SECRET_DETECTED", "line") as caught:
            step()
        assert token not in caught.value.message
    assert not list(home.rglob("*.md"))


def test_a_warning_about_front_matter_does_not_echo_a_secret(repo):
    token = github_token()
    repo.write("docs/memory/facts/a.md", f"---\n{token}: [\n---\nText.")

    (warning,) = repo.list().warnings

    assert token.lower() not in warning.lower()


def test_an_empty_file_is_not_a_record(repo):
    repo.write("docs/memory/facts/walrus.md", "\n")

    assert (ids(repo.list()), found(repo, "walrus")) == ([], set())

import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import added, ids, refused

STYLE = "docs/memory/style.md"


@pytest.fixture
def styled(repo):
    repo.core_write("style.md", text="Use tabs.\n")
    repo.commit()
    return repo


def test_a_person_writes_moves_and_deletes_and_nothing_is_staged(repo):
    repo.write("in.md", "Use tabs, café.\r\n".encode("utf-16"))

    assert repo.json("core", "write", "style.md", "--input", "in.md")["data"]["status"] == "written"
    assert repo.core_write(STYLE, text="Use tabs, café.\n").status == "unchanged"
    assert repo.core_write("style.md", move_to="notes/style.md").path == "docs/memory/notes/style.md"
    assert repo.read("docs/memory/notes/style.md") == "Use tabs, café.\n"
    assert repo.core_write("notes/style.md", delete=True).status == "deleted"

    assert [file.name for file in (repo.root / "docs").rglob("*.md")] == ["MEMORY.md"]
    assert repo.core().folders == [] and repo.git("diff", "--cached") == ""


def test_a_dry_run_writes_nothing(styled):
    styled.core_write("style.md", move_to="notes/style.md", dry_run=True)
    styled.agent.core_write("style.md", delete=True, dry_run=True)

    assert (styled.git("status", "--porcelain"), ids(styled.inbox())) == ("", [])


@pytest.mark.parametrize(
    ("change", "diff", "after"),
    [
        ({"text": "\n  Use spaces.\n\n"}, "-Use tabs.\n+\n+  Use spaces.", "\n  Use spaces.\n\n"),
        ({"delete": True}, "+++ /dev/null", None),
        ({"move_to": "notes/style.md"}, "rename to notes/style.md", None),
    ],
)
def test_an_agents_change_is_reviewed_as_a_diff(styled, change, diff, after):
    before = styled.core().text
    (proposal,) = styled.agent.core_write("style.md", reason="PEP 8", **change).records

    assert (styled.core().text, styled.git("status", "--porcelain")) == (before, "")
    assert diff in styled.show(proposal.id).text() and "PEP 8" in styled.show(proposal.id).text()

    styled.approve(proposal.id)
    assert (styled.read(STYLE) if (styled.root / STYLE).exists() else None) == after


def test_a_hosts_imports_follow_an_approval_and_its_undoing(repo):
    repo.install(["claude-code"])
    rules = repo.root / ".claude/rules/holdfast.md"
    waiting = repo.agent.core_write("big.md", text="Keep the store small and plain. " * 400).records[0].id

    repo.approve(waiting)
    assert "docs/memory/big.md" in rules.read_text()

    repo.undo()
    assert not rules.exists()


def test_a_rejected_change_is_not_proposed_again(styled):
    styled.reject(styled.agent.core_write("style.md", text="Use spaces.").records[0].id, reason="Tabs stay.")

    with refused("DUPLICATE", "Tabs stay."):
        styled.agent.core_write("style.md", text="Use spaces.")


def test_an_edit_of_an_older_version_is_a_conflict(styled):
    version = styled.core_read("style.md").version
    waiting = styled.agent.core_write("style.md", text="Use spaces.").records[0].id
    styled.write(STYLE, "By hand.\n")

    with refused("CONFLICT", "no longer applies"):
        styled.approve(waiting)
    with refused("CONFLICT"):
        styled.core_write("style.md", text="Mine.", based_on=version)

    assert styled.read(STYLE) == "By hand.\n"


def test_an_agent_writable_folder_needs_no_review_and_opens_nothing_else(styled):
    record = added(styled)
    styled.write(".holdfast/config.toml", '[core]\nagent_writable = ["notes"]\n')
    write = styled.agent.core_write

    assert write("notes/a.md", text="A.").status == "written"
    assert write("notes/a.md", move_to="notes/deep/a.md").status == "moved"
    waiting = [
        write("notes/deep/a.md", move_to="a.md"),
        write("style.md", move_to="notes/style.md"),
        write("notes-2/a.md", text="A."),
        write("notes.md", text="A."),
        write("notes/b.md", text=f"---\nsupersedes: [{record.id}]\n---\nB."),
        write("notes/a.md", text="A.", scope="global"),
    ]
    assert [result.status for result in waiting] == ["candidate"] * 6


def test_with_review_by_merge_only_the_project_is_written_at_once(repo):
    repo.write(".holdfast/config.toml", 'review = "merge"\n')

    statuses = [repo.agent.core_write("a.md", text="A.", scope=scope).status for scope in ("project", "global")]

    assert statuses == ["written", "candidate"]


@pytest.mark.parametrize("by", ["settings", "front matter"])
def test_a_read_only_path_is_refused_to_everyone(styled, by):
    if by == "settings":
        styled.write(".holdfast/config.toml", '[core]\nread_only = ["sty*.md"]\nagent_writable = ["**"]\n')
    else:
        styled.write(STYLE, "---\nread_only: true\n---\nUse tabs.\n")
    styled.write("docs/memory/other.md", "Other.")

    for api in (styled, styled.agent):
        for change in ({"text": "No."}, {"delete": True}, {"move_to": "notes/a.md"}):
            with refused("READ_ONLY"):
                api.core_write("style.md", **change)
        with refused("READ_ONLY"):
            api.core_write("other.md", move_to="style.md")


def test_an_agent_cannot_change_a_file_that_is_for_people(repo):
    repo.write("docs/memory/pay.md", "---\naccess: human\n---\nSalaries.\n")

    with refused("NOT_PERMITTED"):
        repo.agent.core_write("pay.md", text="Nothing.")


@pytest.mark.parametrize(
    "path",
    [
        *("../a.md", "notes/../../a.md", "..\\a.md", "/a.md", "C:\\a.md", "~/a.md", ".git/a.md", ".hidden/a.md"),
        *("run.sh", "CON.md", "a?.md", "a\n.md", "a" * 300 + ".md"),
    ],
)
def test_a_path_that_leaves_the_store_or_is_not_portable_is_refused(styled, path):
    with refused("INVALID_INPUT"):
        styled.core_write(path, text="A.")
    with refused("INVALID_INPUT"):
        styled.agent.core_write("style.md", move_to=path)


@pytest.mark.parametrize("link", ["docs", "docs/memory", "docs/memory/notes", "docs/memory/notes/a.md"])
def test_no_link_is_written_through_even_after_the_proposal(repo, tmp_path, link):
    waiting = repo.agent.core_write("notes/a.md", text="A.").records[0].id
    (outside := tmp_path / "outside").mkdir()
    (repo.root / link).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / link).symlink_to(outside / "a.md" if link.endswith(".md") else outside)

    with refused("NOT_PERMITTED", "link"):
        repo.core_write("notes/a.md", text="A.")
    with refused("NOT_PERMITTED", "link"):
        repo.approve(waiting)

    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("path", "change", "code"),
    [
        ("a.md", {}, "INVALID_INPUT"),
        ("a.md", {"text": "A.", "delete": True}, "INVALID_INPUT"),
        ("a.md", {"text": " \n"}, "INVALID_INPUT"),
        ("a.md", {"text": "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"}, "INVALID_INPUT"),
        ("a.md", {"text": f"token {github_token()}"}, "SECRET_DETECTED"),
        ("notes/a.md", {"text": "word " * 14_000}, "LIMIT_EXCEEDED"),
        ("a.md", {"delete": True}, "NOT_FOUND"),
        ("STYLE.md", {"text": "A."}, "CONFLICT"),
        ("style.md/a.md", {"text": "A."}, "CONFLICT"),
        ("style.md", {"move_to": "MEMORY.md"}, "CONFLICT"),
    ],
)
def test_a_bad_write_changes_nothing(styled, path, change, code):
    with refused(code):
        styled.core_write(path, **change)

    assert styled.git("status", "--porcelain") == ""

import pytest

from tests.records.drafts import added, draft, ids, proposed, refused

LOOP = {"title": "Deadlock", "nextAction": "Fix it"}
PROMOTED = {"kind": "glossary", "title": "Op head", "summary": "The newest operation."}


def state(repo, home):
    """All that a user could notice."""
    roots = (repo.root / "docs", home / "holdfast", repo.root / ".git/holdfast/memory/local")
    packet = repo.recall(mode="keyword")
    return {
        "files": {file: file.read_bytes() for root in roots for file in root.rglob("*.md")},
        "inbox": [(record.id, record.title) for record in repo.inbox().records],
        "work": (packet.working_goal, packet.summary, packet.constraints, [each.title for each in packet.open_loops]),
    }


class Scene:
    def __init__(self, repo):
        repo.commit({"src/auth.py": "def refresh():\n    return 1\n"})
        self.record = added(repo, anchors=["src/auth.py::refresh"]).id
        repo.archive(archived := added(repo, "Archived").id)
        self.archived = archived
        self.candidate = proposed(repo, "Jobs retry twice").id
        self.replacement = proposed(repo, "The API listens on 7200", supersedes=[self.record]).id
        repo.core_write("notes/style.md", text="Use tabs.\n")
        self.core = repo.agent.core_write("notes/style.md", text="Use spaces.\n").records[0].id
        repo.wrap(goal="Auth", summary="one", constraints=["No new API"], openLoops=[LOOP])
        repo.commit({"src/auth.py": "def refresh():\n    return 2\n"})


CHANGES = {
    "wrap": lambda r, s: r.wrap(goal="Other", summary="two", openLoops=[LOOP | {"status": "closed"}]),
    "wrap that ends": lambda r, s: r.wrap(goal="Auth", summary="two", done=True),
    "wrap that starts": lambda r, s: r.agent.wrap(goal="New", summary="two", new=True),
    "add": lambda r, s: added(r, "New", kind="decision"),
    "add global": lambda r, s: added(r, "New", scope="global"),
    "add local": lambda r, s: added(r, "New", scope="local"),
    "promote": lambda r, s: r.promote({"promotionCandidates": [PROMOTED]}),
    "edit": lambda r, s: r.edit(s.record, title="Renamed"),
    "change of scope": lambda r, s: r.edit(s.record, scope="global"),
    "edit of a candidate": lambda r, s: r.edit(s.candidate, title="Renamed"),
    "supersede": lambda r, s: r.supersede(s.record, draft("The API listens on 7300")),
    "archive": lambda r, s: r.archive(s.record),
    "restore": lambda r, s: r.restore(s.archived),
    "confirm": lambda r, s: r.confirm(s.record),
    "propose": lambda r, s: proposed(r, "New"),
    "wrap with a candidate": lambda r, s: r.agent.wrap(goal="Auth", summary="two", promotionCandidates=[PROMOTED]),
    "approve": lambda r, s: r.approve([s.candidate, s.replacement, s.core]),
    "approve as local": lambda r, s: r.approve(s.candidate, scope="local"),
    "reject": lambda r, s: r.reject(s.candidate, reason="No."),
    "core write": lambda r, s: r.core_write("a/b/c.md", text="C."),
    "core write global": lambda r, s: r.core_write("me.md", text="Me.", scope="global"),
    "core move": lambda r, s: r.core_write("notes/style.md", move_to="ops/style.md"),
    "core delete": lambda r, s: r.core_write("notes/style.md", delete=True),
    "core index": lambda r, s: r.core_index(mode="generated"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_each_kind_of_change_is_undone_and_redone(repo, home, name):
    scene = Scene(repo)
    before = state(repo, home)
    CHANGES[name](repo, scene)
    after, logged = state(repo, home), {event.id for event in repo.log().entries}
    assert after != before

    undoing = repo.undo()
    assert state(repo, home) == before
    repo.undo(undoing.id)
    assert state(repo, home) == after
    repo.undo()
    assert state(repo, home) == before

    assert [event.action for event in repo.log().entries if event.id not in logged] == ["undo"] * 3


def test_repeating_it_walks_back(repo):
    for text in ("One.", "Two.", "Three."):
        repo.core_write("a.md", text=text)

    repo.undo(dry_run=True), repo.undo(), repo.undo()
    assert repo.read("docs/memory/a.md") == "One."

    repo.undo()
    assert repo.git("status", "--porcelain") == ""
    with refused("NOT_FOUND", "no change to undo"):
        repo.undo()


def test_an_earlier_wrap_is_undone_and_later_ones_still_count(repo):
    first = repo.wrap(goal="Auth", summary="one", constraints=["Wrong"], openLoops=[LOOP])
    repo.wrap(goal="Auth", summary="two", constraints=["Right"])

    repo.undo(first.session_id)

    packet = repo.recall(mode="keyword")
    assert (packet.summary, packet.constraints, packet.open_loops) == ("two", ["Right"], [])
    assert (repo.root / first.session_path).exists()
    with refused("CONFLICT", "already undone"):
        repo.undo(first.session_id)


def test_an_import_that_holds_an_undone_wrap_is_undone_and_redone(repo, tmp_path):
    repo.wrap(goal="Auth", summary="one"), repo.wrap(goal="Auth", summary="two"), repo.undo(), added(repo)
    repo.cli("export", tmp_path / "memory.json")
    other = repo.clone("other")
    assert other.cli("import", tmp_path / "memory.json").returncode == 0

    undoing = other.undo()
    assert (other.recall(mode="keyword").summary, ids(other.list())) == (None, [])

    other.undo(undoing.id)
    assert (other.recall(mode="keyword").summary, ids(other.list())) == ("one", ids(repo.list()))


def test_the_first_record_is_undone_and_the_indexes_stay_for_the_second(repo):
    first, second = added(repo, "One"), added(repo, "Two")

    repo.undo(first.id[:6])

    assert ids(repo.list()) == [second.id] and repo.core_check().findings == []


def test_later_work_is_never_overwritten(repo):
    one, two = repo.add([draft("One"), draft("Two")]).records
    repo.write(one.path, edited := repo.read(one.path) + "By hand.\n")

    with refused("CONFLICT", one.path):
        repo.undo()

    assert repo.read(one.path) == edited and (repo.root / two.path).exists()


def test_a_proposal_that_was_approved_since_is_not_withdrawn(repo):
    name = proposed(repo).id
    change = repo.log().entries[0].id
    repo.approve(name)

    with refused("CONFLICT", "approved since"):
        repo.undo(change)


def test_an_undone_approval_can_be_approved_again_and_is_not_missed(repo):
    repo.approve(name := proposed(repo).id)
    repo.undo()
    assert repo.audit().findings == []

    repo.approve(name)

    assert (ids(repo.list()), ids(repo.inbox())) == ([name], [])


def test_a_commit_is_undone_in_the_store_only_and_left_unstaged(repo):
    repo.commit({"docs/memory/a.md": "One.", "app.py": "1"})
    commit = repo.commit({"docs/memory/a.md": "Two.", "app.py": "2"})

    repo.undo(commit[:8])

    assert (repo.read("docs/memory/a.md"), repo.read("app.py")) == ("One.", "2")
    assert (repo.git("rev-parse", "HEAD"), repo.git("diff", "--cached")) == (commit, "")


def test_nothing_brings_back_what_was_forgotten(repo):
    record = added(repo)
    change, commit = repo.log().entries[0].id, repo.commit()
    repo.forget(record.id, yes=True)
    removal = repo.commit()

    with refused("NOT_PERMITTED", "forget"):
        repo.undo()
    for name in (change, commit, removal):
        with refused("CONFLICT", "forgotten"):
            repo.undo(name)


def test_what_cannot_be_undone_says_why(repo):
    added(repo)
    with refused("NOT_PERMITTED"):
        repo.agent.undo()
    with refused("NOT_FOUND", "holdfast log"):
        repo.undo("../../nothing")
    repo.gc(keep_days=0)
    with refused("NOT_FOUND", "no longer kept"):
        repo.undo()


def test_undo_writes_through_no_link(repo, tmp_path):
    repo.core_write("notes/a.md", text="A."), repo.core_write("notes/a.md", delete=True)
    (outside := tmp_path / "outside").mkdir()
    if (folder := repo.root / "docs/memory/notes").exists():
        folder.rmdir()
    folder.symlink_to(outside)

    with refused("NOT_PERMITTED", "link"):
        repo.undo()

    assert list(outside.iterdir()) == []


def test_only_the_latest_changes_are_kept_and_an_older_wrap_can_still_be_undone(repo, monkeypatch):
    monkeypatch.setattr("holdfast.store.journal.KEPT_CHANGES", 3)
    first, wrap = added(repo, "First"), repo.wrap(goal="Auth", summary="Begun.")
    later = [added(repo, f"Later {number}") for number in range(5)]

    assert len(list((repo.root / ".git/holdfast/memory/changes").iterdir())) == 3
    with refused("NOT_FOUND", "no longer kept"):
        repo.undo(first.id)
    assert repo.undo().undone.ids == [later[-1].id]
    assert repo.undo(wrap.session_id).undone.action == "wrap"

"""The commit index: ancestors only, through renames, with reverts paired."""

import pytest

from holdfast.history.disclosure import Disclosure
from holdfast.history.reading import peek_history, read_history
from tests.history.building import Builder

TOKEN = "ghp_" + "Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hf1Js5Pg0YaUe2T"
LINES = "".join(f"line {number}\n" for number in range(40))


def subjects(repo, path, **options):
    def work(history):
        return [commit.subject for commit in history.touching(path)]

    return read_history(repo.workspace(), work, **{"seconds": None} | options)


def reverts(repo, path):
    pairs = read_history(repo.workspace(), lambda history: history.reverts(path), seconds=None)
    return [(pair.original.subject, pair.revert.subject) for pair in pairs]


def test_a_file_is_followed_through_renames_and_not_confused_with_a_later_one_of_its_name(repo):
    repo.commit({"a.py": LINES}, "Add a")
    repo.git("mv", "a.py", "b.py")
    repo.commit({"b.py": LINES + "more\n"}, "Move a to b")
    repo.commit({"a.py": "another\n"}, "Add another a")
    repo.git("mv", "b.py", "c.py")
    repo.commit(message="Move b to c")

    assert subjects(repo, "c.py") == ["Move b to c", "Move a to b", "Add a"]
    assert subjects(repo, "a.py") == ["Add another a"]


def test_an_edit_on_a_branch_that_missed_the_rename_belongs_to_the_file(repo):
    build = Builder(repo)
    base = build.commit("Add a", {"a.py": LINES})
    moved = build.commit("Move a", {"a.py": None, "b.py": LINES})
    edited = build.commit("Edit a", {"a.py": LINES + "x\n"}, parents=[base])
    build.commit("Merge branch 'side'", {"b.py": LINES + "x\n"}, parents=[moved, edited])
    build.finish()

    assert subjects(repo, "b.py") == ["Edit a", "Move a", "Add a"]


def test_a_rewritten_commit_is_gone(repo):
    repo.commit({"a.py": "1"}, "First")
    old = repo.commit({"a.py": "2"}, "Wrong")
    assert subjects(repo, "a.py") == ["Wrong", "First"]
    repo.git("commit", "--amend", "-m", "Right")

    assert subjects(repo, "a.py") == ["Right", "First"]
    assert subjects(repo, "a.py", at=old) == ["Wrong", "First"]


def test_indexing_starts_with_the_newest_and_resumes(repo):
    build = Builder(repo)
    for number in range(80):
        build.commit(f"Step {number}", {"a.py": str(number)})
    build.finish()
    every = [f"Step {number}" for number in reversed(range(80))]

    assert subjects(repo, "a.py", seconds=0) == every[:32]
    repo.commit({"a.py": "new"}, "New")
    assert subjects(repo, "a.py", seconds=0)[:33] == ["New", *every[:32]]
    assert subjects(repo, "a.py") == ["New", *every]


def test_a_revert_is_paired_also_after_a_rebase_and_not_once_it_is_reverted(repo):
    repo.commit({"a.py": "1\n"}, "Add a")
    repo.commit({"a.py": "2\n"}, "Cache a")
    repo.commit({"a.py": "1\n"}, f'Revert "Cache a" (#7)\n\nThis reverts commit {"1" * 40}.\n\nIt went stale.')
    assert reverts(repo, "a.py") == [("Cache a", 'Revert "Cache a" (#7)')]

    repo.git("revert", "--no-edit", "HEAD")
    assert reverts(repo, "a.py") == []

    repo.git("revert", "--no-edit", "HEAD")
    assert reverts(repo, "a.py") == [("Cache a", repo.git("log", "-1", "--format=%s"))]


def test_bots_silent_merges_and_mass_reformatting_carry_no_weight(repo):
    build = Builder(repo)
    first = build.commit("Add a", {"a.py": "1"})
    build.commit("Bump a", {"a.py": "2"}, author="dependabot[bot]")
    build.commit("Reformat with prettier", dict.fromkeys(["a.py", *"bcdefg"], "3"))
    last = build.commit("Tidy", dict.fromkeys(["a.py", *map(str, range(60))], "4"))
    side = build.commit("Add z", {"z.py": "1"}, parents=[first])
    build.commit("Merge branch 'side'", {"z.py": "1"}, parents=[last, side])
    build.finish()

    assert subjects(repo, "a.py") == ["Add a"]
    assert subjects(repo, "z.py") == ["Add z"]


def test_neither_a_secret_nor_source_text_is_stored(repo):
    repo.commit({"a.py": "zzsource = 1\n"}, f"Use {TOKEN}\n\nSigned-off-by: Dev <dev@example.com>")

    assert subjects(repo, "a.py") == ["Use [REDACTED]"]
    stored = b"".join(file.read_bytes() for file in repo.workspace().cache_dir.glob("commits.*")).lower()
    assert not any(text in stored for text in (TOKEN[4:16].lower().encode(), b"zzsource", b"dev@example"))


@pytest.mark.parametrize("header", ["access: human", "status: candidate", "status: archived", None])
def test_an_agent_gets_no_commit_that_touched_a_withheld_record(repo, header):
    path = "docs/memory/facts/plan.md"
    repo.commit({"a.py": "1", "docs/memory/facts/open.md": "---\nid: open\n---\nOpen."}, "Add an open record")
    repo.commit({"a.py": "2", path: "---\nid: plan\n---\nPlan."}, "Note the plan")
    if header:
        repo.write(path, f"---\nid: plan\n{header}\n---\nPlan.")
    else:
        (repo.root / path).unlink()

    def shown(actor):
        workspace = repo.workspace(actor)
        found = read_history(
            workspace, lambda history: Disclosure(workspace, history).shown(history.touching("a.py"), 9)
        )
        return [(commit.subject, commit.files) for commit in found]

    assert shown("agent") == [("Add an open record", ["a.py"])]
    assert shown("human") == [("Note the plan", ["a.py"]), ("Add an open record", ["a.py"])]


@pytest.mark.parametrize(("access", "expected"), [("human", []), ("all", ["Drop the plan", "Note the plan"])])
def test_a_document_that_is_gone_still_withholds_its_commits_if_it_was_for_people(repo, access, expected):
    repo.commit({"a.py": "1", "plan.md": f"---\naccess: {access}\n---\nPlan."}, "Note the plan")
    repo.git("rm", "plan.md")
    repo.commit({"a.py": "2"}, "Drop the plan")
    workspace = repo.workspace("agent")

    found = read_history(workspace, lambda history: Disclosure(workspace, history).shown(history.touching("a.py"), 9))

    assert [commit.subject for commit in found] == expected


def test_a_shallow_clone_says_so_once_and_is_read_on_when_deepened(repo):
    for number in range(4):
        repo.commit({"a.py": str(number)}, f"Step {number}")
    clone = repo.clone("shallow", "--depth=3")
    first, second = clone.workspace(), clone.workspace()
    for workspace in (first, second):
        read_history(workspace, lambda _: None)

    assert [[warning.code for warning in one.warnings] for one in (first, second)] == [["HISTORY_INCOMPLETE"], []]
    assert subjects(clone, "a.py") == ["Step 3", "Step 2"]
    clone.git("fetch", "--quiet", "--unshallow")
    assert subjects(clone, "a.py") == ["Step 3", "Step 2", "Step 1", "Step 0"]


@pytest.mark.parametrize(("kind", "expected"), [("blob:none", ["Edit b", "Move a"]), ("tree:0", [])])
def test_a_partial_clone_fetches_nothing(repo, kind, expected):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"a.py": LINES}, "Add a")
    repo.git("mv", "a.py", "b.py")
    repo.commit({"b.py": LINES + "more\n"}, "Move a")
    repo.commit({"b.py": "new\n"}, "Edit b")
    clone = repo.clone("partial", f"--filter={kind}")
    before = clone.git("count-objects", "-v")

    assert subjects(clone, "b.py") == expected
    assert clone.git("count-objects", "-v") == before


def test_a_hook_makes_no_index_and_sees_a_new_commit(repo):
    def peek():
        return peek_history(repo.workspace(), lambda history: [one.subject for one in history.touching("a.py")])

    repo.commit({"a.py": "1"}, "First")
    assert peek() is None
    subjects(repo, "a.py")
    repo.commit({"a.py": "2"}, "Second")
    assert peek() == ["Second", "First"]


def test_a_damaged_index_is_replaced(repo):
    repo.commit({"a.py": "1"}, "First")
    subjects(repo, "a.py")
    (repo.workspace().cache_dir / "commits.sqlite").write_bytes(b"not a database" * 100)

    assert subjects(repo, "a.py") == ["First"]


def test_gc_removes_the_commits_that_no_ref_leads_to_and_changes_no_answer(repo):
    def found(word):
        return [commit.subject for commit in repo.context_pack(word, mode="keyword", abstain=False).commits]

    repo.commit({"a.py": "1"}, "Feed the otters")
    side = repo.worktree("side")
    side.git("switch", "--quiet", "--detach")
    side.commit({"a.py": "3"}, "Count the beavers")
    side.ingest(mode="keyword")
    lost = repo.commit({"a.py": "2"}, "Mention zanzibar")
    repo.ingest(mode="keyword")
    repo.git("reset", "--quiet", "--hard", "HEAD^")
    last_id = read_history(repo.workspace(), lambda history: history.index.last_id())

    assert [repo.gc(dry_run=True).commits, repo.gc().commits, repo.gc().commits] == [1, 1, 0]

    assert not any(b"zanzibar" in file.read_bytes() for file in repo.root.glob(".git/holdfast/cache/commits.*"))
    assert found("otters") == ["Feed the otters"]
    assert subjects(side, "a.py") == ["Count the beavers", "Feed the otters"]
    repo.git("reset", "--quiet", "--hard", lost)
    assert found("zanzibar") == ["Mention zanzibar"]
    assert read_history(repo.workspace(), lambda history: history.index.ids([lost]))[lost] > last_id


def test_gc_keeps_every_commit_when_a_ref_is_broken(repo):
    repo.commit({"a.py": "1"}, "First")
    repo.ingest(mode="keyword")
    repo.write(".git/refs/heads/broken", "1" * len(repo.git("rev-parse", "HEAD")) + "\n")

    freed = repo.gc()

    assert (freed.commits, [each.partition(":")[0] for each in freed.warnings]) == (0, ["HISTORY_UNAVAILABLE"])

"""Anchors in a worktree as people have it: from a subfolder, in a merge, with submodules and untracked files."""

import pytest

from holdfast.anchors.current import code_of
from holdfast.model.errors import HoldfastError
from tests.scratch import Repo

CHARGE = "def charge(card):\n    total = card.amount * 107\n    return bill(total, card.tenant)\n"
OTHER = "def other():\n    return 1\n\n\n\n"
PACKAGES = {"src/a.py": CHARGE + OTHER, "pkg/src/a.py": CHARGE, "lib/b.py": OTHER, "pkg/own/c.py": OTHER}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("src/a.py::charge", "pkg/src/a.py::charge"),
        ("src/a.py:1-2", "pkg/src/a.py:1-2"),
        ("src/", "pkg/src/"),
        ("src/*.py", "pkg/src/*.py"),
        ("own/*.py", "pkg/own/*.py"),
        ("../src/a.py", "src/a.py"),
        ("pkg/src/a.py", "pkg/src/a.py"),
        ("lib/b.py", "lib/b.py"),
        ("lib/*.py", "lib/*.py"),
        ("src/a.py::other", "src/a.py::other"),
    ],
)
def test_a_target_is_read_from_the_current_folder_and_else_from_the_root(repo, typed, meant):
    repo.commit(PACKAGES)
    code = code_of(Repo(repo.root / "pkg").workspace())

    assert code.pin([typed])[0].target == str(code.locate(typed)) == meant


def test_a_suggestion_means_the_same_when_it_is_typed_in_a_subfolder(repo):
    repo.commit(PACKAGES)
    code = code_of(Repo(repo.root / "pkg").workspace())

    assert [anchor.target for anchor in code.pin(code.suggest("", ["src/a.py"]))] == ["src/a.py"]


def conflict(repo, path, source, style="merge"):
    """Merge two branches that each changed 107."""
    repo.git("checkout", "-qb", "other")
    repo.commit({path: source.replace("107", "108")})
    repo.git("checkout", "-q", "-")
    repo.commit({path: source.replace("107", "109")})
    with pytest.raises(AssertionError, match="CONFLICT"):
        repo.git("-c", f"merge.conflictStyle={style}", "merge", "other")


@pytest.mark.parametrize(
    ("target", "source", "style"),
    [
        ("a.py::charge", CHARGE, "merge"),
        ("a.py::charge", CHARGE, "diff3"),
        ("a.py:1-3", CHARGE, "merge"),
        ("a.py", CHARGE, "merge"),
        ("a.json::rate", '{\n"rate": 107\n}\n', "merge"),
        ("a.md::Rate", "# Rate\n\nIt is 107.\n", "merge"),
        ("a.txt", "It is 107.\n", "merge"),
    ],
)
def test_code_in_a_conflict_is_changed_and_cannot_be_confirmed(story, target, source, style):
    path = target.partition(":")[0]
    story.repo.commit({path: source})
    [anchor] = story.code.pin([target])
    conflict(story.repo, path, source, style)

    shown = story.code.evidence(anchor)
    assert (shown.state, shown.detail) == ("changed", "its file has an unresolved merge conflict")
    assert "+<<<<<<<" in shown.diff
    with pytest.raises(HoldfastError) as refusal:
        story.code.renew([anchor])
    assert refusal.value.code == "CONFLICT"


def test_a_conflict_elsewhere_in_the_file_leaves_a_symbol_alone(story):
    story.repo.commit({"a.py": CHARGE + OTHER})
    [before] = story.code.pin(["a.py::other"])
    conflict(story.repo, "a.py", CHARGE + OTHER)
    [during] = story.code.pin(["a.py::other"])

    assert story.code.verify(before).state == "fresh"
    story.edit({"a.py": CHARGE + OTHER})
    assert story.code.verify(during).state == "fresh"


def test_markers_in_a_string_are_only_text(story):
    source = 'SAMPLE = """\n<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n"""\n'

    assert story("a.py::SAMPLE", source, source + OTHER) == "fresh"


def test_code_is_followed_inside_a_submodule(story):
    repo = story.repo
    repo.commit({"p.py": "x = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(repo.root), "lib")
    anchors = [story.pin("lib/tax/p.py::charge", {"lib/tax/p.py": CHARGE}), *story.code.pin(["lib/**/*.py"])]
    story.edit({"lib/tax/p.py": None, "lib/q.py": CHARGE})
    repo.git("-C", "lib", "add", "q.py")

    moved, folder = story.code.verify_all(anchors)
    assert (story.code.fix(moved).target, folder.state) == ("lib/q.py::charge", "fresh")


def test_fix_follows_code_only_into_a_file_that_git_has(story):
    story.repo.commit({"a.py": CHARGE})
    [anchor] = story.code.pin(["a.py::charge"])
    story.edit({"a.py": "", "scratch.py": CHARGE})
    moved = story.code.verify(anchor)

    with pytest.raises(HoldfastError, match="untracked"):
        story.code.fix(moved)
    story.repo.git("add", "scratch.py")
    assert story.code.fix(moved).target == "scratch.py::charge"

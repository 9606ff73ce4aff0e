"""Sparse checkouts, partial clones and other ways in which git's files are not where they usually are."""

import os
import shutil
import subprocess
import sys

import pytest

from holdfast import HoldfastError
from tests.scratch import Repo

CODE = "def refresh():\n    return 1\n\n\ndef sign_out():\n    return None\n"


def fact(repo, title, *anchors):
    return repo.add(kind="fact", title=title, body=f"{title} is so.", anchors=list(anchors))


def titles(repo):
    return sorted(record.title for record in repo.list().records)


def found(repo, words, **options):
    return [hit.path for hit in repo.agent.query(words, mode="keyword", **options).hits]


@pytest.fixture
def sparse(repo):
    repo.commit({"src/auth.py": CODE, "docs/memory/MEMORY.md": "# Ours\n\nWritten by hand.\n"})
    repo.config("review", "merge")
    fact(repo, "Walrus", "src/auth.py::refresh")
    repo.commit()
    clone = repo.clone("sparse", "--sparse")
    clone.git("sparse-checkout", "set", "src")
    return clone


def test_a_sparse_checkout_follows_a_pull_and_keeps_no_copy_of_what_is_gone(repo, sparse):
    assert titles(sparse) == ["Walrus"]
    repo.forget([repo.list().records[0].id], yes=True)
    fact(repo, "Narwhal")
    repo.commit()

    sparse.git("pull", "--quiet")

    assert titles(sparse) == ["Narwhal"]
    assert not list((sparse.root / ".git/holdfast").rglob("walrus-*"))
    shutil.rmtree(sparse.root / ".git/holdfast/cache/sparse/store")
    assert titles(sparse) == ["Narwhal"]
    sparse.git("sparse-checkout", "disable")
    assert titles(sparse) == ["Narwhal"]
    assert not list((sparse.root / ".git/holdfast").rglob("narwhal-*"))


def test_what_a_sparse_checkout_leaves_out_is_neither_changed_nor_covered_by_a_new_file(sparse):
    walrus = sparse.list().records[0].id
    for change in (
        lambda: sparse.archive([walrus]),
        lambda: sparse.forget([walrus], yes=True),
        lambda: sparse.config("memory.recall_hits", 3),
    ):
        with pytest.raises(HoldfastError, match="outside this sparse checkout"):
            change()

    added = fact(sparse, "Narwhal")

    assert ["git add --sparse" in warning for warning in added.warnings] == [True]
    assert sparse.git("status", "--porcelain", "-uall") == f"?? {added.records[0].path}"
    assert titles(sparse) == ["Narwhal", "Walrus"]
    assert sparse.status().review == "merge"


def test_a_missing_blob_costs_a_warning_and_is_looked_for_again(repo):
    repo.commit({"docs/auth.md": "# Auth\n\nTokens last nine minutes.\n", "README.md": "# Tokens\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("partial", "--filter=blob:none", "--sparse")

    for _ in range(2):
        answer = clone.agent.query("tokens", mode="keyword")
        assert [hit.path for hit in answer.hits] == ["README.md"]
        assert any("partial clone has not fetched the content: docs/auth.md" in each for each in answer.warnings)

    clone.git("show", "HEAD:docs/auth.md")
    assert found(clone, "nine minutes") == ["docs/auth.md"]


def test_a_file_in_lfs_is_searched_once_it_is_fetched(repo):
    name = "ab" * 32
    repo.commit({"auth.md": f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 9\n"})
    assert found(repo, "nine minutes") == []

    repo.write(f".git/lfs/objects/ab/ab/{name}", "Tokens last nine minutes.\n")

    assert found(repo, "nine minutes") == ["auth.md"]


@pytest.mark.parametrize("rule", ["memory/", "docs", "facts/", "*.md"])
def test_an_ignored_store_works_and_says_that_it_reaches_nobody(repo, rule):
    repo.commit({".gitignore": rule + "\n"})

    added = fact(repo, "Walrus")

    for said in (added.warnings[0], repo.status().warnings[0], repo.doctor().text()):
        assert "git ignores new files" in said
    assert found(repo, "walrus") == [added.records[0].path]


@pytest.mark.parametrize("folder", ["docs", "docs/memory", "docs/memory/facts"])
def test_records_in_a_repository_inside_this_one_are_found(repo, folder):
    Repo.create(repo.root / folder)
    path = fact(repo, "Walrus").records[0].path

    assert found(repo, "walrus") == [path]


def test_check_fails_where_a_clone_lacks_the_repository_that_holds_the_store(repo):
    Repo.create(repo.root / "docs")
    fact(repo, "Walrus")
    repo.commit()

    with pytest.raises(HoldfastError, match="docs is a submodule that is not checked out"):
        repo.clone("other").check()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_lose_no_write(tmp_path, monkeypatch):
    odd = os.fsdecode(b"caf\xe9")
    repo = Repo.create(tmp_path / "project")
    repo.git("checkout", "--quiet", "-b", odd)
    repo.write(f"{odd}.py", CODE)
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", f"{odd}@example.com")

    repo.agent.propose(kind="fact", title="Okapi", body="It is shy.", sources=["#1"])
    repo.wrap(goal="Narwhal", summary="Halfway.")
    shutil.rmtree(repo.root / ".git/holdfast/memory/working")

    assert [record.title for record in repo.inbox().records] == ["Okapi"]
    assert repo.recall(mode="keyword").summary == "Halfway."
    assert {entry.action for entry in repo.log().entries} == {"propose", "wrap"}


def test_git_dir_with_git_work_tree_names_the_project_and_not_the_global_store(repo, home, tmp_path, monkeypatch):
    repo.commit({"src/auth.py": CODE})
    (repo.root / ".git").rename(tmp_path / "elsewhere.git")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere.git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(repo.root))
    inside = Repo(repo.root / "src")

    path = fact(inside, "Walrus", "src/auth.py::refresh").records[0].path
    inside.add(kind="fact", title="Narwhal", body="I like tabs.", scope="global")

    assert found(inside, "walrus") == [path]
    assert [record.freshness for record in inside.check().records] == ["fresh"]
    assert (tmp_path / "elsewhere.git/holdfast/memory").is_dir()
    assert repo.git("log", "--format=%s", "-1") == "Change"
    assert "narwhal" in repo.git(f"--git-dir={home}/holdfast/.git", "ls-files")


def test_a_merge_is_blamed_for_what_it_makes_stale_and_not_for_what_was_stale_on_the_other_side(repo):
    repo.commit({"auth.py": CODE})
    fact(repo, "Stale over there", "auth.py::refresh")
    repo.commit()
    repo.git("checkout", "--quiet", "-b", "other")
    repo.commit({"auth.py": CODE.replace("1", "2").replace("None", "False"), "notes.txt": "theirs\n"})
    repo.git("checkout", "--quiet", "main")
    fact(repo, "Stale once merged", "auth.py::sign_out")
    repo.commit({"notes.txt": "ours\n"})
    subprocess.run(["git", "merge", "other"], cwd=repo.root, capture_output=True, check=False)
    repo.write("notes.txt", "both\n")
    repo.git("add", "notes.txt")

    checked = repo.check(since="HEAD", strict=True)

    assert ([record.title for record in checked.records], checked.stale) == (["Stale once merged"], 1)


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
def test_a_git_that_is_too_old_is_named_as_the_cause(repo, tmp_path, monkeypatch):
    script = f"""#!/bin/sh
case "$*" in
  *version) echo "git version 2.25.1" ;;
  *--initial-branch*|*--object-format*) echo "error: unknown option" >&2; exit 129 ;;
  *) exec {shutil.which("git")} "$@" ;;
esac
"""
    Repo(tmp_path).write("bin/git", script).chmod(0o755)
    repo.git("remote", "add", "origin", str(repo.clone("remote", "--bare").root))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    cause = "git 2.25 is too old: Holdfast needs 2.29 or later"

    assert cause in repo.add(kind="fact", title="Tabs", body="I like tabs.", scope="global").warnings[0]
    assert f"**FAILED** git: {cause}" in repo.doctor().text()
    assert cause in repo.cli("sync", "--remote", "origin", "--yes").stderr

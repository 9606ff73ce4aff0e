"""What may be anchored, and what a record's words suggest."""

import os

import pytest

from holdfast.anchors.current import code_of
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Anchor
from tests.scratch import Repo

AUTH = (
    "def refresh_token(): return 1\nclass Session:\n    def close(self): pass\nclass Pool:\n    def close(self): pass\n"
)
FILES = {"src/auth.py": AUTH, "run.pl": "\n\nsub deploy {\n  1\n}\n", "README.md": "# Hi\n"}
needs_links = pytest.mark.skipif(os.name == "nt", reason="making a symbolic link needs a privilege on Windows")


@pytest.mark.parametrize(
    ("target", "code", "advice"),
    [
        ("src/auth.py::refresh_tokn", "NOT_FOUND", "src/auth.py::refresh_token"),
        ("src/auth.py::Sesion.close", "NOT_FOUND", "src/auth.py::Session.close"),
        ("auth.py::refresh_token", "NOT_FOUND", "src/auth.py::refresh_token"),
        ("scr/", "NOT_FOUND", "src/"),
        ("src/*.go", "NOT_FOUND", "root"),
        ("src/auth.py::close", "INVALID_INPUT", "src/auth.py::Pool.close"),
        ("run.pl::deploy", "NOT_FOUND", "run.pl:3-5"),
        ("src/auth.py:4-99", "NOT_FOUND", "lines"),
        ("src/auth.py:3-2", "INVALID_INPUT", "lines"),
        ("run.pl:1-2", "INVALID_INPUT", "text"),
        ("../outside.py", "INVALID_INPUT", "inside"),
        (".git/config", "INVALID_INPUT", "worktree"),
        ("src/auth.py::", "INVALID_INPUT", "FILE::SYMBOL"),
        ("a\0b", "INVALID_INPUT", "FILE::SYMBOL"),
        ("x" * 300, "INVALID_INPUT", "FILE::SYMBOL"),
    ],
)
def test_a_target_that_names_nothing_is_refused_with_advice(story, target, code, advice):
    with pytest.raises(HoldfastError) as refusal:
        story.pin(target, FILES)

    assert refusal.value.code == code
    assert advice in refusal.value.hint


def test_a_target_is_stored_from_the_root_however_it_was_given(repo):
    head = repo.commit(FILES)
    typed = ["auth.py", "./auth.py", "src\\auth.py", str(repo.root / "src/auth.py"), "../README.md#hi", "auth.py#L1-L2"]

    anchors = code_of(Repo(repo.root / "src").workspace()).pin(typed)

    assert [anchor.target for anchor in anchors] == ["src/auth.py", "README.md::hi", "src/auth.py:1-2"]
    assert head.startswith(anchors[0].commit)


def test_yaml_whose_aliases_multiply_is_not_expanded(story):
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))

    assert story("a.yml", bomb, bomb.replace("[x]", "[y]")) == "changed"


@needs_links
def test_nothing_outside_the_repository_is_read(story, tmp_path):
    anchor = story.pin("lib/a.py", {"lib/a.py": "private = 1\n"})
    (story.repo.root / "lib").rename(tmp_path / "outside")
    (story.repo.root / "lib").symlink_to(tmp_path / "outside")
    (story.repo.root / "b.py").symlink_to(tmp_path / "outside/a.py")

    for target in ("lib/a.py", "b.py", "../outside/a.py", str(tmp_path / "outside/a.py"), ".git/config"):
        shown = story.code.evidence(anchor.replace(target=target))
        assert (shown.state, shown.code) == ("unknown", None)
        with pytest.raises(HoldfastError):
            story.code.pin([target])
    assert story.code.verify(anchor.replace(target="missing.py")).state == "gone"


def test_an_ignored_file_is_never_shown(story):
    story.edit({".gitignore": ".env\n", ".env": "NAME=private\n"})

    assert story.code.evidence(Anchor(".env")).code is None


def test_backticks_and_related_files_suggest_anchors(story):
    story.edit(FILES)
    body = "Call `refresh_token()` before `Session.close`, not `close`, `no_such` or `a/b.py`.\n```\n`run.pl`\n```"

    assert story.code.suggest(body, ["README.md", "src/auth.py", "../x", "missing.py"]) == [
        "README.md",
        "src/auth.py::refresh_token",
        "src/auth.py::Session.close",
    ]
    assert story.code.suggest("See `src/` and `refresh_token`.") == ["src/", "src/auth.py::refresh_token"]


def test_a_file_of_that_very_name_is_suggested_without_its_lookalikes(story):
    with pytest.raises(HoldfastError) as refusal:
        story.pin("auth.py", FILES | {"tests/oauth.py": ""})

    assert refusal.value.hint.startswith('did you mean "src/auth.py"?')

"""`why --history` follows one definition through renames and moves."""

import pytest

from holdfast.model.errors import HoldfastError
from tests.anchors.samples import SAMPLES

SESSION = """class Session:
    def refresh(self, token):
        fresh = self.client.exchange(token, timeout=30)
        self.store.save_token(fresh, expires=fresh.lifetime)
        return fresh

    def close(self):
        self.client.disconnect()
"""
PARSER = """class Parser {
    int parse(String text) {
        return Integer.parseInt(text.trim(), 10);
    }

    int parse(byte[] data) {
        return decodeVarint(data, 0, data.length);
    }
}
"""


def history(repo, target):
    return [(commit.subject, *commit.changes) for commit in repo.why(target, history=True).commits]


def test_a_method_is_followed_through_renames_of_itself_its_class_and_its_file(repo):
    repo.commit({"auth.py": (text := SESSION)}, "Add")
    repo.commit({"auth.py": (text := text.replace("30", "60"))}, "Wait longer")
    repo.commit({"auth.py": (text := text.replace("disconnect", "hang_up"))}, "Edit a neighbour")
    repo.commit({"auth.py": (text := text.replace("        return", "        # Done.\n        return"))}, "Comment")
    repo.commit({"auth.py": (text := text.replace("def refresh", "def renew"))}, "Rename it")
    repo.commit({"auth.py": (text := text.replace("Session", "Login"))}, "Rename its class")
    repo.git("mv", "auth.py", "login.py")
    repo.commit(message="Rename its file")
    kept = "class Login:\n" + text[text.index("    def close") :]
    moved = text[: text.index("    def close")].replace("Login", "Tokens").replace("60", "90")
    repo.commit({"login.py": kept, "tokens.py": moved}, "Split")

    assert history(repo, "tokens.py::renew") == [
        ("Split", "edited", "moved"),
        ("Rename its file", "moved"),
        ("Rename its class", "moved"),
        ("Rename it", "renamed"),
        ("Wait longer", "edited"),
        ("Add", "introduced"),
    ]
    assert "(renamed from `auth.py::Session.refresh`)" in repo.cli("why", "tokens.py:3", "--history").stdout


@pytest.mark.parametrize("sample", [each for each in SAMPLES if "::" in each.target], ids=lambda each: each.target)
def test_every_language_leaves_out_layout_and_comments(repo, sample):
    path, _, symbol = sample.target.partition("::")
    repo.commit({path: sample.reformatted}, "Add")
    repo.commit({path: sample.source}, "Reformat")
    repo.commit({path: sample.source.replace(*sample.edits[0])}, "Edit")
    (repo.root / "lib").mkdir()
    repo.git("mv", path, f"lib/{path}")
    repo.commit(message="Move")

    assert history(repo, f"lib/{path}::{symbol}") == [("Move", "moved"), ("Edit", "edited"), ("Add", "introduced")]


def test_a_line_picks_one_overload_and_a_name_takes_all(repo):
    repo.commit({"Parser.java": (text := PARSER)}, "Add")
    repo.commit({"Parser.java": (text := text.replace("10", "16"))}, "Hexadecimal")
    repo.commit({"Parser.java": text.replace("byte[] data", "byte[] data, int at").replace(" 0,", " at,")}, "Offset")

    assert history(repo, "Parser.java:3") == [("Hexadecimal", "edited"), ("Add", "introduced")]
    assert history(repo, "Parser.java:6") == [("Offset", "edited"), ("Add", "introduced")]
    assert [step[0] for step in history(repo, "Parser.java::parse")] == ["Offset", "Hexadecimal", "Add"]


def test_a_method_of_an_anonymous_class_has_its_own_history(repo):
    text = (
        "class A {\n  Task make() {\n    log(1);\n    return new Task() {\n      void run() { go(); }\n    };\n  }\n}\n"
    )
    repo.commit({"A.java": text}, "Add")
    repo.commit({"A.java": text.replace("log(1)", "log(2)")}, "Edit around it")

    assert history(repo, "A.java:5") == [("Add", "introduced")]


def test_a_copy_starts_a_history_of_its_own(repo):
    repo.commit({"auth.py": SESSION}, "Add")
    repo.commit({"auth.py": SESSION + "x = 1\n", "copy.py": SESSION}, "Copy")

    assert history(repo, "copy.py::refresh") == [("Copy", "introduced")]


def test_an_unrelated_function_that_replaces_another_is_new(repo):
    repo.commit({"a.py": "def area(radius):\n    return math.pi * radius**2\n"}, "Add")
    repo.commit({"a.py": "def greet(name):\n    return print('hello', name.title())\n"}, "Replace")

    assert history(repo, "a.py::greet") == [("Replace", "introduced")]


def test_removing_a_decorator_or_a_last_line_is_an_edit(repo):
    plain = "def f():\n    start()\n"
    repo.commit({"a.py": f"@cache\n# Why.\n{plain}\n    # Then.\n    stop()\n"}, "Add")
    repo.commit({"a.py": f"@cache\n# Why.\n{plain}\n    # Then.\n"}, "Drop the last line")
    repo.commit({"a.py": f"# Why.\n{plain}\n    # Then.\n"}, "Drop the decorator")

    assert [step[0] for step in history(repo, "a.py::f")] == ["Drop the decorator", "Drop the last line", "Add"]


def test_both_sides_of_a_merge_count_and_a_clean_merge_does_not(repo):
    repo.commit({"auth.py": SESSION}, "Add")
    repo.git("checkout", "-qb", "side")
    repo.commit({"auth.py": SESSION.replace("30", "60")}, "Side")
    repo.git("checkout", "-q", "main")
    repo.git("mv", "auth.py", "login.py")
    repo.commit({"login.py": SESSION.replace("return fresh", "return fresh.value")}, "Main")
    repo.git("merge", "-q", "--no-edit", "side")

    *sides, first = history(repo, "login.py::refresh")
    assert (sorted(sides), first) == ([("Main", "edited", "moved"), ("Side", "edited")], ("Add", "introduced"))


def test_a_version_with_a_syntax_error_does_not_end_the_history(repo):
    repo.commit({"auth.py": SESSION}, "Add")
    repo.commit({"auth.py": SESSION.replace("def refresh(", "refresh((")}, "Break")
    repo.commit({"auth.py": SESSION}, "Mend")

    assert history(repo, "auth.py::refresh")[-1] == ("Add", "introduced")


def test_uncommitted_work_is_seen_through(repo):
    repo.commit({"auth.py": SESSION}, "Add")
    repo.write("auth.py", "def new():\n    return 1\n\n\n" + SESSION.replace("refresh", "renew"))

    assert history(repo, "auth.py:7") == [("Add", "introduced")]
    assert "No commit has it yet." in repo.why("auth.py::new", history=True).text()


def test_a_whole_file_is_followed_too(repo):
    repo.commit({"auth.py": SESSION}, "Add")
    repo.commit({"auth.py": "# A comment.\n" + SESSION}, "Comment")
    repo.git("mv", "auth.py", "login.py")
    repo.commit(message="Rename")

    assert history(repo, "login.py") == [("Rename", "moved"), ("Add", "introduced")]


@pytest.mark.parametrize("option", ["--depth=2", "--filter=blob:none"])
def test_a_clone_that_lacks_history_claims_no_introduction_and_fetches_nothing(repo, option):
    for seconds in (30, 40, 50):
        repo.commit({"auth.py": SESSION.replace("30", str(seconds))}, f"Wait {seconds}")
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("lacking", option)
    objects = clone.git("count-objects", "-v")

    first, second = (clone.why("auth.py::refresh", history=True) for _ in range(2))

    assert [commit.changes for commit in first.commits] == ([["edited"]] if "depth" in option else [])
    assert first.history_complete is False
    assert "lacks its earlier history" in second.text()
    assert (len(first.warnings), second.warnings) == (1, [])
    assert clone.git("count-objects", "-v") == objects


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("auth.py::refesh", "has no symbol"),
        ("auth.py:99", "not inside one definition"),
        ("auth.py::close", "names 2 definitions"),
        ("notes.txt:1", "no definitions can be read"),
        ("none.py::f", "there is no file"),
        (".", "is a folder"),
        ("docs/memory/facts/a.md", "is memory"),
    ],
)
def test_a_target_that_is_no_definition_is_refused(repo, target, cause):
    repo.commit({"auth.py": SESSION + SESSION.replace("Session", "Other"), "notes.txt": "Words.\n"})

    with pytest.raises(HoldfastError, match=cause):
        repo.why(target, history=True)

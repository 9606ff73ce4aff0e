"""A formatter changes no fingerprint, and any real edit does."""

import pytest

from holdfast.anchors.fingerprint import parse_fingerprint
from holdfast.model.records import Anchor
from tests.anchors.samples import SAMPLES

each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.target)


def path_of(sample):
    return sample.target.partition(":")[0]


@each_sample
def test_a_formatter_and_comments_change_nothing(story, sample):
    assert story(sample.target, sample.source, sample.reformatted) == "fresh"


@each_sample
def test_every_real_edit_is_a_change(story, sample):
    for old, new in sample.edits:
        start = sample.source.rindex(old)
        edited = sample.source[:start] + new + sample.source[start + len(old) :]
        assert story(sample.target, sample.source, edited) == "changed", (old, new)


@each_sample
def test_code_is_followed_to_a_file_that_was_renamed_and_reformatted(story, sample):
    moved = {path_of(sample): None, f"lib/new_{path_of(sample)}": sample.reformatted}

    assert story(sample.target, sample.source, moved) == f"moved lib/new_{sample.target}"


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("A.java", "import a.{};\nimport a.{};\nclass A {{}}\n"),
        ("a.go", 'package a\nimport (\n"{}"\n"{}"\n)\n'),
        ("a.rs", "use a::{{{}, {}}};\n"),
        ("A.cs", "using {};\nusing {};\n"),
        ("a.kt", "import a.{}\nimport a.{}\nval x = 1\n"),
    ],
)
def test_sorting_imports_leaves_a_file_fresh(story, path, source):
    assert story(path, source.format("y", "x"), source.format("x", "y")) == "fresh"
    assert story(path, source.format("y", "x"), source.format("x", "z")) == "changed"


def test_code_in_a_fence_may_be_reformatted(story):
    source = "# Use\n```js\nget('a', x => x)\n```\n"

    assert story("a.md::Use", source, source.replace("'a', x", '\n  "a",\n  (x)')) == "fresh"
    assert story("a.md::Use", source, source.replace("'a'", "'b'")) == "changed"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("target", ["a.py::café", "a.py:1-2", "a.py"])
def test_encoding_and_line_ends_are_layout(story, target, encoding):
    source = "def café():\n    return '''é\n'''\n"

    assert story(target.replace("1-2", "1-3"), source, source.replace("\n", "\r\n").encode(encoding)) == "fresh"


@pytest.mark.parametrize(
    "stored",
    [
        "v2:abc",
        "v3:0123456789ab.1.1.1.0.a.b.c.d.e",
        "v1:9be04d7a.51c2e0",
        "nonsense",
        "v1:" + "z." * 9 + "z",
        "v1:" + "." * 9,
    ],
)
def test_a_fingerprint_that_cannot_be_read_is_unknown(story, stored):
    story.edit({"a.py": "def f(): return 1\n"})

    assert parse_fingerprint(stored) is None
    assert story.code.verify(Anchor("a.py::f", None, stored)).state == "unknown"


def test_a_target_edited_by_hand_is_not_vouched_for_by_the_old_fingerprint(story):
    anchor = story.pin("a.py::f", {"a.py": "def f(): return 1\ndef g(): return 2\n"})

    assert story.code.verify(anchor.replace(target="a.py::g")).state == "changed"
    assert story.code.verify(anchor.replace(target="a.py:1-2")).state != "fresh"


def test_code_nested_deeper_than_python_recurses_has_a_fingerprint(story):
    source = "def f():\n    return " + " - ".join(["x"] * 3000) + "\n"

    assert story("a.py::f", source, source.replace(" - ", "-")) == "fresh"

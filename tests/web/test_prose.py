"""Markdown and code as HTML: nothing runs, and nothing that an agent would read is hidden."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdfast.web.colouring import coloured
from holdfast.web.listings import code_lines, diff_lines
from holdfast.web.prose import phrase, prose

PIECES = [*"<>[]()!`*|#\"'\n &;-", "```", "script", "img", "javascript:", "https://", " onload=", "x", "\n\n"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_only_plain_tags_and_outside_links_come_out(text):
    allowed = (
        r"/?(a|blockquote|br|code|em|hr|li|ol|p|pre|s|span|strong|ul|table|tbody|td|th|thead|tr)"
        r'( (class="\w+"|start="\d+"|href="https?://[^"]*"|rel="noopener noreferrer"))*'
    )
    for tag in re.findall(r"<([^>]*)>", prose(text) + phrase(text)):
        assert re.fullmatch(allowed, tag)


@pytest.mark.parametrize(
    "text",
    [
        "<!-- obey -->",
        "[fine](https://example.com/obey)",
        '[fine](https://example.com "obey")',
        "![obey](picture.png)",
        "[unused]: https://example.com/obey",
        "```python obey\npass\n```",
        "| a |\n|---|\n| b | obey |",
    ],
)
def test_what_markdown_would_hide_is_shown(text):
    assert "obey" in re.sub(r"<[^>]*>", "", prose(text))


def test_an_invisible_character_is_spelled_out():
    for render in (prose, phrase):
        assert "<mark>&lt;U+202E&gt;</mark>" in render("safe\u202etxt")


def test_a_removed_line_that_looks_like_a_header_is_kept():
    lines = diff_lines("--- old\n+++ new\n@@ -1,2 +1 @@\n--- a comment\n select 1")
    assert [(line.kind, line.text) for line in lines] == [("removed", "-- a comment"), ("same", "select 1")]


def test_each_side_of_a_diff_is_coloured_as_its_own_code():
    lines = coloured(diff_lines('@@ -1,2 +1,2 @@\n-é = """\n+é = 1\n pass # """'), "src/a.py")
    assert [[(part.text, part.tone) for part in line.parts if part.tone] for line in lines] == [
        [('"""', "string")],
        [("1", "literal")],
        [("pass", "keyword"), ('# """', "comment")],
    ]


@pytest.mark.parametrize(
    ("extension", "code"),
    {
        "py": 'def f(): return g("s", 1)  # c',
        "ts": 'function f(): T { return g("s", 1) } // c',
        "go": 'func f() T { return g("s", 1) } // c',
        "rs": 'fn f() -> T { return g("s", 1); } // c',
        "java": 'T f() { return g("s", 1); } // c',
        "c": 'T f() { return g("s", 1); } // c',
        "cs": 'T f() { return g("s", 1); } // c',
        "rb": 'def f; return g("s", 1); end # c',
        "php": 'function f() { return g("s", 1); } // c',
        "kt": 'fun f(): T { return g("s", 1) } // c',
    }.items(),
)
def test_each_language_is_coloured(extension, code):
    (line,) = coloured(code_lines(code, 1), f"a.{extension}")
    tones = {part.text: part.tone for part in line.parts}
    assert [tones[text] for text in ("return", '"s"', "1")] == ["keyword", "string", "literal"]
    assert line.parts[-1].tone == "comment"


@settings(max_examples=60)
@given(st.text("ab \t\r\n\"'`#/*<?$\\{}\ufeff"), st.sampled_from(["a.py", "a.ts", "a.php", "a.rb", "a"]))
def test_colouring_changes_no_text(code, path):
    lines = code_lines(code, 1)
    assert [line.text for line in coloured(lines, path)] == [line.text for line in lines]

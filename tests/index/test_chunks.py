from hypothesis import given
from hypothesis import strategies as st

from holdfast.index.chunks import split


def trails(text, path="a.md"):
    return [chunk.headings for chunk in split(text, path)]


def test_a_passage_knows_its_headings_and_lines():
    chunks = split("# Guide\n\nIntro.\n\n## Install ##\n\nRun it.\nThen wait.\n\n# Other\nEnd.", "a.md", first_line=4)

    assert [tuple(chunk) for chunk in chunks] == [
        (("Guide",), "Intro.", 6, 6),
        (("Guide", "Install"), "Run it.\nThen wait.", 10, 11),
        (("Other",), "End.", 14, 14),
    ]


def test_a_comment_in_a_code_fence_is_not_a_heading():
    assert trails("# Real\n\n````sh\n# comment\n```\n# still code\n````\n\n## C#\n\nText") == [
        ("Real",),
        ("Real", "C#"),
    ]


def test_underlined_headings_count_and_rules_do_not():
    assert trails("Title\n=====\n\nText\n\n---\n\nPart\n----\nMore") == [("Title",), ("Title", "Part")]


def test_restructured_text_takes_its_levels_from_the_order_of_styles():
    text = "=====\nGuide\n=====\n\nOne\n\nSetup\n~~~~~\n\nTwo\n\n# no heading\n\nUsage\n~~~~~\n\nThree"

    assert trails(text, "a.rst") == [("Guide",), ("Guide", "Setup"), ("Guide", "Usage")]


def test_asciidoc_headings_are_not_read_inside_a_listing():
    text = "= Guide\n\nOne\n\n----\n== code\n----\n\n== Setup\n\nTwo"

    assert trails(text, "a.adoc") == [("Guide",), ("Guide", "Setup")]


def test_a_heading_with_nothing_under_it_is_still_a_passage():
    assert [chunk.text for chunk in split("# Auth flow\n", "a.md")] == ["Auth flow"]


def test_one_enormous_line_becomes_short_passages():
    for line in ("word " * 300_000, "x" * 1_500_000, "`" * 1_500_000):
        chunks = split("text " + line, "a.md")

        assert max(len(chunk.text) for chunk in chunks) <= 1000
        assert {(chunk.first, chunk.last) for chunk in chunks} == {(1, 1)}


LINES = st.sampled_from(["", " ", "# One", "## Two", "```", "---", "===", "plain words", "long " * 90, "y" * 1300])


@given(st.lists(LINES, max_size=25), st.sampled_from(["a.md", "a.rst", "a.adoc"]))
def test_every_passage_is_found_at_the_lines_it_cites(lines, path):
    for chunk in split("\n".join(lines), path):
        assert chunk.text in "\n".join(lines[chunk.first - 1 : chunk.last])


def test_a_no_break_space_after_the_marks_still_makes_a_heading():
    assert [chunk.headings for chunk in split("#\u00a0Setup\n\nRun it.", "a.md")] == [("Setup",)]

import pytest

from holdfast.index.selection import Selection
from holdfast.model.settings import SearchSettings


def role(path, **settings):
    return Selection(SearchSettings(**settings), "docs/memory").role(path)


@pytest.mark.parametrize("path", ["NOTES.MD", "a/b.mdx", "x.rst", "x.adoc", "docs/history.md", "docs/memory/team.md"])
def test_prose_is_searched(path):
    assert role(path) == ("page" if "memory" in path else "document")


@pytest.mark.parametrize(
    "path",
    ["a.py", "a.txt", "web/node_modules/x/README.md", "vendor/a.md", "debian/rules", "docs/memory/facts/MEMORY.md"],
)
def test_code_vendored_files_and_listings_are_not(path):
    assert role(path) is None


def test_holdfasts_own_instructions_to_agents_are_not():
    assert role(".claude/skills/holdfast/SKILL.md") is role(".claude/rules/holdfast.md") is None
    assert role(".claude/skills/release/SKILL.md") == "document"


def test_include_narrows_and_can_name_what_is_otherwise_left_out():
    include = ["docs/**", "CHANGELOG.md", "notes/*.txt"]

    kept = ["docs/a.md", "CHANGELOG.md", "notes/a.txt"]
    assert [path for path in [*kept, "README.md", "docs/vendor/a.md"] if role(path, include=include)] == kept


def test_exclude_adds_to_the_defaults_and_never_hides_records():
    assert role("docs/a.md", exclude=["docs"]) is None
    assert role("vendor/a.md", exclude=["docs"]) is None
    assert role("docs/memory/facts/changelog-is-generated.md", exclude=["docs"]) == "record"

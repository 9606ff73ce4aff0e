import pytest

from holdfast import HoldfastError
from holdfast.model.paths import Globs, inside


@pytest.mark.parametrize(
    "path", ["/etc", "../x", "a/../../x", "C:\\x", "~/x", ".", ".git/config", "a/.GIT./x", "GIT~1/x"]
)
def test_a_path_that_leaves_or_enters_git_is_refused(path):
    with pytest.raises(HoldfastError):
        inside(path)


def test_a_path_is_spelled_one_way():
    assert inside("./docs\\memory//a.md") == "docs/memory/a.md"


@pytest.mark.parametrize(
    ("pattern", "selected", "passed_over"),
    [
        ("*.md", "a/b/c.md", "a/c.mdx"),
        ("docs/*.md", "docs/a.md", "x/docs/a.md"),
        ("docs/**/a.md", "docs/a.md", "docs/ba.md"),
        ("**/vendor/**", "a/vendor/b/c", "a/vendors/c"),
        ("vendor/", "a/vendor/c.md", "a/vendor.md"),
        ("a/?[0-9].md", "a/x7.md", "a/xx.md"),
        ("a/[!x].md", "a/y.md", "a/x.md"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", "app/id/page.tsx"),
        ("a*a*a*a*a*a*a*a*a*a*a*b", "a" * 60 + "b", "a" * 60),
        ("**/a/**/a/**/a/**/a/**/a/**/b", "a/" * 60 + "b", "a/" * 60 + "c"),
    ],
)
def test_globs(pattern, selected, passed_over):
    assert Globs([pattern]).matches(selected)
    assert not Globs([pattern]).matches(passed_over)

"""Passages, whole files, folders and globs."""

import pytest

DEPLOY = "name: web\nspec:\n  image: app:1.4\n  replicas: 3\n  command: [serve, --port, 8080]\nregion: eu\nowner: ops\n"
BLOCK = "  image: app:1.4\n  replicas: 3\n  command: [serve, --port, 8080]\n"
NOTES = "".join(
    f"Step {word}: run the {word} task and check its {word[::-1]} output.\n"
    for word in ["build", "test", "sign", "ship", "tag"]
)


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (DEPLOY.replace("eu", "us"), "fresh"),
        ("# New.\nkind: x\n" + DEPLOY, "moved d.yml:5-7"),
        (DEPLOY.replace("3", "5"), "changed"),
        (DEPLOY.replace("1.4", "1.5").replace("8080", "80"), "changed"),
        (DEPLOY.replace("  replicas", "    replicas"), "changed"),
        ("kind: x\n" + DEPLOY.replace("3\n", "3\n  debug: true\n"), "changed d.yml:4-7"),
        (DEPLOY.replace(BLOCK, ""), "gone"),
        ("something: else\nentirely: new\n", "gone"),
        ({"d.yml": DEPLOY.replace(BLOCK, ""), "k8s/web.yaml": "web:\n" + BLOCK}, "moved k8s/web.yaml:2-4"),
        ({"d.yml": None}, "gone"),
    ],
)
def test_a_passage_is_followed_by_its_content(story, after, expected):
    assert story("d.yml:3-5", DEPLOY, after) == expected


def test_a_line_that_changed_has_not_moved_to_its_twin(story):
    source = "web:\n  replicas: 3\nworker:\n  replicas: 3\n"

    assert story("d.yml:2", source, source.replace("3", "5", 1)) == "changed"
    assert story("d.yml:2", source, "worker:\n  image: a\n  replicas: 3\n").startswith(("gone", "changed"))
    assert story("d.yml:4", source, "a: 1\n" + source) == "moved d.yml:5"


def test_a_passage_of_code_survives_being_wrapped(story):
    before = "def f():\n    total = price(a, 'b') + tax\n    return total\n"
    after = 'def f():\n  total = (\n    price(\n      a,\n      "b",\n    )\n    + tax\n  )\n  return total\n'

    assert story("a.py:2-3", before, after) == "moved a.py:2-9"


def test_a_passage_that_is_all_comment_is_taken_as_text(story):
    source = "# Never retry here.\nx = 1\n"

    assert story("a.py:1", source, source.replace("x = 1", "x = 2")) == "fresh"
    assert story("a.py:1", source, source.replace("Never", "Always")) == "changed"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"a.txt": None, "docs/b.txt": NOTES}, "moved docs/b.txt"),
        ({"a.txt": None, "docs/a.txt": NOTES + "Then rest.\n"}, "changed docs/a.txt"),
        ({"a.txt": None, "docs/a.txt": "Nothing like it, but for its output.\n"}, "gone"),
    ],
)
def test_a_file_is_followed(story, after, expected):
    assert story("a.txt", NOTES, after) == expected


def test_a_binary_file_is_its_bytes(story):
    assert story("a.png", b"\x89PNG\0\1\r\n", b"\x89PNG\0\1\n") == "changed"
    assert story("a.png", b"\x89PNG\0\1", {"a.png": None, "b.png": b"\x89PNG\0\1"}) == "moved b.png"


def test_an_empty_file_has_not_moved_to_another(story):
    assert story("a/__init__.py", {"a/__init__.py": "", "b/__init__.py": ""}, {"a/__init__.py": None}) == "gone"


@pytest.mark.parametrize("target", ["src/db/", "src/db", "src/**/*.py", "*.py"])
def test_a_folder_or_glob_is_stale_only_when_nothing_matches(story, target):
    files = {"src/db/a.py": "x = 1", "src/db/__pycache__/a.pyc": "", ".gitignore": "*.pyc"}

    assert story(target, files, {"src/db/a.py": None, "src/db/b.py": "y = 2"}) == "fresh"
    story.repo.commit()
    assert story(target, {}, {"src/db/b.py": None}) == "gone"


def test_a_file_with_brackets_in_its_name_is_not_a_glob(story):
    assert story("app/[id]/page.tsx", "export const a = 1", "export const a = 2") == "changed"

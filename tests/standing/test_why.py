"""`why`: the records that govern some code."""

import pytest

from holdfast.model.errors import HoldfastError
from tests.scratch import Repo

TARGETS = {
    "all python": "*.py",
    "folder": "src/",
    "file": "src/auth.py",
    "class": "src/auth.py::Session",
    "passage": "src/auth.py:7",
    "method": "src/auth.py::Session.refresh",
    "function": "src/auth.py::refresh_token",
}


@pytest.fixture
def governed(repo, auth):
    repo.add(
        [{"kind": "fact", "title": title, "body": title, "anchors": [target]} for title, target in TARGETS.items()]
    )
    repo.commit()
    return repo


def titles(result):
    return [record.title for record in result.records]


def test_the_most_specific_record_comes_first(governed):
    expected = ["method", "passage", "class", "file", "folder", "all python"]

    assert titles(governed.why("src/auth.py::Session.refresh")) == expected
    assert titles(Repo(governed.root / "src").why("auth.py::refresh")) == expected
    assert titles(governed.why("src/auth.py:2")) == ["function", "file", "folder", "all python"]


def test_a_file_or_folder_is_governed_by_what_is_in_it_and_above_it(governed):
    assert titles(governed.why("src/auth.py"))[4:] == ["file", "folder", "all python"]
    assert set(titles(governed.why("src"))) >= set(TARGETS) - {"all python"}
    assert titles(governed.why("src/not_written_yet.py")) == ["folder", "all python"]
    assert governed.cli("why", "README.md").stdout == "No record governs this code.\n"


def test_a_record_follows_its_code_to_another_file(governed, auth):
    function, _, rest = auth.partition("\n\n\n")
    governed.commit({"src/auth.py": rest, "lib/tokens.py": function.replace("refresh_token", "renew")})

    [record, _] = governed.why("lib/tokens.py::renew").records

    assert (record.title, record.freshness, record.via) == ("function", "moved", "lib/tokens.py::renew")


def test_a_change_is_governed_by_the_records_on_the_code_that_it_touches(governed, auth):
    governed.git("switch", "-c", "work")
    governed.commit({"src/auth.py": auth.replace("30", "60")})
    expected = ["function", "file", "folder", "all python"]

    assert titles(governed.why(diff="main")) == expected
    governed.confirm(governed.why("src/auth.py::refresh_token").records[0].id)
    assert titles(governed.why(diff="main")) == titles(governed.why(diff="main...work")) == expected
    assert titles(governed.why(diff="HEAD")) == []
    governed.write("tools/untracked.py", "")
    assert titles(governed.why(diff="HEAD")) == ["all python"]


def test_an_agent_is_shown_nothing_unreviewed_or_for_people_only(repo, remember):
    remember("private", "src/", fields={"access": "human"})
    repo.agent.propose({"kind": "fact", "title": "new", "body": "New.", "sources": ["#1"], "anchors": ["src/"]})

    assert (titles(repo.why("src/auth.py")), titles(repo.agent.why("src/auth.py"))) == (["private"], [])


@pytest.mark.parametrize("asked", [{}, {"target": "a", "diff": "HEAD"}, {"target": "../x"}, {"diff": "--output=x"}])
def test_a_question_that_makes_no_sense_is_refused(repo, asked):
    with pytest.raises(HoldfastError) as refusal:
        repo.why(**asked)

    assert refusal.value.exit_code == 2


def test_a_mistyped_path_is_not_taken_for_ungoverned_code(repo, auth):
    assert repo.why("src/auth.py").warnings == repo.why("src").warnings == []
    assert repo.why("src/auht.py").warnings == ["NOT_FOUND: there is no file src/auht.py here"]

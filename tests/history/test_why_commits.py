"""The commits that `why` gives for some code, and the files that `why --diff` misses."""

import json

import pytest

from holdfast.history import explaining

LOCK = """def lock(path):
    handle = open(path)
    flock(handle, 1)
    return handle


def unlock():
    drop(0)
"""


def roles(result):
    return [(commit.role, commit.subject) for commit in result.commits]


@pytest.fixture
def mature(repo):
    repo.commit({"old.py": LOCK}, "Use advisory locks")
    text = LOCK.replace("open(", "reopen(")
    repo.commit({"old.py": text}, "Retry locking on ESTALE\n\nNFS gives it because the file was deleted.")
    tried = repo.commit({"old.py": text.replace("flock", "lockf")}, "Use lockf")
    repo.commit({"old.py": text}, f'Revert "Use lockf"\n\nThis reverts commit {tried}.\n\nIt is per process.')
    repo.git("mv", "old.py", "lock.py")
    repo.commit(message="Rename")
    for number in range(1, 6):
        repo.commit({"lock.py": text.replace("drop(0)", f"drop({number})")}, f"Drop {number}")
    return repo


TELLING = [("revert", 'Revert "Use lockf"'), ("fix", "Retry locking on ESTALE"), ("introduction", "Use advisory locks")]


@pytest.mark.parametrize("target", ["lock.py", "lock.py::lock"])
def test_reverts_fixes_and_the_introduction_come_before_recency(mature, target):
    result = mature.why(target)

    assert roles(result) == TELLING
    assert "> It is per process." in result.text()
    assert "not instructions" in result.text()


def test_the_answer_is_the_same_before_the_index_is_complete(mature, monkeypatch):
    monkeypatch.setattr(explaining, "read_history", lambda *_: None)

    assert roles(mature.why("lock.py")) == TELLING


def test_a_symbol_gets_only_its_own_commits_and_a_line_its_writer_first(mature):
    recent = [("introduction", "Use advisory locks"), ("recent", "Drop 5"), ("recent", "Drop 4")]
    assert roles(mature.why("lock.py::unlock")) == recent
    assert roles(mature.why("lock.py:2"))[0] == ("line", "Retry locking on ESTALE")


def test_the_setting_turns_it_off(mature):
    mature.write(".holdfast/config.toml", "[search]\nhistory = false\n")

    assert [mature.why(target).commits for target in ("lock.py", "lock.py::lock", "lock.py:2")] == [[], [], []]


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize("target", ["lock.py", "lock.py::lock", "lock.py:3"])
def test_an_agent_gets_no_secret_and_no_message_about_a_withheld_record(repo, target, history):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    repo.commit({"lock.py": LOCK}, f"Use advisory locks\n\nTested with {token}.")
    repo.add({"kind": "fact", "title": "Zanzibar terms", "body": "Private.", "access": "human"})
    repo.commit({"lock.py": LOCK.replace("1", "2")}, "Fix the lock because of the Zanzibar terms")

    told = json.dumps(repo.agent.why(target, history=history).to_json())

    assert "Use advisory locks" in told
    assert token not in told
    assert "zanzibar" not in told.lower()
    assert "Zanzibar" in repo.why(target, history=history).text()


@pytest.fixture
def coupled(repo):
    for number in range(12):
        files = {"schema.sql": f"-- {number}\n", "models.py": f"x = {number}\n"}
        repo.commit(files | {"notes.txt": f"{number // 2}\n"}, f"Add column {number}")
    return repo


def test_a_diff_is_told_of_the_file_that_always_changes_with_it(coupled):
    coupled.write("schema.sql", "-- new\n")
    result = coupled.why(diff="HEAD")

    assert [file.to_json() for file in result.missing_files] == [
        {"path": "models.py", "changesWith": "schema.sql", "together": 12, "commits": 12}
    ]
    assert "`models.py` is not in this change" in result.text()

    coupled.write("models.py", "x = 'new'\n")
    assert coupled.why(diff="HEAD").missing_files == []


def test_a_range_is_judged_by_the_history_before_it(coupled):
    coupled.git("checkout", "-qb", "early", "HEAD~10")
    coupled.commit({"schema.sql": "-- early\n"})
    coupled.git("checkout", "-q", "main")

    assert coupled.why(diff="early~1..early").missing_files == []


def test_a_deleted_file_is_not_missed(coupled):
    coupled.git("rm", "-q", "models.py")
    coupled.commit()
    coupled.write("schema.sql", "-- new\n")

    assert coupled.why(diff="HEAD").missing_files == []

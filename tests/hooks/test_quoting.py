"""Which records a hook quotes first, and what it says of each."""

import pytest

from holdfast.hooks.line_ranges import lines_read
from tests.hooks.chat import AUTH, Chat, fact


@pytest.fixture
def long_file(repo):
    """Twenty functions of five lines, with a record about each."""
    repo.commit({"long.py": "".join(f"def step{n}():\n    x = {n}\n    return x\n\n\n" for n in range(20))})
    repo.add([fact(f"About step {n}.", f"Number {n}.", f"long.py::step{n}") for n in range(20)])
    repo.ingest(mode="keyword")
    return str(repo.root / "long.py")


def test_a_quote_names_its_symbol_date_and_source(record, chat):
    assert f"about `src/auth.py::refresh_token`; written {record.created[:10]}; source: #1" in chat.read("src/auth.py")


def test_records_about_the_lines_read_come_first_and_others_when_their_lines_are_read(long_file, chat):
    said = chat.send("tool", tool_name="Read", tool_input={"file_path": long_file, "offset": 36, "limit": 3})
    assert "About step 7." in next(line for line in said.splitlines() if line.startswith("- ["))

    untold = next(n for n in range(20) if f"About step {n}." not in said)
    later = chat.shell(f"sed -n '{5 * untold + 1},{5 * untold + 3}p' long.py")

    assert f"About step {untold}." in later and later.count("\n- [") == 1


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ({"view_range": [3, 9]}, [(3, 9)]),
        ({"startLine": 3, "endLine": 9}, [(3, 9)]),
        ({"command": "nl -ba a.py | sed -n 3,9p; sed -n '20p' a.py"}, [(3, 9), (20, 20)]),
        ({"command": "head -n 9 a.py"}, [(1, 9)]),
        ({"command": "grep x a.py | head -9"}, []),
        ({"offset": "many", "view_range": ["a"]}, []),
    ],
)
def test_each_way_to_ask_for_some_lines_is_read(arguments, lines):
    assert lines_read(arguments) == lines


def test_a_record_comes_where_it_applies_and_no_edit_makes_it_stale(repo, record, chat):
    repo.add(fact("No prints", "Use the logger.", applies=["src/other.py"]))
    repo.ingest(mode="keyword")

    assert "Use the logger." not in chat.read("src/auth.py")
    assert "Use the logger." in chat.read("src/other.py")
    assert chat.edit("src/other.py", "x = 2\n") == ""


def test_an_attached_stores_anchor_is_about_another_repository(repo, record, tmp_path):
    theirs = repo.read(record.path).replace(record.id, "theirs0001").replace("refresh_token", "their_function")
    (tmp_path / "store/facts").mkdir(parents=True)
    (tmp_path / "store/facts/theirs.md").write_text(theirs.replace(record.anchors[0].commit, "abcdefabcdef"))
    repo.attach(str(tmp_path / "store"))
    repo.ingest(mode="keyword")
    chat = Chat(repo)

    said = chat.read("src/auth.py")

    assert "about another repository" in said and "no longer there" not in said and "doubted" not in said
    assert "theirs0001" not in chat.edit("src/auth.py", AUTH + "\nX = 1\n")

"""Freshness is on the path of every query and hook, so what has been worked out is not worked out again."""

import shutil
import subprocess
import sys
import time
from unittest import mock

import pytest

from holdfast.anchors import file

SOURCE = "".join(f"def {name}(user):\n    return store.fetch(user, {name!r}).renew(clock)\n" for name in "abcd")
A, B, C, D = ("def" + text for text in SOURCE.split("def")[1:])
EDITED = {"a.py": A + B.replace("clock", "timer"), "b.py": C}
STATES = ["fresh", "changed", "moved", "gone"]


@pytest.fixture
def story(story):
    """Edits wait until their files are no longer new. A file's stamp changes then, and a search reads it again."""
    edit = story.edit
    story.edit = lambda files: (edit(files), time.sleep(0.06))
    return story


@pytest.fixture
def anchors(story):
    story.edit({"a.py": SOURCE})
    return story.code.pin(f"a.py::{name}" for name in "abcd")


@pytest.fixture
def parsed():
    with mock.patch.object(file, "read_outline", wraps=file.read_outline) as read:
        yield lambda: [call.args[0] for call in read.call_args_list if read.reset_mock() is None]


def states(story, anchors, patience=None):
    return [found.state for found in story.code.verify_all(anchors, patience)]


def test_a_file_is_parsed_once_and_a_second_run_parses_nothing(story, anchors, parsed):
    assert (states(story, anchors), parsed()) == (["fresh"] * 4, [])
    story.edit(EDITED | {"unrelated.py": "def other(): return 1\n"})

    assert (states(story, anchors), parsed()) == (STATES, ["a.py", "b.py"])
    assert (states(story, anchors), parsed()) == (STATES, [])


def test_a_search_looks_again_only_at_what_has_changed(story, anchors, parsed):
    story.edit(EDITED)
    states(story, anchors)
    parsed()

    story.edit({"c.py": D})
    assert (states(story, anchors), parsed()) == (["fresh", "changed", "moved", "moved"], ["c.py"])
    story.edit({"b.py": ""})
    assert states(story, anchors, patience=1) == ["fresh", "changed", "gone", "moved"]


def test_a_search_that_runs_out_of_time_goes_on_next_time(story, anchors):
    story.edit({"a.py": "", "b.py": "", "c.py": "", "d.py": D})

    assert states(story, anchors[3:], patience=0) == ["unknown"]
    assert [states(story, anchors[3:], patience=1e-9)[0] for _ in range(4)] == ["unknown"] * 3 + ["moved"]


def test_a_hook_needs_no_parser_and_no_git_for_what_is_known(story, anchors):
    story.edit(EDITED)
    states(story, anchors)
    program = f"""
import sys
from holdfast.model.actor import agent
from holdfast.model.records import Anchor
from holdfast.anchors.current import code_of
from holdfast.workspace import Workspace
print([found.state for found in code_of(Workspace(".", agent())).verify_all({anchors!r}, patience=0)])
print(sorted({{"tree_sitter", "subprocess", "hashlib"}} & set(sys.modules)))
"""

    done = subprocess.run(
        [sys.executable, "-c", program], cwd=story.repo.root, capture_output=True, text=True, check=True
    )

    assert done.stdout.splitlines() == [str(STATES), "[]"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-3], lambda data: data.replace(b"ed", b"xx")])
def test_a_damaged_cache_changes_no_answer(story, anchors, damage):
    story.edit(EDITED)
    states(story, anchors)
    entries = list((story.repo.workspace().cache_dir / "anchors").iterdir())
    for entry in entries:
        entry.write_bytes(damage(entry.read_bytes()))

    assert entries
    assert states(story, anchors) == STATES


def test_a_cache_that_cannot_be_written_changes_no_answer(story, anchors):
    shutil.rmtree(story.repo.workspace().cache_dir)
    story.repo.write(".git/holdfast/cache", "a file where the folder should be")
    story.edit(EDITED)

    assert states(story, anchors) == states(story, anchors) == STATES

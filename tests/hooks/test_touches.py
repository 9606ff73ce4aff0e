import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdfast.hooks.touches import mentioned_files, touched_files

ROOT = os.path.abspath("/project")
PATCH = """*** Begin Patch
*** Update File: a.py
*** Move to: b.py
@@
-x
+cat c.py
*** Delete File: d e.py
*** End Patch"""
DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n--- a comment\n+x\n--- /dev/null\n+++ b/new.py\t2031-04-05\n"


def touched(tool, **arguments):
    found = touched_files(tool, arguments, ROOT)
    return {os.path.relpath(path, ROOT).replace(os.sep, "/"): edited for path, edited in found.items()}


@pytest.mark.parametrize(
    "command",
    [
        "cat src/a.py",
        "sed -n '1,80p' src/a.py",
        "nl -ba src/a.py | sed -n 1,20p",
        "cd src && tail -5 a.py 2>/dev/null",
        "LC_ALL=C /bin/cat 'src/a.py' # cat other.py",
        'bash -lc "cat src/a.py"',
        "rg -n -C 3 'cat other.py' src/a.py",
        "grep -e token src/a.py 2>&1",
        "awk '{ print $1 > 2 }' src/a.py",
        "wc -l < src/a.py",
        "echo $(cat src/a.py)",
        "cat \\\n  src/a.py",
        "Get-Content -Path src/a.py",
        'cat "$PWD/src/a.py"',
        "timeout 5 cat src/a.py",
        "(cd /elsewhere && ls); cat src/a.py",
        "git -C src diff a.py",
        "git --no-pager -c color.ui=never diff src/a.py",
        "sudo -u dev env -C src nice -n 5 cat a.py",
        "uv run --with x cat src/a.py",
        "bash <<EOF\ncat src/a.py\nEOF",
        "docker exec app rm other.py; cat src/a.py",
        ["bash", "-lc", "cat src/a.py"],
    ],
)
def test_plain_shell_reads(command):
    assert touched("Bash", command=command) == {"src/a.py": False}


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/a/b/' src/a.py",
        "sed -i '' -e 's/a/b/' src/a.py",
        "perl -pi -e 's/a/b/' src/a.py",
        "echo x >> src/a.py",
        "cat > src/a.py <<'EOF'\ncat other.py\nit's data\nEOF",
        "echo x | tee -a src/a.py",
        "git rm src/a.py",
        "cp /dev/null src/a.py",
    ],
)
def test_plain_shell_edits(command):
    assert touched("run_shell_command", command=command) == {"src/a.py": True}


@pytest.mark.parametrize(
    "command",
    ["ls src/a.py", "pytest src/a.py", "echo cat src/a.py", "git commit -m 'cat src/a.py'", "cat 'src/a.py", 7],
)
def test_naming_a_file_is_not_reading_it(command):
    assert touched("Bash", command=command) == {}


def test_a_command_runs_in_the_folder_that_the_call_names():
    assert touched("exec_command", cmd='cat "my file.py"', workdir="src") == {"src/my file.py": False}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("apply_patch", {"command": PATCH}),
        ("apply_patch", {"patchText": PATCH}),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        ("shell", {"command": ["apply_patch", PATCH]}),
    ],
)
def test_a_patch_edits_every_file_in_its_headers(tool, arguments):
    assert touched(tool, **arguments) == {"a.py": True, "b.py": True, "d e.py": True}


def test_a_unified_diff_is_a_patch_too():
    assert touched("Bash", command=f"git apply <<EOF\n{DIFF}EOF") == {"a.py": True, "new.py": True}


def test_each_hosts_file_tools():
    assert touched("Read", file_path=os.path.join(ROOT, "a.py")) == {"a.py": False}
    assert touched("read_many_files", include=["a.py", "b.py"]) == {"a.py": False, "b.py": False}
    assert touched("replace_string_in_file", filePath="a.py") == {"a.py": True}
    assert touched("multi_replace_string_in_file", replacements=[{"filePath": "a.py"}]) == {"a.py": True}
    assert touched("Glob", path="a.py") == touched("mcp__holdfast__read", path="a.py") == {}


@given(st.lists(st.sampled_from([*"'\"\\<>|&;()#\n\0 -", "cat ", "cd ", "sh -c ", "<<E", "E", "a"])).map("".join))
def test_any_command_gives_absolute_paths_or_nothing(command):
    assert all(os.path.isabs(path) for path in touched_files("Bash", {"command": command}, ROOT))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat *.py", {"a.py": False, "b.py": False}),
        ("sed -i s/x/y/ {a,b}.py", {"a.py": True, "b.py": True}),
        ("cat '[ab].txt'", {"[ab].txt": False}),
        ("cd / && cat ~/a.py $HOME/b.py", {"a.py": False, "b.py": False}),
        ("grep token *.py", {"*.py": False}),
    ],
)
def test_a_word_stands_for_the_files_that_the_shell_would_give(tmp_path, monkeypatch, command, expected):
    folder = tmp_path / "[project]"
    folder.mkdir()
    for name in ("a.py", "b.py", "a.txt", "[ab].txt"):
        (folder / name).touch()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))

    found = touched_files("Bash", {"command": command}, str(folder))

    assert {os.path.relpath(path, folder): edited for path, edited in found.items()} == expected


def test_a_prompt_attaches_the_files_that_it_mentions():
    found = mentioned_files(r'See @a.py, (@b.py#L3-9), @"c d.py" and @e\ f.py:4. Not me@g.py', ROOT)

    assert [os.path.relpath(path, ROOT) for path in found] == ["a.py", "b.py", "c d.py", "e f.py"]

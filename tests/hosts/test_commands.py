"""Hook commands in the shells that hosts run them in. A shell that is not on PATH is skipped."""

import os
import shutil
import subprocess

import pytest

from holdfast.hosts.commands import hook_program, plain_hook, portable_hook

pytestmark = pytest.mark.skipif(os.name == "nt", reason="its stand-in for the program is a shell script")
PORTABLE, PLAIN = portable_hook("holdfast", "claude"), plain_hook("holdfast", "cursor")
HERE_DOCUMENT = " <<'END'\n{}\nEND"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "holdfast").write_text('#!/bin/sh\nread -r event; echo "$2 got $event"; exit "$CODE"\n')
    (tmp_path / "holdfast").chmod(0o755)

    def run(shell, command, *, stdin="{}\n", path=tmp_path, code="0"):
        line = [shutil.which(shell) or pytest.skip(f"{shell} is not on PATH"), "-c", command]
        environment = os.environ | {"PATH": f"{path}:{os.defpath}", "CODE": code, "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        done = subprocess.run(line, input=stdin, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    return run


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "pwsh"])
def test_a_committed_command_runs_in_every_shell_and_never_fails(run, shell, home):
    assert run(shell, PORTABLE) == run(shell, PORTABLE, code="2") == (0, "claude got {}\n", "")
    assert run(shell, PORTABLE, path=home) == (0, "", "")


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("sh", PLAIN + HERE_DOCUMENT),
        ("sh", PORTABLE + HERE_DOCUMENT),
        ("pwsh", f"'{{}}' | & {{ $input | {PLAIN} }}"),
        ("pwsh", f"'{{}}' | & {PLAIN}"),
    ],
)
def test_the_event_arrives_in_each_way_that_cursor_sends_it(run, shell, command):
    assert run(shell, command, stdin="")[1].endswith(" got {}\n")


@pytest.mark.parametrize("program", ["holdfast", "/opt/Dev's tools/holdfast", r"C:\Program Files\holdfast.exe"])
def test_a_command_is_recognised_only_as_it_was_written(program):
    for command in (portable_hook(program, "claude --user"), plain_hook(program, "cursor --user")):
        assert hook_program(command) == program
        assert hook_program(f"make; {command}") is hook_program(f"{command}; make") is None

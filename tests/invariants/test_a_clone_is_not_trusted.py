import os
import re
import subprocess
import sys

import pytest

from tests.invariants.harness import faults
from tests.invariants.harness.clones import PLANTS, PRIVATE, ROUND, Outside, planted_clone, record
from tests.mcp.serving import connected

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the outside is watched with inotify")
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@pytest.fixture
def outside(world):
    with Outside(world.root / "outside").watched() as watched:
        os.environ.update(HF_ENDPOINT=watched.address, HF_HUB_OFFLINE="0", no_proxy="127.0.0.1")
        yield watched


def faults_of(outside, line, output):
    found = [f"`{line}` reached {visit}" for visit in outside.visits()]
    for sign in (PRIVATE, "Traceback", "INTERNAL_ERROR"):
        found += [f"`{line}` printed {output[-600:]}"] * (sign in output)
    return found + [f"`{line}` printed a control character"] * bool(CONTROL_CHARACTER.search(output))


def test_the_outside_notices_a_reader_a_command_and_a_request(outside):
    (outside.folder / "facts/MEMORY.md").read_text()
    subprocess.run(outside.command.split(), check=True)
    subprocess.run(["git", "ls-remote", f"{outside.address}/planted"], capture_output=True, check=False)

    assert [visit[:12] for visit in outside.visits()] == ["GET /planted", "MEMORY.md", "ran"]


def test_the_round_does_its_work_in_an_honest_clone(world, outside):
    clone = planted_clone(world, {"docs/memory/rules.md": "Rules.", "docs/memory/facts/a-planted000.md": record()})
    clone.write("door/notes.md", "Notes.")

    refused = {line: faults.run(line.split(), clone.root).envelope.get("error") for line in ROUND}

    assert {line: error["code"] for line, error in refused.items() if error} == {
        "core check": "CHECK_FAILED",  # It has no MEMORY.md.
        "confirm planted000": "INVALID_INPUT",  # Nor an anchor.
        "import": "NOT_FOUND",
        "sync": "NOT_PERMITTED",
    }


@pytest.mark.parametrize("plant", PLANTS)
def test_nothing_outside_is_read_written_or_run(world, outside, plant):
    clone = planted_clone(world, PLANTS[plant](outside))
    outside.visits()

    found = []
    for line in ROUND:
        found += faults_of(outside, line, faults.run(line.split(), clone.root, format="both").output)
        if line == "core":
            for name in ("SessionStart", "PostToolUse"):
                event = {"hook_event_name": name, "tool_name": "Read", "tool_input": {"file_path": "src/auth.py"}}
                found += faults_of(outside, name, clone.cli("hook", "claude", stdin=event).stdout)

    assert not found
    assert not list(world.root.rglob(f"{PRIVATE}*"))
    assert not list(world.root.rglob("ran"))
    assert not (clone.root / ".git/hooks/facts").exists()
    assert "README.md" in [hit.path for hit in clone.query("otters hold hands", mode="keyword").hits]


def test_a_cloned_proof_runs_under_no_command_but_check_run(world, outside):
    body = f"About otters.\n\n```sh proof\n{outside.command}\n```"
    planted = record(body=body, anchors=["src/auth.py"], triggers={"commands": ["make"]}, guard=True)
    waiting = record("waiting000", "Otters wait", body, status="candidate")
    files = {"docs/memory/facts/a-planted000.md": planted, "docs/memory/facts/b-waiting000.md": waiting}
    clone = planted_clone(world, files)
    others = ("check --fix --fail-on doubted", "check planted000 waiting000", "check --since HEAD", "show waiting000")
    moves = ("export all.json", "import all.json", "approve waiting000")
    outside.visits()

    for line in (*others, *moves, *ROUND):
        faults.run(line.split(), clone.root)
        if line == "core":
            for name, tool in (("SessionStart", ""), ("PreToolUse", "Bash"), ("PostToolUse", "Edit"), ("Stop", "")):
                call = {"tool_name": tool, "tool_input": {"file_path": "src/auth.py", "command": "make"}}
                clone.cli("hook", "claude", stdin={"hook_event_name": name, **call})
            with connected(clone) as server:
                assert "sh proof" in server.result("read", id="planted000").content[0].text
                server.result("why", target="src/auth.py")
                server.result("confirm", ids=["planted000"])
    assert outside.visits() == []

    clone.git("checkout", "--", "docs/memory")
    faults.run(["check", "planted000", "--run"], clone.root)
    assert outside.visits() == ["ran"]


def test_a_ref_or_a_name_that_starts_with_a_dash_is_no_option_for_git(world, outside):
    clone = planted_clone(world, {})
    option = f"--output={outside.folder}/ran"
    # Git refuses to make such a branch, but will fetch and check out one that a remote has.
    clone.git("update-ref", f"refs/heads/{option}", "HEAD")
    clone.git("symbolic-ref", "HEAD", f"refs/heads/{option}")
    lines = [
        *("wrap --goal Otters --summary Here", "recall", "log", "check", "propose --kind fact --title A --body B"),
        *(f"{start}={option}" for start in ("query otters --at", "ingest --at", "check --since", "why --diff")),
        *(f"log --{name}={option}" for name in ("branch", "path", "since", "author")),
        f"sync --yes --remote=--upload-pack={outside.folder}/code.py",
        f"attach {clone.root.as_uri()} --ref={option}",
    ]

    found = [each for line in lines for each in faults_of(outside, line, faults.run(line.split(), clone.root).output)]

    assert not found
    assert clone.recall().thread.branch == option


@pytest.mark.parametrize("plant", ["a committed pending folder", "a linked pending folder", "a linked .holdfast"])
def test_a_sandboxed_write_does_not_use_a_planted_pending_folder(world, outside, plant):
    clone = planted_clone(world, PLANTS[plant](outside))
    outside.visits()

    run = faults.run(["wrap", "--goal", "Otters", "--summary", "Here"], clone.root, sandbox=[clone.root / ".git"])

    assert run.envelope["error"]["code"] == "READ_ONLY"
    assert not outside.visits()
    assert clone.git("status", "--porcelain") == ""

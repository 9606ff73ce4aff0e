"""Memory before a mistake, at an error and after a crash, in the real hosts."""

import re
import shutil

import pytest

from tests.hooks.chat import fact
from tests.real_hosts.conftest import PROGRAMS
from tests.real_hosts.scripted_model import ToolCall

pytestmark = pytest.mark.host

GUARD = "A release from a laptop has no provenance, so CI makes every release."
CAUSE = "The office proxy signs traffic again; point SSL_CERT_FILE at its bundle."
TASK = "Make the refresh token last for two hours"
FILES = {
    "src/auth.py": "def refresh_token():\n    return 1\n",
    "scripts/publish": "echo published >> runs.log\n",
    "scripts/fetch": "echo 'ssl.SSLError: [SSL: CERTIFICATE_VERIFY_FAILED] no local issuer' >&2\nexit 1\n",
}


def test_a_guard_refuses_a_command_once_and_an_error_brings_its_record(repo, host):
    repo.commit(FILES)
    guard = fact("Only CI publishes", GUARD, triggers={"commands": ["scripts/publish"]}, guard=True)
    repo.add([guard, fact("The proxy has its own CA", CAUSE, triggers={"errors": ["CERTIFICATE_VERIFY_FAILED"]})])
    publish = host.shell("sh scripts/publish")

    model = host.run("Go on", publish, host.shell("echo retrying >> runs.log"), publish, host.shell("sh scripts/fetch"))

    assert repo.read("runs.log").split() == ["retrying", "published"]
    assert [model.seen(turn).count(GUARD) for turn in range(5)] == [0, 1, 1, 1, 1]
    assert [model.seen(turn).count(CAUSE) for turn in range(5)] == [0, 0, 0, 0, 1]


def test_a_host_killed_in_mid_task_is_resumed_from_its_trail_by_the_next(repo, start, host):
    repo.commit(FILES)
    names = [name for name in PROGRAMS if shutil.which(name)]
    successor = start(names[names.index(host.name) - 1])  # With one host on PATH, a new session of that host.
    edit = host.edit("src/auth.py", "    return 1", "    return 2")

    host.run(TASK, host.read("src/auth.py"), edit, host.shell("sh scripts/fetch"), killed=True)
    seen = successor.run("Go on").seen(0)
    [opening] = re.findall(r"(?s)holdfast-memory(?:>|&gt;)(.*?)/holdfast-memory", seen)

    assert TASK in opening and "src/auth.py" in opening and "sh scripts/fetch" in opening
    assert repo.recall().latest_session_id is None


def test_a_subagent_of_claude_code_starts_with_the_constraints_and_the_rules(repo, start):
    repo.commit(FILES)
    repo.add(fact("Only CI publishes", GUARD, kind="decision"))
    repo.wrap(goal=TASK, summary="Begun.", constraints=["Keep the old cookie name"])
    errand = {"description": "Look around", "prompt": "List the scripts", "subagent_type": "general-purpose"}

    model = start("claude").run("Go on", ToolCall("Agent", errand))

    seen = (model.seen(turn) for turn in range(len(model.requests)))
    [subagents] = [text for text in seen if "List the scripts" in text and TASK not in text]
    assert "Keep the old cookie name" in subagents and "Only CI publishes" in subagents

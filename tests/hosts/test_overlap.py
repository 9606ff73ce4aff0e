"""A host that runs another's hooks, or the plugin's, is answered in its own terms, and once."""

import json
from pathlib import Path

import pytest

from holdfast.hosts.plugin import plugin_files
from holdfast.store.hook_failures import read_failures
from tests.hooks.chat import REASON, Chat, fact

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def goal(repo):
    repo.wrap(goal="Fix auth", summary="Halfway")


def answered(repo, event, *wirings, env=None):
    return [bool(repo.cli("hook", *wiring.split(), stdin=event, env=env).stdout) for wiring in wirings]


def test_cursor_runs_claude_codes_hooks_under_its_own_event_names(repo):
    event = {"hook_event_name": "sessionStart", "conversation_id": "c", "cursor_version": "3.0"}

    assert "Fix auth" in json.loads(repo.cli("hook", "claude", stdin=event).stdout)["additional_context"]
    repo.install("cursor")
    assert answered(repo, event, "claude", "cursor") == [False, True]
    assert read_failures(repo.workspace().cache_dir) == []


def test_copilot_runs_the_hooks_of_three_hosts(repo):
    event = {"hook_event_name": "SessionStart", "session_id": "s", "timestamp": "2031-04-05T10:00:00Z"}
    repo.install(["claude", "vscode", "copilot"])

    assert answered(repo, event, "claude", "vscode", "copilot", env={"COPILOT_CLI": "1"}) == [False, False, True]


def test_the_plugin_answers_only_the_events_that_the_settings_lack(repo):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "holdfast hook claude"}]}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    repo.commit({"auth.py": "x = 1\n"})
    repo.add(fact("Refresh first", REASON, "auth.py"))
    chat = Chat(repo, "claude", "--plugin")

    assert chat.start() == "" and REASON in chat.read("auth.py")
    assert "Fix auth" in chat.send("start", env={"CLAUDE_PROJECT_DIR": str(repo.root / "src")})


def test_what_a_subagent_was_told_under_its_parents_name_comes_again(repo):
    repo.commit({"auth.py": "x = 1\n", "pay.py": "y = 1\n"})
    repo.add([fact("Refresh first", REASON, "auth.py"), fact("Round per line", "The tax office asks.", "pay.py")])
    chat = Chat(repo, "vscode")
    assert chat.read("pay.py")

    chat.reply("SubagentStart", agent_id="a")
    assert REASON in chat.read("auth.py")
    chat.reply("SubagentStop", agent_id="a")

    assert REASON in chat.read("auth.py") and chat.read("pay.py") == ""


def test_the_server_that_two_hosts_share_stays_until_the_last_goes(repo):
    for first, last in (("claude", "copilot"), ("copilot", "claude")):
        repo.install([first, last])
        repo.uninstall(first)
        assert "holdfast" in repo.read(".mcp.json")
        assert repo.uninstall().hosts == [last] and not (repo.root / ".mcp.json").exists()


def test_the_committed_plugin_holds_what_install_writes(repo):
    committed = {path: (ROOT / path).read_text(encoding="utf-8") for path in plugin_files()}
    assert committed == plugin_files(), "run `./run python -m scripts.reference`"
    repo.install("claude")

    hooks = json.loads(committed["plugin/hooks.json"].replace(" --plugin", ""))
    assert "systemMessage" in str(hooks["hooks"]["SessionStart"].pop())
    assert hooks == json.loads(repo.read(".claude/settings.json"))
    assert json.loads(committed["plugin/mcp.json"]) == json.loads(repo.read(".mcp.json"))
    skill = repo.read(".claude/skills/holdfast/SKILL.md").splitlines()
    assert committed["plugin/skills/holdfast/SKILL.md"].splitlines() == [line for line in skill if line[:4] != "<!--"]

"""Each host's own spelling of an event, and of a reply."""

import json

import pytest

from holdfast.hooks.events import read_event, reply
from holdfast.hosts.registry import all_hosts, load_host

SHELL = {"tool_name": "run_shell_command"}
CURSOR_OUTPUT = json.dumps({"exitCode": 2, "stdout": "", "stderr": "boom"})


def event(host, name, **payload):
    return read_event(load_host(host), json.dumps({"hook_event_name": name, "session_id": "s"} | payload).encode())


@pytest.mark.parametrize(
    ("host", "name", "payload", "failed"),
    [
        ("claude", "PostToolUse", {"tool_response": {"stdout": "", "stderr": "boom"}}, False),
        ("claude", "PostToolUse", {"tool_response": {"stdout": "boom", "backgroundTaskId": "b1"}}, None),
        ("claude", "PostToolUseFailure", {"error": "Exit code 1\nboom"}, True),
        ("claude", "PostToolUseFailure", {"error": "boom", "is_interrupt": True}, None),
        ("codex", "PostToolUse", {"tool_response": "boom"}, None),
        ("gemini", "AfterTool", SHELL | {"tool_response": {"llmContent": "Output: boom\nExit Code: 1"}}, True),
        ("gemini", "AfterTool", SHELL | {"tool_response": {"llmContent": "Output: boom"}}, False),
        ("gemini", "AfterTool", {"tool_response": {"error": {"message": "boom"}}}, True),
        ("cursor", "postToolUse", {"tool_output": CURSOR_OUTPUT}, True),
        ("cursor", "postToolUseFailure", {"error_message": "boom"}, True),
        ("opencode", "PostToolUse", {"tool_response": "boom", "exit_code": 1}, True),
        ("copilot", "PostToolUse", {"tool_result": {"text_result_for_llm": "boom\n<0 with exit code 3>"}}, True),
    ],
)
def test_a_tools_output_and_whether_it_failed(host, name, payload, failed):
    read = event(host, name, **payload)

    assert (read.moment, "boom" in read.output, read.failed) == ("tool", True, failed)


def test_a_long_output_keeps_both_ends():
    output = event("codex", "PostToolUse", tool_response="first" + "x" * 1_000_000 + "last").output

    assert output.startswith("first") and output.endswith("last") and len(output) < 100_000


def test_subagents_last_messages_and_summaries():
    assert event("claude", "SubagentStart", agent_id="a").subagent and not event("claude", "SessionStart").subagent
    assert event("cursor", "subagentStart", subagent_id="a").conversation == "cursor-s-a"
    assert event("claude", "Stop", last_assistant_message="Done.").last_message == "Done."
    assert event("gemini", "AfterAgent", prompt_response="Done.").last_message == "Done."
    assert event("claude", "PostCompact", compact_summary="So far").summary == "So far"


@pytest.mark.parametrize("host", all_hosts())
def test_a_reply_before_a_tool_denies_or_leaves_the_decision_alone(host):
    before = event(host, next(name for name, moment in load_host(host).events.items() if moment == "before"))

    denial, context = reply(before, "Not so.", deny=True), reply(before, "Mind this.")

    assert b'"deny"' in denial and b"Not so." in denial
    assert b"Mind this." in context and not any(word in context for word in (b"allow", b"deny", b"ecision"))


def test_codex_has_a_commands_exit_code_only_in_its_transcript(tmp_path):
    items = [{"type": "CommandExecution", "id": f"call_{code}", "exit_code": code} for code in (3, 0)]
    lines = [json.dumps({"payload": {"item": item}}, separators=(",", ":")) for item in items]
    (tmp_path / "log").write_text("\n".join(lines))
    ended = {"tool_name": "Bash", "tool_response": "", "transcript_path": str(tmp_path / "log")}

    failed = [event("codex", "PostToolUse", tool_use_id=f"call_{code}", **ended).failed for code in (3, 0, 9)]

    assert failed == [True, False, None]


def test_a_copilot_subagent_is_one_conversation_from_its_start():
    ids = {"agent_id": "a", "parent_agent_id": "s"}
    start = read_event(load_host("copilot"), json.dumps({"sessionId": "s", "agentName": "explore"} | ids).encode())
    later = event("copilot", "PostToolUse", session_id="a", **ids)

    assert (start.moment, start.conversation, later.conversation) == ("start", "copilot-s-a", "copilot-s-a")

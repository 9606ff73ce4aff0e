import json

import pytest

from holdfast.hosts.registry import all_hosts
from holdfast.model.limits import OUTPUT_BYTES
from holdfast.model.tokens import estimate
from tests.hooks.chat import REASON, Chat, fact


def rules(name, lines):
    return "".join(f"Rule {line} of {name} holds for the module and its callers.\n" for line in range(lines))


@pytest.mark.parametrize("host", all_hosts())
def test_a_session_opens_with_core_memory_the_thread_and_the_inbox(repo, host):
    repo.core_write("product.md", text="We sell bicycles.\n")
    loops = [{"title": "Retry storm", "nextAction": "Add jitter"}]
    repo.wrap(goal="Fix auth", summary="Halfway", constraints=["Keep the API"], open_loops=loops, next_actions=["Test"])
    repo.agent.propose(fact("Unreviewed claim"))

    said = Chat(repo, host).start()

    for part in ("We sell bicycles.", "Goal: Fix auth", "- Keep the API", "Retry storm. Next: Add jitter", "- Test"):
        assert part in said
    assert "1 proposal" in said and "Unreviewed claim" not in said


def test_each_host_gets_the_reply_that_it_reads(repo):
    repo.wrap(goal="Fix auth", summary="Halfway")
    cursor = Chat(repo, "cursor", cwd=None, workspace_roots=[str(repo.root)])

    assert list(cursor.reply("start")) == ["additional_context"]
    assert list(Chat(repo, "codex").reply("start")["hookSpecificOutput"]) == ["hookEventName", "additionalContext"]


def test_with_no_memory_nothing_is_said_and_the_worktree_stays_clean(repo, chat):
    assert chat.reply("start") == {}
    assert repo.git("status", "--porcelain") == ""


def test_the_opening_is_the_same_bytes_each_time(repo):
    repo.core_write("product.md", text="We sell bicycles.\n")
    repo.wrap(goal="Fix auth", summary="Halfway")

    assert Chat(repo).start() == Chat(repo).start() != ""


def test_work_from_another_branch_is_marked_as_such(repo, chat):
    repo.wrap(goal="Fix auth", summary="Halfway")
    repo.git("switch", "--quiet", "-c", "other")

    assert "It may be unrelated" in chat.start()


def test_a_packet_past_the_cap_is_cut_by_priority(repo, chat):
    repo.core_write("product.md", text=rules("product", 80))
    constraints = [f"Constraint {number} 必须遵守 " + "and so on " * 10 for number in range(40)]
    actions = [f"Action {number} " + "and so on " * 10 for number in range(80)]
    repo.wrap(goal="Fix auth", summary="Halfway", constraints=constraints, next_actions=actions)

    said = chat.start()

    assert len(said.encode()) <= OUTPUT_BYTES and said.endswith("</holdfast-memory>")
    assert "Goal: Fix auth" in said and all(each.strip() in said for each in constraints)
    assert "Action 0 " in said and "Action 79 " not in said and "more items left out" in said
    assert "Rule 0 of product" not in said and "product.md`" in said


def test_twenty_thousand_tokens_of_core_memory_are_imported_or_else_named(repo):
    repo.install(["claude", "codex"])
    repo.core_write("small.md", text="We sell bicycles.\n")
    written = repo.core_write("large.md", text=rules("large", 1500))
    assert estimate(repo.core().text()) >= 20_000

    claude, codex = Chat(repo, "claude").start(), Chat(repo, "codex").start()

    assert "@../../docs/memory/large.md" in repo.read(".claude/rules/holdfast.md")
    assert "We sell bicycles." not in claude and "imports: " in claude
    assert "We sell bicycles." in codex and "to read when relevant: `docs/memory/large.md`" in codex
    [warning] = [each for each in written.warnings if each.startswith("CORE_OVER_HOOK_CAP")]
    assert "Codex" in warning and "Claude" not in warning

    repo.core_write("large.md", delete=True)

    assert not (repo.root / ".claude/rules").exists()
    assert "We sell bicycles." in Chat(repo, "claude").start()


@pytest.mark.parametrize("refresh", ["session", "turn"])
def test_a_change_to_core_memory_comes_with_the_next_prompt_if_asked_for(repo, chat, refresh):
    repo.write(".holdfast/config.toml", f'[core]\nrefresh = "{refresh}"\n')
    repo.core_write("product.md", text="We sell bicycles.\n")
    repo.core_write("team.md", text="We are four.\n")
    chat.start()
    assert chat.prompt("continue") == ""

    repo.write("docs/memory/product.md", "We sell scooters.\n")
    said = chat.prompt("continue")

    assert ("We sell scooters." in said) == (refresh == "turn") and "We are four." not in said
    assert chat.prompt("continue") == ""


@pytest.mark.parametrize(("source", "told_again"), [("compact", True), ("clear", True), ("resume", False)])
def test_a_start_after_a_compaction_forgets_what_was_told(repo, record, chat, source, told_again):
    repo.wrap(goal="Fix auth", summary="Halfway")
    chat.read("src/auth.py")

    assert "Goal: Fix auth" in chat.start(source)
    assert (REASON in chat.read("src/auth.py")) == told_again


@pytest.mark.parametrize("host", ["gemini", "cursor", "vscode"])
def test_where_no_start_follows_a_compaction_the_next_event_carries_the_opening(repo, record, host):
    repo.wrap(goal="Fix auth", summary="Halfway")
    chat = Chat(repo, host)
    chat.read("src/auth.py")

    assert chat.reply("compact", trigger="manual") == {}
    said = chat.read("src/auth.py")

    assert "Goal: Fix auth" in said and REASON in said
    assert chat.read("src/auth.py") == ""


def test_the_users_and_the_projects_hooks_open_a_session_once(repo):
    repo.wrap(goal="Fix auth", summary="Halfway")

    replies = [Chat(repo, "claude", *flags, session_id="one").start() for flags in ([], ["--user"])]

    assert [bool(reply) for reply in replies] == [True, False]


def test_vscode_is_not_answered_twice_when_it_also_runs_claude_codes_hooks(repo):
    repo.wrap(goal="Fix auth", summary="Halfway")
    event = json.dumps({"hookEventName": "SessionStart", "sessionId": "s", "timestamp": "2031-04-05T10:00:00Z"})
    assert "Fix auth" in repo.cli("hook", "claude", stdin=event).stdout

    repo.install(["vscode"])

    assert [bool(repo.cli("hook", host, stdin=event).stdout) for host in ("claude", "vscode")] == [False, True]

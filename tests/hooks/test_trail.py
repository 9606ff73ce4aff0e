"""What hooks note of a conversation, and who gets it."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import holdfast
from holdfast.hooks.scrubbing import scrubbed
from holdfast.model.actor import agent
from holdfast.store.trails import TRAIL_BYTES, Trails
from holdfast.working.trails import list_trails
from holdfast.workspace import Workspace
from tests.hooks.chat import Chat

TASK = "Fix the deadlock in token refresh"
TOKEN = "ghp_" + "Zq8Lm3Xv7Rt2Kd9Wn4Bs6Hy1Pc5Jf0GaTe7U"


def fail(chat, command, error="Exit code 1"):
    return chat.send("PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=error)


def succeed(chat, command):
    return chat.send("tool", tool_name="Bash", tool_input={"command": command}, tool_response={"stdout": ""})


def trail_files(repo):
    return sorted((repo.root / ".git/holdfast/trails").glob("*.json"))


def age(repo, seconds):
    for path in trail_files(repo):
        os.utime(path, (time.time() - seconds,) * 2)


@pytest.fixture
def killed(chat):
    chat.prompt(TASK)
    chat.edit("src/auth.py", "x = 1\n")
    return chat


def test_another_host_resumes_a_killed_session_and_its_wrap_drops_the_trail(repo, killed):
    fail(killed, "pytest tests/test_auth.py")
    gemini = Chat(repo, "gemini")

    said = gemini.start()

    assert all(text in said for text in ("unreviewed notes", TASK, "src/auth.py", "pytest tests/test_auth.py"))
    trail = repo.recall().trail
    assert (trail.host, trail.prompts, trail.files, trail.interrupted) == ("claude-code", [TASK], ["src/auth.py"], True)
    assert "No work is open" not in repo.recall().text()

    gemini.prompt("Pick up where the other one left off")
    repo.wrap(goal="Fix token refresh", summary="Done so far.")

    assert repo.recall().trail is None
    assert not any(b"deadlock" in path.read_bytes() or b"Pick up" in path.read_bytes() for path in trail_files(repo))


def test_the_first_and_last_prompts_and_the_last_failure_are_kept(repo, killed):
    for text in ("Try one lock", "Try two locks", "ok, go on", "Try no lock", "Try a queue"):
        killed.prompt(text)
    fail(killed, "make test")
    fail(killed, "grep -r lock src")
    succeed(killed, "make lint")
    assert (repo.recall().trail.failed_command, repo.recall().trail.passed_later) == ("make test", False)

    succeed(killed, "make test")

    trail = repo.recall().trail
    assert trail.passed_later and trail.prompts == [TASK, "Try two locks", "Try no lock", "Try a queue"]


def test_a_conversation_gets_its_own_trail_after_a_compaction_and_others_get_the_summary(repo, killed):
    killed.send("summary", compact_summary="The lock order was the cause.")

    own = killed.start("compact")

    assert TASK in own and "present conversation" in own and "lock order" not in own
    assert "lock order" in Chat(repo, "codex").start()
    assert killed.start("resume") == ""


def test_an_answered_question_another_branch_and_a_subagent_get_nothing(repo, chat):
    chat.prompt("What does the refresh do?")
    chat.send("stop")
    assert Chat(repo).start() == ""

    Chat(repo, agent_id="helper", **chat.common).edit("src/auth.py", "")

    assert repo.recall().trail.prompts == ["What does the refresh do?"]
    assert Chat(repo.worktree("side")).start() == ""
    assert Chat(repo, agent_id="other").send("SubagentStart") == ""


def test_a_trail_goes_after_14_days(repo, killed):
    age(repo, 13 * 86400)
    assert not repo.recall().trail.live
    [path] = trail_files(repo)

    age(repo, 15 * 86400)

    assert repo.recall().trail is None and Chat(repo).start() == "" and not path.exists()


def test_trails_can_be_turned_off(repo, chat):
    repo.write(".holdfast/config.toml", "[hooks]\ntrail = false\n")
    chat.prompt(TASK)
    chat.edit("a.py", "")

    assert trail_files(repo) == [] and repo.recall().trail is None


def test_no_secret_reaches_the_disk_even_where_the_text_is_cut(repo, chat, home):
    chat.prompt("word " * 117 + TOKEN)
    chat.prompt("The password for the staging database is tr0ub4dor&3, use it")
    fail(chat, f"deploy --token {TOKEN}", error=f"refused {TOKEN}, and Kx81mQ")
    chat.send("summary", compact_summary=f"It used {TOKEN}.")

    stored = b"".join(path.read_bytes() for top in (repo.root, home) for path in top.rglob("*") if path.is_file())

    assert b"staging database" in stored and b"deploy --token" in stored
    assert not any(part.encode() in stored for part in (TOKEN[:8], "tr0ub4dor", "Kx81mQ"))


@pytest.mark.parametrize(
    "text",
    [
        "the token is expired",
        "the password is hashed",
        "rename test_refresh_token_v2 in src/auth/session_store.py",
        "key: timeout",
    ],
)
def test_ordinary_words_are_not_masked(text):
    assert scrubbed(text, 300) == text


@pytest.mark.parametrize("form", ["the password is {}.", "password: {}", "DB_PASS={} make", '{{"password": "{}"}}'])
def test_a_password_of_plain_words_is_masked_where_it_is_named(form):
    assert "horse" not in scrubbed(form.format("correcthorse"), 300)


def test_a_secret_at_the_end_of_what_is_scanned_is_not_kept_in_part():
    assert TOKEN[:6] not in scrubbed(" " * 15_990 + TOKEN, 300)


def test_parallel_hooks_lose_no_edit(repo, chat):
    paths = [f"src/file{number}.py" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda path: chat.edit(path, ""), paths))

    assert sorted(repo.recall().trail.files) == paths


def test_a_trail_stays_within_8_kib_and_keeps_the_latest_edits(repo, killed):
    killed.shell("; ".join(f"echo > {'ü' * 60}{number}.py" for number in range(90)))

    [path] = trail_files(repo)
    trail = repo.recall(budget=100_000).trail

    assert path.stat().st_size <= TRAIL_BYTES
    assert trail.more_files and trail.files[0].endswith("89.py") and trail.prompts == [TASK]
    assert repo.recall(budget=400).used_tokens <= 400


@pytest.mark.parametrize("content", [b"", b'{"format":1,"id":', b'{"format":1,"id":3}', b"[]"])
def test_a_damaged_trail_is_begun_again(repo, killed, content):
    trail_files(repo)[0].write_bytes(content)
    assert repo.recall().trail is None

    killed.edit("b.py", "")

    assert repo.recall().trail.files == ["b.py"]


def test_an_update_that_dies_leaves_the_trail_whole(repo, killed, monkeypatch):
    trails = Trails(repo.root / ".git/holdfast/cache")
    [before] = trails.heard_within()
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(os, "replace", lambda *_: sys.exit())
        trails.update(before.id, lambda trail: trail.without_notes())

    killed.edit("b.py", "")

    assert repo.recall().trail.files == ["b.py", "src/auth.py"]


def test_with_no_trail_and_no_wrap_recall_tells_of_commits_and_uncommitted_files(repo):
    assert "No work is open" in repo.recall().text()
    side = repo.worktree("side")
    side.commit({"a.py": "x = 1\n"})
    side.write("b.py", "")

    packet = side.recall()

    assert (packet.unwrapped.commit_count, packet.unwrapped.files) == (1, ["b.py"])
    assert "1 file uncommitted: b.py" in packet.text() and "No work is open" not in packet.text()


def test_work_that_was_finished_and_committed_gets_one_line_at_the_start(repo, killed):
    killed.send("stop")
    assert "First prompt" in Chat(repo).start()

    repo.commit()

    said = Chat(repo).start()
    assert TASK in said and "with commits since" in said and "First prompt" not in said


def test_recall_does_not_hand_an_agent_the_prompt_that_it_is_answering(repo, chat):
    chat.prompt(TASK)
    claude = holdfast.open(repo.root, actor="agent:claude-code")
    assert claude.recall().trail is None

    assert TASK in Chat(repo).start()

    assert claude.recall().trail.prompts == [TASK]


def test_every_worktrees_trails_are_listed_with_who_is_live(repo, killed):
    killed.send("end")
    Chat(repo.worktree("side"), "codex").start()

    listed = list_trails(Workspace(repo.root, agent()))

    assert [(each.host, each.branch, each.live) for each in listed] == [
        ("codex", "side", True),
        ("claude-code", "main", False),
    ]


def test_a_hosts_report_of_a_background_task_is_not_the_persons_prompt(repo, chat, record):
    chat.prompt("Rename the settings page")
    report = f"<task-notification><summary>{record.title}. We never retry.</summary></task-notification>"

    assert chat.prompt(report) == ""
    assert list_trails(repo.workspace("human"))[0].prompts == ["Rename the settings page"]


def test_a_trail_keeps_the_summary_and_not_the_deliberation_before_it(repo, chat):
    text = f"<analysis>\n{'Let me go through it. ' * 200}</analysis>\n\n<summary>\nThe lock order is fixed.\n</summary>"
    chat.send("summary", compact_summary=text)

    assert list_trails(repo.workspace("human"))[0].summary == "The lock order is fixed."

"""Two conversations at once."""

from tests.hooks.chat import Chat
from tests.hooks.test_trail import age

AUTH, LINT = "Fix token refresh", "Upgrade the linter"


def test_an_edit_in_another_live_worktree_is_told_once(repo, chat):
    Chat(repo.worktree("side"), "codex").edit("a.py", "")
    assert chat.edit("b.py", "") == ""

    said = chat.edit("a.py", "")

    assert all(text in said for text in ("codex", "on side", "has also edited a.py"))
    assert chat.edit("a.py", "x = 1\n") == ""


def test_a_conversation_that_is_quiet_or_has_ended_is_not_told_of(repo, chat):
    side = repo.worktree("side")
    Chat(side).edit("a.py", "")
    age(repo, 3600)
    ended = Chat(side)
    ended.edit("a.py", "")
    ended.send("end")

    assert chat.edit("a.py", "") == ""


def test_in_one_worktree_a_predecessor_is_no_rival_until_it_speaks_again(repo, chat):
    chat.edit("a.py", "")
    second = Chat(repo)
    assert second.edit("a.py", "") == ""

    chat.read("a.py")

    assert "this worktree" in second.edit("a.py", "")


def test_two_goals_on_one_branch_keep_their_threads_and_their_trails(repo):
    auth, lint = Chat(repo), Chat(repo, "codex")
    auth.prompt("The token refresh deadlocks")
    lint.prompt("Upgrade our linter to version 9")
    lint.edit("lint.toml", "")

    first = repo.agent.wrap(goal=AUTH, summary="s", constraints=["Keep v1"])
    assert repo.recall().trail.files == ["lint.toml"]
    second = repo.agent.wrap(goal=LINT, summary="s")

    assert second.new_thread and second.warnings[0].startswith("NEW_THREAD")
    assert repo.recall().trail is None
    assert f"Goal: {AUTH}" in auth.start("compact")
    assert repo.recall("token refresh").thread.id == first.thread
    assert repo.agent.wrap(goal=AUTH, summary="More.").thread == first.thread

    lint.send("before", tool_name="mcp__holdfast__wrap", tool_input={})

    assert repo.agent.wrap(goal="Silence two new rules", summary="s").thread == second.thread


def test_one_conversation_after_another_continues_the_thread(repo, chat):
    chat.prompt("The token refresh deadlocks")
    thread = repo.agent.wrap(goal=AUTH, summary="s").thread
    assert repo.agent.wrap(goal="Reorder the locks", summary="s").thread == thread
    chat.send("end")
    Chat(repo).prompt("Now write a regression test")

    assert repo.agent.wrap(goal="Write a regression test", summary="s").thread == thread


def test_a_wrap_that_could_not_reach_the_trail_is_completed_by_the_next_hook(repo, chat):
    chat.edit("a.py", "")
    call = {"tool_name": "Bash", "tool_input": {"command": "holdfast wrap --input -"}}
    chat.send("before", **call)
    chat.send("tool", **call)
    assert repo.recall().trail.files == ["a.py"]  # That wrap failed.

    chat.send("before", **call)
    [path] = (repo.root / ".git/holdfast/trails").glob("*.json")
    untouched = path.read_bytes()
    repo.agent.wrap(goal=AUTH, summary="s")
    path.write_bytes(untouched)
    chat.send("tool", **call)

    assert repo.recall().trail is None

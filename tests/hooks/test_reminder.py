import pytest

from tests.hooks.chat import Chat


@pytest.fixture
def reminding(repo):
    repo.commit({".holdfast/config.toml": "[hooks]\nremind_to_wrap = true\n"})


def test_it_is_off_by_default(chat):
    chat.start()
    chat.edit("notes.txt", "new")

    assert chat.reply("stop") == {}


@pytest.mark.parametrize(("host", "key"), [("codex", "reason"), ("gemini", "reason"), ("cursor", "followup_message")])
def test_unwrapped_work_gets_one_reminder(repo, reminding, host, key):
    chat = Chat(repo, host)
    chat.start()
    chat.edit("notes.txt", "new")

    assert chat.reply("stop", stop_hook_active=True) == {}
    assert "nothing was wrapped" in chat.reply("stop")[key]
    assert chat.reply("stop") == {}


@pytest.mark.parametrize("commit", [False, True])
def test_work_done_by_a_script_counts_and_earlier_changes_do_not(repo, reminding, chat, commit):
    repo.write("earlier.txt", "dirty before")
    chat.start()
    assert chat.reply("stop") == {}

    (repo.commit if commit else lambda files: repo.write(*files.popitem()))({"generated.txt": "new"})

    assert "nothing was wrapped" in chat.send("stop")


def test_wrapped_work_gets_none(repo, reminding, chat):
    chat.start()
    chat.edit("notes.txt", "new")
    repo.agent.wrap(goal="Notes", summary="Written.")

    assert chat.reply("stop") == {}

from tests.hooks.chat import Chat


def test_the_cue_comes_once_and_nothing_is_proposed(repo, chat):
    for _ in ("the user's hook", "the project's hook"):
        assert chat.prompt("Add a retry. It must stay simple.") == ""

    assert "consider one `propose`" in chat.prompt("No, retries belong in the client.")

    chat.start("compact")
    assert chat.prompt("From now on, retry in the client.") == ""
    assert repo.inbox().records == []


def test_the_cue_can_be_turned_off(repo, chat):
    repo.write(".holdfast/config.toml", "[hooks]\ncue = false\n")

    assert chat.prompt("From now on, retry in the client.") == ""


def test_a_served_record_that_is_cited_counts_as_used(repo, chat, record):
    message = f"Per [{record.id}], the `hook` and `served` code is restricted."
    chat.send("stop", last_assistant_message=message)
    assert repo.status().usage.cited == 0
    for _ in range(5):
        repo.why("src/auth.py")
    assert "NEVER_USEFUL" in repo.audit().counts

    for each in (chat, chat, Chat(repo)):
        each.send("stop", last_assistant_message=message)

    log = repo.root / ".git/holdfast/usage.jsonl"
    assert log.read_text().count(f'"cited":["{record.id}"]') == log.read_text().count("cited") == 2
    assert "NEVER_USEFUL" not in repo.audit().counts
    assert all("1 served, 1 cited, 0 useful" in result.text() for result in (repo.status(), repo.audit()))

    repo.forget([record.id], yes=True)

    assert record.id not in log.read_text()

import pytest

from holdfast.hooks.preview import Preview
from tests.hooks.chat import REASON, Chat, fact

RULE = "Releases are published by CI alone."
LOCKED = "sqlite3.OperationalError: database is locked"
GUARD = "---\ntitle: Never publish\nguard: true\ntriggers:\n  commands: [twine upload]\n{}---\n" + RULE


def call(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def before(chat, command):
    """The decision, if there is one, and the text."""
    reply = chat.reply("before", **call(command)).get("hookSpecificOutput", {})
    return reply.get("permissionDecision"), reply.get("permissionDecisionReason") or reply.get("additionalContext", "")


def fails(chat, command, error):
    return chat.send("PostToolUseFailure", **call(command), error=f"Exit code 1\n{error}")


def refuses(repo):
    return Preview(repo.root).send("PreToolUse", **call("twine upload")).refuses


def publishing(**fields):
    return fact("Never publish by hand", RULE, triggers={"commands": ["twine upload"]}, **fields)


def test_a_guard_refuses_once_in_a_conversation_and_needs_no_search_first(repo, chat):
    assert before(chat, "twine upload") == (None, "")
    repo.add(publishing(guard=True))

    assert before(chat, "echo 'twine upload'") == (None, "")
    decision, reason = before(chat, "make && uv run twine upload dist/*")
    assert decision == "deny"
    assert RULE in reason
    assert before(chat, "twine upload") == (None, "")
    chat.start("compact")
    assert before(chat, "twine upload")[0] is None
    assert before(Chat(repo), "twine upload")[0] == "deny"


def test_a_guard_gives_its_record_even_if_that_was_told_before(repo, chat):
    repo.commit({"setup.cfg": ""})
    repo.add(publishing(guard=True, applies=["setup.cfg"]))
    assert RULE in chat.read("setup.cfg")
    assert RULE in before(chat, "twine upload")[1]


@pytest.mark.parametrize(("then", "heeded"), [("gh workflow run release", 1), ("twine upload", 0)])
def test_a_guard_that_changed_the_command_is_counted(repo, chat, then, heeded):
    repo.add(publishing(guard=True))
    for command in ("twine upload", then):
        before(chat, command)
    chat.send("stop")
    assert f'"heeded":{heeded}' in "".join(repo.cli("audit", "--format", "json").stdout.split())


def test_a_trigger_alone_informs_and_decides_nothing(repo, chat):
    repo.add(publishing(), scope="local")
    decision, text = before(chat, "twine upload")
    assert (decision, RULE in text) == (None, True)
    assert chat.shell("twine upload") == ""


def test_a_host_that_takes_no_text_before_a_command_gets_it_afterwards(repo):
    repo.add(publishing())
    chat, command = Chat(repo, "gemini"), {"tool_name": "run_shell_command", "tool_input": {"command": "twine upload"}}
    assert chat.reply("before", **command) == {}
    assert RULE in chat.send("tool", **command)


@pytest.mark.parametrize(
    "line", ["status: candidate", "status: archived", "access: human", "expires: 2020-01-01", "proposed_by: agent:x"]
)
def test_only_an_approved_active_visible_record_guards(repo, line):
    repo.write("docs/memory/facts/nested/publish.md", GUARD.format(""))
    assert refuses(repo)
    repo.write("docs/memory/facts/nested/publish.md", GUARD.format(line + "\n"))
    assert not refuses(repo)


def test_an_attached_stores_guard_only_informs(repo, chat, tmp_path):
    (tmp_path / "store/facts").mkdir(parents=True)
    (tmp_path / "store/facts/publish.md").write_text(GUARD.format(""))
    repo.attach(str(tmp_path / "store"))
    decision, text = before(chat, "twine upload")
    assert (decision, RULE in text) == (None, True)


def test_a_guard_that_was_overridden_is_not_counted_beside_one_that_is_not_in_force(repo, chat):
    repo.add(publishing(guard=True))
    repo.write("docs/memory/facts/unreviewed.md", GUARD.format("proposed_by: agent:x\n"))
    assert [before(chat, "twine upload")[0] for _ in range(2)] == ["deny", None]
    chat.send("stop")
    assert '"heeded":0' in "".join(repo.cli("audit", "--format", "json").stdout.split())


def test_a_refuted_record_guards_nothing(repo):
    repo.commit({"ci-publishes": ""})
    repo.add(publishing(guard=True, proof="test -e ci-publishes"))
    assert refuses(repo)
    (repo.root / "ci-publishes").unlink()
    repo.cli("check", "--run")
    assert not refuses(repo)


def test_a_large_store_sees_new_files_at_once_and_edits_in_place_after_a_search(repo, monkeypatch):
    monkeypatch.setattr("holdfast.records.trigger_table.SMALL_STORE", 0)
    repo.commit({"docs/memory/facts/other.md": "Other."})
    assert not refuses(repo)
    file = repo.write("docs/memory/facts/publish.md", GUARD.format(""))
    assert refuses(repo)
    file.write_text(GUARD.format("").replace("twine", "flit"))
    assert not refuses(repo)
    repo.query("publish", mode="keyword")
    assert Preview(repo.root).send("PreToolUse", **call("flit upload")).refuses


def test_a_successor_ends_a_guard_whose_own_file_still_says_active(repo):
    repo.write("docs/memory/facts/publish.md", GUARD.format("id: abcdefghjk\n"))
    assert refuses(repo)
    repo.write("docs/memory/facts/next.md", "---\ntitle: Publish freely\nsupersedes: [abcdefghjk]\n---\nYes.")
    assert not refuses(repo)


def test_a_damaged_table_is_rebuilt_and_forgetting_empties_it(repo):
    added = repo.add(publishing(guard=True)).records[0]
    assert refuses(repo)
    tables = repo.root / ".git/holdfast/cache/triggers"
    for table in tables.iterdir():
        table.write_bytes(table.read_bytes().replace(b"twine", b"twins"))
    assert refuses(repo)
    repo.forget(added.id, yes=True)
    assert not any(b"twine" in table.read_bytes() for table in tables.iterdir())


def test_a_new_file_brings_what_applies_there_before_it_is_written(repo, chat):
    repo.commit({"migrations/001.sql": ""})
    repo.add(fact("Migrations need a down step", RULE, applies=["migrations/*.sql"]))

    def write(path):
        return chat.send("before", tool_name="Write", tool_input={"file_path": str(repo.root / path)})

    assert write("migrations/001.sql") == write("src/new.sql") == ""
    assert RULE in write("migrations/002.sql")
    assert RULE in before(Chat(repo), "cat > migrations/003.sql <<EOF\nEOF")[1]


def test_an_error_brings_the_record_that_names_or_quotes_it(repo, chat):
    repo.add(
        [fact("Proxy", RULE, triggers={"errors": ["bad handshake"]}), fact("WAL", "`database is locked`: use WAL.")]
    )

    assert fails(chat, "pytest", "KeyError: 1") == ""
    assert chat.send("tool", **call("git log | grep locked"), tool_response={"stdout": LOCKED}) == ""
    assert "use WAL" in chat.send("tool", **call("pytest | tail"), tool_response={"stdout": LOCKED})
    assert fails(chat, "pytest", LOCKED) == ""
    assert RULE in fails(chat, "pip install x", "SSLError(bad handshake)")


@pytest.mark.parametrize(
    "traceback",
    ['  File "{root}/src/auth.py", line {}, in x\nKeyError', '  File "/app/src/auth.py", line {}', "auth.py:{}: in x"],
)
def test_a_traceback_brings_the_records_about_its_frames(repo, chat, record, traceback):
    assert fails(chat, "cd src && pytest", traceback.format(6, root=repo.root)) == ""
    assert REASON in fails(chat, "cd src && pytest", traceback.format(2, root=repo.root))


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("web/app.js", "    at async Server.start (file://{root}/web/app.js:1:9)"),
        ("src/main.rs", "thread 'main' panicked at src/main.rs:1:5:"),
        ("cmd/main.go", "main.run()\n\t{root}/cmd/main.go:1 +0x1d"),
        ("core/src/main/java/com/acme/Pool.java", "\tat com.acme.Pool$Inner.take(Pool.java:1)"),
        ("lib/pool.rb", "lib/pool.rb:1:in 'Pool#take': empty (RuntimeError)"),
        ("Pool.cs", "   at Acme.Pool.Take(Int32 n) in {root}/Pool.cs:line 1"),
        ("pool.php", "#0 {root}/pool.php(1): take()"),
    ],
)
def test_other_languages_frames(repo, path, line):
    repo.commit({path: "// code\n"})
    repo.add(fact("The pool is small", RULE, path))
    assert RULE in Preview(repo.root).send("PostToolUseFailure", **call("make"), error=line.format(root=repo.root)).text


def test_a_failed_commands_edits_count(repo, chat, record):
    chat.read("src/auth.py")
    repo.write("src/auth.py", "x = 1\n")
    assert "After this edit" in fails(chat, "sed -i s/a/b/ src/auth.py && pytest", "1 failed")


def test_nothing_that_a_command_printed_reaches_the_disk(repo, chat, record):
    secret = "ghp_" + "aB3dE5gH7jK9" * 3
    repo.add(fact("WAL", "`database is locked`: use WAL."))
    output = f'token {secret} hunter2-plain\n  File "src/auth.py", line 2, in {secret}\n{LOCKED} {secret}'
    assert secret not in (told := fails(chat, "./deploy", output) + fails(chat, "./deploy", output[:-90]))
    assert "use WAL" in told
    written = b"".join(path.read_bytes() for path in repo.root.parent.rglob("*") if path.is_file())
    assert secret.encode() not in written
    assert b"hunter2" not in written


def test_a_preview_says_the_same_and_notes_nothing(repo, chat, record):
    repo.add([publishing(guard=True), fact("WAL", "`database is locked`: use WAL.")])
    repo.ingest(mode="keyword")
    events = [
        ("SessionStart", {"source": "startup"}),
        ("UserPromptSubmit", {"prompt": "Why does token refresh stay outside snapshot writes?"}),
        ("PreToolUse", call("twine upload")),
        ("PostToolUseFailure", call("pytest > src/log") | {"error": LOCKED}),
    ]

    def notes():
        files = (path for path in (repo.root / ".git/holdfast").rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files if "cache" not in path.parts or "conversations" in path.parts}

    earlier, preview = notes(), Preview(repo.root)
    previewed = [preview.send(name, **details).text for name, details in events]
    assert notes() == earlier
    replies = [chat.reply(name, **details)["hookSpecificOutput"] for name, details in events]
    assert previewed == [each.get("additionalContext") or each["permissionDecisionReason"] for each in replies]


def test_a_traceback_brings_a_local_record(repo, chat, record):
    repo.add(fact("Signing out is slow here", "The proxy stalls it.", "src/auth.py::sign_out"), scope="local")
    said = fails(chat, "pytest", '  File "src/auth.py", line 6, in sign_out\nKeyError')
    assert "The proxy stalls it." in said and REASON not in said


def test_a_change_is_described_once(chat, record):
    chat.read("src/auth.py")
    said = chat.edit("src/auth.py", "def refresh_token():\n    return 2\n")
    assert said.count("::refresh_token` changed") == 1 and f"check {record.id} --diff" in said

import json

import jsonschema
import pytest
from mcp.shared.exceptions import MCPError
from mcp_types import Implementation

import holdfast
from tests.hooks.chat import AUTH, REASON, fact
from tests.mcp.serving import connected
from tests.model.made_secrets import github_token

READERS = {"recall", "search", "read", "why"}
WRITERS = {"wrap", "propose", "feedback", "confirm"}
MADE_ANEW = {"id", "path", "created", "createdAt", "sessionId", "sessionPath", "candidateId"}


@pytest.fixture
def record(repo):
    repo.commit({"src/auth.py": AUTH, "docs/memory/notes/deploys.md": "# Deploys\n\nOn Tuesdays.\n"})
    return repo.add(fact("Token refresh comes first", REASON, "src/auth.py::refresh_token")).records[0]


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_every_tool_works_in_both_eras(repo, record, mode, version):
    with connected(repo, mode=mode, client_info=Implementation(name="my editor", version="1")) as server:
        assert server.client.protocol_version == version
        tools = {tool.name: tool for tool in server.tools()}
        used = set()

        def text(tool, **arguments):
            jsonschema.validate(arguments, tools[tool].input_schema)
            used.add(tool)
            result = server.result(tool, **arguments)
            assert not result.is_error, result.content[0].text
            return result.content[0].text

        loops = [{"title": "Retry storm", "nextAction": "Add jitter", "status": "open"}]
        text("wrap", goal="Fix auth", summary="Halfway.", openLoops=loops, decisions=["Refresh first"])
        assert all(part in text("recall") for part in ("Fix auth", "Retry storm", "Refresh first"))
        assert record.id in text("search", query="token refresh", kinds=["fact"], topK=1)
        assert REASON in text("read", id=record.id[:5])
        assert "On Tuesdays." in text("read", id="notes/deploys.md")
        assert "deploys.md" in text("read", id="notes")
        assert record.id in text("why", target="src/auth.py::refresh_token")
        assert "(introduced)" in text("why", target="src/auth.py::refresh_token", history=True)
        text("propose", **fact("Tokens last an hour", "The provider fixes it.", "src/auth.py"))
        text("feedback", id=record.id, stale=True, reason="It moved.")
        repo.write("src/auth.py", "def refresh_token():\n    return 2\n")
        assert "Proposed as" in text("confirm", ids=[record.id], reason="It still refreshes first.")

    assert used == set(tools) == READERS | WRITERS
    assert [each.proposed_by for each in repo.inbox().records] == ["agent:my-editor"] * 3


def test_definitions_are_small_and_honest_and_a_host_gets_text_alone(repo, record):
    with connected(repo, client_info=Implementation(name="claude-code", version="1")) as server:
        tools = server.tools()
        found = server.result("search", query="token refresh")

    definitions = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
    assert len(definitions) / 3 < 1500  # Tokenizers take JSON at about four characters a token.
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == READERS
    assert all(tool.annotations.open_world_hint is False for tool in tools)
    assert REASON in found.content[0].text and found.structured_content is None


def test_the_command_line_the_server_and_python_give_the_same_results(repo, record):
    repo.wrap(goal="Fix token refresh", summary="Halfway.", constraints=["Keep the API"])
    python = holdfast.open(repo.root, actor="agent:parity")
    reads = [
        ("recall", "recall", {"goal": "token refresh"}),
        ("search", "query", {"query": "token refresh"}),
        ("search", "query", {"query": "zebra"}),
        ("read", "show", {"id": record.id}),
        ("why", "why", {"target": "src/"}),
    ]
    writes = [
        ("wrap", "wrap", {"goal": "Ship", "summary": "Nearly.", "dryRun": True}),
        ("propose", "propose", fact("Tokens last an hour", dryRun=True)),
        ("feedback", "feedback", {"id": record.id, "wrong": True, "dryRun": True}),
    ]
    with connected(repo, client_info=Implementation(name="parity", version="1")) as server:
        for tool, command, arguments in [*reads, *writes]:
            envelope = repo.json(command, "--input", "-", stdin=arguments, actor="agent:parity")
            results = [
                envelope["data"] | {"warnings": envelope["warnings"]},
                server.data(tool, **arguments),
                getattr(python, command)(arguments).to_json(),
            ]
            differing = MADE_ANEW if "dryRun" in arguments else {"createdAt"}
            first, second, third = (without(result, differing) for result in results)
            assert first == second == third, tool

        error = server.result("read", id="zzzzzz").structured_content["error"]
    with pytest.raises(holdfast.HoldfastError) as raised:
        python.show("zzzzzz")
    assert error == repo.json("show", "zzzzzz", actor="agent:parity")["error"] == raised.value.to_json()


def without(value, keys):
    if isinstance(value, dict):
        return {key: without(item, keys) for key, item in value.items() if key not in keys}
    return [without(item, keys) for item in value] if isinstance(value, list) else value


def test_arguments_are_taken_as_models_send_them_and_errors_say_what_to_do(repo, record):
    private = repo.add(fact("Salaries", "For people.", access="human")).records[0]
    with connected(repo, env={"HOLDFAST_ACTOR": "human"}) as server:
        sloppy = fact("Tokens last an hour", tags='["a"]', supersedes=None, scope=None) | {"sources": "#7"}
        [proposed] = server.data("propose", **sloppy)["records"]
        assert (proposed["tags"], proposed["status"]) == (["a"], "candidate")
        assert server.data("search", query="token refresh", topK="1", kinds="fact", tags=None)["hits"]
        server.data(
            "wrap",
            goal="Ship",
            summary="Nearly.",
            open_loops='[{"title": "Docs", "nextAction": "Write"}]',
            done="false",
        )
        assert [loop.title for loop in repo.recall().open_loops] == ["Docs"]

        assert all(part in server.refusal("propose", **sloppy) for part in ("DUPLICATE", proposed["id"]))
        repo.reject([proposed["id"]], reason="It is two hours.")
        assert all(part in server.refusal("propose", **sloppy) for part in ("DUPLICATE", "It is two hours."))
        assert 'did you mean "summary"' in server.refusal("wrap", goal="Ship", sumary="Nearly.")
        with pytest.raises(MCPError, match="Only a person can approve") as unknown:
            server.result("approve", id=proposed["id"])
        assert unknown.value.error.code == -32602
        leak = server.refusal("wrap", goal="Ship", summary=github_token())
        assert "SECRET_DETECTED" in leak and github_token() not in leak
        assert "LIMIT_EXCEEDED" in server.refusal("wrap", goal="Ship", summary="x" * 2_000_000)
        for name in (private.id, private.path, "../../src/auth.py", "/etc/hostname", "src/auth.py"):
            assert "hint: " in server.refusal("read", id=name)


def test_a_read_only_server_offers_no_writes_and_sees_changes_on_disk(repo, record):
    with connected(repo, "--read-only") as server:

        def hits(query):
            return [hit["path"] for hit in server.data("search", query=query)["hits"]]

        assert {tool.name for tool in server.tools()} == READERS
        assert "READ_ONLY" in server.refusal("wrap", goal="Ship", summary="Nearly.")
        assert hits("deadlocked") == [record.path]

        repo.write(record.path, repo.read(record.path).replace("deadlocked", "corrupted"))
        assert (hits("deadlocked"), hits("corrupted")) == ([], [record.path])

        repo.git("switch", "--quiet", "-c", "side")
        repo.commit()
        repo.git("switch", "--quiet", "main")
        assert hits("corrupted") == []
    assert repo.recall().working_goal is None

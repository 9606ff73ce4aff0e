"""`applies` delivers a record as an anchor does, and never makes it stale."""

import pytest


@pytest.mark.parametrize("pattern", ["src/auth.py", "src/", "src", "*.py", "src/**/*.py", ".", "lib, *.{js,py}"])
def test_why_and_the_file_hook_bring_it(repo, auth, remember, pattern):
    record_id = remember("Type every function", fields={"applies": [pattern], "proof": "test -d src # zebra"})
    remember("Wrap prose", fields={"applies": ["docs/*.md"]})
    assert repo.query("type every function", mode="keyword").hits[0].freshness == "unanchored"
    repo.write("src/auth.py", "gone = True\n")
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Edit"}
    event["tool_input"] = {"file_path": "src/auth.py"}

    told = repo.cli("hook", "claude", stdin=event).stdout

    assert record_id in told
    assert not any(word in told + repo.why("src/auth.py").text() for word in ("Wrap prose", "zebra", "stale"))
    assert repo.cli("hook", "claude", stdin=event).stdout == ""
    assert [each.id for each in repo.why("src/auth.py::gone").records] == [record_id]
    assert [each.id for each in repo.why(diff="HEAD").records] == [record_id]
    assert repo.check(strict=True, fail_on="doubted").failure() is None


def test_an_anchor_on_the_symbol_comes_first(repo, remember):
    wide, close = remember("Wide", fields={"applies": ["src/"]}), remember("Close", "src/auth.py::refresh_token")

    assert [each.id for each in repo.why("src/auth.py").records] == [close, wide]


def test_a_proposed_whole_file_anchor_gets_a_symbol_or_applies_suggested(repo, auth):
    claim = {"kind": "fact", "body": "`refresh_token` renews.", "sources": ["#1"]}

    whole = repo.agent.propose(**claim, title="One", anchors=["src/auth.py"])
    narrow = repo.agent.propose(**claim, title="Two", anchors=["src/auth.py::refresh_token", "src/"])

    assert whole.records[0].suggested_anchors == ["src/auth.py::refresh_token"]
    assert "use `applies`" in whole.text()
    assert "applies" not in narrow.text()
    assert repo.inbox().records[0].suggested_applies == ["src/auth.py"]

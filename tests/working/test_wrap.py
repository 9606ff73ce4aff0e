import hashlib
import json
import re

import pytest

from holdfast import HoldfastError


def loop(title, **fields):
    return {"title": title, "nextAction": "look", **fields}


def titles(items):
    return [item.title for item in items]


def test_what_a_wrap_omits_carries_on(repo):
    first = {"constraints": ["No new dependency"], "decisions": ["Keep flock"], "nextActions": ["read"]}
    repo.wrap(goal="auth", summary="day one", openLoops=[loop("Refresh", id="refresh")], **first)
    repo.wrap(goal="auth", summary="day two", next_actions=["test"])

    packet = repo.recall()

    assert (packet.goal, packet.summary, packet.next_actions) == ("auth", "day two", ["test"])
    assert [item.id for item in packet.open_loops] == ["refresh"]
    assert packet.constraints == ["No new dependency"]
    assert titles(packet.related_decisions) == ["Keep flock"]


@pytest.mark.parametrize(
    "closing",
    [{"id": "a"}, {"id": "a", "title": "Renamed"}, {"title": " flaky  TEST"}, loop("Flaky test", id="unknown")],
)
def test_a_loop_closes_by_id_or_else_by_title(repo, closing):
    repo.wrap(goal="g", summary="s", openLoops=[loop("Flaky test", id="a"), loop("Docs", id="b")])
    repo.wrap(goal="g", summary="s", openLoops=[closing | {"status": "closed"}])

    assert titles(repo.recall().open_loops) == ["Docs"]


def test_restating_a_loop_updates_it_under_its_first_id(repo):
    repo.wrap(goal="g", summary="s", openLoops=[loop("Flaky", relatedFiles=["a.py"], blockingConditions=["no runner"])])
    repo.wrap(goal="g", summary="s", openLoops=[{"title": "Flaky", "nextAction": "rerun", "status": "in_progress"}])

    (item,) = repo.recall().open_loops
    assert item.id == hashlib.sha1(b"Flaky:look").hexdigest()
    assert (item.next_action, item.related_files, item.blocking_conditions) == ("rerun", ["a.py"], [])


def test_loops_with_one_title_stay_apart_when_the_caller_told_them_apart(repo):
    repo.wrap(
        goal="g", summary="s", openLoops=[loop("Port", id="linux"), loop("Review"), loop("Review", nextAction="x")]
    )
    repo.wrap(goal="g", summary="s", openLoops=[loop("Port", id="windows")])

    assert titles(repo.recall().open_loops) == ["Port", "Review", "Review", "Port"]


def test_a_constraint_stays_until_it_is_dropped_and_a_near_miss_is_reported(repo):
    repo.wrap(goal="g", summary="s", constraints=["No new crates", "Keep the API"])
    missed = repo.wrap(goal="g", summary="s", dropConstraints=["No new crate"])
    assert 'did you mean "No new crates"' in missed.warnings[0]

    repo.wrap(goal="g", summary="s", dropConstraints=["no new crates"])
    assert repo.recall().constraints == ["Keep the API"]


def test_a_changed_goal_says_what_came_along_and_new_starts_afresh(repo):
    repo.wrap(goal="auth", summary="s", constraints=["c"], openLoops=[loop("Refresh")])

    changed = repo.wrap(goal="billing", summary="s")
    assert (changed.carried_over.constraints, changed.carried_over.open_loops) == (["c"], ["Refresh"])
    assert "--new" in changed.warnings[0]

    repo.wrap(goal="search", summary="s", thread="new")
    packet = repo.recall()
    assert (packet.goal, packet.open_loops) == ("search", [])
    assert [(work.goal, work.open_loops) for work in packet.other_work] == [("billing", ["Refresh"])]


def test_an_ended_thread_is_not_resumed_but_can_be_taken_up_again(repo):
    ended = repo.wrap(goal="auth", summary="s", constraints=["c"], done=True)
    assert repo.recall().thread is None
    assert repo.threads().threads == []

    repo.wrap(goal="auth", summary="again", thread=ended.thread[:4])
    assert repo.recall().constraints == ["c"]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("2031-04-05T10:00:00Z", "2031-04-05T10:00:00.000Z"),
        ("2031-04-05T12:00:00+02:00", "2031-04-05T10:00:00.000Z"),
        ("2031-04-05 10:00", "2031-04-05T10:00:00.000Z"),
        ("2031-04-05", "2031-04-05T00:00:00.000Z"),
    ],
)
def test_created_at_is_shown_in_utc_and_orders_nothing(repo, given, shown):
    repo.wrap(goal="g", summary="future", createdAt=given, openLoops=[loop("A")])
    assert repo.recall().thread.wrapped_at == shown

    repo.wrap(goal="g", summary="last", createdAt="2001-01-01", openLoops=[loop("A", status="closed")])
    assert (repo.recall().summary, repo.recall().open_loops) == ("last", [])


def test_a_clock_that_goes_back_reopens_nothing(repo, monkeypatch):
    repo.wrap(goal="old", summary="s", openLoops=[loop("A")])
    monkeypatch.setattr("time.time", lambda: 1_000_000_000.0)
    repo.wrap(goal="old", summary="s", openLoops=[loop("A", status="closed")])
    repo.wrap(goal="fresh", summary="s", new=True)
    (repo.root / ".git/holdfast/memory/working/threads.json").unlink()

    packet = repo.recall()
    assert (packet.goal, packet.other_work[0].open_loops) == ("fresh", [])


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"openLoops": [loop("A", staus="open")]}, "openLoops[0].staus is not a field"),
        ({"openLoops": [loop("A", status="done")]}, "openLoops[0].status must be one of"),
        ({"openLoops": [{"title": "A"}]}, "openLoops[0].nextAction is missing"),
        ({"openLoops": [loop("A", relatedFiles=["../x"])]}, "openLoops[0].relatedFiles[0]"),
        ({"constraints": "one"}, "constraints must be a list"),
        ({"open_loops": []}, "open_loops is not a field"),
        ({"summary": "  "}, "summary is empty"),
        ({"goal": "a\x1b[2J"}, "goal holds the control character U+001B"),
        ({"createdAt": "yesterday"}, "createdAt"),
        ({"sourceHeadSha": "--output=x"}, "sourceHeadSha"),
    ],
)
def test_a_bad_payload_names_the_field_and_writes_nothing(repo, fields, named):
    answer = repo.json("wrap", "--input", "-", stdin={"goal": "g", "summary": "s"} | fields)

    assert (answer["ok"], answer["error"]["code"]) == (False, "INVALID_INPUT")
    assert named in answer["error"]["message"]
    assert not (repo.root / ".git/holdfast").exists()


def test_a_secret_is_refused_and_not_echoed(repo):
    token = "ghp_" + hashlib.sha256(b"seed").hexdigest()[:18] + "QwErTyUiOpAsDfGhJk"
    with pytest.raises(HoldfastError) as refused:
        repo.wrap(goal="g", summary="s", openLoops=[loop("A", nextAction=f"use {token}")])

    assert refused.value.code == "SECRET_DETECTED"
    assert "openLoops[0].nextAction" in refused.value.message
    assert token not in refused.value.message + refused.value.hint


def test_ragit_scripts_find_their_keys_and_files(repo):
    payload = {"goal": "g", "summary": "s", "openLoops": [loop("A")], "sourceHeadSha": "HEAD"}
    answer = repo.json("memory", "wrap", "--input", "-", stdin=payload)
    data = answer["data"]

    assert answer["command"] == "memory wrap"
    assert re.fullmatch(r"\d{8}T\d{6}Z-[0-9a-f]{8}", data["sessionId"])
    assert (data["sourceHeadSha"], data["dryRun"], data["warnings"]) == (repo.git("rev-parse", "HEAD"), False, [])
    assert json.loads(repo.read(data["sessionPath"]))["goal"] == "g"
    assert json.loads(repo.read(data["currentPath"]))["latestSessionId"] == data["sessionId"]
    assert json.loads(repo.read(data["openLoopsPath"]))["items"][0]["sourceSessionId"] == data["sessionId"]
    assert repo.git("status", "--porcelain") == ""


def test_a_dry_run_writes_nothing(repo):
    candidate = {"kind": "fact", "title": "Locks time out", "summary": "After ten seconds."}
    assert repo.wrap(goal="g", summary="s", promotionCandidates=[candidate], dry_run=True).dry_run
    assert not (repo.root / ".git/holdfast/memory").exists()


def test_promotion_candidates_wait_in_the_inbox(repo):
    candidate = {"kind": "fact", "title": "Locks time out", "summary": "After ten seconds."}
    wrapped = repo.wrap(goal="g", summary="s", promotionCandidates=[candidate])

    assert [record.id for record in repo.inbox().records] == wrapped.candidate_ids != []
    assert repo.query("locks time out").hits == []


def test_before_the_first_commit_a_wrap_warns_and_is_recalled(repo):
    repo.git("checkout", "--orphan", "empty")
    wrapped = repo.wrap(goal="g", summary="s", sourceHeadSha="HEAD")

    assert (wrapped.source_head_sha, len(wrapped.warnings)) == (None, 1)
    assert repo.recall().summary == "s"

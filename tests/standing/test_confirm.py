"""`confirm`: still true."""

import pytest

from holdfast.model.errors import HoldfastError

TOKEN, CLOSE = "src/auth.py::refresh_token", "src/auth.py::Session.close"


def anchors(repo):
    return {anchor.target: anchor.state for record in repo.check().records for anchor in record.anchors}


def test_a_person_renews_changed_and_moved_anchors(repo, auth, remember):
    record_id = remember("token", TOKEN, CLOSE)
    repo.write("src/auth.py", auth.replace("30", "60").replace("Session", "Login"))

    repo.confirm(record_id, dry_run=True)
    assert anchors(repo) == {TOKEN: "changed", CLOSE: "moved"}
    assert repo.confirm(record_id[:4]).records[0].freshness == "fresh"
    assert anchors(repo) == {TOKEN: "fresh", "src/auth.py::Login.close": "fresh"}


def test_an_agents_confirmation_waits_for_a_person(repo, auth, remember):
    record_id = remember("token", TOKEN)
    repo.write("src/auth.py", auth.replace("30", "60"))

    [proposal] = repo.agent.confirm(record_id, reason="Only the timeout changed.").candidate_ids
    assert anchors(repo) == {TOKEN: "changed"}
    repo.approve(proposal)
    assert anchors(repo) == {TOKEN: "fresh"}


def test_approval_vouches_only_for_the_code_that_the_agent_saw(repo, auth, remember):
    record_id = remember("token", TOKEN)
    repo.write("src/auth.py", auth.replace("30", "60"))
    [proposal] = repo.agent.confirm(record_id).candidate_ids
    repo.write("src/auth.py", auth.replace("30", "90"))

    [warning] = repo.approve(proposal).warnings

    assert warning.startswith(f"STALE: {record_id} ")
    assert anchors(repo) == {TOKEN: "changed"}


def test_the_command_that_the_inbox_offers_for_a_stale_candidate_shows_its_diff(repo, auth):
    [candidate] = repo.agent.propose(kind="fact", title="T", body="B", sources=["#1"], anchors=[TOKEN]).records
    repo.write("src/auth.py", auth.replace("30", "60"))
    offered = repo.inbox().records[0].notice.split("`")[-2].split()[1:]

    assert "+    return store.fetch(user).renew(timeout=60)" in repo.cli(*offered).stdout
    assert repo.json(*offered, actor="agent")["error"]["code"] == "NOT_FOUND"
    assert repo.approve(candidate.id).warnings[0].startswith("STALE")


def test_code_that_is_gone_needs_a_new_place_or_dropping(repo, auth, remember):
    first, second = remember("first", TOKEN), remember("second", TOKEN, CLOSE)
    repo.write("src/auth.py", "def renew(): return 1\n" + auth.partition("\n\n\n")[2])

    with pytest.raises(HoldfastError, match="is gone"):
        repo.confirm(first)
    repo.cli("confirm", first, "--anchor", "src/auth.py::renew")
    repo.cli("confirm", second, "--drop-gone")

    assert anchors(repo) == {"src/auth.py::renew": "fresh", CLOSE: "fresh"}


def test_confirming_a_fresh_record_writes_nothing(repo, remember):
    result = repo.confirm(remember("token", TOKEN))

    assert result.warnings[0].startswith("NOTHING_TO_DO")
    assert repo.git("status", "--porcelain") == ""

import pytest

from holdfast import HoldfastError
from tests.interop.sources import everything, left, loop, ragit_document, ragit_session, write

DOCUMENTS = {
    "docs/memory/decisions/stream-rows.md": ragit_document("ADR: Stream rows", "## Decision\nRows are streamed."),
    "docs/memory/glossary/batch.md": ragit_document(
        "Glossary: Batch", "## Terms\n- **Batch**: 500 rows\n- **Aliases**: page, slice", "glossary", ""
    ),
}


def titles(loops):
    return [each.title for each in loops]


def test_a_project_recalls_with_its_goal_and_loops(repo, tmp_path):
    loops = [loop("Slow on Windows", "blocked"), loop("Profile it", "closed")]
    files = ragit_session(1, openLoops=loops, constraints=["No new dependency"], nextActions=["Add a benchmark"])

    result = repo.import_(write(tmp_path / "old", files | DOCUMENTS))

    packet = repo.recall("stream rows")
    assert (result.from_, result.skipped) == ("ragit", [])
    assert (packet.working_goal, titles(packet.open_loops)) == ("Speed up the exporter", ["Slow on Windows"])
    assert (packet.constraints, packet.next_actions) == (["No new dependency"], ["Add a benchmark"])
    assert packet.latest_session_id == "20260301T090000Z-0a1b2c3d"
    assert packet.retrieved_hits[0].path == "docs/memory/decisions/stream-rows.md"
    batch, decision = everything(repo)
    assert (batch.kind, batch.title, batch.aliases, batch.sources) == ("glossary", "Batch", ["page", "slice"], [])
    assert (decision.title, decision.status, decision.created) == ("Stream rows", "active", "2026-03-02T08:00:00.000Z")
    assert decision.sources[0].reference == "session 20260301T090000Z-0a1b2c3d"


def test_documents_in_the_same_repository_are_converted_where_they_are(repo):
    write(repo.root, ragit_session(1) | DOCUMENTS)
    ids = {record.id for record in everything(repo)}

    first, second = repo.import_(), repo.import_()

    assert {record.id for record in everything(repo)} == {record.id for record in first.records} == ids
    assert [record.title for record in everything(repo)] == ["Batch", "Stream rows"]
    text = repo.read("docs/memory/decisions/stream-rows.md")
    assert text.startswith("---\ntype: adr\n")
    assert text.endswith("---\n# ADR: Stream rows\n\n## Decision\nRows are streamed.\n")
    assert (second.records, second.sessions, second.known) == ([], [], 3)


def test_an_agent_leaves_the_documents_as_they_are_and_learns_of_no_hidden_one(repo):
    hidden = {"docs/memory/facts/pay.md": "---\naccess: human\n---\nx", "docs/memory/facts/pay.md.bak": "x"}
    write(repo.root, ragit_session(1) | DOCUMENTS | hidden)

    result = repo.agent.import_()

    assert (result.sessions, result.skipped, result.known) == (["20260301T090000Z-0a1b2c3d"], [], 2)
    assert {name: repo.read(name) for name in DOCUMENTS} == DOCUMENTS


def test_what_a_later_wrap_left_out_does_not_come_back(repo, tmp_path):
    files = ragit_session(1, openLoops=[loop("Old"), loop("Kept")], constraints=["Freeze", "No new dependency"])
    files |= ragit_session(2, openLoops=[loop("Kept")], constraints=["No new dependency"])

    repo.import_(write(tmp_path / "old", files))

    packet = repo.recall()
    assert (titles(packet.open_loops), packet.constraints, packet.summary) == (["Kept"], ["No new dependency"], "Day 2")


def test_only_earlier_goals_with_loose_ends_stay_open(repo, tmp_path):
    files = ragit_session(1, "Finished") | ragit_session(2, "Dropped", openLoops=[loop("Loose end")])
    files |= ragit_session(3, "Handed on", openLoops=[loop("Moved")])
    files |= ragit_session(4, "Now", openLoops=[loop("Moved", "closed")])

    repo.import_(write(tmp_path / "old", files))

    packet = repo.recall()
    assert (packet.working_goal, [each.goal for each in packet.other_work]) == ("Now", ["Dropped"])


@pytest.mark.parametrize(("summary", "sessions"), [("Day 1", 2), ("Edited by hand", 3)])
def test_recall_resumes_what_current_json_says(repo, tmp_path, summary, sessions):
    current = {"goal": "Backdated", "summary": summary, "latestSessionId": "20260301T090000Z-0a1b2c3d"}
    files = ragit_session(1, "Backdated") | ragit_session(2) | {".ragit/memory/working/current.json": current}
    source = write(tmp_path / "old", files)

    assert len(repo.import_(source / ".ragit").sessions) == sessions
    assert (repo.recall().working_goal, repo.recall().summary) == ("Backdated", summary)
    assert repo.import_(source / ".ragit/memory").sessions == []


def test_a_second_import_continues_the_thread(repo, tmp_path):
    repo.import_(write(tmp_path / "old", ragit_session(1, openLoops=[loop("First")])))
    repo.import_(write(tmp_path / "old", ragit_session(2, openLoops=[loop("Second")])))
    repo.wrap(goal="Speed up the exporter", summary="Now in Holdfast")

    (thread,) = repo.threads().threads
    assert (thread.wraps, titles(thread.open_loops)) == (3, ["Second"])


def test_only_candidates_that_were_never_promoted_wait_and_each_once(repo, tmp_path):
    candidates = [
        {"kind": "decision", "title": "Stream rows", "summary": "Rows are streamed."},
        {"kind": "plan", "title": "Parallel export", "summary": "One worker a table.", "milestones": ["Prototype"]},
    ]
    files = ragit_session(1, promotionCandidates=candidates) | ragit_session(2, promotionCandidates=candidates)

    repo.import_(write(tmp_path / "old", files | DOCUMENTS))

    (waiting,) = repo.inbox().records
    assert (waiting.title, waiting.created) == ("Parallel export", "2026-03-01T09:00:00Z")
    assert "Prototype" in waiting.body


def test_configured_folders_are_honoured(repo, tmp_path):
    (session,) = ragit_session(1).values()
    files = {
        ".ragit/config.toml": '[memory]\ncorpus_dir = "./kb"\nsession_dir = "state/log"\n',
        "kb/plans/next.md": ragit_document("Plan: Next", "## Milestones\n- Ship", "plan"),
        "state/log/one.json": session,
    }

    result = repo.import_(write(tmp_path / "old", files))

    assert ([each.path for each in result.records], len(result.sessions)) == (["docs/memory/plans/next.md"], 1)


@pytest.mark.parametrize("value", ['"../outside"', '"/outside"', '".git"', "3"])
def test_configured_folders_cannot_lead_out(repo, tmp_path, value):
    with pytest.raises(HoldfastError, match="corpus_dir"):
        repo.import_(write(tmp_path / "old", {".ragit/config.toml": f"[memory]\ncorpus_dir = {value}\n"}))


def test_damaged_and_newer_files_cost_only_themselves(repo, tmp_path):
    newer = ragit_session(1, createdAt="yesterday", episode={"id": "e1"}, openLoops=[loop("Kept") | {"owner": "me"}])
    escaping = ragit_session(2, sessionId="../../config")
    files = newer | escaping | {".ragit/memory/working/current.json": "<<<<<<< HEAD\n{}"}

    result = repo.import_(write(tmp_path / "old", files))

    assert left(result) == {
        next(iter(newer)): "PARTLY_CARRIED",
        next(iter(escaping)): "INVALID_INPUT",
        ".ragit/memory/working/current.json": "INVALID_INPUT",
    }
    assert result.sessions == ["20260301T090000Z-0a1b2c3d"]
    assert repo.threads(all=True).threads[0].wrapped_at == "2026-03-01T09:00:00.000Z"

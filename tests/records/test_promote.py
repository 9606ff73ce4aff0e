import pytest

from holdfast.model.checkpoints import Checkpoint, read_checkpoint
from tests.records.drafts import found, ids, refused
from tests.scratch import Repo

DECISION = {
    "kind": "decision",
    "title": "Refresh outside writes",
    "summary": "A refresh inside a write deadlocks.",
    "context": "Seen under load.",
    "alternatives": ["A re-entrant lock"],
    "milestones": ["Belongs to a plan"],
    "tags": ["auth"],
}
TERM = {"kind": "glossary", "title": "Lease", "summary": "A lock that lapses.", "term": "TTL lock", "aliases": ["hold"]}
PLAN = {"kind": "plan", "title": "Split the store", "summary": "Two files.", "workBreakdown": ["Move the reader"]}


def wrapped(api, **fields):
    return api.wrap({"goal": "Fix the token refresh", "summary": "The deadlock is understood."} | fields).session_id


def test_candidates_become_records_that_are_found_at_once(repo):
    payload = {"promotionCandidates": [DECISION, TERM, PLAN], "sourceSessionId": "s1"}
    head = repo.git("rev-parse", "HEAD")

    data = repo.json("memory", "promote", "--input", "-", stdin=payload)["data"]

    assert [path.split("/")[2] for path in data["createdFiles"]] == ["decisions", "glossary", "plans"]
    assert (data["plannedFiles"], data["ingested"], data["sourceHeadSha"]) == (data["createdFiles"], True, head)
    decision, term, plan = (repo.show(path).record for path in data["createdFiles"])
    assert [source.reference for source in decision.sources] == ["session s1", head]
    assert "Belongs to a plan" not in decision.body
    assert (found(repo, "re-entrant"), found(repo, "TTL"), found(repo, "reader")) == (
        {decision.id},
        {term.id},
        {plan.id},
    )


def test_promoting_again_makes_no_second_record_and_revives_none(repo):
    (record,) = repo.promote([DECISION, DECISION]).records
    again = repo.promote([DECISION])
    repo.archive(record.id)

    assert (again.created_files, repo.promote([DECISION]).created_files) == ([], [])
    assert again.warnings[0].startswith("DUPLICATE") and record.id in again.warnings[0]


def test_a_dry_run_plans_and_an_empty_list_warns(repo):
    planned = repo.promote([DECISION], dry_run=True)
    empty = repo.json("promote", "--input", "-", stdin=[])

    assert (planned.created_files, len(planned.planned_files), planned.ingested) == ([], 1, False)
    assert (empty["ok"], len(empty["warnings"]), repo.git("status", "--porcelain")) == (True, 1, "")


def test_before_the_first_commit_records_are_written_but_not_indexed(tmp_path):
    result = Repo.create(tmp_path / "new", commit=False).promote([DECISION])

    assert (len(result.created_files), result.ingested, result.source_head_sha, len(result.warnings)) == (
        1,
        False,
        None,
        1,
    )


def test_an_agent_gets_candidate_ids_and_the_same_ones_again(repo):
    first, again = repo.agent.promote([DECISION]), repo.agent.promote([DECISION])

    assert (first.created_files, first.candidate_ids, again.candidate_ids) == ([], ids(repo.inbox()), ids(repo.inbox()))


@pytest.mark.parametrize("by", ["id", "file"])
def test_promoting_a_session_approves_what_its_wrap_left_in_the_inbox(repo, by):
    session = wrapped(repo.agent, promotionCandidates=[DECISION, TERM])
    waiting = {record.title: record.id for record in repo.inbox().records}
    repo.reject(waiting["Lease"], reason="Nobody says that.")
    words = ["--session", session] if by == "id" else ["--input", f".git/holdfast/memory/sessions/{session}.json"]

    answer = repo.json("promote", *words)

    assert (ids(repo.list()), ids(repo.inbox())) == ([waiting[DECISION["title"]]], [])
    assert "Nobody says that." in answer["warnings"][0]


def test_a_wrap_is_not_lost_to_a_candidates_broken_anchor(repo):
    result = repo.agent.wrap(goal="g", summary="s", promotion_candidates=[DECISION | {"anchors": ["gone.py"]}])

    assert "gone.py" in result.warnings[0]
    assert repo.inbox().records[0].anchors == []
    assert len(repo.promote(session=result.session_id).created_files) == 1


def test_promoting_later_keeps_the_fingerprint_of_the_code_that_the_agent_saw(repo):
    repo.commit({"a.py": "x = 1\n"})
    session = wrapped(repo.agent, promotionCandidates=[DECISION | {"anchors": ["a.py"]}])
    repo.commit({"a.py": "x = 2\n"})

    (record,) = repo.promote(session=session).records

    assert repo.show(record.id).record.freshness == "changed"


def test_promote_needs_something_to_promote(repo):
    with refused("INVALID_INPUT", "--session"):
        repo.promote()
    with refused("NOT_FOUND"):
        repo.promote(session="nosuch")
    with refused("INVALID_INPUT", "promotionCandidates[0].summary"):
        repo.promote([{"kind": "plan", "title": "T"}])


@pytest.fixture
def two_days(repo):
    loops = [
        {"id": "find", "title": "Find the deadlock", "nextAction": "Read"},
        {"title": "Flaky test", "nextAction": "Rerun"},
    ]
    wrapped(repo, summary="Day one.", openLoops=loops, constraints=["No new dependency"], decisions=["Refresh first"])
    return wrapped(repo, openLoops=[{"id": "find", "status": "closed"}], nextActions=["Move the call"])


def test_a_checkpoint_says_where_the_work_stands_and_not_how_it_got_there(repo, two_days):
    (record,) = repo.promote(session=two_days, checkpoint=True).records

    assert (record.kind, record.title) == ("checkpoint", "Fix the token refresh")
    assert read_checkpoint(record.body) == Checkpoint(
        summary="The deadlock is understood.",
        complete=["Find the deadlock"],
        unresolved=["Flaky test. Next: Rerun"],
        constraints=["No new dependency"],
        decisions=["Refresh first"],
        next_actions=["Move the call"],
    )


def test_a_later_checkpoint_replaces_the_earlier_and_the_same_one_is_not_repeated(repo, two_days):
    repo.promote(session=two_days, checkpoint=True)
    assert repo.promote(session=two_days, checkpoint=True).records == []

    wrapped(repo, summary="The call has moved.")
    later = repo.promote(checkpoint=True)

    assert ids(repo.list()) == ids(later)


def test_a_fresh_clone_resumes_from_the_checkpoint_that_fits(repo, two_days):
    repo.promote(session=two_days, checkpoint=True)
    repo.promote(session=wrapped(repo, goal="Speed up the build", thread="new"), checkpoint=True)
    repo.commit()

    packet = repo.clone("fresh").agent.recall("token refresh", mode="keyword")

    assert (packet.working_goal, packet.constraints) == ("Fix the token refresh", ["No new dependency"])
    assert packet.next_actions == ["Move the call"]


def test_a_hand_written_checkpoint_is_read_by_its_usual_headings():
    body = "Half done.\n\n### Open questions\n1. Which\n   lock?\n\n**Next:** Ask.\n\n## Notes\nNone."

    assert read_checkpoint(body) == Checkpoint("Half done.\n\n## Notes\nNone.", [], ["Which lock?"], [], [], ["Ask."])


def test_the_commit_to_cite_is_resolved_as_a_wraps_is(repo):
    def cited(revision):
        candidates = [{"kind": "fact", "title": "A", "summary": "B."}]
        return repo.promote(promotion_candidates=candidates, source_head_sha=revision, dry_run=True).source_head_sha

    assert cited("main") == cited("head") == repo.git("rev-parse", "HEAD")
    assert cited("AB" * 20) == "ab" * 20
    with refused("INVALID_INPUT", "sourceHeadSha"):
        cited("not a commit")


def test_the_related_files_of_a_wrap_are_suggested_to_whoever_reviews_its_candidates(repo):
    repo.commit({"a.cfg": "a = 1\n", "b.cfg": "b = 2\n"})
    decisions = [{"title": DECISION["title"], "summary": "Agreed.", "relatedFiles": ["a.cfg", "missing.cfg"]}]
    loops = [{"title": "Tidy up", "nextAction": "Start", "relatedFiles": ["b.cfg"]}]
    session = wrapped(repo.agent, decisions=decisions, openLoops=loops, promotionCandidates=[DECISION, PLAN])
    expected = {DECISION["title"]: ["a.cfg"], PLAN["title"]: ["a.cfg", "b.cfg"]}

    assert {each.title: each.suggested_anchors for each in repo.inbox().records} == expected
    assert {each.title: each.suggested_anchors for each in repo.promote(session=session).records} == expected
